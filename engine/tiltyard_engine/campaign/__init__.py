"""A run over a map."""
