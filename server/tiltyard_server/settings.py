"""The settings and limits of a server, which its operator chooses."""

from collections.abc import Callable
from dataclasses import dataclass, field
from ipaddress import IPv4Network, IPv6Network, ip_network
from pathlib import Path
from typing import Any, Literal, Protocol

from tiltyard_protocol.in_process import InProcessServer

KIB = 1024
MIB = 1024 * KIB

Network = IPv4Network | IPv6Network
LOOPBACK = (ip_network("127.0.0.0/8"), ip_network("::1"))


class CannotStart(Exception):
    """A command cannot run with these settings or this store. The message says what to change."""


def _limit(default: float, help: str, min: float = 1, max: float | None = None) -> Any:
    return field(default=default, metadata={"help": help, "min": min, "max": max})


class ServerBot(Protocol):
    async def play(self, run_id: str, token: str) -> None:
        """Play the token's seat until the run is over."""

    def is_alone(self, run_id: str) -> bool:
        """Whether it is connected to the run, and no seat but its own has a socket."""

    async def aclose(self) -> None: ...


@dataclass(frozen=True)
class Limits:
    """Each is an option of `serve`, and a row of docs/reference/server.md."""

    message_bytes: int = _limit(64 * KIB, "Of a socket's message or a request's body.", min=KIB)
    header_bytes: int = _limit(32 * KIB, "Of a request's line and headers.", min=KIB)
    save_bytes: int = _limit(MIB, "Of a save to import.")
    pack_bytes: int = _limit(8 * MIB, "Of a pack's JSON.")
    # No higher than the format's own bound, so that every node and bot can compile what was published.
    formula_characters: int = _limit(2000, "Of one formula in a pack.", max=2000)
    nesting: int = _limit(64, "Depth of a client's JSON.", min=8, max=256)
    participants: int = _limit(128, "In an encounter of a pack, or in START_ENCOUNTER.")
    cards: int = _limit(2000, "That the participants of START_ENCOUNTER bring in all.")
    cast_bytes: int = _limit(256 * KIB, "Of all those participants' attributes and resources.")
    row_bytes: int = _limit(16 * KIB, "Of one entity's attributes and resources, or one row of a save.")
    profile_bytes: int = _limit(KIB, "Of a player's profile.")
    metadata_bytes: int = _limit(4 * KIB, "Of a run's metadata.")
    signals_per_minute: int = _limit(20, "From one seat, after a first five.")
    mailbox: int = _limit(256, "Jobs waiting for one run.")
    outbox_bytes: int = _limit(4 * MIB, "That a socket may fall behind.")
    hello_seconds: float = _limit(10, "Until a socket says hello.", min=0.1)
    request_seconds: float = _limit(30, "To send a request, or to read its answer.", min=0.1)
    silence_seconds: float = _limit(
        30, "That a socket's peer may leave a heartbeat unacknowledged.", min=0.1, max=86_400
    )
    messages_per_second: int = _limit(1000, "From one socket.")
    refusals_per_second: int = _limit(100, "Of one socket's messages.")
    connections: int = _limit(16_000, "To this node, HTTP and WebSocket.")
    connections_per_address: int = _limit(1000, "To this node from one address.")
    bot_seats_per_address: int = _limit(8, "Of the server's own bot, for one address.")
    runs_per_minute: int = _limit(300, "Created by one address.")
    work_milliseconds: float = _limit(200, "Of processor time a second for one address's requests, and play.")
    requests_at_once: int = _limit(8, "Of one address. The rest wait their turn.")
    bot_seats: int = _limit(256, "That this node's own bot plays at once.", min=0)
    long_reads: int = _limit(2, "Verifications, replays, comparisons and imports at once. The rest wait.")


@dataclass(frozen=True)
class Settings:
    host: str = "127.0.0.1"
    port: int = 8000
    # How many nodes share the port, each in its own process.
    workers: int = 1
    data: Path = Path("tiltyard-data")
    redis: str | None = field(default=None, repr=False)
    # Folders of packs. With none, the shipped packs.
    content: tuple[Path, ...] = ()
    watch: bool = False
    allow_weak_durability: bool = False
    admin_key: str | None = field(default=None, repr=False)
    # The pause between turns in a game in which no seat is playing.
    pace_seconds: float = 0.5
    heartbeat_seconds: float = 15
    # How long an unused run stays in memory.
    idle_seconds: float = 30
    # How long a silent node keeps its runs.
    lease_seconds: float = 3
    # How many Redis replicas must have a commit. None is one if there are any.
    replicas: int | None = None
    # How long a finished run is kept. None is for ever.
    retention_seconds: float | None = None
    # A run is packed this long after it has finished or, if it has not, after its last use.
    pack_finished_seconds: float = 30
    pack_unused_seconds: float = 86_400
    # The folder or bucket to which packed runs move.
    archive: str | None = field(default=None, repr=False)
    # How long a quick-match request waits for opponents before it is answered with 202.
    match_poll_seconds: float = 20
    # How far apart the ratings of a quick match may be at first, and how much that grows each second.
    match_range: float = 100
    match_range_per_second: float = 50
    # Where each event is posted, and the key that signs it.
    webhook_url: str | None = field(default=None, repr=False)
    webhook_secret: bytes = field(default=b"", repr=False)
    # The origins of other sites whose pages may use the server, or "*".
    allowed_origins: tuple[str, ...] = ()
    # The proxies whose `X-Forwarded-For` header is trusted.
    trusted_proxies: tuple[Network, ...] = LOOPBACK
    # Networks to which the per-address limits do not apply. Programs on this machine are always exempt.
    exempt_addresses: tuple[Network, ...] = ()
    # The key of a studio's backend. If it is set, creating a run needs it or the admin key.
    creator_key: str | None = field(default=None, repr=False)
    metrics_host: str = "127.0.0.1"
    metrics_port: int | None = None
    # With "json", the line that says where it is serving goes to the log too.
    log_format: Literal["text", "json"] = "text"
    log_level: str = "info"
    # Makes the bot that takes seats on request.
    server_bot: Callable[[InProcessServer], ServerBot] | None = None
    # How long that bot keeps a seat after the last request for it.
    bot_stay_seconds: float = 180
    limits: Limits = Limits()
    # They were given as Python keywords, not on a command line.
    from_keywords: bool = False

    def option_name(self, flag: str) -> str:
        """An option of `serve`, as the user would write it."""
        return f"{flag.removeprefix('--').replace('-', '_')}=" if self.from_keywords else flag
