"""A small minion card game and a small team battler. Neither has a `botScore`."""

from functools import cache

from tests.bots.games import tiny_arena
from tests.engine.table import attack, gain, hit, on, skill

VIGOR_FROM_A_STAT = {"vigor": {"maximumStat": "maxVigor", "defaultCurrent": 0}}
# Cost, attack and vigor.
MINIONS = {
    "imp": (1, 2, 1),
    "wolf": (2, 3, 2),
    "wall": (2, 1, 4),
    "alpha": (3, 2, 3),
    "bear": (4, 4, 5),
    "ogre": (5, 6, 5),
    "giant": (7, 8, 8),
}
DECKS = {
    "swarm": ["imp", "wolf", "alpha", "bear", "bolt", "bless"] * 4,
    "titans": ["wall", "bear", "ogre", "giant", "sweep", "snare"] * 4,
    "scraps": ["imp", "snare", "snare", "flurry", "bless", "bless"] * 4,
}
# Element, speed, and the moves beside "switch". Each element beats the next.
CREATURES = {
    "newt": ("fire", 7, ["fire", "tackle", "dash", "focus"]),
    "fern": ("leaf", 3, ["leaf", "tackle", "sting", "protect"]),
    "carp": ("water", 5, ["water", "tackle", "dash", "protect"]),
    "moth": ("fire", 4, ["fire", "leaf", "sting", "slam"]),
    "toad": ("leaf", 6, ["leaf", "water", "focus", "slam"]),
    "crab": ("water", 2, ["water", "fire", "protect", "slam"]),
}
TEAMS = {"first": ["newt", "fern", "carp", "moth"], "second": ["crab", "toad", "moth", "carp"]}


def minion_game(**keywords):
    """The keywords of `tiny_arena`. Given keywords of the same name are laid over them."""
    entities = {
        id: {
            "stats": {"attack": power, "maxVigor": vigor},
            "resources": {"vigor": {}},
            "abilities": ["strike"],
        }
        for id, (_, power, vigor) in MINIONS.items()
    }
    entities["wall"]["tags"] = ["guard"]
    entities["alpha"]["influences"] = [{"stat": "attack", "value": 1, "affects": "neighbours(self)"}]
    cards = {
        id: skill(
            {"type": "SPAWN", "definitionId": id, "commander": "source", "index": "place"},
            parameters=[{"field": "place", "from": "range(count(source.units) + 1)"}],
            cost={"spark": cost},
            condition="count(source.units) < 7",
        )
        for id, (cost, _, _) in MINIONS.items()
    }
    anyone = {"from": "actors"}
    sprung = hit(4, target="event.actor"), {"type": "DISCARD", "target": "self"}
    cards |= {
        "bolt": skill(hit(3), targeting=anyone, cost={"spark": 1}),
        "bless": skill({"type": "APPLY_STATUS", "statusId": "blessed"}, targeting=anyone, cost={"spark": 2}),
        "sweep": skill(hit(2, target="enemies"), cost={"spark": 4}),
        "flurry": attack(
            hit("x"),
            parameters=[{"field": "x", "from": "range(resources.spark.current + 1)"}],
            cost={"spark": "x"},
        ),
        "snare": {
            "cost": {"spark": 2},
            "faceDown": True,
            "destination": "traps",
            "rules": [on("action.resolved", *sprung, of="Enemies", condition="'strike' in event.tags")],
        },
    }
    strike = skill(
        hit("source.stats.attack"),
        hit("source.stats.attack", target="source", source="target"),
        targeting={"from": "[e for e in enemies if 'guard' in e.tags] or enemies"},
        tags=["strike"],
        limit={},
    )
    mode = {
        "maxUnits": 7,
        "defeats": "AfterAction",
        "cards": {"openingHand": 3, "drawPerTurn": 1},
        "zones": [{"zoneId": "traps", "owner": "Order", "active": True}],
        "constraints": [{"tags": ["strike"], "condition": "source.arrivedTurn == turn"}],
        "rules": [on("turn.started", gain("spark", "min(round, 10)", operation="Set"))],
        "loadout": {"deck": {"from": "definitions('card')"}, "defaultPresetId": "swarm"},
    }
    hero = {"stats": {"maxVigor": 30}}
    game = {
        "resources": VIGOR_FROM_A_STAT,
        "entities": entities,
        "cards": cards,
        "abilities": {"strike": strike},
        "statuses": {
            "blessed": {"influences": [{"stat": stat, "value": 2} for stat in ("attack", "maxVigor")]}
        },
        "loadouts": {id: {"deck": deck} for id, deck in DECKS.items()},
        "mode": mode,
        "p1": hero,
        "p2": hero,
    }
    return _laid_over(game, keywords)


