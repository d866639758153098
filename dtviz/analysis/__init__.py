"""Studies a fitted tree: its splits, its scores, its segments and its stability."""
