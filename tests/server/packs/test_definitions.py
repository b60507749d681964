from tests.server import sample_pack

TOLL = {
    "traitId": "toll",
    "displayName": "Toll {toll}",
    "description": "Draw {draw}.",
    "tags": ["dear"],
    "cost": {"vigour": "values.toll"},
    "condition": "round > 1",
    "destination": "exhaust",
    "afterEffects": [{"type": "DRAW", "amount": "values.toll"}],
}


async def test_a_card_is_served_with_its_traits_merged_in_and_its_keywords(server):
    pack = sample_pack.pack()
    card = {"cardId": "fee", "traits": ["toll"], "tags": ["own"], "values": {"toll": 1}, "condition": "turn"}
    card["upgrades"] = [{"values": {"toll": 2}, "tags": []}]
    pack |= {"traits": [TOLL], "cards": [*pack["cards"], card]}
    await server.ok("POST", "content/publish", {"pack": pack}, server.admin_key)
    served = await server.ok("GET", "content/cards/fee")
    assert (served["tags"], served["cost"]) == (["dear", "own"], {"vigour": "values.toll"})
    assert (served["condition"], served["destination"]) == ("(round > 1) and (turn)", "exhaust")
    assert [effect["type"] for effect in served["effects"]] == ["DRAW"]
    assert served["keywords"] == [
        {
            "traitId": "toll",
            "displayName": "Toll 1",
            "description": "Draw 1.",
            "descriptionTemplate": "Draw {toll:draw}.",
            "baseNumbers": {"toll:draw": 1},
            "presentation": {},
        }
    ]
    (upgrade,) = served["upgrades"]
    assert (upgrade["tags"], upgrade["cost"], upgrade["keywords"][0]["displayName"]) == (
        ["dear"],
        None,
        "Toll 2",
    )
