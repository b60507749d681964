"""The socket protocol, on Tiltyard's own server and mounted on each host."""

import asyncio
import json

import pytest

from tests.server.harness import serving
from tiltyard_protocol.messages import Rejected
from tiltyard_protocol.parts import MAX_PART_BYTES
from tiltyard_server.delivery.encoding import EncodedMessage
from tiltyard_server.monitoring.meters import meters
from tiltyard_server.settings import Limits


@pytest.fixture
def server(any_server):
    return any_server


async def test_every_viewer_gets_each_commit_and_only_the_awaited_seat_a_prompt(server):
    game = await server.create_and_join("spar")
    start = game.spectator.head
    answer = await game.p1.execute(game.p1.card("jab", "p2"))
    seen = [await viewer.receive() for viewer in (game.p2, game.spectator)]
    assert [message["commandId"] for message in seen] == [answer["commandId"]] * 2
    assert ["prompt" in message for message in (answer, *seen)] == [True, False, False]
    assert answer["step"] == start["step"] + len(seen[1]["frames"])
    assert answer["combatId"] == game.combat_id
    assert game.spectator.vigour("p2") == 19


async def test_a_hand_reaches_only_its_seat(server):
    game = await server.create_and_join("spar")
    await game.p1.execute(game.p1.command("END_TURN"))
    for viewer in game.p2, game.spectator:
        await viewer.receive()
    assert ["finisher" in "".join(viewer.traffic) for viewer in (game.p1, game.p2, game.spectator)] == [
        1,
        0,
        0,
    ]


async def test_the_last_resolution_has_the_outcomes(server):
    game = await server.create_and_join("spar")
    last = await game.p1.execute(game.p1.card("finisher", "p2"))
    assert last["outcome"]["winners"] == last["runOutcome"]["winners"] == ["p1"]
    assert "prompt" not in last


async def test_resuming_sends_what_was_missed_as_it_was_first_sent(server):
    game = await server.create_and_join("spar")
    start = game.spectator.head["sequence"]
    for turn in range(70):
        mover = (game.p1, game.p2)[turn % 2]
        await mover.receive_until(start + turn)
        await mover.execute(mover.command("END_TURN"))
    await game.spectator.receive_until(start + 70)
    late = await server.join(game.run_id, game.tokens["spectator"], after=start + 2)
    assert late.traffic[:-1] == game.spectator.traffic[3:]
    assert late.view == game.spectator.view


async def test_a_client_ahead_of_the_server_is_reset(server):
    game = await server.create("spar")
    peer = await server.join(game.run_id, game.tokens["p1"], after=99)
    assert (peer.head["reset"], len(peer.traffic)) == (True, 1)


async def test_newer_socket_of_a_seat_replaces_the_older_but_spectators_share(server):
    game = await server.create_and_join("spar")
    newer = await server.join(game.run_id, game.tokens["p1"])
    await server.join(game.run_id, game.tokens["spectator"])
    assert await game.p1.close_code() == 4001
    answer = await newer.execute(newer.command("END_TURN"))
    assert (await game.spectator.receive())["sequence"] == answer["sequence"]


async def test_a_command_right_behind_the_hello_is_answered_after_the_snapshot(server):
    game = await server.create_and_join("spar")
    peer = await server.open_socket(game.run_id)
    await peer.send({"kind": "hello", "token": game.tokens["p1"]})
    await peer.send(game.p1.command("END_TURN"))
    assert [(await peer.receive())["kind"] for _ in range(2)] == ["snapshot", "resolution"]


async def test_refused_hello_is_told_why_and_closed(server):
    game, other = await server.create("spar"), await server.create("spar")
    for first, code in [
        ({"kind": "hello", "token": other.tokens["p1"]}, "forbidden"),
        ({"kind": "hello", "token": "é"}, "forbidden"),
        ({"kind": "heartbeat"}, "malformed"),
        ("{", "malformed"),
    ]:
        peer = await server.open_socket(game.run_id)
        await peer.send(first)
        assert (await peer.receive())["code"] == code
        assert await peer.close_code() == 4003


async def test_silent_socket_is_closed_and_a_joined_one_gets_heartbeats(tmp_path, listen):
    async with serving(tmp_path, listen=listen, heartbeat_seconds=0.02) as server:
        game = await server.create_and_join("spar")
        assert [await game.p1.receive(), await game.p1.receive()] == [{"kind": "heartbeat"}] * 2
    async with serving(tmp_path, listen=listen, limits=Limits(hello_seconds=0.3)) as server:
        assert await (await server.open_socket(game.run_id)).close_code() == 4003


