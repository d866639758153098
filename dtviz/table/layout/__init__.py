"""Finds the table in a grid of cells: its header, its body, and the rows around them."""
