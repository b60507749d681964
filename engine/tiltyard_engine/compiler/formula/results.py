"""What each sort of field needs of its formula, for `check` and again when the formula runs."""

from collections.abc import Callable
from typing import Any, NamedTuple

from tiltyard_engine.compiler.formula import types
from tiltyard_engine.compiler.formula.operations import whole
from tiltyard_engine.kernel.queries import row_of
from tiltyard_engine.kernel.transaction import Game
from tiltyard_engine.model.budget import SCAN
from tiltyard_engine.model.errors import WRONG_TYPE, ContentFault
from tiltyard_engine.model.references import Ref
from tiltyard_engine.model.values import bounded, map_leaves, measure, plain


class Result(NamedTuple):
    # The kinds of value that will do; for a selector, those of its items.
    wanted: int
    # Turns the formula's value into what the engine takes, or raises `ContentFault`.
    convert: Callable[[Game, Any], Any]
    is_selector: bool = False


def _number(game: Game, value: Any) -> Any:
    if type(value) not in (int, float, bool):
        raise ContentFault(WRONG_TYPE)
    return bounded(value)


def _text(game: Game, value: Any) -> Any:
    if type(value) is not str:
        raise ContentFault(WRONG_TYPE)
    return plain(value)


def _kept(game: Game, value: Any) -> Any:
    if type(value) is list or type(value) is dict:
        game.charge(4 * SCAN * measure(game, value))
    return plain(value)


def _as_list(game: Game, value: Any) -> list[Any]:
    items = value if type(value) is list else [value] if value != "" else []
    game.charge(2 * SCAN * len(items))
    return items


def _entities(game: Game, value: Any) -> list[Any]:
    """'' and what has left the game are passed over."""
    found = []
    for item in _as_list(game, value):
        if not (game.is_gone(item) if type(item) is Ref else item == ""):
            row_of(game, item)
            found.append(item)
    return found


def _options(game: Game, value: Any) -> list[Any]:
    items = _as_list(game, value)
    if not {list, dict}.isdisjoint(map(type, items)):
        raise ContentFault(WRONG_TYPE)
    return [plain(item) for item in items]


def _items(game: Game, value: Any) -> Any:
    """A loop's items may be whole rows of a table, so they have no limit but the budget."""
    items = _as_list(game, value)
    game.charge(2 * SCAN * measure(game, items))
    return map_leaves(lambda leaf: bounded(leaf) if type(leaf) in (int, float) else leaf, items)


NUMBER = Result(types.IS_NUMBER, _number)
COUNT = Result(types.FOR_COUNT, lambda game, value: whole(value))
CONDITION = Result(types.FOR_ANYTHING, lambda game, value: bool(value))
TEXT = Result(types.FOR_TEXT, _text)
# What goes into a variable, an attribute or an event.
KEPT = Result(types.FOR_ANYTHING, _kept)

ENTITIES = Result(types.FOR_ENTITY, _entities, is_selector=True)
ACTORS = Result(types.FOR_ACTOR, _entities, is_selector=True)
REFERENCES = Result(types.IS_REFERENCE, _entities, is_selector=True)
OPTIONS = Result(types.FOR_OPTION, _options, is_selector=True)
TEXTS = Result(types.FOR_TEXT, _options, is_selector=True)
ITEMS = Result(types.FOR_ANYTHING, _items, is_selector=True)
