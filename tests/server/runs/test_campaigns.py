"""A campaign through the real server: one socket, a restart in mid-battle, and a kill during settlement."""

import signal
from random import Random

import pytest

from tests.engine.random_play import PACKS, filled
from tests.processes import CrashingServer
from tests.server import sample_pack
from tests.server.harness import ApiClient, serving, store_options


def quest(folder):
    """The sample campaign, changed to start with a support for three battles and to pay a card."""
    pack = sample_pack.pack()
    next(mode for mode in pack["modes"] if mode["modeId"] == "quest")["planWords"] = {"hp": "vigour"}
    pack["modes"] = [mode for mode in pack["modes"] if mode["modeId"] == "quest"]
    pack["encounters"] = [each for each in pack["encounters"] if each["modeId"] == "quest"]
    squire = {"battles": 3, "unit": {"character": "knight", "camp": "ally"}}
    pack["rewards"] = [
        {"rewardId": "squire", "name": "Squire", "support": squire},
        {"rewardId": "jab", "cardId": "jab"},
    ]
    pack["rewardPools"] = [{"poolId": id, "rewards": [id]} for id in ("squire", "jab")]
    inn = {"nodeId": "inn", "kind": "Reward", "rewardPools": ["squire"], "next": ["ford"]}
    nodes = [inn, sample_pack.battle("ford", "gate") | {"rewardPools": ["jab"]}, sample_pack.battle("gate")]
    pack["maps"] = [{"mapId": "road", "start": ["inn"], "nodes": nodes}]
    return sample_pack.write(folder, pack)


async def do_first(peer):
    action = peer.head["prompt"]["legalActions"][0]
    return await peer.execute(peer.command(action["type"], action["payload"]))


async def into_battle(server):
    run = await server.ok("POST", "runs", {"modeId": "quest"})
    owner = await server.join(run["runId"], run["ownerToken"])
    for _ in "enter the inn", "take the squire", "start the battle":
        await do_first(owner)
    return run["runId"], run["ownerToken"], owner


def rows(view, zone):
    return [view["entities"][id] for id in view["zones"].get(zone, {}).get("ids", ())]


def supports(view):
    return [(row["attributes"]["name"], row["attributes"]["battles"]) for row in rows(view, "table/supports")]


async def test_one_socket_follows_a_whole_run(tmp_path):
    async with serving(tmp_path, content=(PACKS["warlords"],)) as server:
        run = await server.ok("POST", "runs", {"modeId": "warlords", "seed": "whole run"})
        owner = await server.join(run["runId"], run["ownerToken"])
        spectator = await server.join(run["runId"], run["spectatorToken"])
        dice, combats, stages = Random(1), set(), set()
        while "runOutcome" not in owner.head:
            actions = owner.head["prompt"]["legalActions"]
            # Plays all that it can, and between battles takes the quiet way.
            action = actions[0 if owner.view["run"]["stage"] == "battle" else -1]
            answer = await owner.execute(owner.command(action["type"], filled(action, dice)))
            combats.add(answer["combatId"])
            stages.add(owner.view["run"].get("stage"))

        assert owner.view["run"]["path"][-1] == "gate"
        assert len(combats) == owner.view["run"]["encounters"] > 1
        assert stages == {"map", "battle", "offers", None}
        assert (await spectator.receive_until(owner.head["sequence"]))["runOutcome"] == owner.head[
            "runOutcome"
        ]


async def test_reloading_an_unfinished_battle_spends_nothing(tmp_path):
    content = (quest(tmp_path / "quest"),)
    async with serving(tmp_path, content=content) as server:
        run, token, owner = await into_battle(server)
    for _ in range(2):
        async with serving(tmp_path, content=content) as server:
            current = await server.ok("GET", f"runs/{run}/encounters/current", token=token)
            assert (current["view"], supports(current["view"])) == (owner.view, [("Squire", 3)])
    async with serving(tmp_path, content=content) as server:
        owner = await server.join(run, token)
        await owner.execute(owner.card("finisher", "dummy"))
        assert supports((await server.ok("GET", f"runs/{run}", token=token))["view"]) == [("Squire", 2)]


@pytest.mark.parametrize("moment", ["before", "after"])
async def test_server_killed_during_settlement_settles_once(tmp_path, store_settings, moment):
    with CrashingServer(
        tmp_path, *store_options(store_settings), "--content", quest(tmp_path / "quest")
    ) as process:
        async with ApiClient(process.url) as server:
            run, token, owner = await into_battle(server)
            blow, start = owner.card("finisher", "dummy"), owner.head["sequence"]
            (process.folder / f"die-{moment}").touch()
            await owner.send(blow)
            assert await owner.close_code() is None
            assert (owner.head["sequence"], process.child.wait()) == (start, -signal.SIGKILL)

            process.start()
            owner = await server.join(run, token)
            assert supports(owner.view) == [("Squire", {"before": 3, "after": 2}[moment])]
            assert [(await owner.execute(blow))["sequence"] for _ in range(2)] == [start + 1] * 2
            view = (await server.ok("GET", f"runs/{run}", token=token))["view"]
            assert (supports(view), len(rows(view, "hero/offers"))) == ([("Squire", 2)], 1)
            assert view["run"]["statistics"] == {"battlesWon": 1, "enemiesDefeated": 1}
