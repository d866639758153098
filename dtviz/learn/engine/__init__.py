"""What only makes growing fast: sorting, buffers, threads and scans. Private to ``learn``."""
