"""Injects faults into real nodes and real Redis deployments under live combats, then audits every combat.

`make chaos` is the full run. tests/test_chaos.py is its short form.
"""

import argparse
import asyncio
import tempfile
import time
from collections import Counter
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from random import Random

import httpx

from tests.audit import AuditedCombat, ClientWarnings, audit_results
from tests.processes import ServerProcess
from tests.redis_deployments import ClusterRedis, ManagedRedis, redis_command
from tests.server.harness import ApiClient
from tests.server.ranked import KEY, create_match
from tiltyard_client import Connection
from tiltyard_content.shipped import shipped_packs
from tiltyard_server.archive.archive import Archive
from tiltyard_server.archive.journal_store import JournalStore
from tiltyard_server.journal.entries import decode_entry
from tiltyard_server.settings import Settings
from tiltyard_server.stores import open_store

ENCOUNTER = "bench-duel"
EVERYWHERE = ["kill node", "freeze node", "kill Redis", "freeze Redis", "fill Redis", "demote primary"]
FAULTS = {ManagedRedis: [*EVERYWHERE, "cut link"], ClusterRedis: [*EVERYWHERE, "move slots"]}
# The hash tags of keys that every run depends on.
SHARED_TAGS = [
    "leases",
    "runs",
    "server",
    "published",
    "revisions",
    "restless",
    "events",
    "search",
    "players",
]


class LoadBalancedConnection(Connection):
    """Each attempt goes to any node, as through a load balancer."""

    def __init__(self, nodes, random, run_id, token):
        super().__init__(nodes[0].url, run_id, token, patience=300)
        self._urls = [self._url.replace(f":{nodes[0].port}/", f":{node.port}/") for node in nodes]
        self._random = random

    async def _converse(self, resume):
        self._url = self._random.choice(self._urls)
        await super()._converse(resume)


class FaultInjector:
    """Each method is a fault of `FAULTS`. It blocks for about `seconds`, and leaves everything running."""

    def __init__(self, redises, nodes, proxies, live_runs, random):
        self.redises = redises
        self.nodes = nodes
        self.proxies = proxies
        self.live_runs = live_runs
        self.random = random

    def inject(self, fault, seconds):
        getattr(self, fault.lower().replace(" ", "_"))(seconds)
        self.redises.settle()

    def kill_node(self, seconds):
        self._kill(self.random.choice(self.nodes), seconds)

    def freeze_node(self, seconds):
        self._freeze(self.random.choice(self.nodes), seconds)

    def kill_redis(self, seconds):
        self._kill(self._primary(), seconds)

    def freeze_redis(self, seconds):
        self._freeze(self._primary(), seconds)

    def fill_redis(self, seconds):
        primary = self._primary()
        redis_command(primary, "CONFIG", "SET", "maxmemory", 1)
        time.sleep(seconds)
        redis_command(primary, "CONFIG", "SET", "maxmemory", 0)

    def demote_primary(self, seconds):
        self.redises.demote(self._primary())

    def cut_link(self, seconds):
        """If Redis sees the connections close, the other nodes take runs from a host that is alive."""
        with self.random.choice(self.proxies).cut(is_seen_by_redis=self.random.random() < 0.5):
            time.sleep(seconds)

    def move_slots(self, seconds):
        runs = self.live_runs()
        for tag in self.random.choice(SHARED_TAGS), *self.random.sample(runs, min(2, len(runs))):
            for _ in self.redises.migration(tag):
                time.sleep(seconds / 9)

    def _primary(self):
        return self.random.choice(self.redises.primaries())

    def _kill(self, process, seconds):
        process.kill()
        time.sleep(seconds / 3)
        process.start()

    def _freeze(self, process, seconds):
        process.freeze()
        time.sleep(seconds)
        process.thaw()


