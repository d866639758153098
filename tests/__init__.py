"""A regular package, so that an installed library with a stray `tests` folder cannot hide it."""
