import json
import shutil

import pytest
from msgspec import Raw, msgpack

from tests.server import sample_pack
from tests.server.harness import in_own_task, serving
from tests.server.ranked import WINNING, read_events, result_of, results
from tests.server.tampering import Tampering
from tests.stored.renew import FIXTURES
from tiltyard_server.journal.entries import decode_entry, decode_frames, encode, encode_frames, fingerprint
from tiltyard_server.journal.integrity import with_checksums
from tiltyard_server.maintenance.packing import pack_run
from tiltyard_server.stores.base import FORMAT
from tiltyard_server.stores.sqlite.store import DATABASE

NAMES = ["solo", "stacked", "choosing"]


@pytest.fixture(params=range(1, FORMAT + 1), ids="format {}".format)
def folder(request):
    return FIXTURES / f"format-{request.param}"


@pytest.fixture
def runs(folder):
    return json.loads((folder / "runs.json").read_bytes())


@pytest.fixture
async def server(tmp_path, folder):
    """Its folder has a jab of 5, so a jab of 1 can only come from the stored revision."""
    (tmp_path / "data").mkdir()
    shutil.copy(folder / DATABASE, tmp_path / "data")
    sample_pack.write(tmp_path / "yard", sample_pack.pack(jab=5))
    async with in_own_task(serving(tmp_path)) as client:
        yield client


@pytest.mark.parametrize("name", NAMES)
async def test_a_stored_run_is_read_and_played_on(server, runs, name):
    run = runs[name]
    place, token = f"runs/{run['runId']}", run["tokens"]["p1"]
    stored = await server.ok("GET", f"{place}/resolutions/{run['commandId']}", token=token)
    state = await server.ok("GET", f"{place}/timeline/{run['sequence']}/state", token=token)
    assert stored["finalHash"] == state["hash"] == run["finalHash"]

    peer = await server.join(run["runId"], run["tokens"]["p1" if name == "solo" else "p2"])
    action = peer.head["prompt"]["legalActions"][0]
    choices = {form["field"]: form["options"][:1] for form in action.get("choose", ())}
    await peer.execute(peer.command(action["type"], action["payload"] | choices))
    assert (await server.ok("POST", f"{place}/verify", token=token))["valid"]


@pytest.mark.parametrize("folder", [FIXTURES / "format-2"])
async def test_a_packed_run_is_read_and_played_on(server, runs):
    run = runs["packed"]
    assert await server.node.store.packed(run["runId"])
    peer = await server.join(run["runId"], run["tokens"]["p1"])
    assert peer.head["hash"] == run["finalHash"]
    await peer.execute(peer.command("END_TURN"))
    assert (await server.ok("POST", f"runs/{run['runId']}/verify", token=run["tokens"]["p1"]))["valid"]


async def test_stored_runs_can_be_packed_and_still_verify(server, runs):
    journals = server.node.journals
    for run in runs.values():
        assert await pack_run(journals, run["runId"], await journals.store.head(run["runId"]))
        assert await journals.store.packed(run["runId"])
        assert (await server.ok("POST", f"runs/{run['runId']}/verify", token=server.admin_key))["valid"]


def rewrite_entry(store, run, sequence, change):
    """Change an entry of format 1, and mend the fingerprints so that only executing it can tell."""
    chain = b""
    for at in range(1, run["sequence"] + 1):
        entry = decode_entry(store.read(run["runId"], "entry", at))
        if at == sequence:
            change(entry)
        chain = entry.fingerprint = fingerprint(chain, entry)
        store.write(run["runId"], "entry", at, encode(entry))


async def verify(server, run):
    return await server.ok("POST", f"runs/{run['runId']}/verify", token=run["tokens"]["p1"])


@pytest.mark.parametrize("folder", [FIXTURES / "format-1"])
async def test_a_row_that_engine_1_did_not_make_fails_verification(server, runs, tmp_path):
    def undo_the_jab(entry):
        frames = msgpack.decode(entry.frames)
        (rows,) = [frame[2] for frame in frames if len(frame) > 2 and "dummy" in frame[2]]
        del rows["dummy"]
        entry.frames = Raw(msgpack.encode(frames))

    rewrite_entry(Tampering(tmp_path / "data"), runs["solo"], 3, undo_the_jab)
    result = await verify(server, runs["solo"])
    assert (result["valid"], result["sequence"], result["row"]) == (False, 3, "dummy")


