"""Several nodes, with one thing going wrong at a time."""

import asyncio

import pytest

from tests.server import sample_pack
from tests.simulated.loop import in_virtual_time
from tests.simulated.world import simulated
from tiltyard_engine.model.state import ENGINE_VERSION
from tiltyard_server.runs import roles


def now():
    return asyncio.get_running_loop().time()


async def seated(game, *servers):
    return [await server.join(game.run_id, game.tokens[f"p{n}"]) for n, server in enumerate(servers, 1)]


@in_virtual_time
async def test_relay_sends_the_same_bytes_as_the_host_over_one_subscription(tmp_path):
    async with simulated(tmp_path, 2) as (world, host, other):
        game = await host.create_and_watch("spar")
        near, *far = [
            await server.join(game.run_id, game.tokens["spectator"]) for server in (host, other, other)
        ]
        p1, p2 = await seated(game, other, host)
        command = p1.card("jab", "p2")
        first = await p1.execute(command)
        assert await p1.attempt(command) == first
        assert (await p1.attempt(p1.card("costly", "p2")))["code"] == "illegal"
        await other.ok("POST", f"runs/{game.run_id}/commands", p1.command("END_TURN"), game.tokens["p1"])
        for peer in near, *far, p2:
            await peer.receive_until(4)
        assert far[0].traffic == far[1].traffic == near.traffic
        assert (host.hosts(game.run_id), len(world.network.channels[game.run_id])) == (True, 1)


@in_virtual_time
async def test_host_publishes_nothing_while_no_other_node_listens(tmp_path, monkeypatch):
    async with simulated(tmp_path, 2) as (_, host, other):
        game = await host.create_and_join("bout")
        await (await other.join(game.run_id, game.tokens["spectator"])).socket.close()
        await asyncio.sleep(50)
        channels, publish = [], host.node.store.publish
        monkeypatch.setattr(
            host.node.store, "publish", lambda name, data: channels.append(name) or publish(name, data)
        )
        await game.p1.execute(game.p1.card("jab", "p2"))
        assert (game.run_id in channels, other.node.runs.actors) == (False, {})
        monkeypatch.undo()


@in_virtual_time
async def test_relay_repairs_lost_messages_from_the_journal_even_the_last(tmp_path):
    async with simulated(tmp_path, 2) as (world, host, other):
        game = await host.create_and_join("bout")
        far = await other.join(game.run_id, game.tokens["spectator"])
        (store,) = listeners = world.network.channels[game.run_id]
        listener, listeners[store] = listeners[store], lambda message: None
        for _ in range(3):
            await game.p1.execute(game.p1.card("jab", "p2"))
        await asyncio.sleep(1)
        listeners[store] = listener
        await far.receive_until(5)
        assert far.vigour("p2") == 17


@pytest.mark.parametrize(("fault", "within"), [("crash", 4), ("freeze", 4), ("stop", 0.3)])
@in_virtual_time
async def test_play_resumes_on_the_other_node_with_its_sockets_open(tmp_path, fault, within):
    async with simulated(tmp_path, 2) as (_, host, other):
        game = await host.create_and_watch("spar")
        p1, p2 = await seated(game, other, other)
        start = now()
        await host.stop() if fault == "stop" else getattr(host, fault)()
        await p1.execute(p1.card("jab", "p2"))
        assert (now() - start < within, other.hosts(game.run_id)) == (True, True)
        assert (await p2.receive())["sequence"] == 3


@in_virtual_time
async def test_thawed_host_commits_nothing_and_becomes_a_relay(tmp_path):
    async with simulated(tmp_path, 2) as (_, host, other):
        game = await host.create_and_watch("spar")
        p1, p2 = await seated(game, host, other)
        host.freeze()
        await p1.send(p1.card("finisher", "p2"))
        await other.ok("POST", f"runs/{game.run_id}/commands", p1.command("END_TURN"), game.tokens["p1"])
        host.thaw()
        assert [(await p1.receive()).get("code") for _ in range(2)] == [None, "stale"]
        await p2.receive_until(3)
        await p2.execute(p2.card("jab", "p1"))
        await p1.receive_until(4)
        assert (p1.vigour("p1"), p1.vigour("p2"), other.hosts(game.run_id)) == (19, 20, True)


@in_virtual_time
async def test_while_the_store_is_away_commands_are_unavailable_and_sockets_stay(tmp_path):
    async with simulated(tmp_path, 2) as (world, host, other):
        game = await host.create_and_watch("spar")
        p1, p2 = await seated(game, other, host)
        world.network.go_down()
        command = p1.card("jab", "p2")
        assert (await p1.attempt(command))["code"] == "unavailable"
        await asyncio.sleep(20)
        world.network.is_down = False
        await p1.execute(command)
        assert (await p2.receive())["commandId"] == command["commandId"]


