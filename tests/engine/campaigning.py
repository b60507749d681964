"""Tiny campaigns and battle plans. The hero is "player"; a grunt only ever ends its turn."""

import pytest

from tests.engine.table import Table, attack, hit, rules_of, skill
from tiltyard_content.faults import InvalidPack
from tiltyard_engine import run_status

SHARED_ZONES = [
    {"zoneId": "deck", "sharedBy": "AI", "cards": [{"cardId": "bean", "count": 60}]},
    {"zoneId": "discard", "sharedBy": "AI", "owner": "Order", "others": "Order"},
]
_BASE = {
    "resources": {"coin": {"defaultCurrent": 10}},
    "entities": {
        "hero": {
            "resources": {"vigor": {}, "coin": {}, "spark": {}},
            "attributes": {"chained": False, "prone": False},
            "abilities": ["slay", "prick", "hurry"],
            "deck": [{"cardId": "apple", "count": 8}],
        },
        "grunt": {"resources": {"vigor": {"current": 4, "max": 4}}, "gambit": [{"action": "END_TURN"}]},
    },
    "abilities": {
        "slay": attack(hit(999), targeting={"from": "[a for a in actors if a != source]"}),
        "prick": attack(hit(1)),
        "hurry": skill({"type": "EXTRA_TURN"}),
        "knack": {},
    },
}


def unit(id, camp="enemy", **fields):
    return {"id": id, "character": "grunt", "camp": camp, **fields}


def spawn(id, camp="enemy", **fields):
    return {"type": "spawn", "unit": unit(id, camp, **fields)}


def plan(*units, rules=()):
    return {"units": [unit(each) if isinstance(each, str) else each for each in units], "rules": rules}


def rule(id, event, *effects, blocks=False, **when):
    return {"id": id, "when": {"event": event, **when}, "effects": effects, "blocksVictory": blocks}


def support(battles, **fields):
    return {"support": {"battles": battles, "unit": {"character": "grunt", "camp": "ally"}, **fields}}


def node(id, kind="Encounter", **fields):
    return {"nodeId": id, "kind": kind, **fields}


def choice(id, *effects, battle=None, pools=(), **fields):
    return {"choiceId": id, "outcome": {"effects": effects, "battle": battle, "rewardPools": pools}, **fields}


def _rules(party=("player",), mode=None, **lists):
    seated = {"definitionId": "hero", "sideId": "us", "controllerBinding": {"kind": "Player"}}
    words = {"hp": "vigor", "linked": "chained", "turnedOver": "prone", "randomEnemies": ["grunt"]}
    usual = {"party": [{"instanceId": hero, **seated} for hero in party], "planWords": words}
    usual |= {"sideFallsWith": "Players", "zones": SHARED_ZONES, "cards": {"openingHand": 3}}
    for name, base in _BASE.items():
        own = lists.get(name, {})
        lists[name] = {id: base.get(id, {}) | own.get(id, {}) for id in base | own}
    return rules_of(p1=None, p2=None, mode=usual | (mode or {}), **lists)


def battle(*units, rules=(), encounter=None, **keywords):
    """One encounter with this plan, started."""
    return Campaign(
        _rules(encounter={"battlePlan": plan(*units, rules=rules), **(encounter or {})}, **keywords)
    ).start()


def march(*nodes, boss_plan=None, seed="seed", mode=None, **keywords):
    """A run on its map. A node without `next` leads to the one after it. Each reward is also a pool."""
    ids = [each["nodeId"] for each in nodes]
    linked = [{"next": ids[index + 1 : index + 2], **each} for index, each in enumerate(nodes)]
    keywords["maps"] = {"way": {"start": ids[:1], "nodes": linked, "bossBattlePlan": boss_plan}}
    own_pools = {id: {"rewards": [id]} for id in keywords.get("rewards", ())}
    keywords["reward_pools"] = own_pools | keywords.get("reward_pools", {})
    return Campaign(_rules(mode={"mapId": "way", **(mode or {})}, **keywords), seed=seed)


def faults(build, *arguments, **keywords):
    with pytest.raises(InvalidPack) as refusal:
        build(*arguments, **keywords)
    return [str(fault) for fault in refusal.value.faults]


class Campaign(Table):
    """`fired` has each plan rule that has fired, with the round and the turn in which it did."""

    fired = ()

    def send(self, *command, **payload):
        flow = self.view().get("flow", {})
        super().send(*command, **payload)
        for frame in self.update.frames("$spectator"):
            flow = flow | (frame.get("patch", {}).get("flow") or {})
            if frame["type"] == "rule.triggered" and "ruleId" in frame:
                self.fired += ((frame["ruleId"], flow.get("round"), flow.get("turn")),)
        return self

    def enter(self, node_id, seat="player"):
        (action,) = [each for each in self.legal(seat) if each["payload"].get("nodeId") == node_id]
        return self.send(seat, action["type"], **action["payload"])

    def take(self, name, seat="player"):
        offer = next(id for id, row in self.shown(f"{seat}/offers").items() if _name(row) == name)
        return self.send(seat, "TAKE_OFFER", offerId=offer)

    def leave(self, seat="player"):
        return self.send(seat, "LEAVE_NODE")

    def win(self, seat="player"):
        for enemy in self.read(f"{seat}.enemies"):
            self.use(seat, "slay", enemy)
        return self

    def shown(self, zone):
        """A zone's entities by id, as a spectator sees them."""
        view = self.view()
        return {id: view["entities"][id] for id in view["zones"].get(zone, {}).get("ids", ())}

    def offers(self, seat="player"):
        return sorted(map(_name, self.shown(f"{seat}/offers").values()))

    def hand_size(self, actor):
        return len(self.zone(actor, "hand"))

    @property
    def supports(self):
        return {row["definitionId"]: row["attributes"] for row in self.shown("table/supports").values()}

    @property
    def actors(self):
        return list(self.shown("table/actors"))

    @property
    def run(self):
        return self.view()["run"]

    @property
    def run_outcome(self):
        return run_status(self.state).run_outcome


def _name(offer):
    return offer["definitionId"].rpartition("/")[2]
