"""The sample pack, with modes that have clocks, a spectator delay, allies and loadouts."""

from tests.server import sample_pack
from tests.server.sample_pack import encounter, seat

MODES = {
    "turns": {"clock": {"turnSeconds": 10}},
    "banked": {"clock": {"turnSeconds": 10, "bankSeconds": 20, "onExpiry": "Forfeit"}},
    "windows": {"priority": {}, "clock": {"turnSeconds": 10, "windowSeconds": 4}},
    "relieved": {"clock": {"turnSeconds": 10, "onExpiry": "HandOver"}},
    "graced": {"clock": {"graceSeconds": 8, "onDisconnect": "Forfeit"}},
    "hurried": {"turnCap": 8, "clock": {"turnSeconds": 2}},
    "postal": {"clock": {"turnSeconds": 86_400, "onExpiry": "Forfeit"}},
    "together": {"turnOrder": {"kind": "Simultaneous"}, "clock": {"turnSeconds": 10}},
    "screened": {"spectatorDelaySeconds": 20},
}
BUILT = {
    "loadout": {
        "deck": {
            "from": "['jab', 'riposte', 'finisher']",
            "min": 3,
            "max": 4,
            "copies": "1 if option == 'finisher' else 3",
        },
        "defaultPresetId": "jabs",
    },
    "cards": {"openingHand": 4, "drawPerTurn": 0},
    "report": {"vigour": "source.resources.vigour.current"},
    "signals": ["hello", "well_played"],
}


def write(folder):
    document = sample_pack.pack()
    for id, fields in MODES.items():
        document["modes"].append({"modeId": id} | fields)
        hands = seat("p1", ["jab", "jab", "finisher", "vote"]), seat("p2", ["jab", "riposte"])
        document["encounters"].append(encounter(id, id, *hands))
    document["modes"].append({"modeId": "pact", "priority": {}, "relations": [{"sides": ["p1", "p2"]}]})
    allies = seat("p1", ["jab"]), seat("p2", ["riposte"]), seat("p3", ["riposte"])
    document["encounters"].append(encounter("pact", "pact", *allies))
    jabs = [{"cardId": "jab", "count": 8}]
    document["encounters"].append(encounter("bout", "plain", seat("p1", jabs), seat("p2", jabs)))
    squire = {"instanceId": "squire", "definitionId": "knight", "commander": "p1", "takesTurns": True}
    document["encounters"].append(encounter("doubles", "together", seat("p1"), seat("p2"), squire))
    three = seat("p1"), seat("p2"), seat("p3")
    document["encounters"].append(encounter("melee", "plain", *three))
    document["loadouts"] = [{"presetId": "jabs", "deck": [{"cardId": "jab", "count": 3}]}]
    for id, fields in {
        "built": {},
        "built-open": {"openAfterEnd": True},
        "built-solo": {"solo": True},
    }.items():
        document["modes"].append({"modeId": id} | BUILT | fields)
        players = [{key: value for key, value in seat(id).items() if key != "zones"} for id in ("p1", "p2")]
        if "solo" in fields:
            players[1]["controllerBinding"] = {"kind": "AI"}
        document["encounters"].append(encounter(id, id, *players))
    return sample_pack.write(folder, document)
