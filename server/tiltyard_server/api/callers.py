"""What each address has used of this node: connections, new runs and processor time."""

import asyncio
from time import monotonic

from tiltyard_server.api.addresses import (
    FORWARDED_FOR,
    Address,
    Headers,
    client_address,
    is_among,
    is_forwarded,
    is_local,
    subscriber,
)
from tiltyard_server.limits.cpu_budget import UNLIMITED, Budget, OverLimit
from tiltyard_server.limits.token_bucket import Allowance
from tiltyard_server.refusals import log
from tiltyard_server.settings import Limits, Settings

SWEEP_SECONDS = 60


class Caller:
    """One address. A caller with no `limits` is exempt."""

    __slots__ = ("_runs", "bots", "connections", "limits", "play", "requests", "turns")

    def __init__(self, limits: Limits | None) -> None:
        self.limits = limits
        self.connections = 0
        # Seats of the server's own bot that it has asked for.
        self.bots = 0
        # Apart, so that a player's long verification does not cost them their turn in a game.
        self.requests = self.play = UNLIMITED
        if limits:
            share = limits.work_milliseconds / 1000
            self.requests, self.play = Budget(share), Budget(share)
            self._runs = Allowance(limits.runs_per_minute / 60, limits.runs_per_minute)
            self.turns = asyncio.Semaphore(limits.requests_at_once)

    @property
    def is_forgettable(self) -> bool:
        is_rested = self.requests.is_full and self.play.is_full and self._runs.is_full
        return is_rested and not (self.connections or self.bots)

    def connect(self) -> None:
        """Unless it is refused, `disconnect` must follow."""
        if self.limits and self.connections >= (most := self.limits.connections_per_address):
            raise OverLimit("connections_per_address", f"an address may have {most} connections")
        self.connections += 1

    def disconnect(self) -> None:
        self.connections -= 1

    def admit_creation(self) -> None:
        if self.limits and not self._runs.take():
            what = f"an address may create {self.limits.runs_per_minute} runs a minute"
            raise OverLimit("runs_per_minute", what, self._runs.seconds_until(1))

    def admit_bot(self) -> None:
        if self.limits and self.bots >= (most := self.limits.bot_seats_per_address):
            raise OverLimit("bot_seats_per_address", f"an address may have {most} of this server's bots", 10)


class Callers:
    def __init__(self, settings: Settings) -> None:
        self.exempt = Caller(None)
        self._settings = settings
        self._known: dict[str, Caller] = {}
        self._swept_at = monotonic()
        self._has_warned = False

    def is_proxy(self, peer: Address) -> bool:
        """Whether its connections may be other people's, which only their requests can tell."""
        return peer.is_loopback or is_among(peer, self._settings.trusted_proxies)

    def is_proxied(self, peer: Address, headers: Headers) -> bool:
        """Whether a proxy stands between this request's client and the node."""
        return is_forwarded(headers) or (self.is_proxy(peer) and not is_local(peer, headers))

    def behind(self, peer: Address, headers: Headers) -> Caller:
        if is_local(peer, headers):
            return self.exempt
        address = client_address(peer, headers, self._settings.trusted_proxies)
        if address == peer and peer.is_private and FORWARDED_FOR in headers and not self._has_warned:
            self._warn(peer)
        return self.at(address)

    def at(self, address: Address) -> Caller:
        if is_among(address, self._settings.exempt_addresses):
            return self.exempt
        if monotonic() > self._swept_at + SWEEP_SECONDS:
            self._swept_at = monotonic()
            self._known = {name: one for name, one in self._known.items() if not one.is_forgettable}
        if (name := subscriber(address)) not in self._known:
            self._known[name] = Caller(self._settings.limits)
        return self._known[name]

    def _warn(self, peer: Address) -> None:
        if not is_among(peer, self._settings.trusted_proxies):
            self._has_warned = True
            log.warning("%s forwards requests, which all share its limits; see --trusted-proxy", peer)
