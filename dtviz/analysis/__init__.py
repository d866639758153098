"""Questions put to fitted trees: why this split, how good, how different."""
