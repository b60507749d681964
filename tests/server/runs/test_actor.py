import asyncio
import itertools
import json

import pytest

from tests.server import sample_pack
from tests.server.harness import eventually, serving
from tiltyard_engine.model.state import ENGINE_VERSION
from tiltyard_protocol.refusal import Refusal
from tiltyard_server.delivery import messages
from tiltyard_server.environment import Environment
from tiltyard_server.limits.cpu_budget import CpuBudget
from tiltyard_server.runs import commands, host, hosted_run
from tiltyard_server.settings import Limits
from tiltyard_server.stores.base import StoreUnavailable
from tiltyard_server.stores.contents import FINISHED_NOTE


def choose(peer, option, **fields):
    (action,) = [action for action in peer.head["prompt"]["legalActions"] if action["type"] == "CHOOSE"]
    return peer.command("CHOOSE", action["payload"] | {action["choose"][0]["field"]: [option]}, **fields)


async def test_repeated_command_gets_its_stored_resolution_even_after_a_restart(tmp_path, store_settings):
    async with serving(tmp_path, **store_settings) as server:
        game = await server.create_and_join("spar")
        command = game.p1.card("jab", "p2")
        first = await game.p1.execute(command)
        await game.p1.execute(game.p1.card("jab", "p2"))
        assert await game.p1.attempt(command) == first
    async with serving(tmp_path, **store_settings) as server:
        p1 = await server.join(game.run_id, game.tokens["p1"])
        assert await p1.attempt(command) == first
        assert p1.vigour("p2") == 18


async def test_reused_id_is_a_conflict_whether_or_not_the_command_is_legal(server):
    game = await server.create_and_join("spar")
    used = await game.p1.execute(game.p1.card("jab", "p2"))
    for command in game.p1.card("finisher", "p2"), game.p1.card("costly", "p2"):
        assert (await game.p1.attempt(command | {"commandId": used["commandId"]}))["code"] == "conflict"
    await game.p1.execute(game.p1.card("jab", "p2"))
    assert game.p1.vigour("p2") == 18


async def test_receipts_are_kept_by_seat(server):
    game = await server.create_and_join("spar")
    first = await game.p1.execute(game.p1.command("END_TURN", commandId="same"))
    await game.p2.receive()
    second = await game.p2.execute(game.p2.command("END_TURN", commandId="same"))
    assert second["sequence"] == first["sequence"] + 1


async def test_of_racing_commands_one_applies_and_the_rest_are_stale(server):
    game = await server.create_and_join("spar")
    path, token = f"combats/{game.combat_id}/commands", game.tokens["p1"]
    answers = await asyncio.gather(
        *(server.request("POST", path, game.p1.card("jab", "p2"), token) for _ in range(8))
    )
    assert sorted(status for status, _ in answers) == [200] + [409] * 7


async def test_concession_is_never_stale(server):
    game = await server.create_and_join("spar")
    last = await game.p2.execute(game.p2.command("CONCEDE", expectedSequence=0, expectedStep=0))
    assert last["outcome"]["winners"] == ["p1"]


async def test_choice_may_cite_any_moment_since_it_opened_even_over_a_restart(tmp_path):
    async with serving(tmp_path) as server:
        game = await server.create_and_join("spar")
        before = {"expectedSequence": game.p2.head["sequence"], "expectedStep": game.p2.head["step"]}
        await game.p1.execute(game.p1.card("vote"))
        await game.p2.receive()
        await game.p1.execute(choose(game.p1, 1))
    async with serving(tmp_path) as server:
        p2 = await server.join(game.run_id, game.tokens["p2"])
        assert (await p2.attempt(choose(game.p2, 2, **before)))["code"] == "stale"
        await p2.execute(choose(game.p2, 2))
        # The card's second choice looks the same, and is a new one.
        assert (await p2.attempt(choose(game.p2, 2)))["code"] == "stale"
        assert (p2.vigour("p1"), p2.vigour("p2")) == (19, 18)


async def test_unavoidable_fault_is_refused_and_then_ends_the_combat(server):
    game = await server.create_and_join("endless")
    assert (await game.p1.attempt(game.p1.command("END_TURN")))["code"] == "content_fault"
    assert (await game.p1.receive())["outcome"]["winners"] == []


async def test_combat_without_seats_advances_by_itself_to_its_end(tmp_path):
    async with serving(tmp_path, pace_seconds=0.01) as server:
        game = await server.create("puppets")
        spectator = await server.join(game.run_id, game.tokens["spectator"])
        while "outcome" not in spectator.head:
            await spectator.receive()
        assert spectator.head["sequence"] > 3


@pytest.mark.parametrize("lands", [False, True])
async def test_commit_of_unknown_outcome_applies_once_and_is_answered_once(server, monkeypatch, lands):
    game = await server.create_and_join("spar")
    store = server.node.store

    async def lose_the_reply(commit):
        monkeypatch.undo()
        if lands:
            await store.commit(commit)
        raise StoreUnavailable("no reply")

    monkeypatch.setattr(store, "commit", lose_the_reply)
    first = await game.p1.execute(game.p1.card("jab", "p2"))
    await game.p1.send(game.p1.command("END_TURN"))
    assert (await game.p1.receive())["sequence"] == first["sequence"] + 1
    await game.spectator.receive_until(first["sequence"] + 1)
    assert game.spectator.vigour("p2") == 19


