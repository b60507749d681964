"""Each library keeps its view, and applies each command once, whatever happens to its socket."""

import json
import socket

import msgspec
import pytest

from tests.clients.processes import ClientError
from tests.clients.socket_proxy import cut_link
from tiltyard_protocol.messages import Resolution, Snapshot
from tiltyard_protocol.parts import split


class Game:
    """At sequence 2, with p1 to move."""

    def __init__(self, client, node, encounter="bout"):
        self.client, self.node = client, node
        made = client("createCombat", id=encounter, seat="p1")
        self.run_id, self.tokens = made["runId"], {"p1": made["token"], "spectator": made["spectatorToken"]}

    def connect(self, holder="p1", **fields):
        return self.client("connect", runId=self.run_id, token=self.tokens[holder], **fields)

    def assert_in_step(self, connection, sequence, holder="p1"):
        truth = self.node.request("GET", f"/runs/{self.run_id}", token=self.tokens[holder])
        seen = self.client("read", connection=connection, sequence=sequence)
        assert truth["sequence"] == seen["sequence"] == sequence
        assert (seen["view"], seen["hash"]) == (truth["view"], truth["hash"])
        assert seen.get("prompt") == truth.get("prompt")


@pytest.fixture
def game(client, node):
    return Game(client, node)


def in_parts(message):
    shape = {"snapshot": Snapshot, "resolution": Resolution}[message["kind"]]
    parts = [json.loads(part) for part in split(msgspec.convert(message, shape), limit=300)]
    assert len(parts) > 3
    return parts


def cut_after_two_parts(message):
    yield from in_parts(message)[:2]
    raise OSError


def test_each_command_applies_once_across_a_server_kill(clients, node):
    games = [Game(client, node) for client in clients.values()]
    seats = [(game, game.connect()) for game in games]
    node.kill()
    try:
        for game, p1 in seats:
            game.client.send("playFirst", connection=p1)
    finally:
        node.start()
    for game, p1 in seats:
        assert game.client.answer()["sequence"] == 3
        game.assert_in_step(p1, 3)


def test_a_lost_command_is_sent_again(client, proxy, game):
    p1 = game.connect(url=proxy.url)
    proxy.refusals = [None]
    assert client("playFirst", connection=p1)["sequence"] == 3
    game.assert_in_step(p1, 3)
    assert proxy.of_kind("command") == proxy.of_kind("command")[:1] * 2


@pytest.mark.parametrize("lose", [cut_link, cut_after_two_parts])
def test_a_lost_answer_comes_with_the_missed_resolutions(client, proxy, game, lose):
    p1 = game.connect(url=proxy.url)
    proxy.rewrite_next("resolution", lose)
    assert [client("playFirst", connection=p1)["sequence"] for _ in range(2)] == [3, 4]
    game.assert_in_step(p1, 4)
    assert client("updates", connection=p1) == ["snapshot 2", "resolution 3", "snapshot 3", "resolution 4"]
    assert [hello.get("after") for hello in proxy.of_kind("hello")] == [None, 2]
    assert (len(proxy.of_kind("command")), client("warnings")) == (2, [])


def test_a_spectator_gets_each_resolution_once_across_a_reconnect(client, proxy, game):
    p1, spectator = game.connect(), game.connect("spectator", url=proxy.url)
    proxy.rewrite_next("resolution", cut_link)
    for _ in range(3):
        client("playFirst", connection=p1)
    game.assert_in_step(spectator, 5, "spectator")
    resolutions = [one for one in client("updates", connection=spectator) if "resolution" in one]
    assert resolutions == ["resolution 3", "resolution 4", "resolution 5"]


def test_unconfirmed_pass_settings_are_sent_again(client, proxy, game):
    p1 = game.connect(url=proxy.url)
    proxy.rewrite_next("passSettings", cut_link)
    assert client("setPassing", connection=p1)["whenNoResponse"]
    assert len(proxy.of_kind("passSettings")) == 2


def test_pass_settings_that_overlap_each_get_their_own_answer(client, proxy, game):
    p1 = game.connect(url=proxy.url)
    proxy.rewrite_next("passSettings", lambda _: [{"kind": "rejected", "code": "internal", "message": ""}])
    assert client("setPassingTwice", connection=p1) == ["internal", True]


def test_a_callback_that_throws_is_reported_and_play_goes_on(client, proxy, game):
    p1 = game.connect(url=proxy.url)
    client("breakCallback", connection=p1)
    proxy.rewrite_next("resolution", lambda message: [{"kind": "presence", "seats": []}, message])
    if client.language == "csharp":
        with pytest.raises(ClientError, match="a bug"):
            client("playFirst", connection=p1)
    else:
        client("playFirst", connection=p1)
        assert "callback failed" in client("warnings")[0]
    game.assert_in_step(p1, 3)
    assert len(proxy.of_kind("hello")) == 1


def test_busy_and_unavailable_have_the_same_command_sent_again(client, proxy, game):
    p1 = game.connect(url=proxy.url)
    proxy.refusals = ["busy", "unavailable"]
    client("playFirst", connection=p1)
    game.assert_in_step(p1, 3)
    assert proxy.of_kind("command") == proxy.of_kind("command")[:1] * 3


