"""Lets several nodes share one store: leases, the messages between nodes, and failover."""
