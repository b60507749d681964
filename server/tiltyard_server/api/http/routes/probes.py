"""Liveness and readiness."""

from tiltyard_protocol.patch import Json
from tiltyard_server.api.http.request import Exchange, route


async def alive(exchange: Exchange) -> Json:
    """It asks nothing of the store, since a restart would not bring that back."""
    return {"status": "ok"}


async def ready(exchange: Exchange) -> Json:
    """Whether this node could commit a command now."""
    await exchange.node.vigil.membership.confirm()
    await exchange.node.store.check()
    return {"status": "ok"}


ROUTES = [route("GET", "/livez", alive), route("GET", "/healthz", ready)]
