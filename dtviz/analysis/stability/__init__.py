"""Whether other rows would have given another tree."""
