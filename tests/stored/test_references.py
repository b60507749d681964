"""Games that release 451a20a stored with references in attributes, a choice, variables and the stack."""

import json
import shutil

import pytest
from typer.testing import CliRunner

from tests.server.harness import in_own_task, serving
from tests.stored.renew import FIXTURES
from tiltyard_server.cli import app
from tiltyard_server.stores.sqlite.store import DATABASE

FOLDER = FIXTURES / "format-1-references"
RUNS = json.loads((FOLDER / "runs.json").read_bytes())


@pytest.fixture
async def server(tmp_path):
    """The games' revision has a formula that the check now refuses."""
    (tmp_path / "data").mkdir()
    shutil.copy(FOLDER / DATABASE, tmp_path / "data")
    async with in_own_task(serving(tmp_path)) as client:
        yield client


async def join(server, name, seat="p1", source="store"):
    if source == "store":
        # The peer checks each patch and hash of all that it is sent, from the first commit on.
        run, token = RUNS[name]["runId"], RUNS[name]["tokens"][seat]
        peer, first = (
            await server.open_socket(run),
            await server.ok("GET", f"runs/{run}/timeline/1/state", token=token),
        )
        peer.view, peer.head = first["view"], first
        await peer.send({"kind": "hello", "token": token, "after": 1})
        while (await peer.receive())["kind"] != "snapshot":
            pass
        return peer
    made = await server.ok("POST", "runs/import", (FOLDER / f"save-{name}.json").read_bytes())
    if seat not in made.get("invites", ()):
        return await server.join(made["runId"], made["ownerToken"])
    claim = {"invite": made["invites"][seat], "claimId": seat}
    return await server.join(
        made["runId"], (await server.ok("POST", f"runs/{made['runId']}/seats", claim))["token"]
    )


def exhausted(peer):
    return [peer.view["entities"][id]["definitionId"] for id in peer.view["zones"]["p1/exhaust"]["ids"]]


async def verify(server, name):
    return await server.ok("POST", f"runs/{RUNS[name]['runId']}/verify", token=RUNS[name]["tokens"]["p1"])


async def test_an_attribute_still_names_its_card_after_a_checkpoint(server):
    peer = await join(server, "marked")
    assert peer.view["entities"]["p1"]["attributes"] == {}
    await peer.execute(peer.card("burn"))
    assert exhausted(peer) == ["apple"]
    assert (await verify(server, "marked"))["valid"]


@pytest.mark.parametrize("source", ["store", "save"])
async def test_an_open_choice_and_its_variables_still_name_their_cards(server, source):
    peer = await join(server, "choosing", source=source)
    await peer.execute(peer.command("CHOOSE", {"chosen": peer.view["choice"]["options"][:1]}))
    assert exhausted(peer) == ["bean", "apple"]


@pytest.mark.parametrize("source", ["store", "save"])
async def test_a_pending_action_still_names_its_target(server, source):
    peer = await join(server, "stacked", "p2", source)
    await peer.execute(peer.command("PASS_PRIORITY"))
    assert exhausted(peer) == ["apple"]


async def test_a_colour_is_a_text_again_and_the_past_still_has_sound_hashes(server):
    peer = await join(server, "painted")
    assert peer.view["entities"]["p1"]["attributes"] == {"colour": "#ff0000", "trim": "#336699"}


@pytest.mark.parametrize("name", ["marked", "choosing", "stacked"])
async def test_a_game_whose_results_are_the_same_verifies(server, name):
    sequence = RUNS[name]["sequence"]
    assert await verify(server, name) == {"valid": True, "sequence": sequence, "executed": sequence}


async def test_a_game_whose_results_have_changed_goes_on_and_names_the_engine(server):
    peer = await join(server, "rounded")
    assert peer.view["entities"]["dummy"]["resources"]["block"]["current"] == 4.5
    await peer.execute(peer.command("END_TURN"))
    answer = await verify(server, "rounded")
    assert (answer["valid"], answer["sequence"], answer["row"]) == (False, 3, "dummy")
    assert "the engine has changed, from version 1" in answer["message"]


@pytest.mark.parametrize("file", sorted(FOLDER.glob("replay-*.json")), ids=lambda file: file.stem)
def test_a_replay_of_engine_1_plays_unpinned_on_its_views_hashes(file, tmp_path):
    pinned, unpinned = [
        CliRunner().invoke(app, ["replay", str(file), *more]) for more in ([], ["--unpinned"])
    ]
    assert (pinned.exit_code, "engine version 1 recorded it" in pinned.output) == (1, True)
    assert (unpinned.exit_code, "none differs" in unpinned.output) == (0, True), unpinned.output

    replay = json.loads(file.read_bytes())
    replay["actions"][3]["hash"] = "0" * 16
    (tmp_path / file.name).write_text(json.dumps(replay))
    edited = CliRunner().invoke(app, ["replay", str(tmp_path / file.name), "--unpinned"])
    assert (edited.exit_code, "action 4 " in edited.output, "whole state" in edited.output) == (
        1,
        True,
        False,
    )
