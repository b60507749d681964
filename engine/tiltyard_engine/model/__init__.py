"""Rows, references, compiled rules and the resource reducer: data and pure functions."""
