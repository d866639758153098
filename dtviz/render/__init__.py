"""Pictures, charts and formulas: finished numbers go in, and no score is computed here."""
