"""Checks a pack and compiles it to `Rules`."""