async def chaos(folder, kind, combats, faults, seed, lease, think_seconds, say=lambda text: None):
    """Keep `combats` live through `faults`. Return counts; raise for anything lost, doubled or missed."""
    random, played, counts = Random(seed), [], Counter()
    content = next(pack for pack in shipped_packs() if pack.name == ENCOUNTER)
    with ExitStack() as running, ClientWarnings() as warnings:
        redises = running.enter_context(kind(folder / "redis", failover_milliseconds=15_000))
        # Each node has a link of its own, so that one can be cut.
        proxies = [redises.new_proxy() for _ in range(3)] if kind is ManagedRedis else []
        options = "--content", content, "--lease", lease, "--admin-key", KEY
        options += "--archive", folder / "archive", "--pack-finished", 1
        nodes = [
            running.enter_context(ServerProcess(folder / f"node-{number}", "--redis", route.url, *options))
            for number, route in enumerate(proxies or [redises] * 3)
        ]

        def live_runs():
            return [combat.run_id for combat in played if not combat.hashes]

        injector = FaultInjector(redises, nodes, proxies, live_runs, Random(seed))
        faults_are_over = asyncio.Event()

        async def keep_a_combat_live():
            while not faults_are_over.is_set():
                game = None
                with suppress(httpx.TransportError, AssertionError):
                    async with ApiClient(random.choice(nodes).url) as server:
                        # Every other game is a backend's, whose seats must arrive and stay.
                        game = await (
                            create_match(server, ENCOUNTER) if len(played) % 2 else server.create(ENCOUNTER)
                        )
                if not game:
                    await asyncio.sleep(1)
                    continue
                played.append(combat := AuditedCombat(game.run_id, game.tokens))
                await combat.play(
                    lambda *seat: LoadBalancedConnection(nodes, random, *seat),
                    random,
                    think_seconds,
                    faults_are_over.is_set,
                )

        async with asyncio.timeout(120 + 30 * faults), asyncio.TaskGroup() as tasks:
            for _ in range(combats):
                tasks.create_task(keep_a_combat_live())
                await asyncio.sleep(0.02)
            while sum(len(combat.acknowledged) > 0 for combat in played) < combats:
                await asyncio.sleep(0.1)
            schedule = [FAULTS[kind][number % len(FAULTS[kind])] for number in range(faults)]
            for number, fault in enumerate(injector.random.sample(schedule, faults), 1):
                await asyncio.sleep(random.uniform(0.3, 1) * lease)
                say(f"{kind.__name__} {number}/{faults}: {fault}, after {_acknowledged(played)} commands")
                await asyncio.to_thread(injector.inject, fault, random.uniform(0.5, 1.7) * lease)
                counts[fault] += 1
            faults_are_over.set()

        async with open_store(Settings(redis=redises.url)) as store, ApiClient(nodes[0].url) as server:
            journals = JournalStore(store, Archive(store, str(folder / "archive")))

            async def journal(run_id, last):
                return [decode_entry(entry) for entry in await journals.entries(run_id, 1, last)]

            for combat in played:
                counts["commands audited"] += await combat.audit(server, journal)
                counts["journals verified"] += 1
            server.admin_key = KEY
            counts["results audited"], counts["results sent again"] = await audit_results(server, store)
        assert warnings == [], warnings
        for node in nodes:
            assert "Traceback" not in node.output, node.output[node.output.find("Traceback") :][:4000]
    return counts


def _acknowledged(played):
    return sum(len(commands) for combat in played for commands in combat.acknowledged.values())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in ("combats", 200), ("faults", 50), ("seed", 0):
        parser.add_argument(f"--{name}", type=int, default=default)
    start, given, totals = time.monotonic(), parser.parse_args(), Counter()
    for kind, share in (ManagedRedis, (given.faults + 1) // 2), (ClusterRedis, given.faults // 2):
        with tempfile.TemporaryDirectory() as scratch:
            say = partial(print, flush=True)
            totals += asyncio.run(chaos(Path(scratch), kind, given.combats, share, given.seed, 3, 2, say))
    print(", ".join(f"{name}: {count}" for name, count in sorted(totals.items())))
    print(f"Nothing lost, doubled or missed, in {time.monotonic() - start:.0f} s.")
