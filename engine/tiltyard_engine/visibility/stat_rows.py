"""The rows that the formula of a stat may read. A stat is as public as its entity."""

from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.model.budget import SCAN_WORK
from tiltyard_engine.model.errors import UnknownToViewer
from tiltyard_engine.model.references import Key, Ref
from tiltyard_engine.model.rows import Entity, Row, Zone
from tiltyard_engine.model.state import ACTORS, CARD_STATUSES, EVERYONE, commander_of
from tiltyard_engine.visibility.audiences import can_see, is_concealed, zone_visibility

_UNKNOWN_CARD = Ref(b"?")


class StatRows:
    """The rows as whoever sees `target` knows them. Reading another raises `UnknownToViewer`.

    They must answer alike over the whole state and over a viewer's part of it, or previews would differ.
    """

    hidden_units = frozenset[Key]()

    def __init__(self, tx: Transaction, holder: Key, target: Key) -> None:
        self._rows, self._mode, self._charge = tx.rows, tx.mode, tx.charge
        self._own = holder, target
        self._viewer = tx.rows[target].seen_by or EVERYONE

    def __contains__(self, key: Key) -> bool:
        row = self._rows.get(key)
        is_hidden_unit = type(row) is Entity and row.actor and not self._is_seen(key, row)
        return row is not None and not is_hidden_unit

    def __getitem__(self, key: Key) -> Row:
        if key is _UNKNOWN_CARD:
            raise UnknownToViewer("hidden")
        row: Row = self._rows[key]
        if type(row) is Entity and not self._is_seen(key, row):
            raise UnknownToViewer("hidden")
        return self._known_zone(str(key), row) if type(row) is Zone else row

    def get(self, key: Key) -> Row | None:
        if key in self:
            return self[key]
        # A viewer cannot tell a card that is gone from a hidden one, nor a concealed zone from none.
        if type(key) is Ref or self._is_concealed(str(key)):
            raise UnknownToViewer("hidden")
        return None

    def _is_seen(self, key: Key, row: Entity) -> bool:
        return can_see(self._viewer, row.seen_by) or key in self._own or row.bearer in self._own

    def _is_concealed(self, key: str) -> bool:
        holder, _, zone_id = key.partition("/")
        return (
            self._mode.spec.hides_units
            and zone_id in self._mode.zones
            and type(self._rows.get(holder)) is Entity
            and is_concealed(self._mode, self._rows, holder, zone_id)
            and commander_of(self._rows, holder) != self._viewer
        )

    def _known_zone(self, key: str, zone: Zone) -> Zone:
        rows, members = self._rows, zone.members
        if key in (ACTORS, CARD_STATUSES):
            self._charge(SCAN_WORK * len(members))
            return Zone(tuple([member for member in members if self._is_seen(member, rows[member])]))
        if self._is_concealed(key):
            raise UnknownToViewer("hidden")
        visibility = zone_visibility(self._mode, rows, key, self._viewer)
        if visibility == "Order":
            return zone
        members = self._with_known_cards(key, members)
        if visibility == "Set" and all(member in rows for member in members):
            self._charge(2 * SCAN_WORK * len(members))
            return Zone(tuple(sorted(members, key=lambda card: rows[card].handle)))
        if any(rows[own].zone == key for own in self._own):
            # A choice can show a card of such a zone, and its stat must not tell where it lies.
            members = tuple([_UNKNOWN_CARD if member in self._own else member for member in members])
        return Zone(members)

    def _with_known_cards(self, key: str, members: tuple[Key, ...]) -> tuple[Key, ...]:
        """Where a viewer sees the cards and not their order, its transaction lists placeholders."""
        rows, spec = self._rows, self._mode.zones[key.partition("/")[2]]
        if "Set" not in (spec.owner, spec.others) or all(member in rows for member in members):
            return members
        self._charge(len(rows))
        known = tuple([card for card, row in rows.items() if type(row) is Entity and row.zone == key])
        return known if len(known) == len(members) else members
