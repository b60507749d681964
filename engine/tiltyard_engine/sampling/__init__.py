"""Guesses a whole state from one viewer's view, for bots that search."""
