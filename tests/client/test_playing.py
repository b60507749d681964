import asyncio

from tests.server import sample_pack
from tests.server.harness import serving
from tiltyard_client import Api, play


def first_action(view, actions):
    return actions[0]


async def test_bot_chooses_again_after_a_fault_and_sees_out_a_game_that_stalls(tmp_path):
    document = sample_pack.pack()
    document["cards"].append({"cardId": "cursed", "effects": [{"type": "EMIT", "event": "echo"}]})
    document["encounters"][-1]["participants"][0]["zones"]["hand"] = ["cursed", "jab"]
    content = (sample_pack.write(tmp_path / "pack", document),)
    async with serving(tmp_path, content=content) as server, Api(server.url) as api:
        game = await server.create("endless")
        async with asyncio.timeout(60), api.connect(game.run_id, game.tokens["p1"]) as p1:
            assert (await play(p1, first_action))["reason"] == "stall"
        entries = await server.node.runs.journal(game.run_id).entries(3, 9)
    assert [entry.type for entry in entries] == ["PLAY_CARD", "STALL"]


async def test_two_clients_find_each_other_by_quick_match_and_see_who_is_there(server):
    async with asyncio.timeout(60), Api(server.url) as api:
        one, two = await asyncio.gather(api.quick_match("spar"), api.quick_match("spar"))
        async with api.connect(one.run_id, one.token) as first, api.connect(one.run_id, two.token):
            await first.until(lambda: first.present == ["p1", "p2"])
        listed = await api.create_combat("spar", public=True)
        assert [combat.run_id for combat in await api.lobby()] == [listed.run_id]
