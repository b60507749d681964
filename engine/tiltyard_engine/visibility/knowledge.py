"""What one actor knows: the ids by which it names things, and a transaction that holds nothing more."""

from collections.abc import Sequence
from typing import Any, NoReturn, TypeVar

from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.model.budget import STEP_WORK
from tiltyard_engine.model.errors import UnknownToViewer
from tiltyard_engine.model.references import Key, Ref
from tiltyard_engine.model.rows import Commits, Entity, Loadout, Scope, Zone, ZoneKey
from tiltyard_engine.model.rules import ABILITIES, RELICS, Formula, Rules
from tiltyard_engine.model.state import (
    ACTORS,
    CARD_STATUSES,
    PENDING_EFFECTS,
    State,
    commander_of,
    commits_key,
    zone_key,
)
from tiltyard_engine.visibility.audiences import can_see, is_shown_when_used, zone_visibility

T = TypeVar("T")


def to_wire_value(tx: Transaction, value: object) -> object:
    return tx.rows[value].handle if type(value) is Ref else value


def visible_options(tx: Transaction, actor: str, options: Sequence[T]) -> list[T]:
    """The distinct options that the actor sees, in an order that tells nothing of a zone's."""
    by_wire_form: dict[object, T] = {}
    viewer, hides_units, unordered = commander_of(tx.rows, actor), tx.mode.spec.hides_units, False
    for option in options:
        if not isinstance(option, Ref):
            if not (hides_units and _is_hidden_unit(tx, viewer, option)):
                by_wire_form.setdefault(option, option)
        elif not tx.is_gone(option) and (row := tx.rows[option]).zone and can_see(viewer, row.seen_by):
            unordered = unordered or not _is_in_known_order(tx, row.zone, viewer)
            by_wire_form.setdefault(row.handle, option)
    if unordered:
        return [by_wire_form[name] for name in sorted(by_wire_form, key=str)]
    return list(by_wire_form.values())


def _is_hidden_unit(tx: Transaction, viewer: str, option: object) -> bool:
    if type(option) is not str or tx.is_gone(option):
        return False
    row = tx.rows.get(option)
    return type(row) is Entity and not can_see(viewer, row.seen_by)


def _is_in_known_order(tx: Transaction, zone: ZoneKey, viewer: str) -> bool:
    if zone == CARD_STATUSES:
        return True
    holder, _, zone_id = zone.partition("/")
    if commander_of(tx.rows, holder) != viewer and is_shown_when_used(tx.mode, tx.rows, holder, zone_id):
        return False
    return zone_visibility(tx.mode, tx.rows, zone, viewer) == "Order"


class KnownRows(State):
    hidden_units: frozenset[Key] = frozenset()

    def __missing__(self, key: Key) -> NoReturn:
        raise UnknownToViewer("hidden") if type(key) is Ref or key in self.hidden_units else KeyError(key)


class ViewerTransaction(Transaction):
    """Lacks the rows that are hidden from the viewer. Reading one, or rolling, raises `UnknownToViewer`."""

    __slots__ = ()
    has_all_rows = False
    rows: KnownRows

    def __init__(self, rules: Rules, state: State, viewer: str, record: bool = False) -> None:
        super().__init__(rules, state, record)
        self.rows = KnownRows()
        for key, row in state.items():
            if isinstance(row, Zone):
                self.rows[key] = self._known_zone(state, ZoneKey(str(key)), viewer)
            elif isinstance(row, Entity):
                if can_see(viewer, row.seen_by):
                    self.rows[key] = row
            elif not isinstance(row, Loadout | Commits) or key == commits_key(viewer):
                self.rows[key] = row
        if self.mode.spec.hides_units:
            self._conceal_units(state, viewer)
        self.destroyed = [entity for entity in self.destroyed if entity in self.rows]

    def _known_zone(self, state: State, key: ZoneKey, viewer: str) -> Zone:
        zone = state[key]
        if key == CARD_STATUSES:
            return Zone(tuple([status for status in zone.members if can_see(viewer, state[status].seen_by)]))
        seen = zone_visibility(self.mode, state, key, viewer)
        if seen == "Order":
            return zone
        # Cards are taken from a hand by name. From another zone they are taken by its unknown order.
        holder, _, zone_id = key.partition("/")
        if seen == "Set" and zone_id == self.mode.spec.cards.hand and commander_of(state, holder) == viewer:
            return Zone(tuple(sorted(zone.members, key=lambda card: state[card].handle)))
        return Zone(tuple([_placeholder(key, index) for index in range(len(zone.members))]))

    def _conceal_units(self, state: State, viewer: str) -> None:
        """Leave out the units that the viewer has not seen. The others may each hold something unseen."""
        rows, actors = self.rows, state[ACTORS].members
        # The state may itself be a viewer's, which lacks some of these rows.
        units = [unit for actor in actors for unit in state[actor].actor.units]
        rows.hidden_units = frozenset([unit for unit in units if unit not in rows])
        rows[ACTORS] = Zone(tuple([actor for actor in actors if actor in rows]))
        for unit in units:
            if unit in rows.hidden_units:
                for zone_id in self.mode.zones:
                    rows.pop(zone_key(unit, zone_id), None)
            elif commander_of(rows, unit) != viewer:
                for key in zone_key(unit, ABILITIES), zone_key(unit, RELICS):
                    seen = [one for one in self.members(key) if one in rows]
                    rows[key] = Zone((*sorted(seen, key=lambda one: rows[one].handle), _placeholder(key, 0)))

    def is_gone(self, entity: Key) -> bool:
        if entity in self.rows:
            return False
        if type(entity) is Ref or entity in self.rows.hidden_units:
            raise UnknownToViewer("hidden")
        return True

    def draw_below(self, stream: str, bounds: Sequence[int]) -> NoReturn:
        raise UnknownToViewer("random")


def _placeholder(zone: ZoneKey, index: int) -> Ref:
    return Ref(f"{zone}?{index}".encode())


class ViewerEvaluator:
    """Runs formulas on what one viewer knows of a game, and charges their work to its transaction."""

    def __init__(self, tx: Transaction, viewer: str) -> None:
        tx.charge(
            STEP_WORK
            * (len(tx.rows) + len(tx.rows[PENDING_EFFECTS].agenda if PENDING_EFFECTS in tx.rows else ()))
        )
        self._tx = tx
        self._known = ViewerTransaction(tx.rules, tx.rows, commander_of(tx.rows, viewer))
        if tx.replaced_rows or tx.fresh_stats:
            # The stats in the rows may be out of date.
            self._known.replaced_rows = {ACTORS: None}

    def evaluate(self, formula: Formula, scope: Scope) -> Any:
        """Raises `UnknownToViewer` if the formula needs more."""
        self._known.work_left = self._tx.work_left
        try:
            return formula(self._known, scope)
        finally:
            self._tx.work_left = self._known.work_left
