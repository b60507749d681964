"""What an operator decides."""

from dataclasses import dataclass
from pathlib import Path

KIB = 1024
MIB = 1024 * KIB


class CannotStart(Exception):
    """The message tells the operator what to change."""


@dataclass(frozen=True)
class Limits:
    message_bytes: int = 64 * KIB
    pack_bytes: int = 8 * MIB
    nesting: int = 64
    mailbox: int = 256
    outbox_bytes: int = 4 * MIB
    hello_seconds: float = 10


@dataclass(frozen=True)
class Settings:
    host: str = "127.0.0.1"
    port: int = 8000
    data: Path = Path("tiltyard-data")
    redis: str | None = None
    # Folders of packs. With none, the shipped packs.
    content: tuple[Path, ...] = ()
    watch: bool = False
    allow_weak_durability: bool = False
    admin_key: str | None = None
    pace_seconds: float = 0.5
    heartbeat_seconds: float = 15
    idle_seconds: float = 30
    # How long a silent node keeps its runs.
    lease_seconds: float = 3
    # How many Redis replicas must have a commit. None is one if there are any.
    replicas: int | None = None
    # How long a finished run is kept. None is for ever.
    retention_seconds: float | None = None
    match_poll_seconds: float = 20
    limits: Limits = Limits()
