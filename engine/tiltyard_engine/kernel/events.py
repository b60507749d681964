"""Events, and the rules that they trigger."""

from typing import Any

from tiltyard_content.schema.entities import Limit, Rule
from tiltyard_engine.kernel import use_limits
from tiltyard_engine.kernel.queries import holdings, relation, side_of
from tiltyard_engine.kernel.transaction import Game
from tiltyard_engine.model.budget import BYTE, STEP, TARGET
from tiltyard_engine.model.references import Key
from tiltyard_engine.model.rules import Formula, Step, Trigger
from tiltyard_engine.model.state import ACTORS, TABLE, Scope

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


def emit(game: Game, name: str, actor: str = "", entity: Key = "", **fields: Any) -> None:
    """Schedule the rules that listen, by priority, seat, zone, position and rule index."""
    audience = game.listeners.get(name)
    if audience is None:
        return
    everyone = audience.beyond_owner or actor in ("", TABLE)
    zones = game.mode.active_zones
    if audience.inactive_zones:
        zones = tuple(dict.fromkeys(zones + audience.inactive_zones))
    hearers = holdings(game, TABLE, zones)
    for holder in game.members(ACTORS) if everyone else (actor,):
        hearers += holdings(game, holder, zones)
    if entity and entity not in hearers:
        hearers.append(entity)
    event = {"name": name, "actor": actor, "entity": entity or actor, **fields}
    _schedule(game, event, hearers, addressed=False)


def address(game: Game, event: dict[str, Any], hearers: list[Key]) -> None:
    """Raise an event that exactly these entities hear, wherever they are and whomever it concerns."""
    _schedule(game, event, hearers, addressed=True)


def _schedule(game: Game, event: dict[str, Any], hearers: list[Key], addressed: bool) -> None:
    rows, definitions, name = game.rows, game.rules.definitions, event["name"]
    fired: list[tuple[Trigger, Key]] = []
    for holder in hearers:
        if triggers := definitions[rows[holder].definition].triggers.get(name):
            game.charge(STEP * len(triggers))
            fired += [(one, holder) for one in triggers if addressed or _hears(game, holder, one.spec, event)]
    if len(fired) > 1:
        fired.sort(key=lambda pair: -pair[0].spec.priority)
    for trigger, holder in fired:
        row = rows[holder]
        source = (event["actor"] or TABLE) if row.owner == TABLE else row.owner
        scope = {"self": holder, "source": source, "target": source, "event": event, "$zone": row.zone}
        game.then(trigger.block, scope)


def _hears(game: Game, holder: Key, rule: Rule, event: dict[str, Any]) -> bool:
    if rule.of == "Self":
        return bool(holder == event["entity"])
    row, actor = game.rows[holder], event["actor"]
    if row.actor is None and holder != TABLE:
        zone = (game.rows[row.bearer] if row.bearer else row).zone.partition("/")[2]
        game.charge(len(rule.zones or game.mode.active_zones))
        if zone not in (rule.zones or game.mode.active_zones):
            return False
    if rule.of == "Anyone" or row.owner == TABLE or not actor:
        return True
    if rule.of == "Owner":
        return bool(actor == row.owner)
    wanted = "Ally" if rule.of == "Allies" else "Enemy"
    return actor != TABLE and relation(game, side_of(game, holder), side_of(game, actor)) == wanted


def limit_of(rule: Rule) -> Limit | None:
    return ONCE if rule.blocks_victory else rule.limit


def guard(rule: Rule, block: str, condition: Formula | None) -> Step:
    """The first step of a rule. Earlier rules may have changed what held when the event was raised."""
    limit = limit_of(rule)
    facts = {key: text for key, text in [("ruleId", rule.rule_id), ("name", rule.name)] if text}

    def is_skipped(game: Game, scope: Scope) -> bool:
        holder, event = scope["self"], scope["event"]
        row = game.rows[holder]
        if row.zone != scope["$zone"] and rule.of != "Self":
            return True
        actor = game.rows[row.owner].actor
        if actor and not actor.alive and (event["name"], event["actor"]) != ("actor.defeated", row.owner):
            return True
        if limit and use_limits.times_used(game, holder, block, limit) >= limit.times:
            return True
        if condition and not condition(game, scope):
            return True
        if limit:
            use_limits.use(game, holder, block, limit)
        game.outcome_in_doubt |= rule.blocks_victory
        if facts or not (row.owner == TABLE or game.mode.spec.quiet_rules):
            game.charge(TARGET + BYTE * len(rule.name))
            game.tell("rule.triggered", dict(facts), {"entityId": row}, row)
        return False

    return is_skipped
