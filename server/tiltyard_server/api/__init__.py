"""What faces the network: HTTP routes, WebSockets, and the limits of each client address."""
