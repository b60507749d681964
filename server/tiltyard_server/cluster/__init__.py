"""What lets several nodes share one store: leases, relays and the runs that move by themselves."""
