"""The sample pack, with modes that have clocks, a spectator delay and allies."""

from tests.server import sample_pack
from tests.server.sample_pack import encounter, seat

MODES = {
    "turns": {"clock": {"turnSeconds": 10}},
    "banked": {"clock": {"turnSeconds": 10, "bankSeconds": 20, "onExpiry": "Forfeit"}},
    "windows": {"priority": {}, "clock": {"turnSeconds": 10, "windowSeconds": 4}},
    "relieved": {"clock": {"turnSeconds": 10, "onExpiry": "HandOver"}},
    "graced": {"clock": {"graceSeconds": 8, "onDisconnect": "Forfeit"}},
    "hurried": {"turnCap": 8, "clock": {"turnSeconds": 2}},
    "screened": {"spectatorDelaySeconds": 20},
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
    return sample_pack.write(folder, document)
