"""What each sort of field needs of its formula, for `check` and again when the formula runs."""

from collections.abc import Callable
from typing import NamedTuple

from tiltyard_engine.compiler.formula import types
from tiltyard_engine.compiler.formula.operations import to_count
from tiltyard_engine.kernel.queries import has_left, row_of
from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.model.budget import SCAN_WORK
from tiltyard_engine.model.errors import WRONG_TYPE, ContentFault
from tiltyard_engine.model.references import Ref
from tiltyard_engine.model.rows import Entity
from tiltyard_engine.model.values import (
    MAX_NUMBER,
    Number,
    clamp_number,
    map_leaves,
    measure_size,
    to_storable,
)


class Result(NamedTuple):
    # The kinds of value that will do; for a selector, those of its items.
    wanted: int
    # Turns the formula's value into what the engine takes, or raises `ContentFault`.
    convert: Callable[[Transaction, object], object]
    is_selector: bool = False


def _number(tx: Transaction, value: object) -> object:
    if not isinstance(value, Number):
        raise ContentFault(WRONG_TYPE)
    return value if -MAX_NUMBER <= value <= MAX_NUMBER else clamp_number(value)


def _text(tx: Transaction, value: object) -> object:
    if type(value) is not str:
        raise ContentFault(WRONG_TYPE)
    return to_storable(value)


def _storable(tx: Transaction, value: object) -> object:
    if type(value) is list or type(value) is dict:
        tx.charge(4 * SCAN_WORK * measure_size(tx, value))
    return to_storable(value)


def _as_list(tx: Transaction, value: object) -> list[object]:
    items = value if type(value) is list else [value] if value != "" else []
    tx.charge(2 * SCAN_WORK * len(items))
    return items


def _entities(tx: Transaction, value: object) -> list[object]:
    """Skips '' and the entities that have left the game."""
    found: list[object] = []
    rows = tx.rows
    for item in _as_list(tx, value):
        if (type(item) is str or type(item) is Ref) and type(rows.get(item)) is Entity:
            found.append(item)
        elif item != "" and not has_left(tx, item):
            # It raises, unless a simulation guesses the entity.
            row_of(tx, item)
            found.append(item)
    return found


def _options(tx: Transaction, value: object) -> list[object]:
    items = _as_list(tx, value)
    if not {list, dict}.isdisjoint(map(type, items)):
        raise ContentFault(WRONG_TYPE)
    return [to_storable(item) for item in items]


def _items(tx: Transaction, value: object) -> object:
    """A loop's items may be whole rows of a table, so they have no limit but the budget."""
    items = _as_list(tx, value)
    tx.charge(2 * SCAN_WORK * measure_size(tx, items))
    return map_leaves(
        lambda leaf: clamp_number(leaf) if type(leaf) is int or type(leaf) is float else leaf, items
    )


NUMBER = Result(types.IS_NUMBER, _number)
COUNT = Result(types.FOR_COUNT, lambda tx, value: to_count(value))
CONDITION = Result(types.FOR_ANYTHING, lambda tx, value: bool(value))
TEXT = Result(types.FOR_TEXT, _text)
# What goes into a variable, an attribute or an event.
STORABLE = Result(types.FOR_ANYTHING, _storable)

ENTITIES = Result(types.FOR_ENTITY, _entities, is_selector=True)
ACTORS = Result(types.FOR_ACTOR, _entities, is_selector=True)
REFERENCES = Result(types.IS_REFERENCE, _entities, is_selector=True)
OPTIONS = Result(types.FOR_OPTION, _options, is_selector=True)
TEXTS = Result(types.FOR_TEXT, _options, is_selector=True)
ITEMS = Result(types.FOR_ANYTHING, _items, is_selector=True)
# Entities that are not read, since some may be hidden.
UNREAD_ENTITIES = Result(types.FOR_ENTITY, _options, is_selector=True)
