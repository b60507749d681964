"""How a trace words values, events, rules and calculations."""

from collections.abc import Iterator, Mapping

from tiltyard_content.schema.entities import Rule
from tiltyard_content.schema.resources import Influence
from tiltyard_engine.kernel.queries import entities_in_force, is_suppressed
from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.model.references import Key, Ref
from tiltyard_engine.model.rows import Calculation, Scope
from tiltyard_engine.model.state import TABLE
from tiltyard_engine.scenarios.naming import with_names

_MAX_ITEMS = 12


def describe_value(tx: Transaction, value: object) -> str:
    if isinstance(value, list):
        more = [f"and {len(value) - _MAX_ITEMS} more"] if len(value) > _MAX_ITEMS else []
        return f"[{', '.join([describe_value(tx, item) for item in value[:_MAX_ITEMS]] + more)}]"
    if isinstance(value, dict):
        return f"{{{describe_fields(tx, dict(list(value.items())[:_MAX_ITEMS]))}}}"
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    if type(value) is Ref or value == TABLE or value in tx.actors:
        return str(with_names(tx, value))
    return repr(value)


def describe_fields(tx: Transaction, fields: Mapping[str, object]) -> str:
    return ", ".join(f"{name} = {describe_value(tx, value)}" for name, value in fields.items())


def describe_entity(tx: Transaction, entity: Key) -> str:
    name = describe_value(tx, entity)
    return f"{tx.rows[entity].owner}'s {name}" if type(entity) is Ref and entity in tx.rows else name


def describe_aim(tx: Transaction, scope: Scope) -> str:
    """The targets of an action, as the end of a sentence."""
    targets = scope.get("targets")
    return f" on {', '.join(describe_entity(tx, one) for one in targets)}" if targets else ""


def describe_event(tx: Transaction, key: str, event: Scope) -> str:
    fields = {
        name: value for name, value in event.items() if name != "name" and name[0] != "$" and value != ""
    }
    if event["entity"] == event["actor"]:
        fields.pop("entity", None)
    name = f"{'event' if key == event['name'] else 'before'} {event['name']}"
    return f"{name}: {describe_fields(tx, fields)}" if fields else name


def describe_rule(tx: Transaction, holder: Key, block: str) -> str:
    """A rule's label names its holder already, unless the rule comes from a trait."""
    is_own = holder in tx.rows and block.startswith(f"{tx.rows[holder].definition}.")
    return f"{block} of {tx.rows[holder].owner if is_own else describe_entity(tx, holder)}"


def why_not_listening(tx: Transaction, holder: Key, rule: Rule, event: Scope) -> str:
    row, zones = tx.rows[holder], rule.zones or tx.mode.active_zones
    if rule.of == "Self":
        return f"`of` is Self, and the event is about {describe_entity(tx, event['entity'])}"
    zone = (tx.rows[row.bearer] if row.bearer else row).zone.partition("/")[2]
    if row.actor is None and holder != TABLE and zone not in zones:
        return f"it is in {zone}, and works only in {', '.join(zones)}"
    return f"`of` is {rule.of}, and the event concerns {event['actor']}"


def describe_calculation(
    tx: Transaction, channel: str, calculation: Calculation, tags: frozenset[str], scope: Scope
) -> Iterator[str]:
    """A heading, and then indented lines for the buckets and for the influences that were left out."""
    what = f"{describe_entity(tx, scope['self'])} on {describe_entity(tx, scope['target'])}"
    change = f"{calculation.base} -> {calculation.value}"
    yield f"{channel} of {what}, with tags [{', '.join(sorted(tags))}]: {change}"
    for bucket, operation, value in calculation.buckets:
        parts = [
            f"{one.source_kind}:{one.source_id} {one.value}"
            + (f" (it used {one.effective})" if one.effective != one.value else "")
            for one in calculation.contributions
            if one.bucket == bucket
        ]
        work = f"{operation} {', '.join(parts)}" if parts else "rounded or bounded"
        yield f"  {bucket}: {work} -> {value}"
    parties = {"Source": scope["source"], "Target": tx.rows[scope["target"]].owner}
    for holder in entities_in_force(tx, list(parties.values()), scope["self"]):
        row = tx.rows[holder]
        owner = scope["source"] if scope["self"] in (holder, row.bearer) else row.owner
        for influence in tx.definition(holder).influences.get(channel, ()):
            is_in_scope = owner in (TABLE, parties.get(influence.spec.scope, owner))
            if is_in_scope and (reason := _why_left_out(tx, holder, influence.spec, tags)):
                yield f"  {row.definition} of {row.owner} is left out: {reason}"


def _why_left_out(tx: Transaction, holder: Key, influence: Influence, tags: frozenset[str]) -> str:
    """A false condition is traced like any other formula."""
    if is_suppressed(tx, holder):
        return "a status suppresses it"
    if missing := [tag for tag in influence.required_tags if tag not in tags]:
        return f"it requires the tag {missing[0]}"
    excluded = [tag for tag in influence.excluded_tags if tag in tags]
    return f"it excludes the tag {excluded[0]}" if excluded else ""
