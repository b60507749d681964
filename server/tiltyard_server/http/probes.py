"""Liveness and readiness."""

from tiltyard_protocol.patch import Json
from tiltyard_protocol.refusal import Refusal
from tiltyard_server.http.exchange import Exchange, route


async def alive(exchange: Exchange) -> Json:
    """It asks nothing of the store, since a restart would not bring that back."""
    return {"status": "ok"}


async def ready(exchange: Exchange) -> Json:
    if exchange.node.vigil.membership.is_leaving:
        raise Refusal("unavailable", "the server is stopping")
    await exchange.node.store.check()
    return {"status": "ok"}


ROUTES = [route("GET", "/livez", alive), route("GET", "/healthz", ready)]
