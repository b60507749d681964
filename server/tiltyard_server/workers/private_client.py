"""The client of the workers' private ports."""

import httpx


def private_client(timeout_seconds: float) -> httpx.AsyncClient:
    """It keeps no connection, which a restart would break. Plain HTTP needs no certificates to be loaded."""
    limits = httpx.Limits(max_connections=None, max_keepalive_connections=0)
    return httpx.AsyncClient(timeout=timeout_seconds, limits=limits, trust_env=False, verify=False)
