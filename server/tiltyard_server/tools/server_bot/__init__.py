"""The bot that a server seats on request. It is an ordinary client of that server."""
