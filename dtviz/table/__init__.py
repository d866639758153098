"""Bytes become cells, and cells become a table of typed columns with their roles."""