@pytest.mark.parametrize("folder", [FIXTURES / "format-1"])
async def test_a_field_that_engine_1_ignored_still_verifies(server, runs, tmp_path):
    run = runs["solo"]
    rewrite_entry(Tampering(tmp_path / "data"), run, 4, lambda entry: entry.payload.update(reason="clicked"))
    (entry,) = await server.node.runs.journal(run["runId"]).entries(4, 4)
    assert (entry.engine, entry.type, entry.payload) == (1, "END_TURN", {"reason": "clicked"})
    assert await verify(server, run) == {
        "valid": True,
        "sequence": run["sequence"],
        "executed": run["sequence"],
    }


async def test_a_save_is_imported_and_played_on(server, folder, runs):
    made = await server.ok("POST", "runs/import", (folder / "save.json").read_bytes())
    peer = await server.join(made["runId"], made["ownerToken"])
    assert peer.head["hash"] == runs["solo"]["finalHash"]
    await peer.execute(peer.card("jab", "dummy"))
    assert peer.vigour("dummy") == 18


async def test_a_new_server_with_the_unchanged_folder_has_a_save_s_revision(tmp_path):
    save = (FIXTURES / "format-1/save.json").read_bytes()
    async with serving(tmp_path) as server:
        made = await server.ok("POST", "runs/import", save)
        peer = await server.join(made["runId"], made["ownerToken"])
        assert peer.head["revision"] == json.loads(save)["revision"]


async def test_stored_games_and_revisions_are_listed_and_a_game_that_ends_has_its_result(server, runs):
    live = (await server.ok("GET", "runs?finished=false", token=server.admin_key))["runs"]
    assert {run["runId"] for run in live} >= {runs[name]["runId"] for name in NAMES}
    (found,) = (await server.ok("GET", "runs?encounterId=joust", token=server.admin_key))["runs"]
    assert (found["runId"], list(found["seats"])) == (runs["stacked"]["runId"], ["p1", "p2"])
    revisions = (await server.ok("GET", "content/revisions", token=server.admin_key))["revisions"]
    assert found["revision"] in [one["revision"] for one in revisions if not one["current"]]

    peer = await server.join(found["runId"], runs["stacked"]["tokens"]["p1"])
    assert "waitingFor" not in peer.head
    await peer.execute(peer.command("CONCEDE"))
    assert results(await result_of(server, found["runId"])) == {
        "p1": ("lost", "conceded"),
        "p2": ("won", None),
    }


@pytest.mark.parametrize("folder", [FIXTURES / "format-1"])
async def test_a_concession_of_engine_1_verifies(server, runs, tmp_path):
    """Engine 2 records how a seat left, in a row that engine 1 did not have."""
    run = runs["stacked"]
    peer = await server.join(run["runId"], run["tokens"]["p1"])
    last = (await peer.execute(peer.command("CONCEDE")))["sequence"]
    store, chain = Tampering(tmp_path / "data"), b""
    for at in range(1, last + 1):
        entry = decode_entry(store.read(run["runId"], "entry", at))
        if at > run["sequence"]:
            frames = decode_frames(entry.frames)
            for frame in frames:
                frame.rows.pop("$record:p1", None)
            entry.engine, entry.frames = 1, encode_frames(frames)
            entry.fingerprint = fingerprint(chain, entry)
            store.write(run["runId"], "entry", at, with_checksums(run["runId"], entry, b""))
        chain = entry.fingerprint
    assert await verify(server, run) == {"valid": True, "sequence": last, "executed": last}


@pytest.mark.parametrize("folder", [FIXTURES / f"format-{number}" for number in range(2, FORMAT + 1)])
async def test_a_stored_ranked_game_keeps_its_players_loadouts_and_events(server, runs):
    run = runs["ranked"]
    (found,) = (await server.ok("GET", "runs?playerId=u-red", token=server.admin_key))["runs"]
    assert (found["runId"], found["metadata"], found["seats"]["p1"]["loadout"]) == (
        run["runId"],
        {"season": 1},
        WINNING,
    )
    peer = await server.join(run["runId"], run["tokens"]["p1"])
    assert (peer.head["hash"], peer.head["profiles"]["p2"]) == (run["finalHash"], {"name": "Blue"})
    await peer.execute(peer.card("finisher", "p2"))
    assert (await result_of(server, run["runId"]))["seats"]["p2"]["playerId"] == "u-blue"
    assert len(await read_events(server, "run.started", run["runId"])) == 1
