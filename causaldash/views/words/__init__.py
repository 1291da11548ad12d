"""Results, settings and selections in plain words."""
