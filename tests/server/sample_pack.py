"""A small pack whose games need no luck, for tests of the server and its clients.

The stored fixtures hold its ids, so they stay. Health is `vigour`, and starts at 20. The encounters are:
- `spar`: a duel between p1 and p2. p1's `jab` deals 1, `finisher` wins, and `vote` opens two choices.
- `joust`: a duel with a stack, where `riposte` is a reaction.
- `drill`: a solo sandbox game against the AI's `dummy`.
- `library`: p1 holds 300 cards, so that its messages come in parts.
- `puppets`: the AI plays both sides, for four turns.
- `endless`: ending a turn sets off an endless loop of triggers.
- `ambush` and `brawl`: the battles of the campaigns `quest`, which is solo, and `tour`, with two seats.
"""

import json


def damage(amount):
    return {"type": "DAMAGE", "targetResource": "vigour", "amount": amount}


def strike(id, amount, **fields):
    return {"cardId": id, "targeting": {"from": "enemies"}, "effects": [damage(amount)], **fields}


def seat(id, hand=(), kind="Player", **fields):
    placed = {"instanceId": id, "definitionId": "knight", "sideId": id, "zones": {"hand": list(hand)}}
    return placed | {"controllerBinding": {"kind": kind}} | fields


def encounter(id, mode, *participants, **fields):
    return {"encounterId": id, "modeId": mode, "participants": participants, **fields}


def battle(id, *next):
    return {"nodeId": id, "kind": "Encounter", "encounterId": "ambush", "next": next}


def pack(jab=1):
    pick = {"type": "CHOOSE", "target": "actors", "options": "[1, 2]", "children": [damage("chosen[0]")]}
    echo = {"on": "echo", "of": "Anyone", "effects": [{"type": "EMIT", "event": "echo"}]}
    jabs = [{"cardId": "jab", "count": 3}]
    return {
        "packId": "yard",
        "resources": [
            {
                "resourceId": "vigour",
                "defaultMax": 20,
                "defaultCurrent": 20,
                "thresholdPolicies": [{"policyId": "falls", "consequence": "DefeatOwner"}],
            }
        ],
        "pipelines": [{"pipelineId": "plain", "channel": "effect_amount"}],
        "entities": [{"entityId": "knight", "resources": {"vigour": {}}}],
        "cards": [
            strike("jab", jab),
            strike("riposte", 2, tags=["reaction"]),
            strike("finisher", 20),
            strike("costly", 1, cost={"vigour": 99}),
            {"cardId": "vote", "effects": [pick, pick]},
        ],
        "modes": [
            {"modeId": "plain"},
            {"modeId": "stack", "priority": {}},
            {"modeId": "alone", "solo": True, "sandbox": True, "allowsRevisionChange": True},
            {"modeId": "open", "sandbox": True},
            {"modeId": "quest", "solo": True, "mapId": "road", "party": [seat("hero", ["finisher"])]},
            {"modeId": "tour", "mapId": "lane", "party": [seat("a"), seat("b", sideId="a")]},
            {"modeId": "brief", "turnCap": 4},
        ],
        "maps": [
            {"mapId": "road", "start": ["ford"], "nodes": [battle("ford", "gate"), battle("gate")]},
            {
                "mapId": "lane",
                "start": ["inn"],
                "nodes": [{"nodeId": "inn", "kind": "Encounter", "encounterId": "brawl"}],
            },
        ],
        "encounters": [
            encounter(
                "spar", "plain", seat("p1", ["jab", "jab", "finisher", "costly", "vote"]), seat("p2", jabs)
            ),
            encounter("joust", "stack", seat("p1", ["jab", "jab", "riposte"]), seat("p2", ["riposte"])),
            encounter("drill", "alone", seat("p1", jabs), seat("dummy", kind="AI")),
            encounter("library", "plain", seat("p1", [{"cardId": "jab", "count": 300}]), seat("p2")),
            encounter("ambush", "quest", seat("dummy", kind="AI")),
            encounter("brawl", "tour", seat("dummy", kind="AI")),
            encounter("puppets", "brief", seat("a", kind="AI"), seat("b", kind="AI")),
            encounter("endless", "plain", seat("p1"), seat("p2"), rules=[echo, echo | {"on": "turn.ended"}]),
        ],
    }


def write(folder, document=None):
    """Write a pack's JSON as a folder."""
    document = document or pack()
    folder.mkdir(parents=True, exist_ok=True)
    for kind, definitions in document.items():
        if isinstance(definitions, list):
            (folder / kind).mkdir(exist_ok=True)
            (folder / kind / "all.json").write_text(json.dumps(definitions))
    (folder / "pack.json").write_text(json.dumps({"packId": document["packId"]}))
    return folder
