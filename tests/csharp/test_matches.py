import asyncio

import httpx
import pytest

from tests.clients.lossy_proxy import losing_answers
from tests.clients.processes import ADMIN_KEY, ClientError, ClientProcess

GAME = "duel-constructed"
FROST = {"presetId": "frost"}


@pytest.fixture
def client(csharp_launcher, node):
    with ClientProcess(csharp_launcher, node.url) as process:
        yield process


@pytest.fixture
def other(csharp_launcher, node):
    with ClientProcess(csharp_launcher, node.url) as process:
        yield process


def create(client, encounter=GAME, **fields):
    """The run's id, and its tokens by seat."""
    made = client("createCombat", id=encounter, fields={"seats": {"p1": {}, "p2": {}}} | fields)
    return made["runId"], made["tokens"]


def has_frost_deck(client, connection):
    return "frost_lance" in str(client("read", connection=connection, sequence=0)["view"]["loadout"])


def test_players_bring_profiles_and_loadouts_and_see_who_has_come(client):
    assert client("checkLoadout", id=GAME, loadout=FROST)["valid"]
    assert "at least 30" in client("checkLoadout", id=GAME, loadout={"deck": []})["faults"][0]
    made = client("createRun", id=GAME, seat="p1", profile={"name": "Red"}, loadout=FROST)
    assert has_frost_deck(client, client("connect", runId=made["runId"], token=made["token"]))

    made = client("createCombat", id=GAME, seat="p1", profile={"name": "Red"}, fields={"joinSeconds": 50})
    p1 = client("connect", runId=made["runId"], token=made["token"])
    assert 0 < client("waitFor", connection=p1, fields={"waitingFor": ["p2"]})["joinMilliseconds"] <= 50_000
    claim = {"invite": made["invites"]["p2"], "profile": {"name": "Blue"}, "loadout": FROST}
    p2 = client("connect", runId=made["runId"], token=client("claim", runId=made["runId"], **claim)["token"])
    seen = client("waitFor", connection=p1, fields={"waitingFor": [], "present": ["p1", "p2"]})
    assert (seen["profiles"], seen["joinMilliseconds"]) == (
        {"p1": {"name": "Red"}, "p2": {"name": "Blue"}},
        -1,
    )
    assert has_frost_deck(client, p2)


def test_refused_signal_disturbs_neither_a_command_nor_the_pass_settings(client):
    run_id, tokens = create(client)
    p1, p2 = [client("connect", runId=run_id, token=tokens[seat]) for seat in ("p1", "p2")]
    for request in "setPassing", "playFirst":
        client("signal", connection=p1, name="unknown")
        client(request, connection=p1)
    client("signal", connection=p1, name="hello")
    assert client("waitFor", connection=p2, fields={"signals": ["p1 hello"]})["refusedSignals"] == []
    assert client("waitFor", connection=p1, fields={"refusedSignals": ["illegal"] * 2})["signals"] == []


def test_clocks_are_told_when_they_start_and_stop(client):
    run_id, tokens = create(client, "duel-timed")
    p1, _ = [client("connect", runId=run_id, token=tokens[seat]) for seat in ("p1", "p2")]
    client("waitFor", connection=p1, fields={"running": "turn"})
    client("send", connection=p1, type="CONCEDE")
    assert "running" not in client("waitFor", connection=p1, fields={})


def test_absent_seat_is_replaced_or_beaten(client):
    def left_alone():
        run_id, tokens = create(client, absenceSeconds=0.1)
        p1, p2 = [client("connect", runId=run_id, token=tokens[seat]) for seat in ("p1", "p2")]
        client("close", connection=p1)
        client("waitFor", connection=p2, fields={"absent": ["p1"]})
        return p2

    assert client("claimVictory", connection=left_alone())["runOutcome"]["winners"] == ["p2"]
    assert client("replaceWithAi", connection=left_alone(), seat="p1")["entities"]["p1"]["controller"] == "AI"


def test_quick_match_finds_an_opponent_and_can_be_cancelled(client, other):
    with pytest.raises(ClientError, match="CanceledException"):
        client("quickMatch", id="duel", seconds=0.2)
    other.send("quickMatch", id=GAME)
    found = client("quickMatch", id=GAME, profile={"name": "Red"}, loadout=FROST)
    assert other.answer()["runId"] == found["runId"]
    game = client("connect", runId=found["runId"], token=found["token"])
    assert client("waitFor", connection=game, fields={})["profiles"] == {found["seatId"]: {"name": "Red"}}
    assert has_frost_deck(client, game)


def test_rematch_waits_for_all_and_can_be_cancelled(client, other):
    run_id, tokens = create(client, allowRematch=True)
    p2 = client("connect", runId=run_id, token=tokens["p2"])
    client("send", connection=p2, type="CONCEDE")
    with pytest.raises(ClientError, match="CanceledException"):
        client("rematch", runId=run_id, token=tokens["p1"], seconds=0.5)
    other.send("rematch", runId=run_id, token=tokens["p1"])
    client("waitFor", connection=p2, fields={"rematch": ["p1"], "allowsRematch": True})
    assert client("rematch", runId=run_id, token=tokens["p2"])["runId"] == other.answer()["runId"] != run_id


async def test_lost_answers_make_no_second_game_and_lose_no_seat(csharp_launcher, node):
    async with losing_answers(node.url) as proxy:
        with ClientProcess(csharp_launcher, proxy.url) as lossy:
            made = await asyncio.to_thread(
                lossy, "createCombat", id=GAME, seat="p1", fields={"playerId": "u-lossy"}
            )
            claim = {"runId": made["runId"], "invite": made["invites"]["p2"]}
            assert (await asyncio.to_thread(lossy, "claim", **claim))["seatId"] == "p2"
            found = await asyncio.to_thread(lossy, "quickMatch", id="goblins")
    headers = {"authorization": f"Bearer {ADMIN_KEY}"}
    for query, game in ("playerId=u-lossy", made), ("encounterId=goblins", found):
        runs = httpx.get(f"{node.url}/api/v1/runs?{query}", headers=headers, trust_env=False).json()["runs"]
        assert [run["runId"] for run in runs] == [game["runId"]]
    assert proxy.lost == 6
