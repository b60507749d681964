"""What one actor knows: the ids by which it names things, and a transaction that holds nothing more."""

from collections.abc import Sequence
from typing import Any, NoReturn, TypeVar

from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.model.budget import STEP_WORK
from tiltyard_engine.model.errors import UnknownToViewer
from tiltyard_engine.model.references import Key, Ref
from tiltyard_engine.model.rows import Entity, Loadout, Scope, Zone, ZoneKey
from tiltyard_engine.model.rules import Formula, Rules
from tiltyard_engine.model.state import CARD_STATUSES, PENDING_EFFECTS, State, zone_key
from tiltyard_engine.visibility.projection import can_see, zone_visibility

T = TypeVar("T")


def to_wire_value(tx: Transaction, value: object) -> object:
    return tx.rows[value].handle if type(value) is Ref else value


def visible_options(tx: Transaction, viewer: str, options: Sequence[T]) -> list[T]:
    """The distinct options that the viewer sees, in an order that tells nothing of a zone's."""
    by_wire_form: dict[object, T] = {}
    unordered = False
    for option in options:
        if not isinstance(option, Ref):
            by_wire_form.setdefault(option, option)
        elif not tx.is_gone(option) and (row := tx.rows[option]).zone and can_see(viewer, row.seen_by):
            unordered = unordered or zone_visibility(tx.mode, row.zone, viewer) != "Order"
            by_wire_form.setdefault(row.handle, option)
    if unordered:
        return [by_wire_form[name] for name in sorted(by_wire_form, key=str)]
    return list(by_wire_form.values())


class _KnownRows(State):
    def __missing__(self, key: Key) -> NoReturn:
        raise UnknownToViewer("hidden") if type(key) is Ref else KeyError(key)


class ViewerTransaction(Transaction):
    """Lacks the rows that are hidden from the viewer. Reading one, or rolling, raises `UnknownToViewer`."""

    __slots__ = ()
    has_all_rows = False

    def __init__(self, rules: Rules, state: State, viewer: str, record: bool = False) -> None:
        super().__init__(rules, state, record)
        self.rows = _KnownRows()
        for key, row in state.items():
            if isinstance(row, Zone):
                self.rows[key] = self._known_zone(state, ZoneKey(str(key)), viewer)
            elif isinstance(row, Loadout):
                continue
            elif not isinstance(row, Entity) or can_see(viewer, row.seen_by):
                self.rows[key] = row
        self.destroyed = [entity for entity in self.destroyed if entity in self.rows]

    def _known_zone(self, state: State, key: ZoneKey, viewer: str) -> Zone:
        zone = state[key]
        if key == CARD_STATUSES:
            return Zone(tuple([status for status in zone.members if can_see(viewer, state[status].seen_by)]))
        seen = zone_visibility(self.mode, key, viewer)
        if seen == "Order":
            return zone
        # Cards are taken from a hand by name. From another zone they are taken by its unknown order.
        if seen == "Set" and key == zone_key(viewer, self.mode.spec.cards.hand):
            return Zone(tuple(sorted(zone.members, key=lambda card: state[card].handle)))
        return Zone(tuple([Ref(f"{key}?{index}".encode()) for index in range(len(zone.members))]))

    def is_gone(self, reference: Ref) -> bool:
        if reference not in self.rows:
            raise UnknownToViewer("hidden")
        return False

    def draw_below(self, stream: str, bounds: Sequence[int]) -> NoReturn:
        raise UnknownToViewer("random")


class ViewerEvaluator:
    """Runs formulas on what one viewer knows of a game, and charges their work to its transaction."""

    def __init__(self, tx: Transaction, viewer: str) -> None:
        tx.charge(
            STEP_WORK
            * (len(tx.rows) + len(tx.rows[PENDING_EFFECTS].agenda if PENDING_EFFECTS in tx.rows else ()))
        )
        self._tx = tx
        self._known = ViewerTransaction(tx.rules, tx.rows, viewer)

    def evaluate(self, formula: Formula, scope: Scope) -> Any:
        """Raises `UnknownToViewer` if the formula needs more."""
        self._known.work_left = self._tx.work_left
        try:
            return formula(self._known, scope)
        finally:
            self._tx.work_left = self._known.work_left