async def test_viewers_hear_of_a_doubtful_commit_once_the_store_is_back(server, monkeypatch):
    game = await server.create_and_join("spar")
    store, commit = server.node.store, server.node.store.commit

    async def away(*_):
        raise StoreUnavailable("away")

    async def land_and_go_away(one):
        await commit(one)
        await away()

    monkeypatch.setattr(store, "commit", land_and_go_away)
    monkeypatch.setattr(store, "take_ownership", away)
    assert (await game.p1.attempt(game.p1.card("jab", "p2")))["code"] == "unavailable"
    monkeypatch.undo()
    await game.spectator.receive()
    assert game.spectator.vigour("p2") == 19


async def test_nothing_is_sent_before_the_commit_and_a_full_mailbox_is_busy(tmp_path, monkeypatch):
    async with serving(tmp_path, limits=Limits(mailbox=3)) as server:
        game = await server.create_and_join("spar")
        commit, waiting, proceed = server.node.store.commit, asyncio.Event(), asyncio.Event()

        async def slowly(one):
            waiting.set()
            await proceed.wait()
            return await commit(one)

        monkeypatch.setattr(server.node.store, "commit", slowly)
        await game.p1.send(game.p1.command("END_TURN"))
        await waiting.wait()
        for _ in range(4):
            await game.p1.send(game.p1.command("END_TURN"))
        assert (await game.p1.receive())["code"] == "busy"
        proceed.set()
        # A job of the server's own may have taken a place, so another may be `busy` too.
        answers = [(await game.p1.receive()).get("code", "executed") for _ in range(4)]
        assert answers in (["executed", *["stale"] * 3], ["busy", "executed", "stale", "stale"])


async def test_a_bug_fails_one_command_and_tells_the_client_nothing_of_it(server, monkeypatch, caplog):
    game = await server.create_and_join("spar")
    monkeypatch.setattr(commands, "step", lambda *_, **__: {}["a hidden card"])
    answer = await game.p1.attempt(game.p1.command("END_TURN"))
    assert (answer["code"], "hidden" in answer["message"], "hidden" in caplog.text) == (
        "internal",
        False,
        True,
    )
    monkeypatch.undo()
    await game.p1.execute(game.p1.command("END_TURN"))


async def test_idle_actor_leaves_memory_and_comes_back(tmp_path):
    async with serving(tmp_path, idle_seconds=0.02) as server:
        watched, left = await server.create_and_join("spar"), await server.create_and_join("spar")
        await left.p1.execute(left.p1.card("jab", "p2"))
        for peer in left.p1, left.p2, left.spectator:
            await peer.socket.close()
        await eventually(lambda: list(server.node.runs.actors) == [watched.run_id])
        assert (await server.join(left.run_id, left.tokens["p1"])).view == left.p1.view


async def test_live_run_carries_on_under_a_newer_engine_by_a_journalled_change(tmp_path, monkeypatch):
    with monkeypatch.context() as earlier_release:
        for module in commands, host, hosted_run, messages:
            earlier_release.setattr(module, "ENGINE_VERSION", ENGINE_VERSION - 1)
        async with serving(tmp_path) as server:
            game = await server.create("spar")
    async with serving(tmp_path) as server:
        p1 = await server.join(game.run_id, game.tokens["p1"])
        await p1.execute(p1.command("END_TURN"))
        entries = await server.node.runs.journal(game.run_id).entries(2, 9)
    assert [(entry.type, entry.engine - ENGINE_VERSION) for entry in entries] == [
        ("START_ENCOUNTER", -1),
        ("CHANGE_ENGINE", 0),
        ("END_TURN", 0),
    ]


async def test_games_that_differ_only_in_secrets_send_a_viewer_the_same_bytes(tmp_path):
    async def spectate(name, hidden):
        document = sample_pack.pack()
        document["encounters"][0]["participants"][1]["zones"]["hand"] = [hidden]
        ids = (f"id-{number}" for number in itertools.count())
        environment = Environment(now=lambda: 0, new_id=lambda: next(ids), new_seed=lambda: name)
        async with serving(
            tmp_path / name, environment, content=(sample_pack.write(tmp_path / name / "pack", document),)
        ) as server:
            game = await server.create_and_join("spar")
            await game.p1.execute(game.p1.card("jab", "p2") | {"commandId": "a"})
            await game.p1.execute(game.p1.command("END_TURN", commandId="b"))
            revision = next(iter(server.node.library.in_folders.values())).id
            commitment = json.loads(game.p1.traffic[0])["seedCommitment"]
            return [text.replace(revision, "").replace(commitment, "") for text in game.p1.traffic]

    assert await spectate("one", "jab") == await spectate("two", "finisher")


async def test_combats_without_seats_wait_while_their_share_is_spent(tmp_path):
    async with serving(tmp_path, pace_seconds=0.01) as server:
        # The first turn puts this in debt for days.
        server.node.unattended.cpu_budget = CpuBudget(1e-10)
        game = await server.create("puppets")
        spectator = await server.join(game.run_id, game.tokens["spectator"])
        await spectator.receive_until(3)
        await asyncio.sleep(0.2)
        assert (await server.node.store.head(game.run_id)).sequence == 3
        server.node.unattended.cpu_budget = CpuBudget(1)
        while "outcome" not in spectator.head:
            await spectator.receive()


async def test_combat_without_seats_goes_on_after_a_bug_in_a_read(tmp_path):
    async with serving(tmp_path, pace_seconds=0.05) as server:
        game = await server.create("puppets")
        with pytest.raises(Refusal):
            await server.node.runs.actor(game.run_id).read(lambda position: 1 / 0)
        await eventually(lambda: game.run_id not in server.node.unattended.records)
        assert FINISHED_NOTE in (await server.node.store.head(game.run_id)).notes
