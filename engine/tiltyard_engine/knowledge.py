"""What one actor knows: the ids by which it names things, and a game that holds nothing more."""

from collections.abc import Sequence
from typing import Any, NoReturn

from tiltyard_engine.errors import Unknowable
from tiltyard_engine.game import Game
from tiltyard_engine.projection import is_internal, sees, visibility
from tiltyard_engine.rules import Rules
from tiltyard_engine.state import Entity, State, Zone


def on_the_wire(game: Game, value: Any) -> Any:
    return game.rows[value].handle if is_internal(value) else value


def presentable(game: Game, viewer: str, options: list[Any]) -> list[Any]:
    """The distinct options that the viewer sees, in an order that tells nothing of a zone's."""
    seen: dict[Any, None] = {}
    unordered = False
    for option in options:
        if is_internal(option):
            row = game.rows[option]
            if not row.zone or not sees(viewer, row.seen_by):
                continue
            unordered = unordered or visibility(game.mode, row.zone, viewer) != "Order"
        seen[option] = None
    return sorted(seen, key=lambda option: str(on_the_wire(game, option))) if unordered else list(seen)


class _KnownRows(dict[str, Any]):
    def __missing__(self, key: str) -> NoReturn:
        raise Unknowable("hidden") if is_internal(key) else KeyError(key)


class KnownGame(Game):
    """A game without what is hidden from the viewer. Reading that, or rolling, raises `Unknowable`."""

    __slots__ = ()

    def __init__(self, rules: Rules, state: State, viewer: str, record: bool = False) -> None:
        super().__init__(rules, state, record)
        self.rows = _KnownRows()
        for key, row in state.items():
            if isinstance(row, Zone) and (seen := visibility(self.mode, key, viewer)) != "Order":
                # Cards are taken from a hand by name. From another zone they are taken by its unknown order.
                if seen == "Set" and key == f"{viewer}/{self.mode.spec.cards.hand}":
                    self.rows[key] = Zone(tuple(sorted(row.members, key=lambda card: state[card].handle)))
                else:
                    self.rows[key] = Zone(tuple([f"#{key}?{index}" for index in range(len(row.members))]))
            elif not isinstance(row, Entity) or sees(viewer, row.seen_by):
                self.rows[key] = row
        self.destroyed = [entity for entity in self.destroyed if entity in self.rows]

    def draw_below(self, stream: str, bounds: Sequence[int]) -> NoReturn:
        raise Unknowable("random")
