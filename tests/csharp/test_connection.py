import json
import re
import socket
import subprocess
from itertools import pairwise

import httpx
import msgspec
import pytest

from tests.clients.processes import ClientError, ClientProcess, compile_csharp
from tests.csharp.proxy import Proxy
from tests.processes import ROOT
from tiltyard_protocol.messages import Resolution, Snapshot
from tiltyard_protocol.parts import split
from tiltyard_protocol.patch import merge


@pytest.fixture
def client(csharp_launcher, node):
    with ClientProcess(csharp_launcher, node.url) as process:
        yield process


@pytest.fixture
def proxy(node):
    with Proxy(node.url) as proxy:
        yield proxy


@pytest.fixture
def duel(client, node, proxy):
    return Duel(client, node, proxy)


class Duel:
    """At sequence 2, with p1 to move."""

    def __init__(self, client, node, proxy):
        self.client, self.node, self.proxy = client, node, proxy
        self.created = client("createCombat", id="bench-duel", seat="p1", options={})

    def connect(self, token="token", **fields):
        fields = {
            "runId": self.created["runId"],
            "token": self.created[token],
            "url": self.proxy.url,
        } | fields
        return self.client("connect", **fields)

    def assert_in_step(self, connection, sequence, token="token"):
        url = f"{self.node.url}/api/v1/runs/{self.created['runId']}"
        headers = {"authorization": f"Bearer {self.created[token]}"}
        truth = httpx.get(url, headers=headers, trust_env=False).json()
        seen = self.client("read", connection=connection, sequence=sequence)
        assert truth["sequence"] == seen["sequence"] == sequence
        assert (seen["view"], seen["hash"]) == (truth["view"], truth["hash"])
        assert seen.get("prompt") == truth.get("prompt")


@pytest.mark.parametrize(("marker", "send_count"), [("die-before", 2), ("die-after", 1)])
def test_a_command_applies_once_across_a_server_kill(client, node, proxy, duel, marker, send_count):
    p1 = duel.connect()
    (node.folder / marker).touch()
    client.send("playFirst", connection=p1)
    node.child.wait(60)
    node.start()
    assert client.answer()["sequence"] == 3
    duel.assert_in_step(p1, 3)
    commands = proxy.of_kind("command")
    assert commands == [commands[0]] * send_count
    assert proxy.of_kind("hello")[-1]["after"] == 2
    assert client("history", connection=p1)["updates"].count("resolution 3") == 1
    assert client("playFirst", connection=p1)["sequence"] == 4


def test_busy_and_unavailable_have_the_same_command_sent_again(client, proxy, duel):
    p1 = duel.connect()
    proxy.refusals = ["busy", "unavailable"]
    client("playFirst", connection=p1)
    duel.assert_in_step(p1, 3)
    assert proxy.of_kind("command") == proxy.of_kind("command")[:1] * 3


def test_a_wrong_hash_brings_a_new_snapshot_and_the_stored_answer(client, proxy, duel):
    def corrupt_once(message):
        if message["kind"] == "resolution":
            message["frames"][0]["patch"] = {"flow": {"round": 99}}
            proxy.rewrite = lambda message: [message]
        return [message]

    p1 = duel.connect()
    proxy.rewrite = corrupt_once
    assert client("playFirst", connection=p1)["sequence"] == 3
    duel.assert_in_step(p1, 3)
    history = client("history", connection=p1)
    assert history["interruptions"] == ["the view at sequence 3 has the wrong hash"]
    assert history["updates"] == ["snapshot 2", "snapshot 3"]
    assert [frame["type"] for frame, _ in history["frames"]] == ["snapshot", "snapshot"]
    assert "after" not in proxy.of_kind("hello")[1]
    assert proxy.of_kind("command") == proxy.of_kind("command")[:1] * 2


