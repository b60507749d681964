"""What a finished `duel` costs to keep in Redis: `python -m bench.storage [GAMES]`.

It starts its own Redis. All of Redis's memory counts, with indexes, notes and events. It exits 1 if a
target is missed.
"""

import asyncio
import sys
import time
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from redis import Redis

from tests.processes import RedisProcess
from tiltyard_client import complete
from tiltyard_content.shipped import shipped_packs
from tiltyard_engine import awaited_seats, legal_actions
from tiltyard_protocol.messages import Command
from tiltyard_server.auth.credentials import Credentials
from tiltyard_server.environment import Environment
from tiltyard_server.node import Node, open_node
from tiltyard_server.settings import Settings
from tiltyard_server.stores import open_store

TARGET_BYTES = {"packed": 350, "archived": 60}
CONTENT = tuple(pack for pack in shipped_packs() if pack.name == "duel")


async def play(node: Node, number: int) -> tuple[str, int]:
    """Play random moves to the end. Return the run's id and its last sequence."""
    random, request = Random(number), {"encounterId": "duel", "seed": number}
    run_id = (await node.creator.create_combat(request, Credentials(has_key=True, is_admin=True))).run_id
    while not (position := await node.runs.load(run_id)).status.run_outcome:
        seat = awaited_seats(position.state)[0]
        action = random.choice(legal_actions(position.rules, position.state, seat))
        head, payload = position.entry, complete(action, random)["payload"]
        command = Command(node.environment.new_id(), head.sequence, head.step, action["type"], payload)
        await node.runs.actor(run_id).execute(seat, command)
    return run_id, position.entry.sequence


async def pack_all(settings: Settings, run_ids: list[str]) -> float:
    """Return the seconds of CPU that it took."""
    tomorrow = Environment(now=lambda: time.time() + 86_400)
    async with asyncio.timeout(120), open_store(settings) as store, open_node(settings, store, tomorrow):
        start = time.process_time()
        for run_id in run_ids:
            while not (packed := await store.packed(run_id)) or (settings.archive and packed.data):
                await asyncio.sleep(0.1)
        return time.process_time() - start


def stored_bytes(url: str) -> int:
    with Redis.from_url(url) as client:
        return sum(client.memory_usage(key, samples=0) for key in client.scan_iter())


async def main(folder: Path, url: str, games: int) -> bool:
    settings = Settings(redis=url, content=CONTENT, pack_finished_seconds=3600)
    async with open_store(settings) as store, open_node(settings, store) as node:
        empty = stored_bytes(url)
        played = dict(await asyncio.gather(*(play(node, number) for number in range(games))))
    commands, are_met = sum(played.values()), []
    print(f"{games} games, {commands / games:.0f} commands each")
    print(f"loose    {(stored_bytes(url) - empty) / commands:6.0f} bytes a command")
    for name, archive in ("packed", None), ("archived", str(folder / "archive")):
        settings = Settings(redis=url, content=CONTENT, pack_finished_seconds=0, archive=archive)
        seconds = await pack_all(settings, list(played))
        each = (stored_bytes(url) - empty) / commands
        print(f"{name:8} {each:6.0f} bytes a command, for {seconds / commands * 1e6:.0f} µs of CPU")
        are_met.append(each <= TARGET_BYTES[name])
    in_archive = sum(file.stat().st_size for file in (folder / "archive").rglob("*.zst"))
    print(f"The archive holds {in_archive / commands:.0f} bytes a command.")
    return all(are_met)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch, RedisProcess(Path(scratch) / "redis") as redis:
        sys.exit(0 if asyncio.run(main(Path(scratch), redis.url, int((*sys.argv, 200)[1]))) else 1)
