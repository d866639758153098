"""The question sheet and the worked solution of a small tree."""
