"""Plays many games between bots, and reports on the pack's balance."""
