"""Gives each column a kind, a format and a role."""
