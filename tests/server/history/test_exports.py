from tests.server.games import branch, get, play_duel, play_solo
from tiltyard_engine.replays import play_replay, read_replay
from tiltyard_protocol.replays import payload_for


async def differing(server, document):
    rules = await server.node.library.rules(document["revision"])
    return [played.differing for played in play_replay(read_replay(document), rules, document["mode"])]


async def test_an_exported_replay_names_cards_by_position_and_plays_again(either_server):
    replay = await get(either_server, await play_duel(either_server, finished=True), "replay", "spectator")
    assert [{k: v for k, v in action.items() if "ash" not in k} for action in replay["actions"]] == [
        {"t": "PLAY_CARD", "seat": "p1", "cardInstanceId": 0, "targetIds": ["p2"]},
        {"t": "END_TURN", "seat": "p1"},
        {"t": "END_TURN", "seat": "p2"},
        {"t": "PLAY_CARD", "seat": "p1", "cardInstanceId": 1, "targetIds": ["p2"]},
    ]
    assert await differing(either_server, replay) == [[]] * 4


async def test_sockets_reach_a_replay_s_hashes_without_rules(server):
    replay = await get(server, await play_duel(server, finished=True), "replay")
    game = await server.create_and_join(replay["encounter"])
    for sequence, action in enumerate(replay["actions"], 2):
        peer = getattr(game, action["seat"])
        head = await peer.receive_until(sequence)
        answer = await peer.execute(peer.command(action["t"], payload_for(action, peer.view, head["prompt"])))
        assert answer["finalHash"] == action["hash"]


async def test_a_branch_s_replay_begins_with_its_ancestor_s_actions(server):
    game = await play_solo(server, turns=2)
    made = await branch(server, game.run_id, game.tokens["p1"], 4)
    await made["peer"].execute(made["peer"].card("jab", "dummy"))
    request = "GET", f"runs/{made['runId']}/replay", None, made["token"]
    replay = await server.ok(*request)
    assert [action["t"] for action in replay["actions"]] == ["PLAY_CARD", "END_TURN", "PLAY_CARD"]
    assert await differing(server, replay) == [[]] * 3

    await server.node.store.delete(game.run_id)
    assert "has been deleted" in (await server.request(*request))[1]["message"]
    assert (await server.ok("POST", f"runs/{made['runId']}/verify", token=made["token"]))["valid"]
