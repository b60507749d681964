"""A game as text, so that a language model can take a seat."""
