"""The Python, JavaScript and C# clients agree on every pack's golden replay, and take each other's saves."""

import json
from contextlib import closing
from itertools import permutations

import pytest

from tests.clients.csharp.typed_reading import assert_typed_properties_read_everything
from tests.clients.processes import ClientError
from tests.processes import ROOT
from tiltyard_content.shipped import shipped_packs
from tiltyard_engine.replays import read_replay
from tiltyard_protocol.commands import SET_LOADOUT
from tiltyard_protocol.replays import payload_for

ACTIONS_AFTER_A_SAVE = 10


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
        resolution = self.client("send", connection=self.connections[seat], type=action["t"], payload=payload)
        self.sequence = resolution["sequence"]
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
    # The server itself hands in each seat's default loadout when the seat is claimed.
    actions = [action for action in replay.actions if action["t"] != SET_LOADOUT]
    half = len(actions) // 2
    hashes, saves = {}, {}
    for name, client in clients.items():
        with closing(Game.create(client, replay)) as game:
            start = game.sequence
            hashes[name] = [game.hashes] + [game.play(action) for action in actions]
            saves[name] = game.save_at(start + half)
            if name == "csharp":
                for connection in game.connections.values():
                    assert_typed_properties_read_everything(client, connection)
    assert hashes["python"] == hashes["javascript"] == hashes["csharp"]

    following = actions[half : half + ACTIONS_AFTER_A_SAVE]
    for exporter, importer in permutations(clients, 2):
        client = clients[importer]
        with closing(Game(client, client("importSave", save=saves[exporter]))) as game:
            reached = [game.hashes] + [game.play(action) for action in following]
        assert reached == hashes[exporter][half : half + 1 + len(following)], f"{exporter} to {importer}"


def test_a_broken_save_is_refused_with_the_reason(client):
    with pytest.raises(ClientError, match=r"^malformed: "):
        client("importSave", save='{"format": 1, "run": ')
