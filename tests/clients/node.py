"""The conformance suite's server. It has the shipped packs, `team_pack`, and `timed_pack` with `MORE`."""

import json

import httpx

from tests.clients.processes import KEY_FROM_A_FILE
from tests.processes import ServerProcess
from tests.server import sample_pack, team_pack, timed_pack
from tests.server.sample_pack import encounter, seat, strike
from tiltyard_content.shipped import shipped_packs

UPGRADE = {"values": {"damage": 10}}
ECHO = {"on": "echo", "of": "Anyone", "effects": [{"type": "EMIT", "event": "echo"}]}
MORE = {
    "cards": [
        strike("cut", "values.damage", values={"damage": 6}, description="{T} {damage}!", upgrades=[UPGRADE]),
        strike("expose", 0, effects=[{"type": "APPLY_STATUS", "statusId": "exposed"}]),
        strike("gamble", "round", description="{damage}"),
        strike("plain", 1, description="Deal {constructor}.", upgrades=[{}, {"description": "Better."}, {}]),
        {"cardId": "cursed", "effects": ECHO["effects"]},
    ],
    "statuses": [
        {"statusId": "exposed", "influences": [{"bucket": "increased", "scope": "Target", "value": 50}]}
    ],
    "encounters": [
        encounter("trio", "plain", seat("p1", ["cut", "expose"]), seat("a"), seat("b")),
        # Playing `cursed` or ending a turn sets off an endless loop of triggers.
        encounter(
            "haunted",
            "plain",
            seat("p1", ["cursed", "jab"]),
            seat("p2"),
            rules=[ECHO, ECHO | {"on": "turn.ended"}],
        ),
    ],
}


class Node(ServerProcess):
    def __init__(self, folder):
        yard = timed_pack.write(folder / "yard")
        for kind, definitions in MORE.items():
            (yard / kind).mkdir(exist_ok=True)
            (yard / kind / "more.json").write_text(json.dumps(definitions))
        packs = [*shipped_packs(), yard, sample_pack.write(folder / "kennel", team_pack.PACK)]
        super().__init__(folder, "--admin-key", KEY_FROM_A_FILE, *(f"--content={pack}" for pack in packs))

    def request(self, method, path, body=None, token=None):
        """The JSON that the server gives, past every library. With no token, it has the admin key."""
        headers = {"authorization": f"Bearer {token or KEY_FROM_A_FILE.strip()}"}
        url = f"{self.url}/api/v1{path}"
        answer = httpx.request(
            method, url, json=body, headers=headers, trust_env=False, verify=False, timeout=60
        )
        return answer.raise_for_status().json()

    def run_ids(self, query):
        return [run["runId"] for run in self.request("GET", f"/runs?{query}")["runs"]]

    def newest_cursor(self):
        page = self.request("GET", "/events")
        while page["events"]:
            page = self.request("GET", f"/events?after={page['next']}")
        return page["next"]
