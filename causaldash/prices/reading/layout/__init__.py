"""A grid to its tables: where the dates and prices lie, and what each column is."""
