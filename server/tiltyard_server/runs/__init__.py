"""A run in memory: its actor, the actor's roles as host and relay, and its clocks."""
