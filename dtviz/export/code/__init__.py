"""A tree as SQL or Python that gives the same predictions."""
