"""What ranked play costs: `python -m bench.matches [results|search|sleep]`.

It starts its own Redis and nodes. It exits 1 if a target is missed.
"""

import argparse
import asyncio
import sys
import time
from contextlib import ExitStack
from datetime import datetime
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from uuid import uuid4

import uvloop
from msgspec.structs import replace

from bench.capacity import Node
from tests.processes import RedisProcess, ServerProcess
from tests.server import timed_pack
from tests.server.harness import ApiClient
from tests.server.ranked import KEY, create_match, serving_backend
from tiltyard_server.directory import index
from tiltyard_server.directory.players import Player, player_notes
from tiltyard_server.journal.entries import encode, receipt_key
from tiltyard_server.journal.integrity import with_checksums
from tiltyard_server.stores.base import Commit
from tiltyard_server.stores.contents import MATCH_NOTE, QUEUED_KEY, Map, SortedSet

RESULTS, RESULTS_PER_SECOND, TARGET_P99 = 1000, 50, 100
STORED_RUNS, OWN_GAMES, SEARCHES, MAX_GROWTH = (10_000, 100_000), 20, 50, 1.25
SLEEPING_GAMES, MAX_BLOCKS_PER_GAME = 10_000, 0.5
AT_ONCE = 25
CONCEDE = {"commandId": "end", "expectedSequence": 0, "expectedStep": 0, "type": "CONCEDE"}


async def repeat(count, work):
    for _ in range(count // AT_ONCE):
        await asyncio.gather(*(work() for _ in range(AT_ONCE)))


async def time_results(host_url, reader_url):
    """Milliseconds from each result's `at`, which is just before its commit, until the reader has it."""
    waits = []
    async with ApiClient(host_url) as host, ApiClient(reader_url) as reader:

        async def read():
            after = ""
            while len(waits) < RESULTS:
                page = await reader.ok("GET", f"events?after={after}&wait=30", token=KEY)
                now, after = time.time(), page["next"]
                ended = [event for event in page["events"] if event["type"] == "run.ended"]
                waits.extend(
                    1000 * (now - datetime.fromisoformat(event["at"]).timestamp()) for event in ended
                )

        async def play():
            game = await create_match(host)
            await host.ok("POST", f"runs/{game.run_id}/commands", CONCEDE, game.tokens["p1"])

        async with asyncio.timeout(300), asyncio.TaskGroup() as tasks:
            tasks.create_task(read())
            for _ in range(RESULTS):
                tasks.create_task(play())
                await asyncio.sleep(1 / RESULTS_PER_SECOND)
    return sorted(waits)


def results(folder, redis):
    options, p99s = ("--content", timed_pack.write(folder / "pack"), "--creator-key", KEY), []
    for name, store, count in ("SQLite", (), 1), ("Redis, read on another node", ("--redis", redis.url), 2):
        with ExitStack() as running:
            nodes = [running.enter_context(ServerProcess(folder, *options, *store)) for _ in range(count)]
            waits = uvloop.run(time_results(nodes[0].url, nodes[-1].url))
        p99s.append(waits[len(waits) * 99 // 100])
        print(f"A result on {name}: median {median(waits):.1f} ms, p99 {p99s[-1]:.1f} ms")
    return max(p99s) < TARGET_P99


async def add_other_players_runs(node, model, count):
    """Copies of one run's first commit, each with new players. Creating them would take minutes."""
    entry, info = await node.runs.journal(model).entry(1), (await node.runs.read_notes(model)).info

    def new_commit(number):
        run_id, own_info = str(uuid4()), replace(info, created_at=info.created_at - number)
        players = Player(str(uuid4())), Player(str(uuid4()))
        notes = (
            {MATCH_NOTE: encode(own_info)} | player_notes("p1", players[0]) | player_notes("p2", players[1])
        )
        members = [
            (SortedSet.SEARCH_INDEX, one) for one in index.members_of(run_id, own_info, players, is_live=True)
        ]
        stored, receipt = with_checksums(run_id, entry, b""), receipt_key(entry.holder, entry.command_id)
        return Commit(run_id, "bench", 1, stored, receipt, b"", notes, members)

    for first in range(0, count, 500):
        await asyncio.gather(*(node.store.commit(new_commit(number)) for number in range(first, first + 500)))


async def time_searches(folder, **store):
    medians, stored = [], 0
    async with serving_backend(folder, **store) as server:
        # A store's first node goes through all its runs once, which must not share the CPU with the searches.
        while not await server.node.store.get(Map.SERVER, QUEUED_KEY):
            await asyncio.sleep(0.1)
        games = [await create_match(server, joinSeconds=10**6) for _ in range(OWN_GAMES)]
        for size in STORED_RUNS:
            await add_other_players_runs(server.node, games[0].run_id, size - stored)
            times, stored = [], size
            for _ in range(SEARCHES):
                began = time.perf_counter()
                found = await server.ok("GET", "runs?playerId=u-red", token=KEY)
                times.append(1000 * (time.perf_counter() - began))
                assert len(found["runs"]) == OWN_GAMES
            medians.append(median(times))
    return medians


def search(folder, redis):
    growths = []
    for name, store in ("SQLite", {}), ("Redis", {"redis": redis.url}):
        few, many = uvloop.run(time_searches(folder, **store))
        growths.append(many / few)
        print(f"A search on {name} among {STORED_RUNS} runs: {few:.1f} ms, {many:.1f} ms")
    return max(growths) < MAX_GROWTH


async def start_sleeping_games(node, count):
    """Return the node's metrics once it has let go of them."""
    async with ApiClient(node.url) as server:

        async def start():
            game = await create_match(server, "postal")
            for seat in "p1", "p2":
                snapshot = await server.ok("GET", f"runs/{game.run_id}", token=game.tokens[seat])
            assert snapshot["clocks"]["p1"]["running"]

        await repeat(count, start)
    async with asyncio.timeout(120):
        while node.read()["actors"]:
            await asyncio.sleep(1)
    # The node collects its garbage at its next sweep.
    await asyncio.sleep(3)
    return node.read()


def sleep(folder, redis):
    with Node(
        folder, redis, "--content", timed_pack.write(folder / "pack"), "--creator-key", KEY, "--idle", 2
    ) as node:
        before, after = [uvloop.run(start_sleeping_games(node, count)) for count in (1000, SLEEPING_GAMES)]
    for name in "actors", "tasks", "memory_blocks":
        print(f"{name}, before and after {SLEEPING_GAMES} games: {before[name]:.0f}, {after[name]:.0f}")
    return after["memory_blocks"] - before["memory_blocks"] < MAX_BLOCKS_PER_GAME * SLEEPING_GAMES


def main():
    parts = {part.__name__: part for part in (results, search, sleep)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="?", choices=parts)
    only, missed = parser.parse_args().only, []
    for name in [only] if only else parts:
        with TemporaryDirectory() as scratch, RedisProcess(Path(scratch)) as redis:
            if not parts[name](Path(scratch), redis):
                missed.append(name)
    sys.exit(f"Missed the target of: {', '.join(missed)}" if missed else 0)


if __name__ == "__main__":
    main()
