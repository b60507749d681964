"""The words of the formula language, each with the Python that it stands for and the type that it gives.

In the Python, `g` is the game and `s` the scope. In a property, `{row}` is the entity's row, `{entity}` is
its key and `{key}` the id that follows.
"""

import math
from collections.abc import Callable
from inspect import getmembers, isfunction
from typing import Any, NamedTuple

from tiltyard_engine.compiler.formula import operations, readers
from tiltyard_engine.compiler.formula.types import (
    ACTOR,
    ANY,
    ANY_TEXT,
    EMPTY,
    ENTITY,
    FOR_ACTOR,
    FOR_ANYTHING,
    FOR_COLLECTION,
    FOR_COUNT,
    FOR_ENTITY,
    FOR_OPTION,
    FOR_SEQUENCE,
    FOR_TEXT,
    IS_NUMBER,
    IS_OBJECT,
    IS_REFERENCE,
    NUMBER,
    REFERENCE,
    WORD,
    Type,
    list_of,
    union,
)
from tiltyard_engine.kernel import queries
from tiltyard_engine.model import resources

NAMESPACE: dict[str, Any] = {
    "__builtins__": {},
    **dict(getmembers(operations, isfunction)),
    **dict(getmembers(readers, isfunction)),
    **{
        function.__name__: function
        for function in (
            *(abs, all, any, len, list, max, min, math.floor, math.ceil, resources.percent),
            *(queries.living, queries.related, queries.relation, queries.side_of, queries.row_of),
        )
    },
    "NO_POOL": resources.NO_POOL,
}

ACTORS = list_of(ACTOR)
ACTOR_OR_NONE = union(ACTOR, EMPTY)
WORD_OR_NONE = union(WORD, EMPTY)


class Word(NamedTuple):
    python: str
    gives: Type
    # What a property's entity must be.
    of: int = FOR_ENTITY


NAMES = {
    "true": Word("True", NUMBER),
    "false": Word("False", NUMBER),
    "table": Word("'table'", ACTOR),
    "owner": Word("g.rows[s['self']].owner", ACTOR),
    "actors": Word("living(g)", ACTORS),
    "fallen": Word("fallen(g)", ACTORS),
    "players": Word("players(g)", ACTORS),
    "enemies": Word("related(g, entity(g, s['source']), 'Enemy')", ACTORS),
    "allies": Word("related(g, entity(g, s['source']), 'Ally')", ACTORS),
    "stack": Word("list(scanned(g, g.members('table/stack')))", list_of(REFERENCE)),
    "active": Word("flow(g).active", ACTOR_OR_NONE),
    "queue": Word("list(scanned(g, flow(g).queue))", ACTORS),
    "round": Word("flow(g).round", NUMBER),
    "turn": Word("flow(g).turn", NUMBER),
    "phase": Word("flow(g).phase", WORD_OR_NONE),
    "isExtraTurn": Word("flow(g).is_extra_turn", NUMBER),
    "encounterId": Word("flow(g).encounter", WORD_OR_NONE),
    "inBattle": Word("g.in_battle", NUMBER),
    "path": Word("list(scanned(g, g.rows['$run'].path))", list_of(ANY_TEXT)),
}

PROPERTIES = {
    "kind": Word("g.rules.definitions[{row}.definition].kind", WORD),
    "definitionId": Word("g.rules.definitions[{row}.definition].id", ANY_TEXT),
    "tags": Word("tags(g, {entity})", list_of(ANY_TEXT)),
    "upgrade": Word("g.rules.definitions[{row}.definition].upgrade", NUMBER),
    "upgradable": Word("is_upgradable(g, {row})", NUMBER),
    "owner": Word("{row}.owner", ACTOR),
    "zone": Word("{row}.zone.partition('/')[2]", WORD_OR_NONE),
    "index": Word("index(g, {entity})", NUMBER),
    "stacks": Word("{row}.stacks", NUMBER),
    "duration": Word("({row}.duration or 0)", NUMBER),
    "bearer": Word("bearer({row})", ENTITY),
    "side": Word("side_of(g, {entity})", union(ANY_TEXT, EMPTY)),
    "enemies": Word("related(g, {entity}, 'Enemy')", ACTORS),
    "allies": Word("related(g, {entity}, 'Ally')", ACTORS),
    "alive": Word("{row}.actor.alive", NUMBER, FOR_ACTOR),
    "isPlayer": Word("{row}.actor.seat", NUMBER, FOR_ACTOR),
    "row": Word("{row}.actor.row", NUMBER, FOR_ACTOR),
    "column": Word("{row}.actor.column", NUMBER, FOR_ACTOR),
    "lastAction": Word("{row}.actor.last_action", WORD_OR_NONE, FOR_ACTOR),
    "intent": Word("first([i.action_id for i in [{row}.actor.intent] if i])", WORD_OR_NONE, FOR_ACTOR),
    "targets": Word("{row}.pending.scope.get('targets', [])", list_of(ANY), IS_REFERENCE),
    "card": Word("{row}.pending.scope['self']", ENTITY, IS_REFERENCE),
}

# A property that takes an id, with what that id must name.
KEYED_PROPERTIES = {
    "attributes": ("attribute", Word("attribute(g, {row}, {key})", ANY)),
    "zones": ("zone", Word("zone_contents(g, {entity}, {key})", list_of(ENTITY))),
    "statuses": ("status", Word("stacks_of(g, {entity}, {key})", NUMBER)),
    "values": ("value", Word("g.rules.definitions[{row}.definition].values.get({key}, 0)", NUMBER)),
}