def test_a_wrong_hash_brings_a_new_snapshot_and_the_stored_answer(client, proxy, game):
    def corrupt(message):
        message["frames"][0]["patch"] = {"flow": {"round": 99}}
        return [message]

    p1 = game.connect(url=proxy.url)
    proxy.rewrite_next("resolution", corrupt)
    assert client("playFirst", connection=p1)["sequence"] == 3
    game.assert_in_step(p1, 3)
    [warning] = client("warnings")
    assert "the view at sequence 3 has the wrong hash" in warning
    assert client("updates", connection=p1) == ["snapshot 2", "snapshot 3"]
    assert "after" not in proxy.of_kind("hello")[1]
    assert proxy.of_kind("command") == proxy.of_kind("command")[:1] * 2


def test_a_gap_brings_a_new_snapshot(client, proxy, game):
    p1, spectator = game.connect(), game.connect("spectator", url=proxy.url)
    proxy.rewrite_next("resolution", lambda message: [])
    for _ in range(2):
        client("playFirst", connection=p1)
    game.assert_in_step(spectator, 4, "spectator")
    [warning] = client("warnings")
    assert "sequence 4 followed 2" in warning


def test_the_server_s_own_parts_are_joined(client, node, proxy):
    game, received = Game(client, node, "library"), []
    proxy.rewrite = lambda message: received.append(message) or [message]
    p1 = game.connect(url=proxy.url)
    game.assert_in_step(p1, 2)
    client("playFirst", connection=p1)
    game.assert_in_step(p1, 3)
    assert {message["kind"] for message in received if message.get("more")} == {"snapshot", "resolution"}


def test_small_parts_are_joined_and_what_a_newer_server_adds_is_ignored(client, proxy, game):
    def newer(message):
        if message["kind"] not in ("snapshot", "resolution"):
            return [message]
        *first, last = in_parts(message)
        if message["kind"] == "resolution":
            last["frames"].append({"type": "newer.frame"})
        return [{"kind": "news", "sequence": "of no use"}, *first, last | {"newerField": 1}]

    proxy.rewrite = newer
    p1 = game.connect(url=proxy.url)
    game.assert_in_step(p1, 2)
    assert client("playFirst", connection=p1)["frames"][-1] == {"type": "newer.frame"}
    game.assert_in_step(p1, 3)
    assert len(proxy.of_kind("hello")) == 1


def test_a_refused_command_leaves_the_connection_open(client, game):
    p1 = game.connect()
    for payload, code in [
        ({"cardInstanceId": "p1@99"}, "illegal"),
        ({"number": 2**60}, "malformed"),
        ({"note": "é" * 40_000}, "too_large"),
    ]:
        with pytest.raises(ClientError, match=f"^{code}: "):
            client("send", connection=p1, type="PLAY_CARD", payload=payload)
    client("playFirst", connection=p1)
    assert client("updates", connection=p1) == ["snapshot 2", "resolution 3"]


def test_pass_settings_are_a_seat_s_alone(client, game):
    with pytest.raises(ClientError, match=r"^forbidden: "):
        client("setPassing", connection=game.connect("spectator"))


def test_a_wrong_token_or_id_is_refused(client, game):
    with pytest.raises(ClientError, match=r"^forbidden: "):
        client("connect", runId=game.run_id, token="wrong")
    with pytest.raises(ClientError, match=r"^not_found: .*did you mean 'spar'"):
        client("createCombat", id="sparr")


def test_a_run_s_id_stays_text_in_the_socket_s_address(client, game):
    with pytest.raises(ClientError, match=r"^(Disconnected|forbidden|not_found): "):
        client("connect", runId=f"{game.run_id}/ws?", token=game.tokens["p1"], patience=0)


def test_a_wrong_address_is_named_at_once(client, node, game):
    for url, run_id in (f"{node.url}/wrong", game.run_id), (node.url, f"{game.run_id}:1"):
        with pytest.raises(ClientError, match=rf"^Disconnected: \w+{url.removeprefix('http')}/api/v1/runs/"):
            client("connect", url=url, runId=run_id, token=game.tokens["p1"])


def test_an_answer_that_is_not_tiltyard_s_names_the_whole_url(client, proxy):
    with pytest.raises(ClientError, match=f"{proxy.url}/api/v1/content/cards"):
        client("definitions", url=proxy.url, kind="cards")


def test_a_replaced_connection_ends_for_good(client, game):
    older, newer = game.connect(), game.connect()
    with pytest.raises(ClientError, match="Disconnected: the seat has a newer connection"):
        client("read", connection=older, sequence=3)
    assert client("playFirst", connection=newer)["sequence"] == 3


def test_it_gives_up_when_its_patience_is_spent(client):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{not_listening.getsockname()[1]}"
        with pytest.raises(ClientError, match="Disconnected: cannot reach ws://127"):
            client("connect", url=url, runId="run", token="token", patience=0.1)


def test_a_bot_chooses_again_after_a_fault_and_sees_out_a_game_that_stalls(backend, node, proxy):
    p1 = Game(backend, node, "haunted").connect(url=proxy.url)
    assert backend("playToTheEnd", connection=p1)["reason"] == "stall"
    cursed, jab, *_ = [command["payload"] for command in proxy.of_kind("command")]
    assert "targetIds" not in cursed and jab["targetIds"] == ["p2"]
