"""A run in memory: its actor, its commits, and those who follow it."""
