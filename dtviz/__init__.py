"""See a decision tree and why it is that tree."""
