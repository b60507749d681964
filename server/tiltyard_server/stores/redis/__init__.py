"""The Redis store, on one Redis, Sentinel or a cluster."""
