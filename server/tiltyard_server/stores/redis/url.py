"""Parses the `--redis` URL, and makes connections from it. No message quotes it, since it holds passwords."""

from collections.abc import Mapping, Sequence
from ssl import SSLCertVerificationError
from typing import Any
from urllib.parse import parse_qs, urlsplit

from redis.asyncio.connection import AbstractConnection, Connection, SSLConnection, parse_url
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.exceptions import RedisError

from tiltyard_server.settings import CannotStart

USAGE = (
    "--redis takes a URL such as redis://HOST:PORT, redis+sentinel://HOST:PORT,HOST:PORT/NAME or "
    "redis+cluster://HOST:PORT,HOST:PORT. In a password, write / as %2F, ? as %3F, # as %23, [ as %5B, "
    "] as %5D, & as %26 and % as %25."
)

Address = tuple[str, int]


class RedisUrl:
    def __init__(self, url: str) -> None:
        self.addresses: list[Address] = []
        # The name by which Sentinel knows the primary. It is empty without Sentinel.
        self.service = ""
        try:
            self._parse(url.strip())
            self.connection(self.addresses[0])
        except (ValueError, TypeError, AttributeError, RedisError):
            raise CannotStart(USAGE) from None

    @property
    def database(self) -> int:
        return int(self._options.get("db", 0))

    @property
    def names(self) -> list[str]:
        """One for each address, without credentials or options."""
        path = self._options.get("path")
        addresses = [path] if path else [f"{host}:{port}" for host, port in self.addresses]
        return ["/".join(filter(None, [one, self.service, str(self.database)])) for one in addresses]

    def connection(self, address: Address, hostname: str = "") -> AbstractConnection:
        """`hostname` is the name that the server at that address announces, for TLS."""
        options = self.options(address, hostname)
        connection: AbstractConnection = options.pop("connection_class")(**options)
        return connection

    def options(self, address: Address, hostname: str = "") -> dict[str, Any]:
        """The arguments of a connection pool."""
        options: dict[str, Any] = {"connection_class": Connection} | self._options
        if "path" not in options:
            options["host"], options["port"] = address
        if options["connection_class"] is SSLConnection:
            names = address[0], hostname, *(host for host, _ in self.addresses)
            options |= {"connection_class": TlsConnection, "names": [*filter(None, dict.fromkeys(names))]}
        return options

    def sentinel_options(self, address: Address) -> dict[str, Any]:
        return self.options(address) | {"username": None, "password": self._sentinel_password, "db": 0}

    def _parse(self, url: str) -> None:
        parts = urlsplit(url)
        scheme, _, kind = parts.scheme.partition("+")
        # A bare / ? or # ends the host early, and the start of the password would be taken for an address.
        stray = [parts.fragment, *(pair.partition("=")[0] for pair in parts.query.split("&"))]
        if "@" in "".join(stray) or ("@" in parts.path and scheme != "unix"):
            raise ValueError("a password is not escaped")
        if kind not in ("", "sentinel", "cluster"):
            raise ValueError("there is no such scheme")
        credentials, at, hosts = parts.netloc.rpartition("@")
        self.is_cluster, path = kind == "cluster", parts.path
        if kind == "sentinel":
            self.service, _, database = path.lstrip("/").partition("/")
            path = f"/{database}"
            if not self.service:
                raise ValueError("the primary's name is missing")
        if scheme != "unix":
            _require_one_database(path, parts.query)
        for host in hosts.split(","):
            options: dict[str, Any] = {**parse_url(f"{scheme}://{credentials}{at}{host}{path}?{parts.query}")}
            port = options.pop("port", 26379 if self.service else 6379)
            self.addresses.append((options.pop("host", "localhost"), port))
        self._sentinel_password = options.pop("sentinel_password", None)
        self._options: dict[str, Any] = options | {
            "protocol": 2,
            "decode_responses": False,
            "retry": Retry(NoBackoff(), 0),
            "socket_timeout": None,
        }


def _require_one_database(path: str, query: str) -> None:
    """redis-py would take database 0 for a mistyped one, and so perhaps another deployment's games."""
    named = [name for name in [path.strip("/"), *parse_qs(query).get("db", ())] if name]
    if not all(name.isdecimal() for name in named) or len(set(map(int, named))) > 1:
        raise CannotStart("the database in --redis must be one number, as in redis://HOST:PORT/3")


class TlsConnection(SSLConnection):
    """Accepts a certificate for any of `names`.

    Sentinel and a cluster give their members' IP addresses, while certificates are mostly for DNS names, and
    redis-py checks only the host that it dials.
    """

    def __init__(self, names: Sequence[str], **options: Any) -> None:
        super().__init__(**options)
        self._names = list(names)

    def _connection_arguments(self) -> Mapping[str, Any]:
        return {**super()._connection_arguments(), "server_hostname": self._names[0]}

    async def _connect(self) -> None:
        for names_left in reversed(range(len(self._names))):
            try:
                await super()._connect()  # type: ignore[no-untyped-call]
                return
            except SSLCertVerificationError:
                self._names.append(self._names.pop(0))
                if not names_left:
                    raise