def team_game(on_field=1, **keywords):
    def move(power, element="", **fields):
        factor = f"tables.elements['{element}'][target.attributes.element]" if element else 1
        return attack(hit(f"{power} * {factor} * source.stats.attack / 10", **fields))

    elements = ["fire", "leaf", "water"]
    switch = skill(
        {"type": "ALTER", "target": "source", "onField": False},
        {"type": "ALTER", "onField": True, "column": "source.column"},
        targeting={"from": "[unit for unit in source.commander.units if not unit.onField]"},
        values={"priority": 3},
    )
    abilities = {element: move(10, element) for element in elements} | {
        "tackle": move(8),
        "slam": move(14, chance=0.5),
        "dash": move(5) | {"values": {"priority": 1}},
        "sting": attack(hit(2), {"type": "APPLY_STATUS", "statusId": "poison"}),
        "focus": skill({"type": "APPLY_STATUS", "statusId": "focused"}),
        "protect": skill({"type": "APPLY_STATUS", "statusId": "protected"}, values={"priority": 2}),
        "switch": switch,
    }
    shield = {"before": "damage.taken", "effects": [{"type": "CANCEL"}]}
    bench = "[unit for unit in target.commander.units if not unit.onField]"
    comes_in = {"type": "ALTER", "target": "chosen", "onField": True, "column": "source.column"}
    replace = {"type": "CHOOSE", "target": "source.commander", "options": bench, "children": [comes_in]}
    team = {
        "from": str(list(CREATURES)),
        "max": 4,
        "onField": on_field,
        "takesTurns": True,
        "abilities": {"from": "tables.moves[unit]", "max": 4},
    }
    trainer = {"onField": False, "vigor": None, "spark": None, "ward": None}
    game = {
        "resources": VIGOR_FROM_A_STAT,
        "tables": {
            "elements": {
                "rows": {
                    one: {other: (1, 2, 0.5)[(j - i) % 3] for j, other in enumerate(elements)}
                    for i, one in enumerate(elements)
                }
            },
            "moves": {"rows": {id: moves for id, (_, _, moves) in CREATURES.items()}},
        },
        "entities": {
            id: {
                "stats": {"attack": 10, "speed": speed, "maxVigor": 30},
                "resources": {"vigor": {}},
                "attributes": {"element": element},
                "abilities": ["switch"],
            }
            for id, (element, speed, _) in CREATURES.items()
        },
        "abilities": abilities,
        "statuses": {
            "poison": {"maxStacks": 1, "rules": [on("turn.ended", hit(3))]},
            "focused": {"maxStacks": 2, "influences": [{"stat": "attack", "value": "5 * self.stacks"}]},
            "protected": {"duration": 1, "tick": "END_ROUND", "rules": [shield]},
        },
        "loadouts": {
            id: {"team": [{"definitionId": one, "abilities": CREATURES[one][2]} for one in members]}
            for id, members in TEAMS.items()
        },
        "mode": {
            "hidesUnits": True,
            "maxUnits": 4,
            "turnCap": 400,
            "turnOrder": {
                "kind": "Simultaneous",
                "formula": "card.values.priority * 100 + source.stats.speed",
                "tieBreak": "Random",
            },
            "rules": [on("actor.defeated", replace, condition=bench)],
            "loadout": {"team": team, "defaultPresetId": "first"},
        },
        "p1": trainer,
        "p2": trainer,
    }
    return _laid_over(game, keywords)


def unit(definition, commander, **participant):
    """The keyword of an actor that is one of the game's minions or creatures."""
    return {"commander": commander, "participant": {"definitionId": definition, **participant}}


def _laid_over(game, keywords):
    return game | {name: game.get(name, {}) | value for name, value in keywords.items()}


@cache
def genre_arena(name):
    return tiny_arena(**{"minions": minion_game(), "teams": team_game(), "doubles": team_game(2)}[name])


GENRES = ["minions", "teams", "doubles"]