def test_a_gap_brings_a_new_snapshot(client, node, proxy, duel):
    p1, spectator = duel.connect(url=node.url), duel.connect("spectatorToken")
    proxy.rewrite = lambda message: [] if message.get("sequence") == 3 else [message]
    client("playFirst", connection=p1)
    client("playFirst", connection=p1)
    duel.assert_in_step(spectator, 4, "spectatorToken")
    assert client("history", connection=spectator)["interruptions"] == ["sequence 4 followed 2"]


def test_parts_are_joined_and_unknown_kinds_ignored(client, proxy, duel):
    counts = []

    def in_parts(message):
        if not (shape := {"snapshot": Snapshot, "resolution": Resolution}.get(message["kind"])):
            return [message]
        parts = split(msgspec.convert(message, shape), limit=300)
        counts.append(len(parts))
        return [{"kind": "news", "sequence": "of no use"}, *map(json.loads, parts)]

    proxy.rewrite = in_parts
    p1 = duel.connect()
    duel.assert_in_step(p1, 2)
    client("playFirst", connection=p1)
    duel.assert_in_step(p1, 3)
    assert len(counts) == 2
    assert min(counts) > 3


def test_frames_come_only_by_a_poll_on_the_callers_thread_each_with_its_view(client, node, duel):
    p1, spectator = duel.connect(url=node.url), duel.connect("spectatorToken", url=node.url)
    types = [frame["type"] for _ in range(2) for frame in client("playFirst", connection=p1)["frames"]]
    assert client("history", connection=spectator)["updates"] == ["snapshot 2"]
    duel.assert_in_step(spectator, 4, "spectatorToken")
    history = client("history", connection=spectator)
    assert history["updates"] == ["snapshot 2", "resolution 3", "resolution 4"]
    assert not history["onAnotherThread"]
    assert [frame["type"] for frame, _ in history["frames"]] == ["snapshot", *types]
    for (_, before), (frame, after) in pairwise(history["frames"]):
        assert after == merge(before, frame.get("patch", {}))


def test_a_refused_command_leaves_the_connection_open(client, node, duel):
    p1 = duel.connect(url=node.url)
    with pytest.raises(ClientError, match=r"^illegal: "):
        client("send", connection=p1, type="PLAY_CARD", payload={"actorId": "p1", "cardInstanceId": "p1@99"})
    with pytest.raises(ClientError, match=r"^too_large: "):
        client("send", connection=p1, type="END_TURN", payload={"note": "é" * 40_000})
    assert client("playFirst", connection=p1)["sequence"] == 3
    assert client("history", connection=p1)["interruptions"] == []


def test_pass_settings_are_a_seats_alone(client, node, duel):
    assert client("setPassing", connection=duel.connect(url=node.url))["whenNoResponse"]
    with pytest.raises(ClientError, match=r"^forbidden: "):
        client("setPassing", connection=duel.connect("spectatorToken", url=node.url))


def test_a_wrong_token_or_run_is_refused(client, node, duel):
    with pytest.raises(ClientError, match=r"^forbidden: "):
        client("connect", runId=duel.created["runId"], token="wrong")
    with pytest.raises(ClientError, match=r"^not_found: "):
        client("createCombat", id="no-such-encounter", options={})


def test_a_replaced_connection_ends_for_good(client, node, duel):
    older, newer = duel.connect(url=node.url), duel.connect(url=node.url)
    with pytest.raises(ClientError, match="Disconnected: the seat has a newer connection"):
        client("read", connection=older, sequence=3)
    assert client("playFirst", connection=newer)["sequence"] == 3


def test_it_gives_up_when_its_patience_is_spent(client):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{not_listening.getsockname()[1]}"
        with pytest.raises(ClientError, match="Disconnected: cannot reach ws://127"):
            client("connect", url=url, runId="run", token="token", patience=0.2)


def test_the_example_plays_goblins_to_its_end(node, tmp_path):
    example = compile_csharp(ROOT / "clients/csharp/examples/Goblins.cs", tmp_path)
    printed = subprocess.check_output([*example, node.url], text=True, timeout=120)
    assert re.fullmatch(r'(\w+: \d+ -> \d+\n)+winners: \[".+"\]\n', printed)
