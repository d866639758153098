"""A tree in other forms: text, code, a report, a saved file or a link."""
