"""Bytes become cells, cells become typed columns, and columns become an encoded dataset."""
