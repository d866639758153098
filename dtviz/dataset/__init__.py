"""All that the learner needs: the schema, each column's format, and rows encoded as numbers."""
