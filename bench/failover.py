"""Seconds from the loss of a run's host to the answer to a command that was sent to another node just then.

Run it with `python -m bench.failover`.
"""

import asyncio
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from random import random
from statistics import median

from tests.processes import ServerProcess
from tests.redis_deployments import ClusterRedis, SentinelRedis, SingleRedis
from tests.server import sample_pack
from tests.server.harness import ApiClient

TRIALS = 5


async def trial(host: ServerProcess, other: ServerProcess, loss: str) -> float:
    async with ApiClient(host.url) as near, ApiClient(other.url) as far:
        game = await near.create_and_watch("spar")
        seat = await far.join(game.run_id, game.tokens["p1"])
        # At any moment between two renewals of the lease.
        await asyncio.sleep(1 + random())
        began = time.perf_counter()
        getattr(host, loss)()
        await seat.execute(seat.card("jab", "p2"))
        return time.perf_counter() - began


def main() -> None:
    for kind in SingleRedis, SentinelRedis, ClusterRedis:
        with tempfile.TemporaryDirectory() as scratch, ExitStack() as running:
            folder = Path(scratch)
            redises = running.enter_context(kind(folder / "redis", 15_000))
            options = "--redis", redises.url, "--content", sample_pack.write(folder / "yard")
            other = running.enter_context(ServerProcess(folder, *options))
            for loss in "kill", "freeze":
                seconds = []
                for _ in range(TRIALS):
                    with ServerProcess(folder, *options) as host:
                        seconds.append(asyncio.run(trial(host, other, loss)))
                print(f"{kind.__name__}, {loss}: median {median(seconds):.2f} s, most {max(seconds):.2f} s")


if __name__ == "__main__":
    main()
