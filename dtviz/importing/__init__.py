"""Opens a tree that scikit-learn has fitted. Only ``from_sklearn`` needs that library."""
