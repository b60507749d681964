"""Random packs that also have units, stats, rules that act first, simultaneous turns, keywords and ids
that formulas give."""

from tests.fuzz.formulas import ATTRIBUTES, CARDS, FORMS, RESOURCES, STATUSES, ZONES
from tests.fuzz.packs import UNIT_EVENTS, Writer
from tiltyard_engine.kernel.attempts import AMENDABLE
from tiltyard_engine.kernel.events import EVENTS

STATS = ["might", "bulk"]
UNIT_FORMS = {
    "number": ["{entity}.stats.might", "{entity}.stats.bulk", "{actor}.arrivedTurn", "count({actor}.units)"],
    "test": ["{actor}.onField"],
    "text": ["{entity}.cardId", "{actor}.committed"],
    "actor": ["source.commander", "{entity}.commander", "(first(source.units) or source)", "self.appliedBy"],
    "actors": ["source.commander.units", "{actor}.units", "[u for e in players for u in e.units]"] * 2,
}
ALL_FORMS = {sort: forms + UNIT_FORMS.get(sort, []) for sort, forms in FORMS.items()}
# Stats are read after most changes, so a formula that can fail would leave few games to play.
STAT_VALUES = [1, 2, -1, 0.5, "count(source.commander.zones.hand)", "round", "target.resources.def.current"]
STAT_VALUES += ["self.stacks", "count(neighbours(self))", "target.statuses['in']", "count(allies)"]
STAT_VALUES += ["exists(self.attributes.mark == 0 or self)", "count([u for u in source.units if u.row == 0])"]
AFFECTED = ["neighbours(self)", "allies", "source.commander.units", "enemies", "source.zones.hand"]
STAT_VALUES += [
    "count(source.commander.units)",
    "count(source.zones.field)",
    "1 + count(source.zones.relics)",
]
# The name of each rule with `before`, so that its frames can be counted.
ACTS_FIRST = "acts first"
AMENDMENTS = {"amount": "number", "stacks": "number", "duration": "number", "target": "actors"}
ID_FIELDS = ("targetResource", "statusId", "zone", "id", "definitionId", "phaseId", "macroId", "sideId")


