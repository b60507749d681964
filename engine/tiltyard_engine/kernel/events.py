"""Events, and the rules that they trigger."""

from tiltyard_content.schema.entities import Limit, Rule
from tiltyard_engine.kernel import use_limits
from tiltyard_engine.kernel.queries import held_entities, relation, side_of
from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.model.budget import BYTE_WORK, STEP_WORK, TARGET_WORK
from tiltyard_engine.model.references import Key
from tiltyard_engine.model.rows import Scope
from tiltyard_engine.model.rules import Formula, Step, Trigger
from tiltyard_engine.model.state import TABLE
from tiltyard_protocol.frames import RuleTriggered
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
}
ONCE = Limit(per="Encounter")


def emit(tx: Transaction, name: str, actor: str = "", entity: Key = "", **fields: object) -> None:
    """Schedule the rules that listen, by priority, seat, zone, position and rule index."""
    places = tx.listeners.get(name)
    if places is None:
        return
    everyone = places.beyond_owner or actor in ("", TABLE)
    zones = tx.mode.active_zones
    if places.inactive_zones:
        zones = tuple(dict.fromkeys(zones + places.inactive_zones))
    entities = held_entities(tx, TABLE, zones)
    for holder in tx.actors if everyone else (actor,):
        entities += held_entities(tx, holder, zones)
    if entity and entity not in entities:
        entities.append(entity)
    event = {"name": name, "actor": actor, "entity": entity or actor, **fields}
    _schedule(tx, event, entities, addressed=False)


def emit_to(tx: Transaction, event: Json, entities: list[Key]) -> None:
    """Raise an event that exactly these entities hear, wherever they are and whomever it concerns."""
    _schedule(tx, event, entities, addressed=True)


def _schedule(tx: Transaction, event: Json, entities: list[Key], addressed: bool) -> None:
    rows, definitions, name = tx.rows, tx.rules.definitions, event["name"]
    fired: list[tuple[Trigger, Key]] = []
    for holder in entities:
        if triggers := definitions[rows[holder].definition].triggers.get(name):
            tx.charge(STEP_WORK * len(triggers))
            fired += [
                (one, holder) for one in triggers if addressed or _rule_applies(tx, holder, one.spec, event)
            ]
    if len(fired) > 1:
        fired.sort(key=lambda pair: -pair[0].spec.priority)
    for trigger, holder in fired:
        row = rows[holder]
        source = (event["actor"] or TABLE) if row.owner == TABLE else row.owner
        scope = {"self": holder, "source": source, "target": source, "event": event, "$zone": row.zone}
        tx.schedule(trigger.block, scope)


def _rule_applies(tx: Transaction, holder: Key, rule: Rule, event: Json) -> bool:
    if rule.of == "Self":
        return bool(holder == event["entity"])
    row, actor = tx.rows[holder], event["actor"]
    if row.actor is None and holder != TABLE:
        zone = (tx.rows[row.bearer] if row.bearer else row).zone.partition("/")[2]
        tx.charge(len(rule.zones or tx.mode.active_zones))
        if zone not in (rule.zones or tx.mode.active_zones):
            return False
    if rule.of == "Anyone" or row.owner == TABLE or not actor:
        return True
    if rule.of == "Owner":
        return bool(actor == row.owner)
    wanted = "Ally" if rule.of == "Allies" else "Enemy"
    return actor != TABLE and relation(tx, side_of(tx, holder), side_of(tx, actor)) == wanted


def limit_of(rule: Rule) -> Limit | None:
    return ONCE if rule.blocks_victory else rule.limit


def rule_guard(rule: Rule, block: str, condition: Formula | None) -> Step:
    """The first step of a rule. Earlier rules may have changed what held when the event was raised."""
    limit = limit_of(rule)
    frame: RuleTriggered = {"type": "rule.triggered"}
    if rule.rule_id:
        frame["ruleId"] = rule.rule_id
    if rule.name:
        frame["name"] = rule.name

    def is_skipped(tx: Transaction, scope: Scope) -> bool:
        holder, event = scope["self"], scope["event"]
        row = tx.rows[holder]
        if row.zone != scope["$zone"] and rule.of != "Self":
            return True
        actor = tx.rows[row.owner].actor
        if actor and not actor.alive and (event["name"], event["actor"]) != ("actor.defeated", row.owner):
            return True
        if limit and use_limits.times_used(tx, holder, block, limit) >= limit.times:
            return True
        if condition and not condition(tx, scope):
            return True
        if limit:
            use_limits.count_use(tx, holder, block, limit)
        tx.must_check_outcome |= rule.blocks_victory
        if rule.rule_id or rule.name or not (row.owner == TABLE or tx.mode.spec.quiet_rules):
            tx.charge(TARGET_WORK + BYTE_WORK * len(rule.name))
            tx.add_frame(frame.copy(), {"entityId": row}, row)
        return False

    return is_skipped
