"""Diebold and Yilmaz's (2012) spillover: how much of each series' surprises comes from the others."""
