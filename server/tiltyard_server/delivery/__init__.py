"""Turns a commit into each viewer's message, and sends it to the sockets on this node."""
