"""Each library brings players together, and tells them of each other."""

import pytest

from tests.clients.lossy_proxy import LossyProxy
from tests.clients.processes import ClientError
from tests.server import team_pack
from tests.server.ranked import WINNING

RED, BLUE = {"name": "Red"}, {"name": "Blue"}
CANCELLED = "^(TimeoutError|TaskCanceledException|OperationCanceledException): "


def connect_both(client, encounter, **fields):
    made = client("createCombat", id=encounter, seats={"p1": {}, "p2": {}}, **fields)
    return [client("connect", runId=made["runId"], token=made["tokens"][seat]) for seat in ("p1", "p2")]


def connect(client, seat):
    return client("connect", runId=seat["runId"], token=seat["token"])


def loadout_of(client, connection):
    return client("read", connection=connection, sequence=0)["view"]["loadout"]


def has_winning_deck(client, connection):
    return sorted(item["cardId"] for item in loadout_of(client, connection)["deck"]) == WINNING["deck"]


def test_a_loadout_is_checked(client):
    assert client("checkLoadout", id="built", loadout=WINNING)["valid"]
    assert "at least 3" in client("checkLoadout", id="built", loadout={"deck": []})["faults"][0]


@pytest.mark.parametrize("create", ["createCombat", "createRun"])
def test_players_bring_profiles_and_loadouts_and_see_who_has_come(client, create):
    made = client(create, id="built", seat="p1", profile=RED, loadout=WINNING, joinSeconds=50)
    p1 = connect(client, made)
    assert 0 < client("waitFor", connection=p1, fields={"waitingFor": ["p2"]})["joinMilliseconds"] <= 50_000
    claim = {"invite": made["invites"]["p2"], "profile": BLUE, "loadout": WINNING}
    p2 = connect(client, made | client("claim", runId=made["runId"], **claim))
    seen = client("waitFor", connection=p1, fields={"waitingFor": [], "present": ["p1", "p2"]})
    assert (seen["profiles"], seen.get("joinMilliseconds")) == ({"p1": RED, "p2": BLUE}, None)
    assert has_winning_deck(client, p1) and has_winning_deck(client, p2)


def test_players_bring_teams(client):
    dog, cat = team_pack.TEAM
    made = client("createCombat", id="kennel", seat="p1", loadout={"team": ["cat", dog]})
    claimed = client("claim", runId=made["runId"], invite=made["invites"]["p2"], loadout={"team": [dog]})
    teams = [loadout_of(client, connect(client, made | seat))["team"] for seat in (made, claimed)]
    assert teams == [[cat, dog], [dog]]


def test_a_refused_signal_disturbs_neither_a_command_nor_the_pass_settings(client):
    p1, p2 = connect_both(client, "built")
    for request in "setPassing", "playFirst":
        client("signal", connection=p1, name="unknown")
        client(request, connection=p1)
    client("signal", connection=p1, name="hello")
    assert client("waitFor", connection=p2, fields={"signals": ["p1 hello"]})["refusedSignals"] == []
    assert client("waitFor", connection=p1, fields={"refusedSignals": ["illegal"] * 2})["signals"] == []


def test_clocks_are_told_when_they_start_change_and_stop(client):
    p1, _ = connect_both(client, "postal")
    client("waitFor", connection=p1, fields={"clocks": {"p1": "turn", "p2": ""}})
    for type, clocks in ("END_TURN", {"p1": "", "p2": "turn"}), ("CONCEDE", {}):
        client("send", connection=p1, type=type)
        assert client("waitFor", connection=p1, fields={})["clocks"] == clocks


def test_an_absent_seat_is_replaced_or_beaten(client):
    def left_alone():
        p1, p2 = connect_both(client, "bout", absenceSeconds=0.1)
        client("close", connection=p1)
        client("waitFor", connection=p2, fields={"absent": ["p1"]})
        return p2

    with pytest.raises(ClientError, match=r"^illegal: "):
        client("claimVictory", connection=connect_both(client, "bout")[1])
    assert client("claimVictory", connection=left_alone())["runOutcome"]["winners"] == ["p2"]
    client("replaceWithAi", connection=(p2 := left_alone()), seatId="p1")
    assert client("read", connection=p2, sequence=0)["view"]["entities"]["p1"]["controller"] == "AI"


def test_quick_match_finds_an_opponent_and_can_be_cancelled(client, other):
    with pytest.raises(ClientError, match=CANCELLED):
        client("quickMatch", id="melee", seconds=0.1, keyless=True)
    other.send("quickMatch", id="built", keyless=True)
    found = client("quickMatch", id="built", profile=RED, loadout=WINNING, keyless=True)
    assert other.answer()["runId"] == found["runId"]
    game = connect(client, found)
    assert client("waitFor", connection=game, fields={})["profiles"] == {found["seatId"]: RED}
    assert has_winning_deck(client, game)


def test_a_rematch_waits_for_all_and_can_be_cancelled(client, other):
    made = client("createCombat", id="built", seats={"p1": {}, "p2": {"profile": BLUE}}, allowRematch=True)
    red, blue = [{"runId": made["runId"], "token": made["tokens"][seat]} for seat in ("p1", "p2")]
    p2 = connect(client, blue)
    client("send", connection=p2, type="CONCEDE")
    with pytest.raises(ClientError, match=CANCELLED):
        client("rematch", **red, seconds=0.1)
    client.send("rematch", **red)
    other("waitFor", connection=connect(other, blue), fields={"rematch": ["p1"]})
    accepted, again = other("rematch", **blue), client.answer()
    assert accepted["runId"] == again["runId"] != made["runId"]
    seen = client("waitFor", connection=connect(client, again), fields={"allowsRematch": True})
    assert seen["profiles"] == {"p2": BLUE}


def test_lost_answers_make_no_second_game_and_lose_no_seat(client, node):
    player, earlier = f"lossy-{client.language}", node.run_ids("encounterId=goblins")
    with LossyProxy(node.port) as proxy:
        made = client("createCombat", url=proxy.url, id="spar", seat="p1", playerId=player)
        keyless = {"url": proxy.url, "keyless": True}
        assert client("claim", **keyless, runId=made["runId"], invite=made["invites"]["p2"])["seatId"] == "p2"
        found = client("quickMatch", **keyless, id="goblins")
        assert proxy.lost == 6
        # With no key a repeat could make a second game, so there is none.
        with pytest.raises(ClientError):
            client("createCombat", **keyless, id="spar")
        assert proxy.answers == 10
    assert node.run_ids(f"playerId={player}") == [made["runId"]]
    assert set(node.run_ids("encounterId=goblins")) - set(earlier) == {found["runId"]}
