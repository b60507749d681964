"""The refusals of the limits that apply before any route or socket. Making one counts a hit of its limit."""

from tiltyard_protocol.refusal import Refusal
from tiltyard_server.limits.cpu_budget import OverLimit
from tiltyard_server.monitoring.meters import meters
from tiltyard_server.settings import Limits


def require_room(connections: int, limits: Limits) -> None:
    """`connections` includes the new one."""
    if connections > limits.connections:
        raise OverLimit("connections", "this server has all the connections that it can take")


def headers_too_large(limits: Limits) -> Refusal:
    meters.limits["header_bytes"] += 1
    return Refusal("too_large", f"headers may have at most {limits.header_bytes} bytes")


def request_too_slow(limits: Limits) -> Refusal:
    meters.limits["request_seconds"] += 1
    return Refusal("malformed", f"the request took over {limits.request_seconds:g} s")
