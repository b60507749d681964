import asyncio
from random import Random

from tiltyard_client import Api, complete, play, random_bot


async def test_two_bots_play_a_combat_to_its_end(server):
    async with Api(server.url) as api:
        combat = await api.create_combat("spar", seat="p1")
        second = await api.claim(combat.run_id, combat.invites["p2"])
        async with (
            api.connect(combat.run_id, combat.token) as p1,
            api.connect(combat.run_id, second.token) as p2,
        ):
            outcomes = await asyncio.gather(play(p1, random_bot(Random(1))), play(p2, random_bot(Random(2))))
    assert outcomes[0] == outcomes[1] == p1.view["flow"]["outcome"]
    assert (p1.seat_id, p2.seat_id) == ("p1", "p2")


def test_complete_fills_only_what_is_left_to_choose():
    choose = [{"field": name, "options": [1, 2, 3], "min": 2, "max": 3} for name in ("open", "chosen")]
    action = {"type": "CHOOSE", "payload": {"chosen": [3, 1]}, "choose": choose}
    assert complete(action) == {"type": "CHOOSE", "payload": {"chosen": [3, 1], "open": [1, 2]}}
