import json
import shutil

import pytest

from tests.server import sample_pack
from tests.server.harness import in_own_task, serving
from tests.stored.renew import FIXTURES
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
    async with in_own_task(serving(tmp_path)) as visitor:
        yield visitor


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


async def test_a_save_is_imported_and_played_on(server, folder, runs):
    made = await server.ok("POST", "runs/import", (folder / "save.json").read_bytes())
    peer = await server.join(made["runId"], made["ownerToken"])
    assert peer.head["hash"] == runs["solo"]["finalHash"]
    await peer.execute(peer.card("jab", "dummy"))
    assert peer.vigour("dummy") == 18
