"""The words of the formula language, each with the Python that it stands for and the type that it gives.

In the Python, `tx` is the transaction and `scope` holds the variables. In a property, `{row}` is the entity's
row, `{entity}` is its key and `{key}` the id that follows.
"""

import math
from collections.abc import Callable
from inspect import getmembers, isfunction
from typing import NamedTuple

from tiltyard_engine.battle import commits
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
from tiltyard_engine.mechanics import stats
from tiltyard_engine.model import resources

NAMESPACE: dict[str, object] = {
    "__builtins__": {},
    **dict(getmembers(operations, isfunction)),
    **dict(getmembers(readers, isfunction)),
    **{
        function.__name__: function
        for function in (
            *(abs, all, any, len, list, max, min, sorted, math.floor, math.ceil, resources.percent),
            *(
                queries.on_field,
                queries.related,
                queries.relation,
                queries.side_of,
                queries.row_of,
                queries.bearer_of,
                stats.stat_of,
                commits.committed_id,
            ),
        )
    },
    "NO_POOL": resources.NO_POOL,
}

ACTORS = list_of(ACTOR)
ACTOR_OR_NONE = union(ACTOR, EMPTY)
WORD_OR_NONE = union(WORD, EMPTY)


class Builtin(NamedTuple):
    python: str
    gives: Type
    # What a property's entity must be.
    of: int = FOR_ENTITY


NAMES = {
    "true": Builtin("True", NUMBER),
    "false": Builtin("False", NUMBER),
    "table": Builtin("'table'", ACTOR),
    "owner": Builtin("tx.rows[scope['self']].owner", ACTOR),
    "actors": Builtin("on_field(tx)", ACTORS),
    "fallen": Builtin("fallen(tx)", ACTORS),
    "players": Builtin("players(tx)", ACTORS),
    "enemies": Builtin("related(tx, entity(tx, scope['source']), 'Enemy')", ACTORS),
    "allies": Builtin("related(tx, entity(tx, scope['source']), 'Ally')", ACTORS),
    "stack": Builtin("list(charge_scan(tx, tx.members('table/stack')))", list_of(REFERENCE)),
    "active": Builtin("flow(tx).active", ACTOR_OR_NONE),
    "queue": Builtin("list(charge_scan(tx, flow(tx).queue))", ACTORS),
    "round": Builtin("flow(tx).round", NUMBER),
    "turn": Builtin("flow(tx).turn", NUMBER),
    "phase": Builtin("flow(tx).phase", WORD_OR_NONE),
    "isExtraTurn": Builtin("flow(tx).is_extra_turn", NUMBER),
    "encounterId": Builtin("flow(tx).encounter", WORD_OR_NONE),
    "inBattle": Builtin("tx.in_battle", NUMBER),
    "path": Builtin("list(charge_scan(tx, tx.rows['$run'].path))", list_of(ANY_TEXT)),
}

PROPERTIES = {
    "kind": Builtin("tx.rules.definitions[{row}.definition].kind", WORD),
    "definitionId": Builtin("tx.rules.definitions[{row}.definition].id", ANY_TEXT),
    "tags": Builtin("tags(tx, {entity})", list_of(ANY_TEXT)),
    "upgrade": Builtin("tx.rules.definitions[{row}.definition].upgrade", NUMBER),
    "upgradable": Builtin("is_upgradable(tx, {row})", NUMBER),
    "owner": Builtin("{row}.owner", ACTOR),
    "zone": Builtin("{row}.zone.partition('/')[2]", WORD_OR_NONE),
    "index": Builtin("index(tx, {entity})", NUMBER),
    "stacks": Builtin("{row}.stacks", NUMBER),
    "duration": Builtin("({row}.duration or 0)", NUMBER),
    "bearer": Builtin("bearer_of({row})", ENTITY),
    "side": Builtin("side_of(tx, {entity})", union(ANY_TEXT, EMPTY)),
    "enemies": Builtin("related(tx, {entity}, 'Enemy')", ACTORS),
    "allies": Builtin("related(tx, {entity}, 'Ally')", ACTORS),
    "commander": Builtin("commander(tx, {row})", ACTOR),
    "units": Builtin("units(tx, {entity})", ACTORS),
    "cardId": Builtin("card_id(tx, {row})", union(ANY_TEXT, EMPTY)),
    "appliedBy": Builtin("applied_by(tx, {row})", ACTOR_OR_NONE),
    "arrivedTurn": Builtin("{row}.actor.arrived_turn", NUMBER, FOR_ACTOR),
    "onField": Builtin("{row}.actor.on_field", NUMBER, FOR_ACTOR),
    "alive": Builtin("{row}.actor.alive", NUMBER, FOR_ACTOR),
    "isPlayer": Builtin("{row}.actor.seat", NUMBER, FOR_ACTOR),
    "row": Builtin("{row}.actor.row", NUMBER, FOR_ACTOR),
    "column": Builtin("{row}.actor.column", NUMBER, FOR_ACTOR),
    "lastAction": Builtin("{row}.actor.last_action", WORD_OR_NONE, FOR_ACTOR),
    "intent": Builtin("first([i.action_id for i in [{row}.actor.intent] if i])", WORD_OR_NONE, FOR_ACTOR),
    "committed": Builtin("committed_id(tx, {entity})", union(ANY_TEXT, EMPTY), FOR_ACTOR),
    "targets": Builtin("{row}.pending.scope.get('targets', [])", list_of(ANY), IS_REFERENCE),
    "card": Builtin("{row}.pending.scope['self']", ENTITY, IS_REFERENCE),
}

