"""What one actor knows: the ids by which it names things, and a game that holds nothing more."""

from collections.abc import Sequence
from typing import Any, NoReturn

from tiltyard_engine.kernel.transaction import Game
from tiltyard_engine.model.budget import STEP
from tiltyard_engine.model.errors import Unknowable
from tiltyard_engine.model.references import Key, Ref
from tiltyard_engine.model.rules import Formula, Rules
from tiltyard_engine.model.state import ATTACHED, WORK, Entity, Scope, State, Zone
from tiltyard_engine.visibility.projection import sees, visibility


def on_the_wire(game: Game, value: Any) -> Any:
    return game.rows[value].handle if type(value) is Ref else value


def presentable(game: Game, viewer: str, options: list[Any]) -> list[Any]:
    """The distinct options that the viewer sees, in an order that tells nothing of a zone's."""
    by_wire_form: dict[Any, Any] = {}
    unordered = False
    for option in options:
        if type(option) is not Ref:
            by_wire_form.setdefault(option, option)
        elif not game.is_gone(option) and (row := game.rows[option]).zone and sees(viewer, row.seen_by):
            unordered = unordered or visibility(game.mode, row.zone, viewer) != "Order"
            by_wire_form.setdefault(row.handle, option)
    if unordered:
        return [by_wire_form[name] for name in sorted(by_wire_form, key=str)]
    return list(by_wire_form.values())


class _KnownRows(dict[Key, Any]):
    def __missing__(self, key: Key) -> NoReturn:
        raise Unknowable("hidden") if type(key) is Ref else KeyError(key)


class KnownGame(Game):
    """A game without what is hidden from the viewer. Reading that, or rolling, raises `Unknowable`."""

    __slots__ = ()
    is_whole = False

    def __init__(self, rules: Rules, state: State, viewer: str, record: bool = False) -> None:
        super().__init__(rules, state, record)
        self.rows = _KnownRows()
        for key, row in state.items():
            if isinstance(row, Zone):
                self.rows[key] = self._known_zone(state, str(key), viewer)
            elif not isinstance(row, Entity) or sees(viewer, row.seen_by):
                self.rows[key] = row
        self.destroyed = [entity for entity in self.destroyed if entity in self.rows]

    def _known_zone(self, state: State, key: str, viewer: str) -> Zone:
        zone: Zone = state[key]
        if key == ATTACHED:
            return Zone(tuple([status for status in zone.members if sees(viewer, state[status].seen_by)]))
        seen = visibility(self.mode, key, viewer)
        if seen == "Order":
            return zone
        # Cards are taken from a hand by name. From another zone they are taken by its unknown order.
        if seen == "Set" and key == f"{viewer}/{self.mode.spec.cards.hand}":
            return Zone(tuple(sorted(zone.members, key=lambda card: state[card].handle)))
        return Zone(tuple([Ref(f"{key}?{index}".encode()) for index in range(len(zone.members))]))

    def is_gone(self, reference: Ref) -> bool:
        if reference not in self.rows:
            raise Unknowable("hidden")
        return False

    def draw_below(self, stream: str, bounds: Sequence[int]) -> NoReturn:
        raise Unknowable("random")


class Knowledge:
    """Runs formulas on what one viewer knows of a game, and has that game pay for them."""

    def __init__(self, game: Game, viewer: str) -> None:
        game.charge(STEP * (len(game.rows) + len(game.rows[WORK].agenda if WORK in game.rows else ())))
        self._game = game
        self._known = KnownGame(game.rules, game.rows, viewer)

    def evaluate(self, formula: Formula, scope: Scope) -> Any:
        """Raises `Unknowable` if the formula needs more."""
        self._known.work_left = self._game.work_left
        try:
            return formula(self._known, scope)
        finally:
            self._game.work_left = self._known.work_left
