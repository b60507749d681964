"""Finds the `Caller` whose limits a connection or a request counts against."""

from time import monotonic

from tiltyard_server.api.addresses import (
    FORWARDED_FOR,
    Address,
    Headers,
    client_address,
    is_among,
    is_forwarded,
    is_local,
    rate_limit_key,
)
from tiltyard_server.limits.caller import Caller
from tiltyard_server.limits.shared_usage import SharedUsage
from tiltyard_server.monitoring.logs import log
from tiltyard_server.settings import Settings

# How often unused callers are forgotten.
SWEEP_SECONDS = 60


class Callers:
    def __init__(self, settings: Settings, shared: SharedUsage | None = None, worker: int = 0) -> None:
        self.exempt = Caller(None)
        self._settings = settings
        self._shared = shared
        self._worker = worker
        self._by_key: dict[str, Caller] = {}
        self._swept_at = monotonic()
        self._has_warned = False

    def may_be_proxy(self, peer: Address) -> bool:
        """If so, only a request's headers can tell whose connection it is."""
        return peer.is_loopback or is_among(peer, self._settings.trusted_proxies)

    def is_proxied(self, peer: Address, headers: Headers) -> bool:
        """Whether a proxy stands between this request's client and the node."""
        return is_forwarded(headers) or (self.may_be_proxy(peer) and not is_local(peer, headers))

    def for_request(self, peer: Address, headers: Headers) -> Caller:
        if is_local(peer, headers):
            return self.exempt
        address = client_address(peer, headers, self._settings.trusted_proxies)
        if address == peer and peer.is_private and FORWARDED_FOR in headers and not self._has_warned:
            self._warn_of_untrusted_proxy(peer, headers[FORWARDED_FOR])
        return self.for_address(address)

    def for_address(self, address: Address) -> Caller:
        if is_among(address, self._settings.exempt_addresses):
            return self.exempt
        return self.for_key(rate_limit_key(address))

    def for_key(self, key: str) -> Caller:
        if monotonic() > self._swept_at + SWEEP_SECONDS:
            self._swept_at = monotonic()
            self._by_key = {one.address: one for one in self._by_key.values() if not one.is_unused}
        if key not in self._by_key:
            self._by_key[key] = Caller(self._settings.limits, key, self._shared, self._worker)
        return self._by_key[key]

    def _warn_of_untrusted_proxy(self, peer: Address, forwarded_for: str) -> None:
        # A host's server may have taken the peer from that header.
        is_client = str(peer) in forwarded_for.replace(",", " ").split()
        if not (is_client or is_among(peer, self._settings.trusted_proxies)):
            self._has_warned = True
            option = self._settings.option_name("--trusted-proxy")
            log.warning("%s forwards requests, which all share its limits; see %s", peer, option)