class UnitWriter(Writer):
    forms = ALL_FORMS
    events = (*Writer.events, *UNIT_EVENTS, "actor.defeated", "actor.spawned")

    def effect(self, variables, depth):
        effect, f = super().effect(variables, depth), self.formulas(variables)
        if effect["type"] == "ROLL" and "options" in effect:
            effect |= self.maybe(0.4, count=lambda: f("number"))
        for field in ID_FIELDS:
            if field in effect and self.dice.random() < 0.2:
                id = repr(effect[field])
                effect[field] = self.pick([id, f"'' + {id}", f"{id} if {f('test')} else {f('text')}"])
        return effect

    def verb(self, f):
        pick, maybe = self.pick, self.maybe
        if self.dice.random() < 0.55:
            type, targets, fields, gives = super().verb(f)
            if type in ("DAMAGE", "HEAL"):
                fields = fields | maybe(0.3, source=lambda: f("entities"))
            if type == "APPLY_STATUS":
                fields = fields | maybe(0.3, attributes=lambda: {pick(ATTRIBUTES): f("any")})
            return type, targets, fields, gives
        spawned = {"definitionId": "imp", "commander": pick(["source", "source", f("actors")])}
        spawned |= maybe(0.3, index=lambda: f("number"), takesTurns=lambda: True, actsThisRound=lambda: True)
        performed = maybe(0.4, id=lambda: pick([*CARDS, "skill"]), targets=lambda: f("entities"))
        units = pick(["source.commander.units[:1]", "[e for e in enemies if e != e.commander][:1]"])
        return pick(
            [
                *[("SPAWN", "actor", spawned, ["result"])] * 3,
                ("SPAWN", "actor", {"copyOf": pick([units, f("actors")]), "commander": "source"}, ["result"]),
                ("ALTER", "entities", {"reset": True}, []),
                ("ALTER", "actors", {"become": "'imp'", "reset": True}, []),
                ("ALTER", "actors", {"gauge": f("number")}, []),
                ("DISMISS", "actors", {"target": units}, []),
                ("DAMAGE", "actors", {"targetResource": "hp", "amount": 5, "target": units}, ["result"]),
                ("REVIVE", "actors", {"target": "fallen", "resources": {"hp": f("number")}}, []),
                (
                    "ALTER",
                    "actors",
                    {"target": units, "commander": pick(["source", "target", f("actors")])},
                    [],
                ),
                ("ALTER", "actors", {"target": "source.commander.units[-1:]", "onField": f("test")}, []),
                ("ALTER", "actors", {"onField": "not target.onField"}, []),
                ("PERFORM", "cards", performed | maybe(0.3, source=lambda: f("actors")), []),
                ("PERFORM", "cards", {"target": "stack"}, []),
                ("REVEAL", "entities", maybe(0.5, to=lambda: f("actors")), []),
            ]
        )

    def rule(self):
        if self.dice.random() < 0.5:
            return self.rule_that_acts_first()
        rule = super().rule()
        is_of_action = rule["on"].startswith("action.")
        return rule | ({"effects": [{"type": "PERFORM", "target": "event.entity"}]} if is_of_action else {})

    def rule_that_acts_first(self):
        event, pick = self.pick(list(AMENDABLE)), self.pick
        variables = [f"event.{field}" for field in ("entity", "actor", *EVENTS[event])]
        f = self.formulas(variables)
        values = {
            field: pick(ZONES) if field == "zoneId" else f(AMENDMENTS.get(field, "entities"))
            for field in AMENDABLE[event]
            if self.dice.random() < 0.6
        }
        effects = [pick([{"type": "CANCEL"}, *[{"type": "AMEND", "values": values}] * 2])]
        effects += pick([[], self.effects(variables, 1), [{"type": "CHOOSE", "options": "[1, 2]"}]])
        self.dice.shuffle(effects)
        rule = {"before": event, "name": ACTS_FIRST, "of": pick(["Owner", "Anyone", "Enemies", "Self"])}
        return (
            rule
            | {"effects": effects}
            | self.maybe(0.4, limit=lambda: {"times": 2}, condition=lambda: f("test"))
        )

    def influence(self):
        pick = self.pick
        if self.dice.random() < 0.3:
            return super().influence()
        return {"stat": pick(STATS), "value": pick(STAT_VALUES)} | self.maybe(
            0.4,
            affects=lambda: pick(AFFECTED),
            bucket=lambda: pick(["more", "increased"]),
            condition=lambda: pick(["'t' in target.tags", "target.resources.hp.percent < 100"]),
        )

    def passive(self, chance=0.25):
        stats = self.maybe(0.2, stats=lambda: {"might": self.pick([*STAT_VALUES, "self.stats.bulk"])})
        aim = self.maybe(0.1, constraints=lambda: [{"targets": self.formulas(["card"])("entities")}])
        return super().passive(chance * 1.5) | stats | aim

    def playable(self):
        playable = super().playable()
        if self.dice.random() < 0.3:
            options = self.pick(["range(2)", "['a', 'b']", self.formulas()("options")])
            playable["parameters"] = [{"field": "x", "from": options} | self.pick([{}, {"min": 0, "max": 2}])]
            playable["effects"] += self.effects(["x"], 0)
        return playable | self.maybe(0.3, traits=lambda: ["keyword"])

    def keyword(self):
        pick, fields = self.pick, self.playable()
        fields.pop("traits", None)
        effects = [{"type": "DRAW", "amount": "values.v"}, *fields.pop("effects")]
        fields |= {pick(["effects", "afterEffects"]): effects, "values": pick([{}, {"v": 2}])}
        # A card may have a parameter and a way to pay of the usual names.
        for option in fields.get("costOptions", ()):
            option["costOptionId"] = "keyword"
        fields["parameters"] = self.some(1, lambda: {"field": "y", "from": "range(2)"})
        fields |= self.maybe(
            0.3,
            destination=lambda: pick(ZONES),
            faceDown=lambda: True,
            limit=lambda: {"times": 2},
            stats=lambda: {"might": "values.v"},
            statuses=lambda: {pick(STATUSES): 1},
            abilities=lambda: ["skill"],
        )
        return {"traitId": "keyword", "displayName": "Keyword {v}", **self.described(), **fields}

    def card(self, id):
        return super().card(id) | self.maybe(0.2, faceDown=lambda: True)

    def zone(self, id):
        return super().zone(id) | self.maybe(0.3, resets=lambda: True)

    def actor(self, id):
        stats = {"bulk": 9, "might": self.pick(STAT_VALUES)}
        return super().actor(id) | {"stats": stats} | self.maybe(0.3, traits=lambda: ["keyword"])

    def loadout(self):
        team = {"from": "['imp', 'hero']", "copies": 2, "min": 0, "relics": {"from": "['urn']"}}
        return super().loadout() | {"team": team | {"onField": 1, "takesTurns": self.pick([True, False])}}

    def mode(self):
        pick = self.pick
        together = {"kind": "Simultaneous", "formula": "card.values.v", "tieBreak": pick(["Seat", "Random"])}
        return (
            super().mode()
            | {"maxUnits": pick([2, 3, 8]), "defeats": pick(["AtOnce", "AfterAction"])}
            | self.maybe(0.35, hidesUnits=lambda: True, turnOrder=lambda: together)
        )

    def pack(self):
        pack, pick = super().pack(), self.pick
        (mode,), cast = pack["modes"], pack["encounters"][0]["participants"]
        for group in mode.get("party", []), cast:
            for commander in list(group):
                units = [
                    {
                        "instanceId": f"{commander['instanceId']}u{number}",
                        "commander": commander["instanceId"],
                    }
                    | {
                        "definitionId": "imp",
                        "takesTurns": pick([True, False]),
                        "onField": pick([True, number == 0]),
                    }
                    for number in range(pick([0, 1, 2, 2]))
                ]
                group += units
                if units and units[0]["takesTurns"]:
                    commander["onField"] = pick([True, False])
        pack["resources"][RESOURCES.index("hp")] |= self.maybe(0.6, maximumStat=lambda: "bulk")
        pack["statuses"][STATUSES.index("on-fire")] |= self.maybe(
            0.4, suppresses=lambda: True, tick=lambda: "END_ROUND", duration=lambda: 2
        )
        pack["traits"].append(self.keyword())
        return pack


