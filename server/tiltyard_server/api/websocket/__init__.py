"""A run's WebSocket: the connection, and the session that speaks the protocol over it."""
