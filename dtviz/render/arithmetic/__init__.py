"""The arithmetic of a split, set in LaTeX as a textbook would set it."""
