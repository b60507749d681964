"""Kills and freezes real nodes and a real Redis under live combats, then audits every combat.

`make chaos` is the full run. tests/test_chaos.py is its short form.
"""

import argparse
import asyncio
import tempfile
import time
from collections import Counter
from contextlib import ExitStack, suppress
from pathlib import Path
from random import Random

import httpx

from tests.ledger import Combat, Complaints
from tests.processes import RedisProcess, ServerProcess
from tests.server.harness import Visitor
from tiltyard_client import Connection
from tiltyard_content.shipped import shipped_packs
from tiltyard_server.runs.entries import decode_entry
from tiltyard_server.settings import Settings
from tiltyard_server.stores import open_store

ENCOUNTER = "bench-duel"
FAULTS = [("kill", "node"), ("freeze", "node"), ("kill", "Redis"), ("freeze", "Redis")]


class Balanced(Connection):
    """Each attempt goes to any node, as through a load balancer."""

    def __init__(self, nodes, random, run_id, token):
        super().__init__(nodes[0].url, run_id, token, patience=300)
        self._urls = [self._url.replace(f":{nodes[0].port}/", f":{node.port}/") for node in nodes]
        self._random = random

    async def _converse(self, resume):
        self._url = self._random.choice(self._urls)
        await super()._converse(resume)


async def upset(action, process, seconds):
    if action == "kill":
        process.kill()
        await asyncio.sleep(seconds / 3)
        await asyncio.to_thread(process.start)
    else:
        process.freeze()
        await asyncio.sleep(seconds)
        process.thaw()


async def chaos(folder, combats, faults, seed, lease, think_seconds, say=lambda text: None):
    """Keep `combats` live through `faults`. Return counts; raise for anything lost, doubled or missed."""
    random, played, counts = Random(seed), [], Counter()
    content = next(pack for pack in shipped_packs() if pack.name == ENCOUNTER)
    with ExitStack() as running, Complaints() as complaints:
        redis = running.enter_context(RedisProcess(folder / "redis"))
        options = "--redis", redis.url, "--content", content, "--lease", lease
        nodes = [running.enter_context(ServerProcess(folder / f"node-{n}", *options)) for n in range(3)]
        calm = asyncio.Event()

        async def keep_a_combat_live():
            while not calm.is_set():
                game = None
                with suppress(httpx.TransportError, AssertionError):
                    async with Visitor(random.choice(nodes).url) as server:
                        game = await server.create(ENCOUNTER)
                if not game:
                    await asyncio.sleep(1)
                    continue
                played.append(combat := Combat(game.run, game.tokens))
                await combat.play(
                    lambda *seat: Balanced(nodes, random, *seat), random, think_seconds, calm.is_set
                )

        async with asyncio.timeout(120 + 30 * faults), asyncio.TaskGroup() as tasks:
            for _ in range(combats):
                tasks.create_task(keep_a_combat_live())
                await asyncio.sleep(0.02)
            while sum(len(combat.acknowledged) > 0 for combat in played) < combats:
                await asyncio.sleep(0.1)
            schedule = [FAULTS[number % len(FAULTS)] for number in range(faults)]
            for number, (action, target) in enumerate(random.sample(schedule, faults), 1):
                await asyncio.sleep(random.uniform(0.3, 1) * lease)
                say(f"{number}/{faults}: {action} {target}, after {_acknowledged(played)} commands")
                victim = redis if target == "Redis" else random.choice(nodes)
                await upset(action, victim, random.uniform(0.5, 1.7) * lease)
                counts[f"{action} {target}"] += 1
            calm.set()

        async with open_store(Settings(redis=redis.url)) as store, Visitor(nodes[0].url) as server:

            async def journal(run_id, last):
                return [decode_entry(entry) for entry in await store.entries(run_id, 1, last)]

            for combat in played:
                counts["commands audited"] += await combat.audit(server, journal)
                counts["journals verified"] += 1
        assert complaints == [], complaints
        for node in nodes:
            assert "Traceback" not in node.output, node.output[node.output.find("Traceback") :][:4000]
    return counts


def _acknowledged(played):
    return sum(len(commands) for combat in played for commands in combat.acknowledged.values())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in ("combats", 200), ("faults", 50), ("seed", 0):
        parser.add_argument(f"--{name}", type=int, default=default)
    with tempfile.TemporaryDirectory() as scratch:
        start, given = time.monotonic(), vars(parser.parse_args())
        run = chaos(
            Path(scratch), **given, lease=3, think_seconds=2, say=lambda text: print(text, flush=True)
        )
        print(", ".join(f"{name}: {count}" for name, count in sorted(asyncio.run(run).items())))
        print(f"Nothing lost, doubled or missed, in {time.monotonic() - start:.0f} s.")
