"""A table to named series, led by ``assembly``."""
