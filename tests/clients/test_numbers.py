"""Each library asks for live numbers, keeps them, and fills descriptions with them."""

from tests.clients.socket_proxy import cut_link


def take_seat(client):
    made = client("createCombat", id="trio", seed="1")
    token = client("claim", runId=made["runId"], invite=made["invites"]["p1"])["token"]
    return {"runId": made["runId"], "token": token}


def test_numbers_come_only_if_asked_for(client):
    held = take_seat(client)
    for asked in {}, {"numbers": True}:
        connection = client("connect", **held, **asked)
        assert bool(client("numbers", connection=connection)) == bool(asked)
        assert ("numbers" in client("readState", **held, sequence=1, **asked)) == bool(asked)
        client("close", connection=connection)


def test_numbers_follow_the_game_through_a_reconnect_and_match_the_reads(client, proxy):
    held = take_seat(client)
    connection = client("connect", url=proxy.url, numbers=True, **held)
    first = client("read", connection=connection, sequence=0)
    before = client("numbers", connection=connection)
    cut, expose = first["view"]["zones"]["p1/hand"]["ids"]
    actions = [action["payload"] for action in first["prompt"]["legalActions"]]
    payload = next(one for one in actions if one.get("cardInstanceId") == expose) | {"targetIds": ["a"]}
    proxy.rewrite_next("resolution", cut_link)
    client("send", connection=connection, type="PLAY_CARD", payload=payload)
    after = client("numbers", connection=connection)
    client("send", connection=connection, type="PLAY_CARD", payload=payload | {"cardInstanceId": cut})
    last = client("numbers", connection=connection)
    assert len(proxy.of_kind("hello")) == 2
    assert after["entities"][cut] == {"damage": {"byTarget": {"a": 9, "b": 6}}}
    assert before != after != last == client("readNumbers", **held)["numbers"]
    assert client("readState", **held, sequence=first["sequence"] + 1, numbers=True)["numbers"] == after


def number(text, least=None, most=None, base=6, **flags):
    values = {"base": base, "min": least, "max": most}
    known = {name: value for name, value in values.items() if value is not None}
    return {"text": text, "name": "damage", "isChanged": False, "isEstimate": False} | known | flags


def test_description_is_filled_in_parts(client):
    everything = client("definitions", kind="cards")
    [revision] = [card["revision"] for card in everything if card["cardId"] == "cursed"]
    cards = {card["cardId"]: card for card in client("definitions", kind="cards", revision=revision)}
    assert [card for card in everything if card["revision"] == revision] == list(cards.values())
    differing = {"damage": {"byTarget": {"a": 9, "b": 6}}}
    for given, expected in [
        ({}, number("6", 6, 6)),
        ({"numbers": {"damage": {"value": 0}}}, number("0", 0, 0, isChanged=True)),
        ({"numbers": {"damage": {"value": 7.5}}}, number("7.5", 7.5, 7.5, isChanged=True)),
        ({"numbers": {"damage": {"value": 6, "isEstimate": True}}}, number("6", 6, 6, isEstimate=True)),
        ({"numbers": {"damage": {}}}, number("X")),
        ({"numbers": differing}, number("6–9", 6, 9, isChanged=True)),
        ({"numbers": differing, "targetId": "constructor"}, number("6–9", 6, 9, isChanged=True)),
        ({"numbers": differing, "targetId": "b"}, number("6", 6, 6)),
        ({"upgrade": 1}, number("10", 10, 10, base=10)),
    ]:
        parts = client("describe", definition=cards["cut"], **given)
        assert parts == [{"text": "{T} "}, expected, {"text": "!"}], given

    gamble, plain = cards["gamble"], cards["plain"]
    assert client("describe", definition=gamble) == [number("X", base=None)]
    assert client("describe", definition=gamble, numbers={"damage": {"value": 2}}) == [
        number("2", 2, 2, base=None)
    ]
    assert client("describe", definition=cards["jab"]) == []
    for upgrade, text in enumerate(["Deal {constructor}.", "Deal {constructor}.", "Better.", "Better."]):
        assert client("describe", definition=plain, upgrade=upgrade) == [{"text": text}]
