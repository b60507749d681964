"""Showing what was hidden: cards for a moment, and units with their abilities and relics for good."""

from tiltyard_engine.kernel.queries import held_entities, with_statuses
from tiltyard_engine.kernel.recording import MAX_FRAME_ENTITIES
from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.mechanics import zones
from tiltyard_engine.model.budget import BYTE_WORK, SCAN_WORK, STEP_WORK
from tiltyard_engine.model.references import Key, encode_rows, holds_reference
from tiltyard_engine.model.rows import Calculation, replace
from tiltyard_engine.model.rules import ABILITIES, RELICS
from tiltyard_engine.model.state import ACTORS, EVERYONE, zone_key
from tiltyard_engine.visibility.audiences import has_due_audience, is_shown_when_used, zone_audience
from tiltyard_engine.visibility.projection import project_entity
from tiltyard_protocol.canonical import canonical_json


def show_cards(tx: Transaction, cards: list[Key], audience: str) -> None:
    """In an order that tells nothing of their zone's."""
    rows = [tx.rows[card] for card in sorted(cards, key=lambda card: appearance_of(tx, card))]
    for start in range(0, len(rows), MAX_FRAME_ENTITIES):
        part = rows[start : start + MAX_FRAME_ENTITIES]
        shown = [project_entity(tx.rules, tx.rows, row) for row in part]
        tx.charge(BYTE_WORK * len(encode_rows(shown)))
        tx.add_frame_for(audience, {"type": "card.revealed", "cards": shown}, {"ids": part})


def appearance_of(tx: Transaction, entity: Key) -> bytes:
    """All that a view would show of an entity, in an order that is the same for equal ones."""
    shown = []
    for row in [tx.rows[one] for one in with_statuses(tx, [entity])]:
        attributes = {name: value for name, value in row.attributes.items() if not holds_reference(value)}
        shown.append(
            [row.definition, attributes, row.resources, row.tags, row.uses, row.stacks, row.duration]
        )
    appearance = canonical_json([shown, tx.rows[entity].lasts_the_run, tx.rows[entity].zone])
    tx.charge(len(appearance))
    return appearance


def show_used(tx: Transaction, entity: Key) -> None:
    """Bring a hidden ability or relic of a unit into everyone's view, if the unit is."""
    row = tx.rows[entity]
    holder, _, zone = row.zone.partition("/")
    if (
        row.seen_by != EVERYONE
        and is_shown_when_used(tx.mode, tx.rows, holder, zone)
        and tx.rows[holder].seen_by == EVERYONE
    ):
        zones.change_audience(tx, [entity], EVERYONE)


def show_contributors(tx: Transaction, calculation: Calculation) -> Calculation:
    """An influence that has changed an amount has been used. Return the calculation with the new ids."""
    lines = []
    for line in calculation.contributions:
        if (
            line.effective
            and line.source_kind in ("ability", "relic")
            and line.seen_by != EVERYONE
            and line.seen_by in tx.actors
        ):
            units = tx.rows[line.seen_by].actor.units
            held = [
                one
                for unit in units
                if unit in tx.rows
                for one in held_entities(tx, unit, (ABILITIES, RELICS))
            ]
            for entity in [entity for entity in held if tx.rows[entity].handle == line.handle]:
                show_used(tx, entity)
                line = replace(line, handle=tx.rows[entity].handle, seen_by=tx.rows[entity].seen_by)
        lines.append(line)
    return replace(calculation, contributions=tuple(lines))


def show_unit(tx: Transaction, unit: str) -> None:
    if tx.rows[unit].seen_by != EVERYONE:
        tx.put(unit, replace(tx.rows[unit], seen_by=EVERYONE))
        tx.put(ACTORS, tx.rows[ACTORS])
        update_audiences(tx, unit)


def update_audiences(tx: Transaction, actor: str) -> None:
    """Call when an actor has come into view or changed its commander, which decides who sees its zones."""
    tx.charge(SCAN_WORK * len(tx.mode.zones))
    for zone_id in tx.mode.zones:
        if (key := zone_key(actor, zone_id)) in tx.rows:
            members = tx.rows[key].members
            tx.charge(STEP_WORK * len(members))
            if outdated := [one for one in members if not has_due_audience(tx.mode, tx.rows, tx.rows[one])]:
                outdated.sort(key=lambda entity: appearance_of(tx, entity))
                zones.change_audience(tx, outdated, zone_audience(tx.mode, tx.rows, actor, zone_id))
            tx.put(key, tx.rows[key])
