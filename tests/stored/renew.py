"""Writes the fixture of the current stored format: `python -m tests.stored.renew`.

A released format's fixture is never renewed. It shows that later releases still open what that one stored.
"""

import asyncio
import json
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from tests.server.games import play_solo
from tests.server.ranked import KEY, RED, WINNING, join_match, serving_backend
from tiltyard_server.journal.entries import CHECKPOINT_EVERY
from tiltyard_server.maintenance.packing import pack_run
from tiltyard_server.stores.base import FORMAT
from tiltyard_server.stores.sqlite.store import DATABASE

FIXTURES = Path(__file__).parent


async def play(server):
    """Live games: solo and past a checkpoint, with its stack open, with a choice, ranked, and packed."""
    solo, stacked, choosing = [
        await server.create_and_join(encounter) for encounter in ("drill", "joust", "spar")
    ]
    await solo.p1.execute(solo.p1.card("jab", "dummy"))
    for _ in range(CHECKPOINT_EVERY):
        await solo.p1.execute(solo.p1.command("END_TURN"))
    await stacked.p1.execute(stacked.p1.card("jab", "p2"))
    await choosing.p1.execute(choosing.p1.card("vote"))
    ranked = await join_match(server, "built", RED | {"loadout": WINNING}, metadata={"season": 1})
    await ranked.p1.execute(ranked.p1.card("jab", "p2"))
    packed = await play_solo(server, CHECKPOINT_EVERY)
    await pack_run(server.node.journals, packed.run_id, await server.node.store.head(packed.run_id))
    games = {"solo": solo, "stacked": stacked, "choosing": choosing, "ranked": ranked, "packed": packed}
    runs = {
        name: {"runId": game.run_id, "tokens": game.tokens}
        | {field: game.p1.head[field] for field in ("sequence", "commandId", "finalHash")}
        for name, game in games.items()
    }
    return runs, await server.ok("GET", f"runs/{solo.run_id}/save", token=solo.tokens["p1"])


async def renew(scratch, folder):
    async with serving_backend(scratch, creator_key=None, admin_key=KEY) as server:
        runs, save = await play(server)
    folder.mkdir(exist_ok=True)
    (folder / DATABASE).unlink(missing_ok=True)
    with closing(sqlite3.connect(scratch / "data" / DATABASE)) as database:
        database.execute("VACUUM INTO ?", [str(folder / DATABASE)])
    for name, document in ("runs", runs), ("save", save):
        (folder / f"{name}.json").write_text(json.dumps(document, indent=1) + "\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(renew(Path(scratch), FIXTURES / f"format-{FORMAT}"))
