"""Plotly figures, a module for each page that shows them."""
