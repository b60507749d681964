"""What one node holds, and whether it gives everything back: `python -m bench.capacity [hold|churn]`.

It starts its own Redis, with deploy/redis.conf, and its own nodes. It exits 1 if a target is missed.
"""

import argparse
import asyncio
import gc
import json
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import redis
import uvloop
from prometheus_client.parser import text_string_to_metric_families

from tests.processes import RedisProcess, ServerProcess, free_port
from tiltyard_client import Api
from tiltyard_server.limits.open_files import allow_connections
from tiltyard_server.tools.loadtest.load import Plan, open_load, open_socket
from tiltyard_server.tools.loadtest.report import summarise

ENCOUNTER = "bench-duel"
MIB = 2**20
TARGET_P99 = 50
# A leak of one object for each of 10,000 combats is twice this share of the nodes' blocks.
BLOCKS_TOLERANCE = 0.005
IDLE_SECONDS = 2


class Node(ServerProcess):
    def __init__(self, folder, store, *arguments):
        self.metrics_port = free_port()
        super().__init__(folder, "--redis", store.url, "--metrics-port", self.metrics_port, *arguments)

    def read(self):
        text = httpx.get(f"http://127.0.0.1:{self.metrics_port}/metrics", trust_env=False).text
        samples = [sample for family in text_string_to_metric_families(text) for sample in family.samples]
        return {sample.name.removeprefix("tiltyard_"): sample.value for sample in samples}


def read_redis(store):
    with redis.Redis.from_url(store.url) as client:
        info, channels = client.info(), client.pubsub_shardchannels()
    cpu = info["used_cpu_sys"] + info["used_cpu_user"]
    return {"bytes": info["used_memory"], "cpu": cpu, "subscriptions": len(channels)}


async def hold(folder, store, options):
    plan = Plan("", ENCOUNTER, options.combats, 0, options.rate, options.seconds)
    with Node(folder, store) as node:
        async with open_load(plan._replace(url=node.url)) as load:
            empty, redis_empty = node.read(), read_redis(store)
            await load.open_combats(lambda: None)
            full, redis_full = node.read(), read_redis(store)
            # This process's pauses would count against the node.
            gc.disable()
            await load.play(lambda: None)
            gc.enable()
            played, redis_played = node.read(), read_redis(store)
    report = summarise(plan, load.results)
    resident, cpu = "process_resident_memory_bytes", "process_cpu_seconds_total"
    commands, milliseconds = max(report["commands"], 1), report["milliseconds"]
    show(
        {
            "Live combats, sockets": f"{played['actors']:.0f}, {played['sockets']:.0f}",
            "Commands a second": report["commandsPerSecond"],
            "Latency, ms": ", ".join(f"{name} {value}" for name, value in milliseconds.items()),
            "Failures": report["failures"] or "none",
            "Node CPU a command, µs": round((played[cpu] - full[cpu]) / commands * 1e6),
            "Node CPU to open a combat, µs": round((full[cpu] - empty[cpu]) / plan.combats * 1e6),
            "Node memory when empty, MiB": round(empty[resident] / MIB),
            "Node memory a combat, KiB": round((played[resident] - empty[resident]) / plan.combats / 1024),
            "Redis CPU a command, µs": round((redis_played["cpu"] - redis_full["cpu"]) / commands * 1e6),
            "Redis bytes a new combat": (redis_full["bytes"] - redis_empty["bytes"]) // plan.combats,
            "Redis bytes a command": (redis_played["bytes"] - redis_full["bytes"]) // commands,
        }
    )
    return not report["failures"] and milliseconds["p99"] < TARGET_P99


async def churn(folder, store, options):
    """Combats are made on one node and joined on another, so that each is relayed and then changes hands."""
    with ExitStack() as running:
        nodes = [running.enter_context(Node(folder, store, "--idle", IDLE_SECONDS)) for _ in range(2)]
        # The first combats fill caches that stay.
        await pass_through(nodes, 300)
        before = await at_rest(nodes, store)
        await pass_through(nodes, options.churn)
        after = await at_rest(nodes, store)
    show({f"{name}, before and after {options.churn}": f"{before[name]}, {after[name]}" for name in before})
    counts_are_back = all(after[name] <= before[name] for name in ("Actors", "Tasks", "Subscriptions"))
    return counts_are_back and after["Memory blocks"] <= before["Memory blocks"] * (1 + BLOCKS_TOLERANCE)


async def pass_through(nodes, count):
    fates = iter(range(count))

    async def work(api):
        for fate in fates:
            combat = await api.create_combat(ENCOUNTER, seat="p1")
            if fate % 3:
                socket = await open_socket(nodes[1].url, combat.run_id, combat.token)
                await socket.recv()
                if fate % 3 == 1:
                    concede = {"kind": "command", "commandId": "end", "type": "CONCEDE"}
                    await socket.send(json.dumps(concede | {"expectedSequence": 0, "expectedStep": 0}))
                    while "runOutcome" not in await asyncio.wait_for(socket.recv(), 30):
                        pass
                socket.transport.abort()

    async with Api(nodes[0].url) as api:
        await asyncio.gather(*(work(api) for _ in range(12)))


async def at_rest(nodes, store):
    give_up = time.monotonic() + 60
    while any(node.read()["actors"] for node in nodes) and time.monotonic() < give_up:
        await asyncio.sleep(0.5)
    await asyncio.sleep(2 * IDLE_SECONDS)
    # Background work that happens to be under way is a task too, so the least of several readings counts.
    readings = [[node.read() for node in nodes] for _ in range(5)]

    def least(name):
        return round(min(sum(one[name] for one in reading) for reading in readings))

    return {
        "Actors": least("actors"),
        "Tasks": least("tasks"),
        "Subscriptions": read_redis(store)["subscriptions"],
        "Memory blocks": least("memory_blocks"),
        "Resident MiB": least("process_resident_memory_bytes") // MIB,
    }


def show(figures):
    for name, value in figures.items():
        print(f"| {name} | {value} |", flush=True)


def main():
    parts = {"hold": hold, "churn": churn}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="?", choices=parts)
    parser.add_argument("--combats", type=int, default=5000, help="live at once, with two sockets each")
    parser.add_argument("--rate", type=float, default=1000, help="commands a second")
    parser.add_argument("--seconds", type=float, default=30)
    parser.add_argument("--churn", type=int, default=10_000, help="finished, abandoned and never joined")
    options = parser.parse_args()
    allow_connections(3 * options.combats)
    print("| Figure | Measured |\n|---|---|")
    missed = []
    for name in [options.only] if options.only else parts:
        with TemporaryDirectory() as folder, RedisProcess(Path(folder)) as store:
            if not uvloop.run(parts[name](Path(folder), store, options)):
                missed.append(name)
    sys.exit(f"Missed the target of: {', '.join(missed)}" if missed else 0)


if __name__ == "__main__":
    main()
