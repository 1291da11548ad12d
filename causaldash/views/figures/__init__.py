"""Plots, as dictionaries in Plotly's schema."""
