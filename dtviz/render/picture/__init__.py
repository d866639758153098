"""The picture of a tree: which nodes it shows, where they stand, and its SVG and DOT."""
