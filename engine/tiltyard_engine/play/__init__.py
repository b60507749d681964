"""`step`, legal actions and the built-in AI."""
