"""What has changed between two moments of a trace, in words."""

from collections.abc import Iterator, Mapping

from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.model.observer import StatInput
from tiltyard_engine.model.references import Key
from tiltyard_engine.model.rows import Commits, Entity
from tiltyard_engine.model.state import FLOW, State
from tiltyard_engine.scenarios.tracing.wording import describe_aim, describe_entity, describe_value

StatInputs = Mapping[str, Mapping[Key, list[StatInput]]]


def describe_changes(tx: Transaction, before: State, stat_inputs: StatInputs) -> Iterator[str]:
    """From `before` to the transaction's rows."""
    earlier, flow = before.get(FLOW), tx.rows.get(FLOW)
    if flow and flow.active and (not earlier or earlier.activation != flow.activation):
        yield f"round {flow.round}, turn of {flow.active}"
    moves: dict[str, list[str]] = {}
    for key, row in tx.rows.items():
        old = before.get(key)
        if type(row) is Commits and row is not old:
            yield from _describe_commits(tx, old, row)
        if type(row) is not Entity or row is old:
            continue
        if type(old) is Entity:
            yield from _describe_entity_changes(tx, key, old, row, stat_inputs)
        if move := _describe_move(tx, old.zone if type(old) is Entity else "", row):
            stacks = f" ({row.stacks})" if row.stacks else ""
            moves.setdefault(move, []).append(describe_value(tx, key) + stacks)
    yield from (f"{move}: {', '.join(names)}" for move, names in moves.items())
    if flow and flow.outcome and not (earlier and earlier.outcome):
        winners = ", ".join(flow.outcome.winners) or "none"
        yield f"the encounter ends ({flow.outcome.reason}); winners: {winners}"


def _describe_commits(tx: Transaction, old: object, new: Commits) -> Iterator[str]:
    for actor, commit in new.by_actor.items():
        if not (type(old) is Commits and actor in old.by_actor):
            yield f"{actor} commits {commit.action or commit.type}{describe_aim(tx, commit.scope)}"


def _describe_move(tx: Transaction, origin: str, row: Entity) -> str:
    if origin == row.zone:
        return ""
    if row.bearer:
        return f"{'new on' if row.zone else 'gone from'} {describe_entity(tx, row.bearer)}"
    if origin and row.zone:
        return f"{origin} -> {row.zone}"
    return f"new in {row.zone}" if row.zone else f"gone from {origin}"


def _describe_entity_changes(
    tx: Transaction, key: Key, old: Entity, new: Entity, stat_inputs: StatInputs
) -> Iterator[str]:
    name, before, after = describe_entity(tx, key), _values_of(tx, old), _values_of(tx, new)
    for what, value in after.items():
        if value != before.get(what):
            inputs = stat_inputs.get(what.removeprefix("stats."), {}) if what.startswith("stats.") else {}
            causes = [f"{cause} {amount} ({bucket})" for _, cause, amount, bucket in inputs.get(key, ())]
            change = f"{describe_value(tx, before.get(what, 0))} -> {describe_value(tx, value)}"
            yield f"{name}: {what} {change}" + (f", with {', '.join(causes)}" if causes else "")


def _values_of(tx: Transaction, row: Entity) -> dict[str, object]:
    definition = tx.rules.definitions[row.definition]
    values: dict[str, object] = {"definition": row.definition, "stacks": row.stacks}
    values |= {
        "duration": row.duration or 0,
        "tags": sorted(definition.tags if row.tags is None else row.tags),
    }
    for resource, pool in row.resources.items():
        values |= {resource: pool.current, f"{resource}.maximum": pool.maximum}
    values |= {f"attributes.{name}": one for name, one in (definition.attributes | row.attributes).items()}
    values |= {f"stats.{name}": value for name, value in row.stats.items()}
    if actor := row.actor:
        values |= {"alive": actor.alive, "onField": actor.on_field, "side": actor.side}
        values |= {"commander": actor.commander, "row": actor.row, "column": actor.column}
    return values
