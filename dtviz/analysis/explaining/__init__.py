"""Why a node has its split, and why a row has its prediction."""
