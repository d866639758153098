"""What a visitor has open, how it changes, and how long it is kept."""
