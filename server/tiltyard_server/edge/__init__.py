"""What faces the network: sockets, and what each address may use."""
