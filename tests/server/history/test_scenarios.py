import json

from typer.testing import CliRunner

from tests.server import sample_pack
from tests.server.games import branch
from tests.server.harness import serving
from tiltyard_engine.replays import play_replay, read_replay
from tiltyard_server.cli import app


async def test_an_edited_game_verifies_replays_and_is_saved_as_a_scenario_that_passes(tmp_path):
    async with serving(tmp_path) as server:
        game = await server.create_and_join("drill")
        await game.p1.execute(game.p1.command("SANDBOX_ADD_CARD", {"cardId": "finisher"}))
        made = await branch(server, game.run_id, game.tokens["p1"], 3)
        peer, run, token = made["peer"], f"runs/{made['runId']}", made["token"]
        edit = {"entityId": "dummy", "resourceId": "vigour", "value": 9}
        await peer.execute(peer.command("SANDBOX_SET_RESOURCE", edit))
        await peer.execute(peer.card("jab", "dummy"))

        assert (await server.ok("POST", f"{run}/verify", token=token))["valid"]
        replay = await server.ok("GET", f"{run}/replay", token=token)
        rules = await server.node.library.rules(replay["revision"])
        assert [one.differing for one in play_replay(read_replay(replay), rules, "alone")] == [[]] * 3
        scenario = await server.ok("GET", f"{run}/scenario?scenarioId=mine", token=token)
        assert scenario["steps"][-1]["expect"]["dummy.resources.vigour.current"] == peer.vigour("dummy")
    (tmp_path / "yard/scenarios").mkdir()
    (tmp_path / "yard/scenarios/mine.json").write_text(json.dumps(scenario))
    checked = CliRunner().invoke(app, ["check", str(tmp_path / "yard"), "--only", "mine"])
    assert "1 scenario passed" in checked.output


async def test_only_a_sandbox_s_player_edits_or_gets_a_scenario(server):
    fair, sandbox = await server.create_and_join("spar"), await server.create_and_join("drill")
    for peer in fair.p1, sandbox.spectator:
        assert (await peer.attempt(peer.command("SANDBOX_ADD_CARD", {"cardId": "jab"})))[
            "code"
        ] == "forbidden"
    for game, holder in (fair, "p1"), (sandbox, "spectator"):
        request = "GET", f"runs/{game.run_id}/scenario", None, game.tokens[holder]
        assert await server.refusal(*request) == (403, "forbidden")


async def test_a_sandbox_cannot_move_to_a_revision_in_which_it_is_none(server):
    game, pack = await server.create_and_join("drill"), sample_pack.pack()
    pack["modes"] = [mode | {"sandbox": False} for mode in pack["modes"]]
    published = await server.ok("POST", "content/publish", {"pack": pack}, server.admin_key)
    answer = await game.p1.attempt(
        game.p1.command("CHANGE_REVISION", {"revision": published["packs"][0]["revision"]})
    )
    assert "whether the mode is a sandbox" in answer["message"]
