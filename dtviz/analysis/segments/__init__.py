"""Which leaves stand out, and how many of the cases they capture."""
