"""Reads, compares, exports and verifies a run's past. It needs only the store, so any node can do it."""
