"""Makes games on the server under test, and gives the ids, tokens and bodies that its routes accept."""

from base64 import b64encode
from dataclasses import dataclass
from functools import cached_property
from itertools import count

import httpx

# A sandbox with one seat, which may be saved and branched at any time, and a duel with loadouts.
PLAIN_ENCOUNTERS = "drill", "built"
FILES = {"dot.svg": b64encode(b'<svg xmlns="http://www.w3.org/2000/svg"/>').decode()}
_numbers = count()


def new_id():
    return f"an id that nobody guesses {next(_numbers)}"


class Server:
    def __init__(self, url, admin_key, creator_key):
        self.admin_key, self.creator_key = admin_key, creator_key
        self._http = httpx.Client(base_url=f"{url}/api/v1/", trust_env=False, verify=False, timeout=30)
        self.packs = {
            encounter: pack
            for pack in self.call("GET", "content")["packs"]
            for encounter in pack["encounters"]
        }
        self.image = self.call("POST", "content/images", {"files": FILES})["images"]["dot.svg"]

    def send(self, method, path, body=None, token=None):
        headers = {"authorization": f"Bearer {token or self.admin_key}"}
        return self._http.request(method, path, json=body, headers=headers)

    def call(self, *request, **options):
        answer = self.send(*request, **options)
        assert answer.is_success, (request, answer.text)
        return answer.json()


@dataclass
class Game:
    """`stage` is "open" (no seat is claimed), "live" or "over". `moves` are made at random."""

    server: Server
    created: dict
    encounter_id: str
    stage: str

    def start(self, random, moves):
        self.run = f"runs/{self.created['runId']}"
        self.claims = {
            seat: {"invite": invite, "claimId": new_id(), "playerId": new_id()}
            for seat, invite in self.created["invites"].items()
        }
        self.seat = next(iter(self.claims))
        self.tokens = {
            seat: self.server.call("POST", f"{self.run}/seats", claim | {"profile": {"name": seat}})["token"]
            for seat, claim in self.claims.items()
            if self.stage != "open"
        }
        for _ in range(moves):
            self._move(random)
        if self.stage == "over":
            self._send(self.token, {"type": "CONCEDE"}, self._snapshot(self.token))
        return self

    @property
    def token(self):
        return self.tokens.get(self.seat, self.created["spectatorToken"])

    @cached_property
    def snapshot(self):
        return self._snapshot(self.token)

    @cached_property
    def parameters(self):
        """For a path or a query, by name."""
        pack, entities = self.server.packs[self.encounter_id], self.snapshot["view"]["entities"]
        hand = [id for id, entity in entities.items() if entity["zone"] == f"{self.seat}/hand"]
        journal = self.server.call("GET", f"{self.run}/journal", token=self.token)["items"]
        return {
            "runId": self.created["runId"],
            "combatId": self.created["combatId"],
            "sequence": self.snapshot["sequence"],
            "commandId": journal[-1]["commandId"],
            "cardInstanceId": hand[0] if hand else self.seat,
            "playerId": self.claims[self.seat]["playerId"],
            "encounterId": self.encounter_id,
            "as": self.seat,
            "pack": pack["packId"],
            "revision": pack["revision"],
            "lang": pack["languages"][-1],
            "image": self.server.image,
            "kind": "encounters",
            "id": self.encounter_id,
        }

    def fields(self, random):
        """For a body, by name."""
        return {
            **self.claims[self.seat],
            **_command(self.snapshot, _legal_action(self.snapshot, random) or {"type": "CONCEDE"}),
            "encounterId": self.encounter_id,
            "modeId": self.snapshot["view"]["run"]["modeId"],
            "runId": self.created["runId"],
            "token": self.token,
            "seat": self.seat,
            "holder": self.seat,
            "winners": [self.seat],
            "requestId": new_id(),
            "revision": self.snapshot["revision"],
            "files": FILES,
            "loadout": {},
            "options": {},
        }

    def save(self):
        """None if the game may not be saved yet."""
        answer = self.server.send("GET", f"{self.run}/save", token=self.token)
        return answer.json() if answer.is_success else None

    def _snapshot(self, token):
        return self.server.call("GET", self.run, token=token)

    def _move(self, random):
        for token in self.tokens.values():
            if action := _legal_action(snapshot := self._snapshot(token), random):
                return self._send(token, action, snapshot)
        return None

    def _send(self, token, action, snapshot):
        """The game may be over, or its clock may have moved it on, so a refusal is no failure."""
        assert not self.server.send(
            "POST", f"{self.run}/commands", _command(snapshot, action), token
        ).is_server_error


def new_game(server, random, encounter_id, stage, moves):
    """None for an encounter that has no seat, or that is only a part of a campaign."""
    body = {"encounterId": encounter_id, "seed": random.randrange(1000), "allowRematch": True}
    answer = server.send("POST", "combats", body)
    assert not answer.is_server_error, answer.text
    if not (answer.is_success and answer.json()["invites"]):
        return None
    return Game(server, answer.json(), encounter_id, stage).start(random, moves)


def _legal_action(snapshot, random):
    if not (actions := snapshot.get("prompt", {}).get("legalActions")):
        return None
    action = random.choice(actions)
    chosen = {form["field"]: form["options"][: form["min"]] for form in action.get("choose", ())}
    return {"type": action["type"], "payload": action["payload"] | chosen}


def _command(snapshot, action):
    expected = {"expectedSequence": snapshot["sequence"], "expectedStep": snapshot["step"]}
    return {"commandId": new_id(), "payload": {}} | expected | action