@in_virtual_time
async def test_viewers_are_reset_if_the_store_has_lost_what_they_saw(tmp_path):
    async with simulated(tmp_path, 2) as (world, host, other):
        game = await host.create_and_watch("spar")
        p1, p2 = await seated(game, other, host)
        await p1.execute(p1.card("jab", "p2"))
        await p2.receive()
        world.network.go_down()
        world.network.store._database.executescript(
            "DELETE FROM journal WHERE sequence = 3; UPDATE runs SET sequence = 2"
        )
        await asyncio.sleep(5)
        world.network.is_down = False
        for peer in p1, p2:
            assert ((await peer.receive())["reset"], peer.vigour("p2")) == (True, 20)


@in_virtual_time
async def test_presence_and_a_seats_newer_socket_reach_across_nodes(tmp_path):
    async with simulated(tmp_path, 3) as (_, host, second, third):
        game = await host.create_and_watch("spar")
        spectator = await third.join(game.run_id, game.tokens["spectator"])
        older, p2 = await seated(game, second, host)
        assert (spectator.head["present"], p2.head["present"]) == ([], ["p1", "p2"])
        newer = await third.join(game.run_id, game.tokens["p1"])
        assert await older.close_code() == 4001
        await p2.socket.close()
        answer = [(await spectator.receive(presence=True))["seats"] for _ in range(3)]
        assert answer == [["p1"], ["p1", "p2"], ["p1"]]
        assert (await newer.execute(newer.card("jab", "p2")))["sequence"] == 3


@pytest.mark.parametrize("is_closed", [False, True])
@in_virtual_time
async def test_hello_that_was_held_up_does_not_replace_the_socket_that_came_after_it(tmp_path, is_closed):
    async with simulated(tmp_path, 2) as (_, host, other):
        game = await host.create_and_watch("spar")
        abandoned = await other.open_socket(game.run_id)
        await abandoned.send({"kind": "hello", "token": game.tokens["p1"]})
        await asyncio.sleep(0.004)
        other.freeze()
        if is_closed:
            await abandoned.socket.close()
        await asyncio.sleep(0.2)
        p1 = await host.join(game.run_id, game.tokens["p1"])
        await asyncio.sleep(0 if is_closed else 1)
        other.thaw()
        assert await abandoned.close_code() == (None if is_closed else 4001)
        await asyncio.sleep(1)
        await p1.execute(p1.card("jab", "p2"))


@in_virtual_time
async def test_pass_settings_work_through_a_relay_and_an_ally_does_not_interrupt_them(tmp_path):
    async with simulated(tmp_path, 2) as (_, host, other):
        game = await host.create_and_watch("pact")
        p1, p2, p3 = await seated(game, host, other, other)
        for peer in p2, p3:
            await peer.send({"kind": "passSettings", "untilEndOfTurn": True})
            assert (await peer.receive())["untilEndOfTurn"] is True
        await p1.execute(p1.card("jab", "p3"))
        await p3.receive_until(3)
        rejoined = await seated(game, host, host, host)
        assert [peer.head["passSettings"]["untilEndOfTurn"] for peer in rejoined[1:]] == [True, False]


@in_virtual_time
async def test_unattended_run_goes_on_after_a_crash_without_being_touched(tmp_path):
    async with simulated(tmp_path) as (world, first):
        game = await first.create("puppets")
        first.crash()
        assert "finished" not in (await world.network.store.head(game.run_id)).notes
        await world.boot()
        await asyncio.sleep(10)
        assert "finished" in (await world.network.store.head(game.run_id)).notes


@in_virtual_time
async def test_node_of_a_newer_release_takes_a_run_from_a_live_host(tmp_path, monkeypatch):
    async with simulated(tmp_path, 2) as (_, host, other):
        game = await host.create_and_join("spar")
        with monkeypatch.context() as newer:
            newer.setattr(roles, "ENGINE_VERSION", ENGINE_VERSION + 1)
            host.freeze()
            await other.ok("GET", f"runs/{game.run_id}", token=game.tokens["p1"])
        host.thaw()
        await other.ok("POST", f"runs/{game.run_id}/commands", game.p1.card("jab", "p2"), game.tokens["p1"])
        assert ((await game.p2.receive())["sequence"], now() < 2) == (3, True)
        assert other.hosts(game.run_id)


@in_virtual_time
async def test_revision_reloaded_on_one_node_and_published_on_another_reaches_a_third(tmp_path):
    async with simulated(tmp_path, 3) as (_, first, second, third):
        sample_pack.write(tmp_path / "yard", sample_pack.pack(jab=5) | {"loadouts": []})
        await first.ok("POST", "content/reload", token=first.admin_key)
        await second.ok("POST", "content/publish", token=first.admin_key)
        game = await third.create_and_join("spar")
        await game.p1.execute(game.p1.card("jab", "p2"))
        assert game.p1.vigour("p2") == 15
