"""Has a server pack runs without waiting, and says where a run's journal is."""

import asyncio
import time
from functools import partial

from tests.server.harness import TIMEOUT_SECONDS
from tiltyard_server.environment import Environment

DAY = 86_400
# The packer and the archiver look ten times a second.
QUICK = {"pack_finished_seconds": 0.4, "idle_seconds": 0.2}


class Calendar:
    """A server's clock that a test can put forward."""

    def __init__(self):
        self.skipped = 0
        self.environment = Environment(now=lambda: time.time() + self.skipped)


async def place_of(store, run_id):
    packed = await store.packed(run_id)
    return "loose" if not packed else "packed" if packed.data else "archived"


async def until(holds):
    async with asyncio.timeout(TIMEOUT_SECONDS):
        while not await holds():
            await asyncio.sleep(0.02)


async def until_it_is(place, store, run_id):
    async def is_there():
        return await place_of(store, run_id) == place

    await until(is_there)


async def read_all(server, run_id):
    """What the admin can read of a run's past."""
    get = partial(server.ok, "GET", token=server.admin_key)
    answers = {
        path: await get(f"runs/{run_id}/{path}") for path in ("summary", "history", "timeline/3/state")
    }
    if answers["summary"]["finished"]:
        answers["replay"] = await get(f"runs/{run_id}/replay")
    return answers | {"verify": await server.ok("POST", f"runs/{run_id}/verify", token=server.admin_key)}
