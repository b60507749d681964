"""Where a request comes from: its address, through any proxies, and the page that sent it."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Any
from urllib.parse import urlsplit

from tiltyard_protocol.refusal import Refusal
from tiltyard_server.settings import Network, Settings

Address = IPv4Address | IPv6Address
# By lower-case name. A header that came several times has its values joined by commas.
Headers = Mapping[str, str]

FORWARDED_FOR = "x-forwarded-for"
PROXY_HEADERS = (FORWARDED_FOR, "forwarded", "via", "x-forwarded-host", "x-forwarded-proto", "x-real-ip")
# One customer of a provider has a whole network of this size.
IPV6_PREFIX = 64
DEFAULT_PORTS = {"http": ":80", "https": ":443"}


def join_headers(pairs: Iterable[tuple[str, str]]) -> Headers:
    headers: dict[str, str] = {}
    for name, value in pairs:
        name = name.lower()
        headers[name] = f"{headers[name]},{value}" if name in headers else value
    return headers


def scope_headers(scope: Mapping[str, Any]) -> Headers:
    """Those of an ASGI request."""
    return join_headers((name.decode("latin-1"), value.decode("latin-1")) for name, value in scope["headers"])


@lru_cache(maxsize=4096)
def read_address(text: str) -> Address:
    """Accepts an address with a port, as some proxies send it. Raises ValueError."""
    if text.startswith("[") or text.count(":") == 1:
        text = urlsplit(f"//{text}").hostname or ""
    address = ip_address(text)
    return address.ipv4_mapped or address if isinstance(address, IPv6Address) else address


def read_peer(peer: Sequence[Any] | None) -> Address:
    """`peer` is a host and a port. One with no IP address, as on a Unix socket, is on this machine."""
    with suppress(ValueError):
        if peer:
            return read_address(peer[0][:64])
    return IPv4Address("127.0.0.1")


def http_url(host: str, port: int) -> str:
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def is_among(address: Address, networks: Iterable[Network]) -> bool:
    return any(address in network for network in networks)


def client_address(peer: Address, headers: Headers, proxies: Iterable[Network]) -> Address:
    """The last address that is not a trusted proxy. The client itself could have written those before it."""
    hops, address = headers.get(FORWARDED_FOR, "").split(","), peer
    with suppress(ValueError):
        while hops and is_among(address, proxies):
            address = read_address(hops.pop().strip()[:64])
    return address


def is_forwarded(headers: Headers) -> bool:
    return any(name in headers for name in PROXY_HEADERS)


def is_local(peer: Address, headers: Headers) -> bool:
    """Whether the client is a program on this machine, and not someone behind a proxy on loopback."""
    if not peer.is_loopback or is_forwarded(headers):
        return False
    if (host := headers.get("host", "").lower()).partition(":")[0] == "localhost":
        return True
    with suppress(ValueError):
        named = read_address(host[:64])
        return named.is_loopback or named.is_unspecified
    return False


def rate_limit_key(address: Address) -> str:
    """What the limits count as one address."""
    return str(address if address.version == 4 else ip_network((int(address), IPV6_PREFIX), strict=False))


def read_origin(text: str) -> str:
    """Normalise an origin to the form that a browser sends. Raises ValueError."""
    if text == "*":
        return text
    parts = urlsplit(text.lower())
    if not (parts.scheme and parts.hostname) or parts.path.strip("/") or "*" in text or parts.port == 0:
        raise ValueError(f"{text!r} is not an origin, such as https://game.example.com")
    return f"{parts.scheme}://{parts.netloc.removesuffix(DEFAULT_PORTS.get(parts.scheme, ''))}"


def require_allowed_origin(headers: Headers, settings: Settings) -> None:
    """Allows a client that sends no `Origin`, the server's own pages, and the origins in the settings."""
    origin, allowed = headers.get("origin"), settings.allowed_origins
    if origin is None or origin in allowed or "*" in allowed:
        return
    scheme = origin.partition("://")[0]
    # A page cannot forge these: it can set neither on a socket, nor on a request without a CORS preflight.
    for host in headers.get("host", ""), headers.get("x-forwarded-host", "").partition(",")[0]:
        if host and origin == f"{scheme}://{host.lower().removesuffix(DEFAULT_PORTS.get(scheme, ''))}":
            return
    option = settings.option_name("--allow-origin")
    raise Refusal("forbidden", f"pages from {origin[:200]} may not use this server; see {option}")
