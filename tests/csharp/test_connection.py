import json
import re
import socket
import subprocess
from itertools import pairwise

import httpx
import msgspec
import pytest

from tests.clients.puppets import Failed, Puppet, compile_csharp
from tests.csharp.relay import Relay
from tests.processes import ROOT
from tiltyard_protocol.messages import Resolution, Snapshot
from tiltyard_protocol.parts import split
from tiltyard_protocol.patch import merge


@pytest.fixture
def client(csharp_launcher, node):
    with Puppet(csharp_launcher, node.url) as puppet:
        yield puppet


@pytest.fixture
def relay(node):
    with Relay(node.url) as relay:
        yield relay


@pytest.fixture
def duel(client, node, relay):
    return Duel(client, node, relay)


class Duel:
    """At sequence 2, with p1 to move."""

    def __init__(self, client, node, relay):
        self.client, self.node, self.relay = client, node, relay
        self.created = client("createCombat", id="bench-duel", seat="p1", options={})

    def connect(self, token="token", **fields):
        fields = {
            "runId": self.created["runId"],
            "token": self.created[token],
            "url": self.relay.url,
        } | fields
        return self.client("connect", **fields)

    def assert_in_step(self, connection, sequence, token="token"):
        url = f"{self.node.url}/api/v1/runs/{self.created['runId']}"
        headers = {"authorization": f"Bearer {self.created[token]}"}
        truth = httpx.get(url, headers=headers, trust_env=False).json()
        seen = self.client("look", connection=connection, sequence=sequence)
        assert truth["sequence"] == seen["sequence"] == sequence
        assert (seen["view"], seen["hash"]) == (truth["view"], truth["hash"])
        assert seen.get("prompt") == truth.get("prompt")


@pytest.mark.parametrize(("marker", "sendings"), [("die-before", 2), ("die-after", 1)])
def test_a_command_applies_once_across_a_server_kill(client, node, relay, duel, marker, sendings):
    p1 = duel.connect()
    (node.folder / marker).touch()
    client.order("playFirst", connection=p1)
    node.child.wait(60)
    node.start()
    assert client.answer()["sequence"] == 3
    duel.assert_in_step(p1, 3)
    commands = relay.of_kind("command")
    assert commands == [commands[0]] * sendings
    assert relay.of_kind("hello")[-1]["after"] == 2
    assert client("heard", connection=p1)["updates"].count("resolution 3") == 1
    assert client("playFirst", connection=p1)["sequence"] == 4


def test_busy_and_unavailable_have_the_same_command_sent_again(client, relay, duel):
    p1 = duel.connect()
    relay.refusals = ["busy", "unavailable"]
    client("playFirst", connection=p1)
    duel.assert_in_step(p1, 3)
    assert relay.of_kind("command") == relay.of_kind("command")[:1] * 3


def test_a_wrong_hash_brings_a_new_snapshot_and_the_stored_answer(client, relay, duel):
    def spoil_once(message):
        if message["kind"] == "resolution":
            message["frames"][0]["patch"] = {"flow": {"round": 99}}
            relay.rewrite = lambda message: [message]
        return [message]

    p1 = duel.connect()
    relay.rewrite = spoil_once
    assert client("playFirst", connection=p1)["sequence"] == 3
    duel.assert_in_step(p1, 3)
    heard = client("heard", connection=p1)
    assert heard["interruptions"] == ["the view at sequence 3 has the wrong hash"]
    assert heard["updates"] == ["snapshot 2", "snapshot 3"]
    assert [frame["type"] for frame, _ in heard["frames"]] == ["snapshot", "snapshot"]
    assert "after" not in relay.of_kind("hello")[1]
    assert relay.of_kind("command") == relay.of_kind("command")[:1] * 2


