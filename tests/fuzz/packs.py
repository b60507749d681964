"""Whole packs, written at random: every verb, zones of every kind, and awkward texts and ids.

The second seat keeps cards in a vault that nobody else sees and no effect names. Nothing that another
viewer gets may depend on them.
"""

from random import Random

from tests.fuzz.formulas import ATTRIBUTES, CARDS, FORMS, RESOURCES, STATUSES, TAGS, TEXTS, ZONES, formula
from tiltyard_engine.kernel.events import EVENTS

VAULT = "vault"
# Declares the event, whatever else is taken out of the pack.
ECHO = {"type": "EMIT", "event": "echo", "values": {"load": 1}}
UNIT_EVENTS = ("draw.failed", "actor.revived", "field.entered", "field.left")
SECRETS = ["secret_one", "secret_two"]
VISIBILITIES = [
    ("Count", "Count"),
    ("Set", "Count"),
    ("Order", "Count"),
    ("Order", "Set"),
    ("Order", "Order"),
]


class Writer:
    forms = FORMS
    events = tuple(event for event in EVENTS if event not in UNIT_EVENTS)

    def __init__(self, seed):
        self.dice = Random(seed)
        self.pick = self.dice.choice

    def maybe(self, chance, /, **fields):
        """Each of the fields, with that chance. Their values are functions."""
        return {name: make() for name, make in fields.items() if self.dice.random() < chance}

    def some(self, most, make):
        return [make() for _ in range(self.dice.randint(0, most))]

    def formulas(self, variables=()):
        return lambda sort: formula(self.dice, sort, variables, self.pick([0, 0, 1, 1, 2, 3]), self.forms)

    def value(self):
        return self.pick([1, 2.5, True, self.pick(TEXTS), [self.pick(TEXTS), 1], [dict.fromkeys(TEXTS, 1)]])

    def effects(self, variables=(), depth=2):
        variables, effects = list(variables), []
        for _ in range(self.dice.randint(1, 3)):
            effects.append(self.effect(variables, depth))
            variables += [effects[-1]["name"]] if "name" in effects[-1] else []
        return effects

    def effect(self, variables, depth):
        pick, f = self.pick, self.formulas(variables)
        if self.dice.random() < 0.15:
            binding = pick([{"type": "LET", "value": f("any")}, {"type": "ROLL", "options": f("list")}])
            binding = pick([binding, binding, {"type": "ROLL", "sides": f("number")}])
            return pick([binding, binding, {"type": "LET", "value": f("number"), "channel": "cost"}]) | {
                "name": "kept"
            }
        type, targets, fields, gives = self.verb(f)
        effect = {"type": type, **fields, **self.maybe(0.7, target=lambda: f(targets))}
        effect |= self.maybe(
            0.1,
            pick=lambda: f("number"),
            repeat=lambda: f("number"),
            chance=lambda: 0.5,
            condition=lambda: f("test"),
            tags=lambda: [pick(TAGS)],
            **{"as": lambda: "each"},
        )
        if depth and self.dice.random() < (0.9 if type in ("GROUP", "CHOOSE") else 0.2):
            inner = [*variables, *gives, *(["each"] if "as" in effect else [])]
            effect["children"] = self.effects(inner, depth - 1)
        if depth and "condition" in effect and pick([True, False]):
            effect["otherwise"] = self.effects(variables, depth - 1)
        return effect

    def verb(self, f):
        """Its type, what it is aimed at, its own fields, and the variables that its children get."""
        pick, maybe = self.pick, self.maybe
        amount = {"targetResource": pick(RESOURCES), "amount": f("number")}
        status, placed = {"statusId": pick(STATUSES)}, {"placement": pick(["Top", "Bottom", "Random"])}
        attributes = {"attributes": {pick(ATTRIBUTES): f("any")}}
        made = pick([{"id": pick(CARDS)}, {"oneOf": f("list")}, {"copyOf": f("entities")}, {"id": "a"}])
        made = pick([made, made, {"kind": "Ability", "id": "skill"}, {"kind": "Relic", "id": "urn"}])
        altered = maybe(
            0.25,
            attributes=lambda: attributes["attributes"],
            upgrade=lambda: f("number"),
            become=lambda: pick([f("text"), "'b'", "'in'", "'imp'"]),
            addTags=lambda: [pick(TAGS)],
        ) | maybe(0.08, row=lambda: f("number"), sideId=lambda: pick(["a", "b"]))
        asked = {"options": f(pick(["options", "cards"])), "text": pick(TEXTS)}
        asked |= maybe(
            0.3, min=lambda: pick([0, f("number")]), max=lambda: f("number"), prefer=lambda: f("number")
        )
        raised = {"event": "echo", "values": {"load": f("any")}, "announce": pick([True, False])}
        changed = {
            "operation": pick(["Add", "Subtract", "Set"]),
            "field": pick(["Current", "Maximum", "Minimum"]),
        }
        return pick(
            [
                ("DAMAGE", "entities", amount, ["result"]),
                ("DAMAGE", "actors", amount | {"targetResource": "hp"}, ["result"]),
                ("HEAL", "entities", amount, ["result"]),
                ("MODIFY_RESOURCE", "entities", amount | changed, ["result"]),
                ("APPLY_STATUS", "entities", status | maybe(0.3, stacks=lambda: f("number")), ["result"]),
                ("APPLY_STATUS", "cards", status | maybe(0.3, duration=lambda: f("number")), ["result"]),
                ("REMOVE_STATUS", "entities", status | maybe(0.3, stacks=lambda: f("number")), []),
                ("DISPEL", "entities", maybe(0.3, count=lambda: f("number")), ["result"]),
                ("DRAW", "actors", {"amount": f("number")}, ["result"]),
                (pick(["DISCARD", "EXHAUST"]), "cards", {}, []),
                (
                    "MOVE",
                    "cards",
                    {"zone": pick(ZONES)} | placed | maybe(0.3, holder=lambda: f("entity")),
                    [],
                ),
                ("SHUFFLE", "actors", {"zone": pick(ZONES)}, []),
                ("CREATE", "actors", made | placed | maybe(0.3, zone=lambda: pick(ZONES)), ["result"]),
                (
                    "CREATE",
                    "entities",
                    made | attributes | {"count": f("number"), "lifetime": "Run"},
                    ["result"],
                ),
                ("ALTER", "entities", altered, []),
                ("ALTER", "entity", attributes, []),
                ("DESTROY", pick(["cards", "entities"]), {}, []),
                (
                    "SPAWN",
                    "actors",
                    {"definitionId": "imp", "actsThisRound": pick([True, False])},
                    ["result"],
                ),
                ("COUNTER", "entities", {"target": "stack"} | maybe(0.4, spare=lambda: f("entities")), []),
                ("CHOOSE", "actors", asked, ["chosen"]),
                ("CHOOSE", "actors", asked, ["chosen"]),
                ("EMIT", "entities", raised | maybe(0.3, to=lambda: f("entities")), []),
                ("GROUP", "list", {}, []),
                ("CALL", "entities", {"macroId": "macro", "arguments": {"given": f("any")}}, []),
                pick(
                    [
                        ("GOTO_PHASE", "actors", {"phaseId": pick(["main", "end"])}, []),
                        ("EXTRA_TURN", "entities", {}, []),
                        ("END_ENCOUNTER", "entities", {"result": pick(["Win", "Lose", "Draw"])}, []),
                    ]
                ),
            ]
        )

    def rule(self):
        event, pick = self.pick([*self.events, "echo", "echo"]), self.pick
        variables = [f"event.{field}" for field in ("entity", "actor", *EVENTS.get(event, ["load"]))]
        return {"on": event, "effects": self.effects(variables, 1)} | self.maybe(
            0.4,
            of=lambda: pick(["Self", "Anyone", "Anyone"]),
            limit=lambda: {"per": pick(["Turn", "Run"])},
            zones=lambda: [pick([*ZONES, "play"])],
            condition=lambda: self.formulas(variables)("test"),
        )

    def influence(self):
        pick = self.pick
        influence = {
            "bucket": pick(["flat", "more", "mitigation"]),
            "value": self.formulas(["cause"])("number"),
        }
        tagged = self.maybe(0.5, requiredTags=lambda: [f"resource.{pick(RESOURCES)}"])
        return (
            influence
            | tagged
            | {"channel": pick(["cost", "effect_amount"]), "scope": pick(["Source", "Any"])}
        )

    def passive(self, chance=0.25):
        return {
            "values": {"v": self.pick([1, 2, 0.5])},
            "tags": self.some(1, lambda: self.pick(TAGS)),
            "attributes": {name: self.value() for name in self.some(2, lambda: self.pick(ATTRIBUTES))},
        } | self.maybe(
            chance,
            rules=lambda: self.some(2, self.rule),
            influences=lambda: self.some(1, self.influence),
            constraints=lambda: self.some(
                1, lambda: {"condition": self.formulas(["card"])("test"), "tags": ["t"]}
            ),
            resources=lambda: {self.pick(RESOURCES): {}},
        )

    def playable(self):
        f = self.formulas()
        aimed = self.maybe(
            0.5, targeting=lambda: {"from": f("entities")} | self.pick([{}, {}, {"min": 0, "max": 2}])
        )
        return (
            self.passive()
            | aimed
            | self.costs(f)
            | {"effects": [*self.effects(["targets"] if aimed else []), {"type": "GROUP"}]}
        )

    def costs(self, f):
        other = {"costOptionId": "other", "parts": [{"resourceId": "hp", "amount": f("number")}]}
        return self.maybe(
            0.2,
            cost=lambda: {self.pick(RESOURCES): self.pick([0, 1, f("number")])},
            costOptions=lambda: [other],
            condition=lambda: f("test"),
        )

    def card(self, id):
        fields = self.maybe(
            0.3, destination=lambda: self.pick(ZONES), upgrades=lambda: [{"values": {"v": 3}}]
        )
        return {"cardId": id, **self.playable(), **fields}

    def zone(self, id):
        owner, others = self.pick(VISIBILITIES)
        zone = {
            "zoneId": id,
            "owner": owner,
            "others": others,
            "active": id == "field" or self.dice.random() < 0.1,
        }
        zone |= self.maybe(0.2, capacity=lambda: self.pick([0, 1, 3, 6, self.formulas()("number")]))
        zone |= self.maybe(0.3 * (id != "exhaust"), overflowTo=lambda: "exhaust")
        shared = {"sharedBy": self.pick(["Everyone", "AI"]), "cards": self.some(3, lambda: self.pick(CARDS))}
        return zone | (shared if id == "pool" else {"refillFrom": "discard"} if id == "deck" else {})

    def mode(self):
        pick, f = self.pick, self.formulas()
        zones = [self.zone(id) for id in ZONES if id in ("field", "pool") or self.dice.random() < 0.3]
        zones += [{"zoneId": VAULT, "owner": "Order"}]
        zones += self.some(
            1, lambda: {"zoneId": "play", "owner": "Order", "others": "Order", "capacity": pick([0, 1])}
        )
        main = [
            "PLAY_CARD",
            "EXECUTE_ACTION",
            "own",
            *self.some(3, lambda: pick(["END_TURN", "END_TURN", "END_PHASE"])),
        ]
        phases = [{"phaseId": "start"}, {"phaseId": "main", "actions": main}, {"phaseId": "end"}]
        phases[2] |= self.maybe(0.2, effects=self.effects)
        priority = {
            "responseTags": pick([[], ["reaction"]]),
            "eligible": pick(["AllLiving", "Opponents", "Targets"]),
            "order": pick(["LastInFirstOut", "FirstInFirstOut"]),
            "targets": pick(["Locked", "Rechecked"]),
            "costTiming": pick(["Proposal", "Resolution"]),
            "onFailure": pick(["Reject", "Fizzle", "FizzleAndRefund"]),
        }
        order = pick([{"kind": "Formula", "formula": f("number")}, {"kind": "Gauge", "resourceId": "hp"}])
        return {
            "modeId": "mode",
            "zones": zones,
            "phases": phases,
            "cards": {"openingHand": 3, "drawPerTurn": pick([1, 1, f("number")])}
            | self.maybe(0.1, play=lambda: None),
            "options": [{"optionId": "size", "values": ["2"]}],
            "maxAutomaticSteps": pick([300, 2000, 100_000]),
            **self.passive(0.15),
            **self.maybe(0.4, priority=lambda: priority),
            **self.maybe(0.2, loadout=self.loadout, report=lambda: {"n": f("number"), "any": self.value()}),
            **self.maybe(
                0.15,
                turnOrder=lambda: order | {"recompute": pick(["Encounter", "Round", "Turn"])},
                actionBudget=lambda: pick(
                    [{"kind": "Count", "amount": 2}, {"kind": "Resource", "resourceId": "def"}]
                ),
            ),
        }

    def described(self):
        names = "damage", "heal", "draw", "own", *RESOURCES, *STATUSES, *ATTRIBUTES
        numbers = self.maybe(0.3, numbers=lambda: {"own": self.formulas()("number")})
        return {"description": " ".join(f"{{{name}}}" for name in names), **numbers}

    def loadout(self):
        pick, f = self.pick, self.formulas()
        deck = {"from": pick([repr(CARDS), "definitions('card')", f("list")])}
        deck |= self.maybe(0.3, min=lambda: f("number"), max=lambda: f("number"), copies=lambda: f("number"))
        condition = pick([f("number"), "all([count(definition('card', id).tags) < 9 for id in deck])"])
        return {
            "deck": deck,
            **self.maybe(
                0.5,
                hero=lambda: {"from": "['hero', 'imp']"},
                relics=lambda: {"from": "['urn']"},
                rules=lambda: [{"condition": condition, "message": "no"}],
            ),
        }

    def actor(self, id):
        f = self.formulas()
        rows = self.some(2, lambda: {"action": self.pick([*CARDS, "skill", "own"]), "target": f("entities")})
        return self.passive() | {
            "entityId": id,
            "resources": {name: {} for name in RESOURCES},
            "deck": [self.pick(CARDS) for _ in range(6)],
            "abilities": ["skill"],
            "gambit": [row | {"condition": f("test"), "chance": 0.5} for row in rows],
            **self.maybe(
                0.2, relics=lambda: ["urn"], statuses=lambda: {"in": 1}, publishesIntent=lambda: bool(rows)
            ),
        }

    def action(self):
        f = self.formulas()
        parameters = [
            {"field": "one", "from": f("options")},
            {"field": "two", "from": self.formulas(["one"])("options")},
        ]
        parameters[1] |= self.pick([{}, {"min": 0, "max": 2}])
        costs = self.costs(self.formulas(["one"]))
        return {"actionId": "own", "parameters": parameters, **costs, "effects": self.effects(["one", "two"])}

    def campaign(self):
        f = self.formulas()
        outcome = {"effects": self.effects(), **self.maybe(0.5, battle=lambda: {"encounterId": "bout"})}
        choices = [{"choiceId": "dare", "condition": f("test"), "outcome": outcome}, {"choiceId": "wait"}]
        nodes = [
            {"nodeId": "tale", "kind": "Story", "choices": choices, "next": ["shop"]},
            {
                "nodeId": "shop",
                "kind": "Shop",
                "rewardPools": ["pool"],
                "next": ["fight"],
                "effects": self.effects(),
            },
            {
                "nodeId": "fight",
                "kind": "Encounter",
                "encounterId": "bout",
                "rewardPools": ["pool"],
                "next": ["boss"],
            },
            {"nodeId": "boss", "kind": "Boss", "encounterId": "bout"},
        ]
        rewards = [{"rewardId": "card", "cardId": "a", "price": {"def": f("number")}}]
        rewards += [{"rewardId": "gift", "relicId": "urn", "effects": self.effects(), "condition": f("test")}]
        return {
            "maps": [{"mapId": "map", "start": ["tale", "fight"], "nodes": nodes}],
            "rewards": rewards,
            "rewardPools": [{"poolId": "pool", "rewards": ["card", "gift"]}],
        }

    def pack(self):
        pick = self.pick
        falls = [{"policyId": "falls", "consequence": "DefeatOwner"}]
        shield = {"bindingId": "shield", "resourceId": "def", "bucket": "mitigation", "settlement": {}}
        regeneration = self.maybe(0.3, regeneration=lambda: {"formula": self.formulas(["current"])("number")})
        reapply = ["Stack", "Refresh", "Extend", "Replace", "Ignore", "Independent"]
        player = {"definitionId": "hero", "sideId": "a", "controllerBinding": {"kind": "Player"}}
        keeper = {
            "instanceId": "p2",
            "sideId": "b",
            "zones": {VAULT: SECRETS[:1] * 2, "hand": CARDS, "deck": CARDS},
        }
        cast = [player | {"instanceId": "p1"}, player | keeper]
        cast += self.some(
            1, lambda: {"instanceId": "p3", "definitionId": "imp", "sideId": pick(["a", "b", "c"])}
        )
        mode, campaign = self.mode(), {}
        if self.dice.random() < 0.25:
            mode, campaign = (
                mode | {"mapId": "map", "party": [cast.pop(0)], "turnCap": 4, "stallWinner": "a"},
                self.campaign(),
            )
        return campaign | {
            "packId": "random",
            "resources": [
                {"resourceId": "hp", "defaultCurrent": 9, "defaultMax": 12, "thresholdPolicies": falls},
                {"resourceId": "def", "defaultCurrent": 5, "lifetime": "Encounter", **regeneration},
                {"resourceId": "気-力", "defaultCurrent": 3, "canBeNegative": True, "costMultiplier": 1.5},
            ],
            "pipelines": [
                {"pipelineId": "amounts", "resourceInfluenceBindings": [shield]},
                {"pipelineId": "costs", "channel": "cost"},
            ],
            "tables": [
                {"tableId": "data", "rows": {"n": 2, "$ref": "#1", "$object": {"#2": [1]}}},
                {"tableId": "rows", "rows": [{"n": 1}, ["#1"], "#3", 2]},
            ],
            "formulas": [
                {"formulaId": "twice", "parameters": ["n"], "formula": "n + n"},
                {"formulaId": "doubled", "parameters": ["items"], "formula": "twice(twice(items))"},
            ],
            "macros": [{"macroId": "macro", "parameters": ["given"], "effects": self.effects(["given"], 1)}],
            "traits": [
                {
                    "traitId": "all",
                    "rules": [{"on": "run.started", "effects": [ECHO]}],
                    "tags": TAGS,
                    "attributes": dict.fromkeys(ATTRIBUTES, 0),
                }
            ],
            "cards": [
                *[self.card(id) | self.described() for id in CARDS],
                *[{"cardId": id, "attributes": {"mark": id}} for id in SECRETS],
            ],
            "abilities": [{"abilityId": "skill", **self.playable(), "limit": {}, **self.described()}],
            "statuses": [
                {"statusId": id, **self.passive(0.4), "reapply": pick(reapply), "decay": pick([0, 1])}
                for id in STATUSES
            ],
            "relics": [{"relicId": "urn", **self.passive(0.5)}],
            "actions": [self.action()],
            "entities": [self.actor("hero"), self.actor("imp")],
            "modes": [mode],
            "encounters": [
                {"encounterId": "bout", "modeId": "mode", "participants": cast, **self.passive(0.1)}
            ],
        }
