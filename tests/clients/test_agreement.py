"""The Python, JavaScript and C# clients agree on every pack's golden replay, and take each other's saves."""

import json
from contextlib import ExitStack, closing
from itertools import permutations

import httpx
import pytest

from tests.clients.processes import ADMIN_KEY, ClientError, ClientProcess, launchers
from tests.processes import ROOT, ServerProcess
from tests.server import team_pack
from tiltyard_content.shipped import shipped_packs
from tiltyard_engine.replays import read_replay
from tiltyard_protocol.replays import payload_for

ACTIONS_AFTER_A_SAVE = 10
KEY_FROM_A_FILE = f"{ADMIN_KEY}\n"


@pytest.fixture(scope="module")
def node(tmp_path_factory):
    with ServerProcess(tmp_path_factory.mktemp("node"), "--admin-key", KEY_FROM_A_FILE) as process:
        yield process


@pytest.fixture(scope="module")
def clients(node, tmp_path_factory):
    folder = tmp_path_factory.mktemp("clients")
    with ExitStack() as stack:
        yield {
            name: stack.enter_context(ClientProcess(argv, node.url, KEY_FROM_A_FILE))
            for name, argv in launchers(folder).items()
        }


class Game:
    """One client in every seat of a run."""

    def __init__(self, client, created):
        self.client, self.run_id = client, created["runId"]
        invites = created.get("invites") or {}
        tokens = [client("claim", runId=self.run_id, invite=code)["token"] for code in invites.values()]
        tokens = tokens or [created["ownerToken"]]
        self.token, self.connections = tokens[0], {}
        for token in tokens:
            connection = client("connect", runId=self.run_id, token=token)
            seen = client("read", connection=connection, sequence=0)
            self.connections[seen["seatId"]], self.sequence = connection, seen["sequence"]
        self.read_views()

    @classmethod
    def create(cls, client, replay):
        request = "createCombat" if replay.encounter else "createRun"
        fields = {"id": replay.encounter or replay.mode, "seed": replay.seed, "options": replay.options}
        return cls(client, client(request, **fields))

    def read_views(self):
        self.seen = {
            seat: self.client("read", connection=connection, sequence=self.sequence)
            for seat, connection in self.connections.items()
        }

    @property
    def hashes(self):
        """By seat, as the client works them out from its own views."""
        return {seat: seen["hash"] for seat, seen in self.seen.items()}

    def play(self, action):
        """The action's positions are read against this client's own view and prompt."""
        seat = action.get("seat") or next(iter(self.seen))
        payload = payload_for(action, self.seen[seat]["view"], self.seen[seat].get("prompt"))
        self.sequence = self.client(
            "send", connection=self.connections[seat], type=action["t"], payload=payload
        )
        self.read_views()
        assert self.hashes[seat] == action["hash"], action
        return self.hashes

    def save_at(self, sequence):
        # A game of several players gives no save until it is over.
        seat = next(iter(self.seen))
        if not self.seen[seat].get("runOutcome"):
            self.client("send", connection=self.connections[seat], type="CONCEDE", payload={})
        return self.client("exportSave", runId=self.run_id, token=self.token, sequence=sequence)

    def close(self):
        for connection in self.connections.values():
            self.client("close", connection=connection)


@pytest.mark.parametrize("pack", sorted(folder.name for folder in shipped_packs()))
def test_clients_reach_the_same_hashes_and_play_on_from_each_others_saves(clients, pack):
    replay = read_replay(json.loads((ROOT / f"tests/golden/replays/{pack}.json").read_bytes()))
    half = len(replay.actions) // 2
    hashes, saves = {}, {}
    for name, client in clients.items():
        with closing(Game.create(client, replay)) as game:
            start = game.sequence
            hashes[name] = [game.hashes] + [game.play(action) for action in replay.actions]
            saves[name] = game.save_at(start + half)
    assert hashes["python"] == hashes["javascript"] == hashes["csharp"]

    following = replay.actions[half : half + ACTIONS_AFTER_A_SAVE]
    for exporter, importer in permutations(clients, 2):
        client = clients[importer]
        with closing(Game(client, client("importSave", save=saves[exporter]))) as game:
            reached = [game.hashes] + [game.play(action) for action in following]
        assert reached == hashes[exporter][half : half + 1 + len(following)], f"{exporter} to {importer}"


def test_every_client_reports_why_a_broken_save_is_refused(clients):
    for client in clients.values():
        with pytest.raises(ClientError, match=r"^malformed: "):
            client("importSave", save='{"format": 1, "run": ')


def test_every_client_brings_a_team(node, clients):
    url, headers = f"{node.url}/api/v1/content/publish", {"authorization": f"Bearer {ADMIN_KEY}"}
    httpx.post(url, json={"pack": team_pack.PACK}, headers=headers, trust_env=False).raise_for_status()
    dog, cat = team_pack.TEAM
    for name, client in clients.items():
        made = client("createCombat", id="kennel", seat="p1", loadout={"team": ["cat", dog]})
        run = {"runId": made["runId"]}
        claimed = client("claim", **run, invite=made["invites"]["p2"], loadout={"team": [dog]})
        connections = [client("connect", **run, token=seat["token"]) for seat in (made, claimed)]
        views = [client("read", connection=connection, sequence=0)["view"] for connection in connections]
        assert [view["loadout"]["team"] for view in views] == [[cat, dog], [dog]], name
