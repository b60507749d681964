"""Games between known players, as a studio's backend makes them. Serve `timed_pack` with `KEY`."""

import asyncio
from contextlib import asynccontextmanager
from types import SimpleNamespace

from tests.server import timed_pack
from tests.server.harness import TIMEOUT_SECONDS, serving

KEY = "the-backend's-key"
RED = {"playerId": "u-red", "profile": {"name": "Red"}}
BLUE = {"playerId": "u-blue", "profile": {"name": "Blue"}}
WINNING = {"deck": ["finisher", "jab", "riposte"]}


@asynccontextmanager
async def serving_backend(folder, environment=None, **settings):
    content = (timed_pack.write(folder / "pack"),)
    async with serving(folder, environment, **{"content": content, "creator_key": KEY} | settings) as server:
        yield server


def match_body(encounter="spar", p1=RED, p2=BLUE, **fields):
    return {"encounterId": encounter, "seats": {"p1": p1, "p2": p2}} | fields


async def create_match(server, *arguments, **fields):
    made = await server.ok("POST", "combats", match_body(*arguments, **fields), KEY)
    tokens = made["tokens"] | {"spectator": made["spectatorToken"]}
    return SimpleNamespace(run_id=made["runId"], combat_id=made["combatId"], tokens=tokens, made=made)


async def join_match(server, *arguments, **fields):
    game = await create_match(server, *arguments, **fields)
    game.p1, game.p2 = [await server.join(game.run_id, game.tokens[seat]) for seat in ("p1", "p2")]
    return game


async def finish_match(server, *arguments, **fields):
    """p2 concedes."""
    game = await join_match(server, *arguments, **fields)
    await game.p2.execute(game.p2.command("CONCEDE"))
    return game


async def read_events(server, type=None, run_id=None):
    found, after = [], ""
    while (page := await server.ok("GET", f"events?after={after}", token=server.admin_key))["events"]:
        found, after = found + page["events"], page["next"]
    return [event for event in found if type in (None, event["type"]) and run_id in (None, event["runId"])]


async def result_of(server, run_id):
    """Wait for the run's `run.ended`."""
    async with asyncio.timeout(TIMEOUT_SECONDS):
        while not (events := await read_events(server, "run.ended", run_id)):
            await asyncio.sleep(0.02)
    return events[0]


def results(event):
    return {id: (seat["result"], seat.get("left")) for id, seat in event["seats"].items()}
