"""Errors, options, array types and safe text: what every other package uses."""
