"""Exercises: small tables that can be worked by hand, and practice on them."""
