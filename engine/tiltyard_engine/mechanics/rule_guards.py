"""Whether a rule that has heard an event fires."""

from tiltyard_content.schema.entities import Limit, Rule
from tiltyard_engine.kernel import use_limits
from tiltyard_engine.kernel.queries import is_benched, is_suppressed
from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.mechanics.revealing import show_used
from tiltyard_engine.model.budget import BYTE_WORK, TARGET_WORK
from tiltyard_engine.model.rows import Scope
from tiltyard_engine.model.rules import Formula, Step
from tiltyard_engine.model.state import TABLE
from tiltyard_protocol.frames import RuleTriggered

ONCE = Limit(per="Encounter")


def limit_of(rule: Rule) -> Limit | None:
    return ONCE if rule.blocks_victory else rule.limit


def rule_guard(rule: Rule, block: str, condition: Formula | None) -> Step:
    """The first step of a rule, which returns why the rule does not fire, or "" if it does.
    Earlier rules may have changed what held when the event was raised."""
    limit = limit_of(rule)
    frame: RuleTriggered = {"type": "rule.triggered"}
    if rule.rule_id:
        frame["ruleId"] = rule.rule_id
    if rule.name:
        frame["name"] = rule.name

    def why_skipped(tx: Transaction, scope: Scope) -> str:
        holder, event = scope["self"], scope["event"]
        row = tx.rows[holder]
        if row.zone != scope["$zone"] and rule.of != "Self":
            return "its holder has been moved or removed"
        actor = tx.rows[row.owner].actor
        if actor and not actor.alive and (event["name"], event["actor"]) != ("actor.defeated", row.owner):
            return "its actor is defeated"
        if is_benched(actor) and (event["name"], event["actor"]) != ("field.left", row.owner):
            return "its actor is on the bench"
        if is_suppressed(tx, holder):
            return "a status suppresses it"
        if limit and use_limits.times_used(tx, holder, block, limit) >= limit.times:
            return "its limit is used up"
        if condition and not condition(tx, scope):
            return "its condition is false"
        if limit:
            use_limits.count_use(tx, holder, block, limit)
        tx.must_check_outcome |= rule.blocks_victory
        if tx.mode.spec.hides_units:
            show_used(tx, holder)
            row = tx.rows[holder]
        if rule.rule_id or rule.name or not (row.owner == TABLE or tx.mode.spec.quiet_rules):
            tx.charge(TARGET_WORK + BYTE_WORK * len(rule.name))
            tx.add_frame(frame.copy(), {"entityId": row}, row)
        return ""

    return why_skipped
