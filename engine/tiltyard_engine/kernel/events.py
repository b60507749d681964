"""Events, and the rules that they trigger."""

from collections.abc import Sequence

from tiltyard_content.schema.entities import Rule
from tiltyard_engine.kernel.queries import held_entities, relation, sharing_turn, side_of, turn_owner
from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.model.budget import STEP_WORK
from tiltyard_engine.model.references import Key
from tiltyard_engine.model.rows import Scope
from tiltyard_engine.model.rules import Trigger
from tiltyard_engine.model.state import TABLE
from tiltyard_protocol.patch import Json

# The fields of each event, beside `name`, `actor` (whom it concerns) and `entity` (what it is about).
EVENTS: dict[str, tuple[str, ...]] = {
    "run.started": (),
    "node.entered": ("nodeId", "nodeKind"),
    "encounter.started": (),
    "encounter.ended": ("winners",),
    "round.started": (),
    "round.ended": (),
    "turn.started": (),
    "turn.ended": (),
    "phase.started": ("phaseId",),
    "action.played": ("actionId", "tags", "targets"),
    "action.resolved": ("actionId", "tags", "targets"),
    "action.fizzled": ("actionId", "tags", "targets", "reason"),
    "damage.dealt": ("resourceId", "amount", "absorbed", "source", "target", "cause", "tags"),
    "damage.taken": ("resourceId", "amount", "absorbed", "source", "target", "cause", "tags"),
    "healing.received": ("resourceId", "amount", "absorbed", "source", "target", "cause", "tags"),
    "resource.changed": ("resourceId", "field", "before", "after", "source", "reason"),
    "status.applied": ("statusId", "stacks", "source"),
    "status.removed": ("statusId",),
    "card.drawn": (),
    "draw.failed": ("reason",),
    "card.discarded": (),
    "card.exhausted": (),
    "zone.changed": ("zoneId",),
    "zone.shuffled": ("zoneId",),
    "entity.created": ("zoneId",),
    "entity.moved": ("zoneId", "fromZoneId"),
    "entity.altered": (),
    "entity.destroyed": ("zoneId",),
    "actor.spawned": (),
    "actor.falling": ("source",),
    "actor.defeated": ("source",),
    "actor.revived": ("source",),
    "field.entered": (),
    "field.left": (),
}
# A unit with no turns of its own hears these about its commander as if they were about itself.
_TURN_EVENTS = ("turn.started", "turn.ended", "phase.started")


def emit(tx: Transaction, name: str, actor: str = "", entity: Key = "", **fields: object) -> None:
    """Schedule the rules that listen."""
    if name in tx.listeners:
        event = {"name": name, "actor": actor, "entity": entity or actor, **fields}
        for trigger, holder in listening_rules(tx, name, event):
            tx.schedule(trigger.block, rule_scope(tx, holder, event))


def emit_to(tx: Transaction, event: Json, entities: list[Key]) -> None:
    """Raise an event that exactly these entities hear, wherever they are and whomever it concerns."""
    for trigger, holder in _rules_of(tx, event["name"], event, entities, addressed=True):
        tx.schedule(trigger.block, rule_scope(tx, holder, event))


def listening_rules(tx: Transaction, key: str, event: Json) -> list[tuple[Trigger, Key]]:
    """Each with its holder, by priority, seat, zone, position and rule index."""
    places, actor, entity = tx.listeners[key], event["actor"], event["entity"]
    zones = tx.mode.active_zones
    if places.inactive_zones:
        zones = tuple(dict.fromkeys(zones + places.inactive_zones))
    holders: Sequence[str] = (actor,)
    if places.beyond_owner or actor in ("", TABLE):
        holders = tx.actors
    elif key in _TURN_EVENTS:
        holders = sharing_turn(tx, actor)
    entities = held_entities(tx, TABLE, zones)
    for holder in holders:
        entities += held_entities(tx, holder, zones)
    if entity and entity not in entities:
        entities.append(entity)
    return _rules_of(tx, key, event, entities, addressed=False)


def _rules_of(
    tx: Transaction, key: str, event: Json, entities: list[Key], addressed: bool
) -> list[tuple[Trigger, Key]]:
    rows, definitions = tx.rows, tx.rules.definitions
    found: list[tuple[Trigger, Key]] = []
    for holder in entities:
        if triggers := definitions[rows[holder].definition].triggers.get(key):
            tx.charge(STEP_WORK * len(triggers))
            found += [
                (one, holder) for one in triggers if addressed or _rule_applies(tx, holder, one.spec, event)
            ]
    if len(found) > 1:
        found.sort(key=lambda pair: -pair[0].spec.priority)
    if tx.rules.observer:
        tx.rules.observer.event_raised(tx, key, event, [(at, one.block) for one, at in found], addressed)
    return found


def rule_scope(tx: Transaction, holder: Key, event: Json) -> Scope:
    row = tx.rows[holder]
    source = (event["actor"] or TABLE) if row.owner == TABLE else row.owner
    return {"self": holder, "source": source, "target": source, "event": event, "$zone": row.zone}


def _is_about(tx: Transaction, event: Json, field: str, key: Key) -> bool:
    if event[field] == key:
        return True
    return event["name"] in _TURN_EVENTS and type(key) is str and turn_owner(tx, key) == event[field]


def _rule_applies(tx: Transaction, holder: Key, rule: Rule, event: Json) -> bool:
    if rule.of == "Self":
        return _is_about(tx, event, "entity", holder)
    row, actor = tx.rows[holder], event["actor"]
    if row.actor is None and holder != TABLE:
        zone = (tx.rows[row.bearer] if row.bearer else row).zone.partition("/")[2]
        tx.charge(len(rule.zones or tx.mode.active_zones))
        if zone not in (rule.zones or tx.mode.active_zones):
            return False
    if rule.of == "Anyone" or row.owner == TABLE or not actor:
        return True
    if rule.of == "Owner":
        return _is_about(tx, event, "actor", row.owner)
    wanted = "Ally" if rule.of == "Allies" else "Enemy"
    return actor != TABLE and relation(tx, side_of(tx, holder), side_of(tx, actor)) == wanted