async def test_binary_fragmented_and_float_messages_are_read(server):
    game = await server.create_and_join("spar")
    command = game.p1.command("END_TURN")
    command["expectedSequence"] += 0.0
    data = json.dumps(command).encode()
    await game.p1.socket.send([data[:10], data[10:]])
    assert (await game.p1.receive())["kind"] == "resolution"


async def test_bad_input_gets_one_coded_answer_and_changes_nothing(server):
    game = await server.create_and_join("spar")
    p1, p2, spectator = game.p1, game.p2, game.spectator
    start = p1.head["sequence"]
    for peer, message, code in [
        (p2, p1.card("jab", "p2"), "forbidden"),
        (spectator, spectator.command("CONCEDE"), "forbidden"),
        (p1, p1.command("STALL"), "forbidden"),
        (p1, p1.card("costly", "p2"), "illegal"),
        (p1, p1.card("jab", "nobody"), "illegal"),
        (p1, p1.command("END_TURN", expectedStep=0), "stale"),
        (p1, p1.command("END_TURN", expectedSequence="2"), "malformed"),
        (p1, {"kind": "hello", "token": game.tokens["p1"]}, "malformed"),
        (p1, "{broken", "malformed"),
        (p1, "[" * 20_000, "malformed"),
        (p1, p1.command("END_TURN", {"text": " " * 70_000}), "too_large"),
    ]:
        await peer.send(message)
        answer = await peer.receive()
        assert (answer["kind"], answer["code"]) == ("rejected", code), message
        assert answer.get("commandId") == (message.get("commandId") if isinstance(message, dict) else None)
    await p1.send(p1.command("END_TURN"))
    assert [(await peer.receive())["sequence"] for peer in (p1, p2, spectator)] == [start + 1] * 3


async def test_hopelessly_long_message_is_refused_and_closes_only_its_socket(server):
    game = await server.create_and_join("spar")
    await game.p2.send(" " * 3_000_000)
    assert (await game.p2.receive())["code"] == "too_large"
    assert await game.p2.close_code() == 1009
    await game.p1.execute(game.p1.command("END_TURN"))


async def test_long_snapshot_and_resolution_come_in_parts(server):
    game = await server.create_and_join("library")
    answer = await game.p1.execute(game.p1.card("jab", "p2"))
    assert sum(action["type"] == "PLAY_CARD" for action in answer["prompt"]["legalActions"]) == 299
    assert {json.loads(text)["kind"] for text in game.p1.traffic if '"more"' in text} == {
        "snapshot",
        "resolution",
    }
    assert max(len(text.encode()) for text in game.p1.traffic) < MAX_PART_BYTES


@pytest.mark.parametrize("details", [False, True])
async def test_traces_come_only_to_a_socket_that_asks(server, details):
    game = await server.create("spar")
    peer = await server.join(game.run_id, game.tokens["p1"], details=details)
    answer = await peer.execute(peer.card("jab", "p2"))
    assert any(frame.get("calculations") for frame in answer["frames"]) is details


@pytest.mark.parametrize(
    "bound",
    [
        {"limits": Limits(outbox_bytes=100_000)},
        {"limits": Limits(outbox_bytes=2**40), "heartbeat_seconds": 0.1},
    ],
    ids=["by bytes", "by time"],
)
async def test_viewer_that_stops_reading_is_dropped_and_delays_nobody(tmp_path, listen, bound):
    async with serving(tmp_path, listen=listen, **bound) as server:
        game, hits = await server.create("spar"), meters.limits["outbox_bytes"]
        game.p2 = await server.join(game.run_id, game.tokens["p2"])
        # The filler would be compressed to nothing.
        game.p1 = await server.open_socket(game.run_id, compression=None)
        await game.p1.send({"kind": "hello", "token": game.tokens["p1"]})
        await game.p1.receive()
        subscribers = server.node.runs.actors[game.run_id].sockets.live
        game.p1.socket.transport.pause_reading()
        await game.p1.send(game.p1.card("jab", "p2"))
        await game.p2.receive_until(game.p1.head["sequence"] + 1)
        long_message = EncodedMessage(Rejected("filler", "x" * 16_000))
        async with asyncio.timeout(20):
            # The kernel's buffers take megabytes, which real commits would be slow to fill.
            (session,) = subscribers.with_holder(lambda holder: holder == "p1")
            while subscribers.with_holder(lambda holder: holder == "p1"):
                for _ in range(20):
                    session.send(long_message)
                await server.ok("GET", f"runs/{game.run_id}", token=game.tokens["p2"])
        assert meters.limits["outbox_bytes"] == hits + 1
        game.p1.socket.transport.abort()
        resumed = await server.join(game.run_id, game.tokens["p1"], after=game.p1.head["sequence"])
        assert resumed.vigour("p2") == 19