def test_a_gap_brings_a_new_snapshot(client, node, relay, duel):
    p1, spectator = duel.connect(url=node.url), duel.connect("spectatorToken")
    relay.rewrite = lambda message: [] if message.get("sequence") == 3 else [message]
    client("playFirst", connection=p1)
    client("playFirst", connection=p1)
    duel.assert_in_step(spectator, 4, "spectatorToken")
    assert client("heard", connection=spectator)["interruptions"] == ["sequence 4 followed 2"]


def test_parts_are_joined_and_unknown_kinds_ignored(client, relay, duel):
    counts = []

    def in_parts(message):
        if not (shape := {"snapshot": Snapshot, "resolution": Resolution}.get(message["kind"])):
            return [message]
        parts = split(msgspec.convert(message, shape), limit=300)
        counts.append(len(parts))
        return [{"kind": "news", "sequence": "of no use"}, *map(json.loads, parts)]

    relay.rewrite = in_parts
    p1 = duel.connect()
    duel.assert_in_step(p1, 2)
    client("playFirst", connection=p1)
    duel.assert_in_step(p1, 3)
    assert len(counts) == 2
    assert min(counts) > 3


def test_frames_come_only_by_a_poll_on_the_callers_thread_each_with_its_view(client, node, duel):
    p1, spectator = duel.connect(url=node.url), duel.connect("spectatorToken", url=node.url)
    types = [frame["type"] for _ in range(2) for frame in client("playFirst", connection=p1)["frames"]]
    assert client("heard", connection=spectator)["updates"] == ["snapshot 2"]
    duel.assert_in_step(spectator, 4, "spectatorToken")
    heard = client("heard", connection=spectator)
    assert heard["updates"] == ["snapshot 2", "resolution 3", "resolution 4"]
    assert not heard["onAnotherThread"]
    assert [frame["type"] for frame, _ in heard["frames"]] == ["snapshot", *types]
    for (_, before), (frame, after) in pairwise(heard["frames"]):
        assert after == merge(before, frame.get("patch", {}))


def test_a_refused_command_leaves_the_connection_open(client, node, duel):
    p1 = duel.connect(url=node.url)
    with pytest.raises(Failed, match=r"^illegal: "):
        client("send", connection=p1, type="PLAY_CARD", payload={"actorId": "p1", "cardInstanceId": "p1@99"})
    with pytest.raises(Failed, match=r"^too_large: "):
        client("send", connection=p1, type="END_TURN", payload={"note": "é" * 40_000})
    assert client("playFirst", connection=p1)["sequence"] == 3
    assert client("heard", connection=p1)["interruptions"] == []


def test_pass_settings_are_a_seats_alone(client, node, duel):
    assert client("setPassing", connection=duel.connect(url=node.url))["whenNoResponse"]
    with pytest.raises(Failed, match=r"^forbidden: "):
        client("setPassing", connection=duel.connect("spectatorToken", url=node.url))


def test_a_wrong_token_or_run_is_refused(client, node, duel):
    with pytest.raises(Failed, match=r"^forbidden: "):
        client("connect", runId=duel.created["runId"], token="wrong")
    with pytest.raises(Failed, match=r"^not_found: "):
        client("createCombat", id="no-such-encounter", options={})


def test_a_replaced_connection_ends_for_good(client, node, duel):
    older, newer = duel.connect(url=node.url), duel.connect(url=node.url)
    with pytest.raises(Failed, match="Disconnected: the seat has a newer connection"):
        client("look", connection=older, sequence=3)
    assert client("playFirst", connection=newer)["sequence"] == 3


def test_it_gives_up_when_its_patience_is_spent(client):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(Failed, match="Disconnected: cannot reach ws://127"):
            client("connect", url=url, runId="run", token="token", patience=0.2)


def test_the_example_plays_goblins_to_its_end(node, tmp_path):
    example = compile_csharp(ROOT / "clients/csharp/examples/Goblins.cs", tmp_path)
    printed = subprocess.check_output([*example, node.url], text=True, timeout=120)
    assert re.fullmatch(r'(\w+: \d+ -> \d+\n)+winners: \[".+"\]\n', printed)