# A property that takes an id, with what that id must name.
KEYED_PROPERTIES = {
    "attributes": ("attribute", Builtin("attribute(tx, {row}, {key})", ANY)),
    "zones": ("zone", Builtin("zone_contents(tx, {entity}, {key})", list_of(ENTITY))),
    "stats": ("stat", Builtin("stat_of(tx, {entity}, {key})", NUMBER)),
    "statuses": ("status", Builtin("stacks_of(tx, {entity}, {key})", NUMBER)),
    "values": ("value", Builtin("tx.rules.definitions[{row}.definition].values.get({key}, 0)", NUMBER)),
}

# What can follow `definition(kind, id)`. The last two take an id, as in `.values.cost`.
DEFINITION_PROPERTIES = {
    "tags": Builtin("sorted(definition(tx, {0}, {1}).tags)", list_of(ANY_TEXT)),
    "values": Builtin("definition(tx, {0}, {1}).values.get({2}, 0)", NUMBER),
    "attributes": Builtin("definition(tx, {0}, {1}).attributes.get({2}, 0)", ANY),
}

KEYED_NAMES = {
    "tables": ("table", Builtin("tables[{key}]", ANY)),
    "options": ("option", Builtin("tx.rows['$run'].options.get({key}, '')", union(ANY_TEXT, EMPTY))),
    "statistics": ("statistic", Builtin("tx.rows['$run'].statistics.get({key}, 0)", NUMBER)),
}

# What the texts that these are compared with must name.
KINDS_OF_ID = {
    "tags": "tag",
    "definitionId": "definition",
    "resourceId": "resource",
    "statusId": "status",
    **dict.fromkeys(["phase", "phaseId"], "phase"),
    **dict.fromkeys(["zone", "zoneId", "fromZoneId"], "zone"),
    **dict.fromkeys(["actionId", "lastAction", "intent", "committed"], "action"),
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
    **dict.fromkeys(["amount", "absorbed", "before", "after", "stacks", "duration"], NUMBER),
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


MAX_ARGUMENTS = 99


def _item_or_none(items: Type) -> Type:
    return union(items.item, EMPTY)


def _as_list(items: Type) -> Type:
    return list_of(ANY_TEXT if items.kinds == IS_OBJECT else items.item)


FUNCTIONS = {
    # With several arguments, these two are given one list of them.
    "min": Function(
        "min(to_list(tx, {0}))", (FOR_COLLECTION,), lambda items: _as_list(items).item, MAX_ARGUMENTS
    ),
    "max": Function(
        "max(to_list(tx, {0}))", (FOR_COLLECTION,), lambda items: _as_list(items).item, MAX_ARGUMENTS
    ),
    "abs": Function("abs({0})", (IS_NUMBER,), NUMBER),
    "floor": Function("floor({0})", (IS_NUMBER,), NUMBER),
    "ceil": Function("ceil({0})", (IS_NUMBER,), NUMBER),
    "round": Function("rounded({0})", (IS_NUMBER,), NUMBER),
    "clamp": Function("min(max(+{0}, +{1}), +{2})", (IS_NUMBER,) * 3, NUMBER),
    "count": Function("len({0})", (FOR_COLLECTION,), NUMBER),
    "sum": Function("total(tx, {0})", (FOR_COLLECTION,), NUMBER, of_items=IS_NUMBER),
    "any": Function("any(charge_scan(tx, {0}))", (FOR_COLLECTION,), NUMBER),
    "all": Function("all(charge_scan(tx, {0}))", (FOR_COLLECTION,), NUMBER),
    "first": Function("first({0})", (FOR_SEQUENCE,), _item_or_none),
    "last": Function("first(sliced(tx, {0}, -1, None))", (FOR_SEQUENCE,), _item_or_none),
    "range": Function("to_range(tx, {all})", (FOR_COUNT,), list_of(NUMBER), 2),
    "sorted": Function("sort_items(tx, {0})", (FOR_COLLECTION,), _as_list),
    "reversed": Function("charge_scan(tx, {0})[::-1]", (FOR_SEQUENCE,), lambda items: items),
    "unique": Function("unique(tx, {0})", (FOR_COLLECTION,), _as_list),
    "position": Function(
        "position(charge_search(tx, {0}, False), {1})", (FOR_SEQUENCE, FOR_ANYTHING), NUMBER
    ),
    "occurrences": Function("charge_search(tx, {0}, False).count({1})", (FOR_SEQUENCE, FOR_ANYTHING), NUMBER),
    "keys": Function("sort_items(tx, ({0}).keys())", (IS_OBJECT,), list_of(ANY_TEXT)),
    "exists": Function("exists(tx, {0})", (FOR_OPTION,), NUMBER),
    "actor": Function("actor_named(tx, {0})", (FOR_OPTION,), union(ENTITY, EMPTY)),
    "relation": Function(
        "relation(tx, side_of(tx, entity(tx, {0})), side_of(tx, entity(tx, {1})))", (FOR_ENTITY,) * 2, WORD
    ),
    "front": Function("outermost_row(tx, {0}, True)", (FOR_SEQUENCE,), ACTORS, of_items=FOR_ACTOR),
    "back": Function("outermost_row(tx, {0}, False)", (FOR_SEQUENCE,), ACTORS, of_items=FOR_ACTOR),
    "neighbours": Function("neighbours(tx, entity(tx, {0}))", (FOR_ENTITY,), list_of(ENTITY)),
    "definitions": Function("definitions(tx, {all})", (FOR_TEXT,), list_of(ANY_TEXT), MAX_ARGUMENTS),
}

# These take `key for item in items`. Each says whether it is descending, and whether it gives only the first.
RANKINGS = {
    "lowest": (False, True),
    "highest": (True, True),
    "ascending": (False, False),
    "descending": (True, False),
}
