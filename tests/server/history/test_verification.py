import json
import sqlite3
from contextlib import closing

import pytest
from msgspec import Raw
from msgspec.structs import replace

from tests.engine.table import decode_state
from tests.server import sample_pack
from tests.server.games import play_duel, play_solo
from tests.server.harness import serving
from tiltyard_engine.model.rows import Pool
from tiltyard_server.journal.entries import decode_entry, decode_frames, encode, fingerprint
from tiltyard_server.journal.integrity import with_checksums
from tiltyard_server.stores.sqlite.store import DATABASE


async def verify(server, game):
    return await server.ok("POST", f"combats/{game.combat_id}/verify", token=game.tokens["spectator"])


def alter(server, sequence, change, column="entry"):
    with closing(sqlite3.connect(server.node.settings.data / DATABASE)) as database, database:
        (data,) = database.execute(f"SELECT {column} FROM journal WHERE sequence = ?", [sequence]).fetchone()
        database.execute(f"UPDATE journal SET {column} = ? WHERE sequence = ?", [change(data), sequence])


def healed(row):
    return replace(row, resources={"vigour": Pool(20, 0, 20)})


def heal_p2(entry):
    frames = decode_frames(entry.frames)
    (rows,) = [frame.rows for frame in frames if "p2" in frame.rows]
    rows["p2"] = healed(rows["p2"])
    return replace(entry, frames=Raw(encode(frames)))


async def test_a_journal_verifies_on_its_own_revision_whatever_the_files_say(tmp_path, store_settings):
    async with serving(tmp_path, **store_settings) as server:
        game = await play_duel(server)
    sample_pack.write(tmp_path / "yard", sample_pack.pack(jab=5))
    async with serving(tmp_path, **store_settings) as server:
        assert await verify(server, game) == {"valid": True, "sequence": 5, "executed": 5}


async def test_a_journal_verifies_across_a_change_of_revision(server):
    game = await play_solo(server)
    pack = json.loads(json.dumps(sample_pack.pack(jab=5)))
    (published,) = (await server.ok("POST", "content/publish", {"pack": pack}, server.admin_key))["packs"]
    await game.p1.execute(game.p1.command("CHANGE_REVISION", {"revision": published["revision"]}))
    await game.p1.execute(game.p1.card("jab", "dummy"))
    assert (game.p1.vigour("dummy"), (await verify(server, game))["valid"]) == (14, True)


@pytest.mark.parametrize(
    ("change", "row", "message"),
    [
        (heal_p2, "p2", "the rules give this row another value"),
        (lambda e: replace(e, payload=e.payload | {"cardInstanceId": "p1@2"}), "#1", "another value"),
        (lambda e: replace(e, seat="p2"), None, "the rules refuse this PLAY_CARD"),
        (lambda e: replace(e, hashes=e.hashes | {"p1": "0"}), None, "other hashes"),
        (lambda e: replace(e, step=1), None, "another step"),
        (lambda e: replace(e, revision="gone"), None, "the revision gone is missing"),
        (lambda e: replace(e, engine=0), None, "an older engine than the one before"),
        (lambda e: replace(e, command_id="other"), None, "not as it was committed"),
        (lambda e: replace(e, origin="branch"), None, "origin"),
        (lambda e: "no entry", None, "cannot be read"),
    ],
)
async def test_an_altered_entry_is_named_with_its_row(server, change, row, message):
    game = await play_duel(server)
    alter(server, 3, lambda data: encode(change(decode_entry(data))))
    answer = await verify(server, game)
    assert (answer["valid"], answer["sequence"], answer.get("row")) == (False, 3, row)
    assert message in answer["message"]


async def test_a_newest_entry_that_cannot_be_read_is_named(server):
    game = await play_duel(server)
    alter(server, 5, lambda data: data[:40])
    answer = await verify(server, game)
    assert (answer["valid"], answer["sequence"]) == (False, 5)


async def test_an_altered_checkpoint_is_named(server):
    game = await play_solo(server, turns=62)
    assert (await verify(server, game))["valid"]
    alter(
        server,
        64,
        lambda data: encode((s := decode_state(data)) | {"dummy": healed(s["dummy"])}),
        "checkpoint",
    )
    answer = await verify(server, game)
    assert (answer["valid"], answer["sequence"], answer["row"]) == (False, 64, "dummy")


async def test_a_game_of_an_older_engine_verifies_before_and_after_this_one_takes_it_over(tmp_path):
    async with serving(tmp_path) as server:
        game, chain = await play_duel(server), b""
        for entry in await server.node.runs.journal(game.run_id).entries(1, 5):
            entry.engine = 0
            chain = entry.fingerprint = fingerprint(chain, entry)
            alter(server, entry.sequence, lambda _, entry=entry: with_checksums(game.run_id, entry))
    async with serving(tmp_path) as server:
        assert await verify(server, game) == {"valid": True, "sequence": 5, "executed": 5}
        await server.join(game.run_id, game.tokens["p1"])
        assert await verify(server, game) == {"valid": True, "sequence": 6, "executed": 6}
