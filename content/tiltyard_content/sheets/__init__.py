"""Reads and writes definitions and tables as CSV."""
