"""Works out every entity's stats from its formulas and the influences on them. Nothing is changed."""

from collections.abc import Iterable
from typing import Any, cast

from tiltyard_engine.kernel.queries import bearer_of, is_benched, is_suppressed, tags_of
from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.mechanics.calculation import run_buckets
from tiltyard_engine.model.budget import SCAN_WORK, STEP_WORK
from tiltyard_engine.model.errors import UnknownToViewer
from tiltyard_engine.model.observer import StatInput
from tiltyard_engine.model.references import Key
from tiltyard_engine.model.rows import Entity
from tiltyard_engine.model.rules import Definition, Pipeline, Reads, StatFormula, StatInfluence
from tiltyard_engine.model.state import EVERYONE, State
from tiltyard_engine.model.values import Number, normalize_number
from tiltyard_engine.visibility.audiences import is_shown_when_used
from tiltyard_engine.visibility.stat_rows import StatRows

# By a bucket's operation: the value that changes nothing.
_NEUTRAL = {"Add": 0, "Subtract": 0, "AddPercent": 0, "Multiply": 1}
_ENTITIES = Reads.ENTITIES.value


def derive(tx: Transaction) -> None:
    """Fill `tx.fresh_stats`, from which a stat's formula reads the stats before it."""
    definitions, subjects, holders = tx.rules.definitions, {}, []
    tx.charge(2 * len(tx.rows))
    reads = 0
    for key, row in tx.rows.items():
        if type(row) is Entity:
            definition = definitions[row.definition]
            if (definition.bears_on_stats or row.stats) and (row.zone or _is_performed(definition, row)):
                reads |= definition.stat_reads
                if definition.stats or row.stats:
                    subjects[key] = definition
                if definition.stat_influences and not is_suppressed(tx, key):
                    holders.append((key, definition))
    tx.stat_reads = reads
    values = tx.fresh_stats = {key: {} for key in subjects}
    tx.hidden_stat_givers = hidden_givers = list[Key]()
    for stat, pipeline in tx.rules.stats.items():
        tx.charge(SCAN_WORK * (len(subjects) + len(holders)))
        inputs: dict[Key, list[StatInput]] = {}
        for holder, definition in holders:
            for influence in definition.stat_influences.get(stat, ()):
                for target in _affected(tx, holder, influence):
                    if target not in subjects or stat not in subjects[target].stats:
                        continue
                    if (value := _contribution(tx, holder, influence, target)) is not None:
                        one = -influence.spec.priority, definition.key, value, influence.bucket
                        inputs.setdefault(target, []).append(one)
                        if tx.mode.spec.hides_units and _gives_itself_away(tx, pipeline, holder, target, one):
                            hidden_givers.append(tx.rows[holder].bearer or holder)
        for key, definition in subjects.items():
            if formula := definition.stats.get(stat):
                base = _evaluate(tx, formula, key, key) or 0 if formula.constant is None else formula.constant
                is_plain = key not in inputs and type(base) is int and not pipeline.has_bounds
                values[key][stat] = base if is_plain else _calculate(tx, pipeline, base, inputs.get(key, []))
        if tx.rules.observer:
            tx.rules.observer.stat_derived(stat, inputs)


def _is_performed(definition: Definition, row: Entity) -> bool:
    """Whether PERFORM has just made an entity that is in no zone. A destroyed one keeps its last stats."""
    return bool(definition.stats) and not row.stats and definition.kind != "status"


def _gives_itself_away(tx: Transaction, pipeline: Pipeline, holder: Key, target: Key, one: StatInput) -> bool:
    """Whether it is a hidden entity that changes a stat which everyone sees."""
    if tx.rows[holder].seen_by == EVERYONE or tx.rows[target].seen_by != EVERYONE:
        return False
    *_, value, bucket_id = one
    tx.charge(len(pipeline.buckets))
    return any(b.bucket_id == bucket_id and value != _NEUTRAL.get(b.operation) for b in pipeline.buckets)


def _calculate(tx: Transaction, pipeline: Pipeline, base: Number, inputs: list[StatInput]) -> Number:
    tx.charge(STEP_WORK * (len(pipeline.buckets) + len(inputs)))
    by_bucket: dict[str, list[Number]] = {}
    # Sorted, since the order of the rows is not part of a state.
    for _, _, value, bucket in sorted(inputs):
        by_bucket.setdefault(bucket, []).append(value)
    return run_buckets(pipeline, normalize_number(base), by_bucket)


def _affected(tx: Transaction, holder: Key, influence: StatInfluence) -> Iterable[Key]:
    row = tx.rows[holder]
    if influence.affects:
        if not _gives_aura(tx, row):
            return ()
        return dict.fromkeys(_evaluate(tx, influence.affects, holder, holder) or ())
    kind = tx.definition(holder).kind
    if kind == "status":
        return bearer_of(row), holder
    is_worn = kind in ("relic", "ability") and row.zone.partition("/")[2] in tx.mode.active_zones
    return (row.owner, holder) if is_worn and _counts_for_owner(tx, row) else (holder,)


def _gives_aura(tx: Transaction, row: Entity) -> bool:
    owner, carrier = tx.rows[row.owner].actor, tx.rows[row.bearer] if row.bearer else row
    if (owner and (not owner.alive or is_benched(owner))) or not _is_or_will_be_public(tx, carrier):
        return False
    return carrier.handle == row.owner or carrier.zone.partition("/")[2] in tx.mode.active_zones


def _counts_for_owner(tx: Transaction, row: Entity) -> bool:
    return row.seen_by == tx.rows[row.owner].seen_by or _is_or_will_be_public(tx, row)


def _is_or_will_be_public(tx: Transaction, row: Entity) -> bool:
    """A hidden ability or relic is shown once it changes a stat of a unit that everyone sees."""
    holder, _, zone = row.zone.partition("/")
    return row.seen_by == EVERYONE or (
        is_shown_when_used(tx.mode, tx.rows, holder, zone) and tx.rows[holder].seen_by == EVERYONE
    )


def _contribution(tx: Transaction, holder: Key, influence: StatInfluence, target: Key) -> Number | None:
    spec = influence.spec
    tx.charge(STEP_WORK + len(spec.required_tags) + len(spec.excluded_tags))
    if spec.required_tags or spec.excluded_tags:
        tags = tags_of(tx, target)
        if not (tags.issuperset(spec.required_tags) and tags.isdisjoint(spec.excluded_tags)):
            return None
    if influence.condition and not _evaluate(tx, influence.condition, holder, target):
        return None
    value = influence.value.constant
    if value is None:
        value = _evaluate(tx, influence.value, holder, target)
    return None if value is None else normalize_number(value)


def _evaluate(tx: Transaction, formula: StatFormula, holder: Key, target: Key) -> Any:
    """None if it reads what the target's viewers cannot see. `check` refuses the cases that it can tell."""
    rows = tx.rows
    scope = {"self": holder, "source": rows[holder].owner, "target": target}
    if not formula.reads & _ENTITIES:
        return formula.run(tx, scope)
    tx.rows = cast(State, StatRows(tx, holder, target))
    try:
        return formula.run(tx, scope)
    except UnknownToViewer:
        return None
    finally:
        tx.rows = rows