# Formulas that seldom fail, or select nothing.
LIVELY_FORMS = ALL_FORMS | {
    "number": ["1", "2", "3", "count({actor}.units)", "{actor}.stats.might", "{actor}.arrivedTurn"],
    "test": ["true", "true", "source.onField", "round > 1"],
    "actor": ["source", "source.commander", "(first({actors}) or source)"],
    "entity": ["self", "target", "{actor}"],
    "actors": [
        "enemies",
        "allies",
        "actors",
        "source.commander.units",
        "[u for e in players for u in e.units]",
    ],
    "cards": [
        "source.commander.zones.hand[:1]",
        "source.commander.zones.hand",
        "source.commander.zones.discard",
    ],
    "entities": ["{actors}", "{actors}", "{cards}"],
    "any": ["{number}", "{actor}"],
    "list": ["{actors}", "[1, 2]"],
    "options": ["{actors}", "{cards}", "range(3)"],
}
ANY_UNIT = "[u for e in players for u in e.units]"
ENEMY_UNIT = "[e for e in enemies if e != e.commander]"
BENCH = "[u for u in source.commander.units if not u.onField]"


class LivelyWriter(UnitWriter):
    """Its packs are closer to real ones, so that their games last and the primitives meet each other."""

    forms = LIVELY_FORMS

    def effect(self, variables, depth):
        if self.dice.random() < 0.3:
            return super().effect(variables, depth)
        pick, f = self.pick, self.formulas(variables)
        blow = {"type": "DAMAGE", "targetResource": "hp"}
        enter = {"type": "ALTER", "target": "chosen", "onField": True}
        effect = pick(
            [
                blow | {"target": pick(["enemies", "actors"]), "amount": 1},
                blow | {"target": pick([ENEMY_UNIT, ANY_UNIT]), "amount": 9, "pick": pick([1, 2])},
                {"type": "HEAL", "targetResource": "hp", "target": "allies", "amount": 2},
                {"type": "REVIVE", "target": "fallen", "resources": {"hp": 3}},
                {
                    "type": "ALTER",
                    "target": ENEMY_UNIT,
                    "pick": 1,
                    "commander": pick(["source", "source", "target"]),
                },
                {
                    "type": "ALTER",
                    "target": "source.commander.units",
                    "pick": 1,
                    "onField": "not target.onField",
                },
                {"type": "CHOOSE", "target": "source.commander", "options": BENCH, "children": [enter]},
                {
                    "type": "SPAWN",
                    "definitionId": "imp",
                    "commander": "source",
                    "takesTurns": pick([True, False]),
                },
                {"type": "APPLY_STATUS", "target": f("entities"), "statusId": pick(STATUSES)},
                {"type": "DRAW", "target": pick(["source.commander", "players", ANY_UNIT]), "amount": 2},
                {"type": "DISCARD", "target": f("cards")},
            ]
        )
        return self.maybe(0.2 * bool(depth), children=lambda: self.effects(variables, 0)) | effect

    def rule(self):
        return super().rule() | {"limit": {"times": 2}}

    def actor(self, id):
        actor = super().actor(id) | {
            "stats": {"bulk": 30 if id == "hero" else 6, "might": self.pick(STAT_VALUES)}
        }
        first = self.rule_that_acts_first() | {"of": "Anyone", "limit": {}}
        last = {"on": "actor.defeated", "effects": self.effects(depth=0), "limit": {}}
        return actor | {
            "rules": [*actor.get("rules", ()), *self.dice.sample([first, last], self.pick([0, 1, 2]))]
        }

    def mode(self):
        mode = super().mode() | {"maxAutomaticSteps": 2000, "hidesUnits": self.pick([True, True, False])}
        mode["phases"][1]["actions"].append("END_TURN")
        return mode

    def pack(self):
        pack = super().pack()
        pack["resources"][RESOURCES.index("hp")]["maximumStat"] = "bulk"
        return pack


def random_pack(seed):
    """Three in five have units."""
    return [LivelyWriter, UnitWriter, LivelyWriter, Writer, Writer][seed % 5](seed).pack()
