"""Where a request comes from: its address, through any proxies, and the page that sent it."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import lru_cache
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.parse import urlsplit

from tiltyard_protocol.refusal import Refusal
from tiltyard_server.settings import Network, Settings

Address = IPv4Address | IPv6Address
# By lower-case name. A header that came several times has its values joined by commas.
Headers = Mapping[str, str]

FORWARDED_FOR = "x-forwarded-for"
PROXY_SIGNS = (FORWARDED_FOR, "forwarded", "via", "x-forwarded-host", "x-forwarded-proto", "x-real-ip")
# One subscriber has a whole network of this size.
IPV6_PREFIX = 64
DEFAULT_PORTS = {"http": ":80", "https": ":443"}


def joined(pairs: Iterable[tuple[str, str]]) -> Headers:
    headers: dict[str, str] = {}
    for name, value in pairs:
        name = name.lower()
        headers[name] = f"{headers[name]},{value}" if name in headers else value
    return headers


@lru_cache(maxsize=4096)
def read_address(text: str) -> Address:
    """Raises ValueError. Some proxies add a port."""
    if text.startswith("[") or text.count(":") == 1:
        text = urlsplit(f"//{text}").hostname or ""
    address = ip_address(text)
    return address.ipv4_mapped or address if isinstance(address, IPv6Address) else address


def is_among(address: Address, networks: Iterable[Network]) -> bool:
    return any(address in network for network in networks)


def client_address(peer: Address, headers: Headers, proxies: Iterable[Network]) -> Address:
    """Each proxy appends whom it heard from, so what stands left of the first stranger is their own say."""
    hops, address = headers.get(FORWARDED_FOR, "").split(","), peer
    with suppress(ValueError):
        while hops and is_among(address, proxies):
            address = read_address(hops.pop().strip()[:64])
    return address


def is_forwarded(headers: Headers) -> bool:
    return any(sign in headers for sign in PROXY_SIGNS)


def is_local(peer: Address, headers: Headers) -> bool:
    """Whether a program on this machine speaks for itself, as a proxy on loopback does not."""
    if not peer.is_loopback or is_forwarded(headers):
        return False
    if (host := headers.get("host", "").lower()).partition(":")[0] == "localhost":
        return True
    with suppress(ValueError):
        named = read_address(host[:64])
        return named.is_loopback or named.is_unspecified
    return False


def subscriber(address: Address) -> str:
    """What the limits count as one address."""
    return str(address if address.version == 4 else ip_network((int(address), IPV6_PREFIX), strict=False))


def read_origin(text: str) -> str:
    """As a browser would send it. Raises ValueError."""
    if text == "*":
        return text
    parts = urlsplit(text.lower())
    if not (parts.scheme and parts.hostname) or parts.path.strip("/") or "*" in text or parts.port == 0:
        raise ValueError(f"{text!r} is not an origin, such as https://game.example.com")
    return f"{parts.scheme}://{parts.netloc.removesuffix(DEFAULT_PORTS.get(parts.scheme, ''))}"


def require_allowed_origin(headers: Headers, settings: Settings) -> None:
    """A client that sends no `Origin` is no page of another site. The server's own pages are allowed."""
    origin, allowed = headers.get("origin"), settings.allowed_origins
    if origin is None or origin in allowed or "*" in allowed:
        return
    scheme = origin.partition("://")[0]
    # No page can set either header on a socket, nor on a request that is not allowed first.
    for host in headers.get("host", ""), headers.get("x-forwarded-host", "").partition(",")[0]:
        if host and origin == f"{scheme}://{host.lower().removesuffix(DEFAULT_PORTS.get(scheme, ''))}":
            return
    raise Refusal("forbidden", f"pages from {origin[:200]} may not use this server; see --allow-origin")
