"""The counters and histograms of this process. They are plain numbers, since every command updates them."""

from bisect import bisect_left
from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

from tiltyard_protocol.refusal import ErrorCode

# The upper bounds of a histogram's buckets.
BUCKET_SECONDS = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5)
# The fields of `Limits` whose hits are counted.
CountedLimit = Literal[
    "bot_seats_per_address",
    "connections",
    "connections_per_address",
    "header_bytes",
    "hello_seconds",
    "mailbox",
    "message_bytes",
    "messages_per_second",
    "outbox_bytes",
    "refusals_per_second",
    "request_seconds",
    "runs_per_minute",
    "signals_per_minute",
    "silence_seconds",
    "work_milliseconds",
]


class Histogram:
    __slots__ = ("counts", "total")

    def __init__(self) -> None:
        self.counts = [0] * (len(BUCKET_SECONDS) + 1)
        self.total = 0.0

    def add(self, seconds: float) -> None:
        self.counts[bisect_left(BUCKET_SECONDS, seconds)] += 1
        self.total += seconds


@dataclass(slots=True)
class Meters:
    commands: int = 0
    runs_created: int = 0
    runs_packed: int = 0
    archive_failures: int = 0
    sockets: int = 0
    # By error code, by HTTP status, and by the field of `Limits` that was exceeded.
    rejections: Counter[ErrorCode] = field(default_factory=Counter)
    responses: Counter[str] = field(default_factory=Counter)
    limits: Counter[CountedLimit] = field(default_factory=Counter)
    commit: Histogram = field(default_factory=Histogram)
    mailbox: Histogram = field(default_factory=Histogram)
    loop_lag: Histogram = field(default_factory=Histogram)


meters = Meters()
