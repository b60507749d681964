import asyncio
from random import Random

import pytest

from tests.processes import free_port
from tests.server.harness import card_payload, vigour
from tiltyard_client import Api, Connection, Disconnected, Refusal, complete, play, random_bot
from tiltyard_server.stores.base import StoreUnavailable


def connection(server, game, name):
    return Connection(server.url, game.run_id, game.tokens[name])


def cut(server, game, seat):
    for outbox in server.node.runs.actors[game.run_id].sockets.live.with_holder(
        lambda holder: holder == seat
    ):
        outbox.close(1012, "cut")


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


async def test_refusals_are_raised_with_their_codes(server):
    game = await server.create("spar")
    async with Api(server.url) as api:
        with pytest.raises(Refusal, match=r"not_found: .*did you mean 'spar'"):
            await api.create_combat("sparr")
    with pytest.raises(Refusal, match="forbidden"):
        async with Connection(server.url, game.run_id, "wrong"):
            pass
    async with connection(server, game, "p1") as p1, connection(server, game, "spectator") as spectator:
        for payload, code in [
            (card_payload(p1.view, "costly", "p2"), "illegal"),
            ({"text": "x" * 70_000}, "too_large"),
            ({"number": 2**60}, "malformed"),
        ]:
            with pytest.raises(Refusal, match=code):
                await p1.send("PLAY_CARD", payload)
        with pytest.raises(Refusal, match="forbidden"):
            await spectator.set_passing(when_no_response=True)


async def test_updates_have_no_gap_or_repeat_over_a_reconnection(server):
    game = await server.create("spar")
    async with connection(server, game, "p1") as p1, connection(server, game, "p2") as p2:
        start, updates = p2.head.sequence, p2.updates()
        cut(server, game, "p2")
        for _ in range(2):
            cut(server, game, "p1")
            await p1.send("PLAY_CARD", card_payload(p1.view, "jab", "p2"))
        sequences = []
        async for update in updates:
            if hasattr(update, "frames"):
                sequences.append(update.sequence)
            if len(sequences) == 2:
                break
        await updates.aclose()
        assert (sequences, vigour(p2.view, "p2")) == ([start + 1, start + 2], 18)


async def test_unavailable_command_is_sent_again(server, monkeypatch):
    game = await server.create("spar")
    commit, failures = server.node.store.commit, [StoreUnavailable("away")] * 4

    async def fail_at_first(one):
        if failures:
            raise failures.pop()
        return await commit(one)

    monkeypatch.setattr(server.node.store, "commit", fail_at_first)
    async with connection(server, game, "p1") as p1:
        await p1.send("PLAY_CARD", card_payload(p1.view, "jab", "p2"))
        assert (failures, vigour(p1.view, "p2")) == ([], 19)


async def test_view_that_fails_its_hash_is_replaced_by_a_snapshot(server, caplog):
    game = await server.create("spar")
    async with connection(server, game, "p1") as p1:
        p1.view["damaged"] = True
        await p1.send("PLAY_CARD", card_payload(p1.view, "jab", "p2"))
        assert ("damaged" in p1.view, vigour(p1.view, "p2"), "wrong hash" in caplog.text) == (False, 19, True)


async def test_long_messages_are_joined(server):
    game = await server.create("library")
    async with connection(server, game, "p1") as p1:
        assert sum(action["type"] == "PLAY_CARD" for action in p1.legal_actions) == 300


async def test_replaced_connection_does_not_take_the_seat_back(server):
    game = await server.create("spar")
    async with connection(server, game, "p1") as older, connection(server, game, "p1") as newer:
        with pytest.raises(Disconnected, match="newer connection"):
            await older.until(lambda: False)
        await newer.send("END_TURN")


async def test_unreachable_server_is_given_up():
    with pytest.raises(Disconnected, match="cannot reach"):
        async with Connection(f"http://127.0.0.1:{free_port()}", "run", "token", patience=0.1):
            pass


def test_complete_fills_only_what_is_left_to_choose():
    choose = [{"field": name, "options": [1, 2, 3], "min": 2, "max": 3} for name in ("open", "chosen")]
    action = {"type": "CHOOSE", "payload": {"chosen": [3, 1]}, "choose": choose}
    assert complete(action) == {"type": "CHOOSE", "payload": {"chosen": [3, 1], "open": [1, 2]}}
