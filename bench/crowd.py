"""What a crowd's long jobs cost the other games of a node: `python -m bench.crowd [JOB]`.

It starts its own Redis and nodes. It exits 1 if a bystander's p99 is 100 ms or more, or if one of the crowd
is not served.
"""

import argparse
import asyncio
import json
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import msgspec
import uvloop
from websockets.frames import Frame, Opcode

from bench.history import commit
from tests.processes import RedisProcess, ServerProcess
from tiltyard_content.shipped import shipped_packs
from tiltyard_protocol.messages import Command
from tiltyard_server.auth.credentials import Credentials
from tiltyard_server.limits.open_files import allow_connections
from tiltyard_server.node import open_node
from tiltyard_server.packs.revisions import from_folder, from_json
from tiltyard_server.settings import Settings
from tiltyard_server.stores import open_store
from tiltyard_server.tools.loadtest.load import Plan, open_load

ENCOUNTER = "bench-duel"
(PACK,) = (pack for pack in shipped_packs() if pack.name == ENCOUNTER)
TARGET_P99 = 100
CARDS = 1000
BYSTANDERS = Plan("", ENCOUNTER, combats=10, spectators=0, rate=100, seconds=0.25)
TIMEOUT_SECONDS = 600
RESOLUTION, SNAPSHOT = b'"kind":"resolution"', b'"kind":"snapshot"'
UPGRADE = (
    "Host: 127.0.0.1\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Version: 13\r\n"
    f"Sec-WebSocket-Key: {'A' * 22}==\r\n\r\n"
)
# By job: its method and its path below /api/v1.
REQUESTS = {
    "history": ("GET", "runs/{run}/history?after={after}&limit=200"),
    "verify": ("POST", "runs/{run}/verify"),
    "replay": ("GET", "runs/{run}/replay"),
    "revision": ("GET", "content/revisions/{revision}"),
    "cards": ("GET", "content/cards?revision={revision}"),
}
JOBS = ["catch-up", *REQUESTS]


class Stored(NamedTuple):
    run: str
    token: str
    sequence: int
    # Of a large pack, which a starting node does not compile.
    revision: str


async def fill(settings, commands):
    async with open_store(settings) as store, open_node(settings, store) as node:
        combat = await node.creator.create_combat(
            {"encounterId": ENCOUNTER, "seed": 1}, Credentials(has_key=True, is_admin=True)
        )
        for _ in range(commands - 1):
            await commit(node, combat.run_id)
        end = await node.runs.actor(combat.run_id).execute("p1", Command("end", 0, 0, "CONCEDE"))
        pack = msgspec.json.decode(from_folder(PACK).data)
        copied = [pack["cards"][number % len(pack["cards"])] for number in range(CARDS)]
        pack["cards"] += [card | {"cardId": f"copy{number}"} for number, card in enumerate(copied)]
        await node.library.stored.save(large := from_json(pack))
    return Stored(combat.run_id, combat.spectator_token, end.sequence, large.id)


async def catch_up(reader, writer, stored):
    """It counts messages without parsing them, so that the driver leaves the node its core."""
    hello = json.dumps({"kind": "hello", "token": stored.token, "after": 0}).encode()
    writer.write(Frame(Opcode.TEXT, hello).serialize(mask=True))
    resolutions, data = 0, b""
    while SNAPSHOT not in data and (more := await reader.read(2**18)):
        data = data[1 - len(RESOLUTION) :] + more
        resolutions += data.count(RESOLUTION)
    return SNAPSHOT in data and resolutions == stored.sequence - 1


async def request(reader, writer, stored, job, number):
    method, path = REQUESTS[job]
    path = path.format(**stored._asdict(), after=number * 200 % stored.sequence)
    headers = f"Host: 127.0.0.1\r\nAuthorization: Bearer {stored.token}\r\nConnection: close\r\n\r\n"
    writer.write(f"{method} /api/v1/{path} HTTP/1.1\r\n{headers}".encode())
    status = await reader.readline()
    while await reader.read(2**18):
        pass
    return status.startswith(b"HTTP/1.1 200")


async def crowd(port, stored, job, size):
    """All connect, and then all ask at once. Returns how many were served, and the seconds that took."""
    links = []
    for _ in range(size):
        links.append(link := await asyncio.open_connection("127.0.0.1", port))
        if job == "catch-up":
            link[1].write(f"GET /api/v1/runs/{stored.run}/ws HTTP/1.1\r\n{UPGRADE}".encode())
            await link[0].readuntil(b"\r\n\r\n")
    began = time.perf_counter()
    async with asyncio.timeout(TIMEOUT_SECONDS):
        served = await asyncio.gather(
            *(
                catch_up(*link, stored) if job == "catch-up" else request(*link, stored, job, number)
                for number, link in enumerate(links)
            )
        )
    seconds = time.perf_counter() - began
    for _, writer in links:
        writer.close()
    return sum(served), seconds


def run_crowd(*arguments):
    return uvloop.run(crowd(*arguments))


async def measure(node, driver, stored, job, size):
    async with open_load(BYSTANDERS._replace(url=node.url)) as load:
        await load.open_combats(lambda: None)
        done = asyncio.wrap_future(driver.submit(run_crowd, node.port, stored, job, size))
        while not done.done():
            await load.play(lambda: None)
    (served, seconds), waits = done.result(), sorted(1000 * wait for wait in load.results.latencies)
    median, p99 = waits[len(waits) // 2], waits[len(waits) * 99 // 100]
    print(
        f"{job} | {served} of {size} | {seconds:.1f} | {median:.0f} | {p99:.0f} | {waits[-1]:.0f} |",
        flush=True,
    )
    return served == size and p99 < TARGET_P99 and not +load.results.failures


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="?", choices=JOBS)
    parser.add_argument("--commands", type=int, default=5000, help="of the game that the crowd wants")
    parser.add_argument("--sockets", type=int, default=1000, help="that catch up")
    parser.add_argument("--requests", type=int, default=200, help="of each other job")
    options, missed = parser.parse_args(), []
    allow_connections(2 * max(options.sockets, options.requests))
    print(
        "| Store | Job | Served | In seconds | Bystanders' median, ms | p99 | Longest |\n" + "|---" * 7 + "|"
    )
    for store in "SQLite", "Redis":
        with ExitStack() as running:
            folder = Path(running.enter_context(TemporaryDirectory()))
            redis = running.enter_context(RedisProcess(folder)).url if store == "Redis" else None
            settings = Settings(data=folder / "data", redis=redis, content=(PACK,))
            stored = uvloop.run(fill(settings, options.commands))
            driver = running.enter_context(ProcessPoolExecutor(1, get_context("spawn")))
            # Starting the driver's process is no part of the measurement.
            driver.submit(Stored, *stored).result()
            named = ("--redis", redis) if redis else ("--data", settings.data)
            for job in [options.only] if options.only else JOBS:
                size = options.sockets if job == "catch-up" else options.requests
                print(f"| {store} | ", end="")
                with ServerProcess(folder, "--content", PACK, *named) as node:
                    if not uvloop.run(measure(node, driver, stored, job, size)):
                        missed.append(f"{job} on {store}")
    sys.exit(f"Missed the target of: {', '.join(missed)}" if missed else 0)


if __name__ == "__main__":
    main()
