"""Liveness and readiness. The metrics port serves them too."""

from tiltyard_protocol.patch import Json
from tiltyard_server.api.http.request import ApiRequest
from tiltyard_server.api.http.routing import Access, RouteTable

routes = RouteTable()


@routes.add("GET", "/livez", "Whether this node answers at all", Access.ANYONE)
async def check_liveness(request: ApiRequest) -> Json:
    """It asks nothing of the store, since restarting the node would not bring the store back."""
    return {"status": "ok"}


@routes.add("GET", "/healthz", "Whether this node can commit", Access.ANYONE)
async def check_readiness(request: ApiRequest) -> Json:
    await request.node.membership.require_lease()
    await request.node.store.require_writable()
    return {"status": "ok"}
