"""The libraries for Python and JavaScript can be a studio's backend."""

import pytest

from tests.clients.lossy_proxy import LossyProxy
from tests.clients.processes import ClientError
from tests.server.ranked import WINNING

# Each test erases them.
PLAYERS = {"p1": "u/red?", "p2": ".."}


def test_a_backend_rates_finds_reads_ends_and_erases(backend, clients, node):
    cursor, other = node.newest_cursor(), clients["javascript" if backend.language == "python" else "python"]
    ticket = {"id": "built", "queue": "gold", "rating": 9, "loadout": WINNING}
    other.send("quickMatch", **ticket, playerId=PLAYERS["p2"])
    rated = {"runId": backend("quickMatch", **ticket, playerId=PLAYERS["p1"])["runId"]}
    other.answer()
    assert backend("summary", **rated)["queue"] == "gold"
    assert backend("readAs", **rated, seatId="p2")["seatId"] == "p2"
    assert len(backend("readAs", **rated, seatId="p2", path="/timeline?limit=1")["items"]) == 1

    seats = {seat: {"playerId": player} for seat, player in PLAYERS.items()}
    fields = {"id": "built", "seats": seats, "requestId": backend.language, "metadata": {"season": 4}}
    made = backend("createRun", **fields)
    run = {"runId": made["runId"]}
    assert backend("createRun", **fields) == made
    assert backend("token", **run, holder="p1") == made["tokens"]["p1"]
    assert backend("endRun", **run, winners=["p2"])["reason"] == "admin"
    first = backend("readEvents", after=cursor, limit=1, wait=20)
    result = backend("followEvents", after=first["next"], **run, type="run.ended")
    assert (len(first["events"]), result["seats"]["p2"]["result"], result["metadata"]) == (
        1,
        "won",
        {"season": 4},
    )

    found = backend("allRuns", playerId=PLAYERS["p1"], limit=1)
    assert [one["runId"] for one in found] == [made["runId"], rated["runId"]]
    [live] = backend("findRuns", playerId=PLAYERS["p1"], finished=False)["runs"]
    assert live["runId"] == rated["runId"]
    # A finished game's deck lists need a key beside the token.
    assert "checksum" in backend("exportSave", **run, token=made["tokens"]["p1"])
    assert [backend("erasePlayer", playerId=player) for player in PLAYERS.values()] == [2, 2]


def test_following_events_needs_a_key(backend):
    with pytest.raises(ClientError, match=r"^unauthorized: "):
        backend("followEvents", keyless=True)


def test_following_events_loses_none_and_warns_once_of_an_outage(backend, node):
    cursor = node.newest_cursor()
    run = {"runId": backend("createCombat", id="spar")["runId"]}
    # Once the event is in the feed, the first page that gets through has it.
    started = backend("followEvents", after=cursor, **run, type="run.started")
    with LossyProxy(node.port) as proxy:
        assert backend("followEvents", url=proxy.url, after=cursor, **run, type="run.started") == started
    [warning] = backend("warnings")
    assert proxy.lost == 2 and "trying until it" in warning


def test_the_lobby_lists_a_public_combat(backend):
    made = backend("createCombat", id="spar", public=True, keyless=True)
    assert backend("lobby", keyless=True)[0]["runId"] == made["runId"]


def test_a_pack_is_rolled_back(backend, node):
    def current():
        return [one["revision"] for one in backend("revisions") if one["packId"] == id and one["current"]]

    id = f"rolled-back-by-{backend.language}"
    node.request("POST", "/content/publish", {"pack": {"packId": id}})
    [first] = current()
    node.request("POST", "/content/publish", {"pack": {"packId": id, "displayName": "Second"}})
    assert current() != [first]
    assert [backend("publishRevision", revision=first)["revision"]] == current() == [first]