KEYED_NAMES = {
    "tables": ("table", Word("tables[{key}]", ANY)),
    "options": ("option", Word("g.rows['$run'].options.get({key}, '')", union(ANY_TEXT, EMPTY))),
    "statistics": ("statistic", Word("g.rows['$run'].statistics.get({key}, 0)", NUMBER)),
}

# What the texts that these are compared with must name.
KINDS_OF_ID = {
    "tags": "tag",
    "definitionId": "definition",
    "resourceId": "resource",
    "statusId": "status",
    **dict.fromkeys(["phase", "phaseId"], "phase"),
    **dict.fromkeys(["zone", "zoneId", "fromZoneId"], "zone"),
    **dict.fromkeys(["actionId", "lastAction", "intent"], "action"),
}

POOL_FIELDS = {
    "current": "{0}.current",
    "minimum": "{0}.minimum",
    "maximum": "{0}.maximum",
    "percent": "percent({0})",
}

# The fields of every event, and then those of the engine's own.
COMMON_EVENT_FIELDS = {"name": WORD, "actor": ACTOR_OR_NONE, "entity": union(ENTITY, EMPTY)}
EVENT_FIELDS = {
    **dict.fromkeys(["amount", "absorbed", "before", "after", "stacks"], NUMBER),
    **dict.fromkeys(["nodeKind", "phaseId", "reason", "field", "zoneId", "fromZoneId"], WORD),
    **dict.fromkeys(["nodeId", "actionId", "resourceId", "statusId"], ANY_TEXT),
    **dict.fromkeys(["winners", "tags"], list_of(ANY_TEXT)),
    **dict.fromkeys(["target", "cause"], ENTITY),
    "source": ACTOR,
    "targets": list_of(ANY),
}


class Function(NamedTuple):
    """In `python`, `{all}` stands for all the arguments. The last of `takes` stands for any further ones."""

    python: str
    takes: tuple[int, ...]
    # A type, or how to tell it from the first argument's.
    gives: Type | Callable[[Type], Type]
    # The most arguments, if there may be more than `takes` has.
    most: int = 0
    # What the items of the first argument must be.
    of_items: int = FOR_ANYTHING


ANY_NUMBER = 99


def _item_or_none(items: Type) -> Type:
    return union(items.item, EMPTY)


def _as_list(items: Type) -> Type:
    return list_of(ANY_TEXT if items.kinds == IS_OBJECT else items.item)


FUNCTIONS = {
    # With several arguments, these two are given one list of them.
    "min": Function("min(listed(g, {0}))", (FOR_COLLECTION,), lambda items: _as_list(items).item, ANY_NUMBER),
    "max": Function("max(listed(g, {0}))", (FOR_COLLECTION,), lambda items: _as_list(items).item, ANY_NUMBER),
    "abs": Function("abs({0})", (IS_NUMBER,), NUMBER),
    "floor": Function("floor({0})", (IS_NUMBER,), NUMBER),
    "ceil": Function("ceil({0})", (IS_NUMBER,), NUMBER),
    "round": Function("rounded({0})", (IS_NUMBER,), NUMBER),
    "clamp": Function("min(max(+{0}, +{1}), +{2})", (IS_NUMBER,) * 3, NUMBER),
    "count": Function("len({0})", (FOR_COLLECTION,), NUMBER),
    "sum": Function("total(g, {0})", (FOR_COLLECTION,), NUMBER, of_items=IS_NUMBER),
    "any": Function("any(scanned(g, {0}))", (FOR_COLLECTION,), NUMBER),
    "all": Function("all(scanned(g, {0}))", (FOR_COLLECTION,), NUMBER),
    "first": Function("first({0})", (FOR_SEQUENCE,), _item_or_none),
    "last": Function("first(sliced(g, {0}, -1, None))", (FOR_SEQUENCE,), _item_or_none),
    "range": Function("span(g, {all})", (FOR_COUNT,), list_of(NUMBER), 2),
    "sorted": Function("in_order(g, {0})", (FOR_COLLECTION,), _as_list),
    "reversed": Function("scanned(g, {0})[::-1]", (FOR_SEQUENCE,), lambda items: items),
    "unique": Function("unique(g, {0})", (FOR_COLLECTION,), _as_list),
    "position": Function("position(searched(g, {0}, False), {1})", (FOR_SEQUENCE, FOR_ANYTHING), NUMBER),
    "occurrences": Function("searched(g, {0}, False).count({1})", (FOR_SEQUENCE, FOR_ANYTHING), NUMBER),
    "keys": Function("in_order(g, ({0}).keys())", (IS_OBJECT,), list_of(ANY_TEXT)),
    "exists": Function("exists(g, {0})", (FOR_OPTION,), NUMBER),
    "actor": Function("actor_named(g, {0})", (FOR_OPTION,), union(ENTITY, EMPTY)),
    "relation": Function(
        "relation(g, side_of(g, entity(g, {0})), side_of(g, entity(g, {1})))", (FOR_ENTITY,) * 2, WORD
    ),
    "front": Function("outermost_row(g, {0}, True)", (FOR_SEQUENCE,), ACTORS, of_items=FOR_ACTOR),
    "back": Function("outermost_row(g, {0}, False)", (FOR_SEQUENCE,), ACTORS, of_items=FOR_ACTOR),
    "neighbours": Function("neighbours(g, entity(g, {0}))", (FOR_ENTITY,), list_of(ENTITY)),
    "definitions": Function("definitions(g, {all})", (FOR_TEXT,), list_of(ANY_TEXT), ANY_NUMBER),
}

# These take `key for item in items`. Each says whether it is descending, and whether it gives only the first.
RANKINGS = {
    "lowest": (False, True),
    "highest": (True, True),
    "ascending": (False, False),
    "descending": (True, False),
}
