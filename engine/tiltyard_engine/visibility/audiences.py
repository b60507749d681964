"""Who sees the entities in a zone."""

from tiltyard_engine.kernel.queries import is_benched
from tiltyard_engine.model.rows import Entity
from tiltyard_engine.model.rules import ABILITIES, RELICS, Mode
from tiltyard_engine.model.state import EVERYONE, NOBODY, TABLE, State, commander_of


def can_see(viewer: str, seen_by: str) -> bool:
    return seen_by in (EVERYONE, viewer)


def zone_audience(mode: Mode, rows: State, holder: str, zone_id: str) -> str:
    """Who sees an entity that enters a zone."""
    zone = mode.zones[zone_id]
    if zone.others != "Count" and not (mode.spec.hides_units and is_concealed(mode, rows, holder, zone_id)):
        return EVERYONE
    return commander_of(rows, holder) if zone.owner != "Count" and holder != TABLE else NOBODY


def is_concealed(mode: Mode, rows: State, holder: str, zone_id: str) -> bool:
    """Whether others cannot even count what is in the zone."""
    return is_shown_when_used(mode, rows, holder, zone_id) or rows[holder].seen_by != EVERYONE


def is_shown_when_used(mode: Mode, rows: State, holder: str, zone_id: str) -> bool:
    """Whether the zone's entities come into everyone's view one by one, and stay there."""
    return mode.spec.hides_units and zone_id in (ABILITIES, RELICS) and commander_of(rows, holder) != holder


def has_due_audience(mode: Mode, rows: State, row: Entity) -> bool:
    """Whether those who see an entity are those who should, where it lies and with no choice open."""
    holder, _, zone_id = row.zone.partition("/")
    if row.actor:
        if row.seen_by == EVERYONE:
            return True
        may_hide = mode.spec.hides_units and is_benched(row.actor) and row.seen_by == row.actor.commander
        return may_hide and row.actor.alive == rows[row.seen_by].actor.alive
    if row.seen_by == zone_audience(mode, rows, holder, zone_id):
        return True
    return row.seen_by == rows[holder].seen_by == EVERYONE and is_shown_when_used(mode, rows, holder, zone_id)


def zone_visibility(mode: Mode, rows: State, key: str, viewer: str) -> str:
    holder, _, zone = key.partition("/")
    spec = mode.zones[zone]
    return spec.owner if commander_of(rows, holder) == viewer else spec.others
