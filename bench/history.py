"""What committing, recovering and reading an old state cost at 1,000 and at 10,000 commands of one run.

Usage: python bench/history.py [--redis URL]

The Redis must be one for the purpose, since the benchmark leaves its runs there and measures all its memory.
Exits with 1 if a cost more than doubles, or a command takes more than 2 KiB.
"""

import asyncio
import sys
import tempfile
from argparse import ArgumentParser
from collections import defaultdict
from collections.abc import Awaitable
from pathlib import Path
from random import Random
from statistics import median
from time import perf_counter

from redis import Redis

from tiltyard_content.shipped import shipped_packs
from tiltyard_engine import awaited_seats, legal_actions
from tiltyard_protocol.messages import Command
from tiltyard_server.auth.credentials import Credentials
from tiltyard_server.delivery.messages import build_snapshot
from tiltyard_server.history.visible import VisibleHistory
from tiltyard_server.journal.entries import CHECKPOINT_EVERY
from tiltyard_server.journal.position import RunPosition
from tiltyard_server.node import Node, open_node
from tiltyard_server.settings import Settings
from tiltyard_server.stores import open_store
from tiltyard_server.stores.sqlite.store import DATABASE

SHORT, LONG = 1_000, 10_000
# Whole laps, since the cost of a read depends on how far its sequence is from a checkpoint.
SAMPLES = 4 * CHECKPOINT_EVERY
MAX_BYTES = 2048


def decide(position: RunPosition) -> tuple[str, str, dict[str, object]]:
    """Play whatever cannot bring the game nearer to its end, once the first blows have landed."""
    (seat,) = awaited_seats(position.state)
    foe = position.state["p2" if seat == "p1" else "p1"].resources
    may_strike = foe["health"].current > 12 or foe["block"].current >= 6
    actions = legal_actions(position.rules, position.state, seat)
    action = next(one for one in actions if may_strike or "targetIds" not in one["payload"])
    return seat, action["type"], action["payload"]


async def timed(work: Awaitable[object]) -> float:
    start = perf_counter()
    await work
    return perf_counter() - start


async def commit(node: Node, run_id: str) -> float:
    head, (seat, type, payload) = await node.runs.actor(run_id).read(
        lambda position: (position.entry, decide(position))
    )
    command = Command(node.environment.new_id(), head.sequence, head.step, type, payload)
    return await timed(node.runs.actor(run_id).execute(seat, command))


async def recover(node: Node, run_id: str) -> float:
    node.runs.actors.pop(run_id).close()
    return await timed(node.runs.actor(run_id).read(lambda position: build_snapshot(position, "p1")))


async def read(node: Node, run_id: str, sequence: int) -> None:
    history = await VisibleHistory.open(node.runs.journal(run_id), "p1", node.environment.now(), encounter=1)
    build_snapshot(await history.position(sequence), "p1")


async def measure(node: Node) -> dict[tuple[str, int], list[float]]:
    """The two runs take turns, so that the machine's noise falls on both alike."""
    runs, seconds, dice = {}, defaultdict(list), Random(0)
    for length in SHORT, LONG:
        runs[length] = (
            await node.creator.create_combat(
                {"encounterId": "bench-duel", "seed": 1}, Credentials(has_key=True, is_admin=True)
            )
        ).run_id
        for _ in range(length):
            await commit(node, runs[length])
    for sample in range(SAMPLES):
        for length, run_id in runs.items():
            old = (
                dice.randrange(length // CHECKPOINT_EVERY) * CHECKPOINT_EVERY + sample % CHECKPOINT_EVERY + 1
            )
            seconds["commit", length].append(await commit(node, run_id))
            seconds["recover", length].append(await recover(node, run_id))
            seconds["read an old state", length].append(await timed(read(node, run_id, old)))
    return seconds


def stored_bytes(settings: Settings) -> int:
    if not settings.redis:
        return (settings.data / DATABASE).stat().st_size
    with Redis.from_url(settings.redis) as client:
        return sum(client.memory_usage(key, samples=0) for key in client.scan_iter())


async def main(settings: Settings) -> bool:
    async with open_store(settings) as store, open_node(settings, store) as node:
        seconds = await measure(node)
    ratios = []
    print(f"{'median ms':18}{SHORT:>8,}{LONG:>8,}   ratio")
    for name in dict.fromkeys(name for name, _ in seconds):
        short, long = (median(seconds[name, length]) * 1000 for length in (SHORT, LONG))
        ratios.append(long / short)
        print(f"{name:18}{short:8.2f}{long:8.2f}{long / short:8.2f}")
    each = stored_bytes(settings) / (SHORT + LONG + 2 * SAMPLES)
    print(f"{each:,.0f} bytes stored a command")
    return max(ratios) <= 2 and each <= MAX_BYTES


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--redis", metavar="URL")
    content = tuple(pack for pack in shipped_packs() if pack.name == "bench-duel")
    with tempfile.TemporaryDirectory() as folder:
        settings = Settings(data=Path(folder), redis=parser.parse_args().redis, content=content)
        sys.exit(0 if asyncio.run(main(settings)) else 1)
