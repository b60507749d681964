"""Pipelines: from a base value and the influences on it to a value, a trace and settlements."""

import math
from collections.abc import Callable

from msgspec import Struct

from tiltyard_content.schema import resources as schema
from tiltyard_engine.kernel.queries import entities_in_force, is_suppressed, living, row_of
from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.mechanics import defeats, pools
from tiltyard_engine.model.budget import STEP_WORK, TARGET_WORK
from tiltyard_engine.model.references import Key
from tiltyard_engine.model.resources import field_of
from tiltyard_engine.model.rows import Calculation, Contribution, Mutation, Scope
from tiltyard_engine.model.rules import Pipeline
from tiltyard_engine.model.state import TABLE
from tiltyard_engine.model.values import Number, normalize_number, round_half_away

DEFAULT_CHANNEL = "effect_amount"
COST_CHANNEL = "cost"
DEFAULT_BUCKETS = (
    schema.Bucket("flat", "Add"),
    schema.Bucket("increased", "AddPercent"),
    schema.Bucket("more", "Multiply"),
    schema.Bucket("mitigation", "Subtract"),
    schema.Bucket("final", "Add", rounding="Round"),
)
_SOURCE_KINDS = ("card", "ability", "status", "relic", "actor", "resource", "mode", "encounter")
_ROUNDINGS: dict[str, Callable[[Number], int]] = {
    "Floor": math.floor,
    "Ceil": math.ceil,
    "Round": round_half_away,
}

Settlements = list[tuple[Key, Mutation]]


class BucketInput(Struct, gc=False):
    """One influence or resource binding, on its way into a bucket."""

    priority: int
    kind: str
    id: str
    entity: Key
    value: Number
    binding: schema.ResourceBinding | None = None


def calculate(
    tx: Transaction,
    pipeline: Pipeline,
    base: Number,
    tags: frozenset[str],
    scope: Scope,
    required_tag: str = "",
) -> tuple[Calculation, Settlements]:
    """Changes nothing. The caller passes the settlements to `apply_settlements` if the value is used.
    With `required_tag`, only what requires that tag contributes."""
    by_bucket = _gather(tx, pipeline, _Filter(tags, required_tag), scope)
    base = normalize_number(base)
    settlements: Settlements
    if not by_bucket and type(base) is int and not pipeline.has_bounds:
        calculation, settlements = Calculation(pipeline.id, base, base, (), ()), []
    else:
        calculation, settlements = _run_pipeline(tx, pipeline, base, by_bucket)
    if tx.rules.observer:
        tx.rules.observer.calculated(tx, pipeline.channel, calculation, tags, scope)
    return calculation, settlements


def _run_pipeline(
    tx: Transaction, pipeline: Pipeline, base: Number, by_bucket: dict[str, list[BucketInput]]
) -> tuple[Calculation, Settlements]:
    value = base
    tx.charge(STEP_WORK * len(pipeline.buckets) + TARGET_WORK * sum(map(len, by_bucket.values())))
    contributions, results = [], []
    settlements: Settlements = []
    for bucket in pipeline.buckets:
        inputs = by_bucket.get(bucket.bucket_id)
        if inputs:
            if len(inputs) > 1:
                inputs.sort(key=_precedence)
            result, used = _run_bucket(bucket, value, [one.value for one in inputs])
            for one, effective in zip(inputs, used, strict=True):
                if one.binding and one.binding.settlement and pipeline.spends_whole_amounts:
                    effective = _whole_part(one.value, effective)
                row = tx.rows[one.entity]
                source = one.kind, one.id, row.handle, row.seen_by
                contributions.append(
                    Contribution(bucket.bucket_id, *source, one.value, normalize_number(effective))
                )
                if one.binding and one.binding.settlement and effective:
                    settlements.append((one.entity, _settlement(one.binding, one.value, effective)))
        elif bucket.minimum is None and bucket.maximum is None and type(value) is int:
            continue
        else:
            result = _bounded(bucket, value)
        if bucket.rounding != "None":
            result = _ROUNDINGS[bucket.rounding](result)
        if inputs or result != value:
            value = normalize_number(result)
            results.append((bucket.bucket_id, bucket.operation, value))
    return Calculation(pipeline.id, base, value, tuple(contributions), tuple(results)), settlements


def run_buckets(pipeline: Pipeline, value: Number, by_bucket: dict[str, list[Number]]) -> Number:
    """The value alone, for amounts that are in order already and spend nothing."""
    for bucket in pipeline.buckets:
        amounts = by_bucket.get(bucket.bucket_id)
        if not amounts and type(value) is int and not pipeline.has_bounds:
            continue
        value = _run_bucket(bucket, value, amounts)[0] if amounts else _bounded(bucket, value)
        value = normalize_number(value if bucket.rounding == "None" else _ROUNDINGS[bucket.rounding](value))
    return value


def apply_settlements(tx: Transaction, settlements: Settlements, scope: Scope) -> None:
    for entity, mutation in settlements:
        records = pools.change_pools(tx, entity, [mutation], "settlement", scope)
        defeats.check_thresholds(tx, entity, records, scope["source"])


def _precedence(one: BucketInput) -> tuple[int, int, str]:
    kind = _SOURCE_KINDS.index(one.kind) if one.kind in _SOURCE_KINDS else len(_SOURCE_KINDS)
    return -one.priority, kind, one.id


def _whole_part(offered: Number, used: Number) -> Number:
    """The result will be rounded, so a shield that stops 2.5 has stopped 3."""
    return min(offered, round_half_away(used)) if 0 < used < offered else used


class _Filter(Struct, gc=False):
    """Which influences and bindings take part in a calculation."""

    tags: frozenset[str]
    required_tag: str

    def admits(self, spec: schema.Contribution) -> bool:
        if self.required_tag and self.required_tag not in spec.required_tags:
            return False
        return self.tags.issuperset(spec.required_tags) and self.tags.isdisjoint(spec.excluded_tags)


def _work_of(spec: schema.Contribution) -> int:
    return STEP_WORK + len(spec.required_tags) + len(spec.excluded_tags)


def _gather(
    tx: Transaction, pipeline: Pipeline, filter: _Filter, scope: Scope
) -> dict[str, list[BucketInput]]:
    by_bucket: dict[str, list[BucketInput]] = {}
    for binding in pipeline.bindings:
        tx.charge(_work_of(binding))
        if filter.admits(binding):
            entity = scope["target" if binding.scope == "Target" else "source"]
            if pool := row_of(tx, entity).resources.get(binding.resource_id):
                value = normalize_number(field_of(pool, binding.field) * binding.scale + binding.offset)
                # An empty pool that would add nothing is left out of the trace.
                if value or binding.bucket not in pipeline.additive_buckets:
                    one = BucketInput(
                        binding.priority, "resource", binding.binding_id, entity, value, binding
                    )
                    by_bucket.setdefault(binding.bucket, []).append(one)
    if pipeline.scopes:
        _gather_influences(tx, pipeline, filter, scope, by_bucket)
    return by_bucket


def _gather_influences(
    tx: Transaction,
    pipeline: Pipeline,
    filter: _Filter,
    scope: Scope,
    by_bucket: dict[str, list[BucketInput]],
) -> None:
    rows = tx.rows
    parties = {"Source": scope["source"], "Target": row_of(tx, scope["target"]).owner}
    actors = (
        living(tx)
        if "Any" in pipeline.scopes
        else [parties[name] for name in parties if name in pipeline.scopes]
    )
    definitions = tx.rules.definitions
    for holder in entities_in_force(tx, actors, scope["self"]):
        row = rows[holder]
        definition = definitions[row.definition]
        influences = definition.influences.get(pipeline.channel)
        if not influences or is_suppressed(tx, holder):
            continue
        for influence in influences:
            spec = influence.spec
            tx.charge(_work_of(spec))
            owner = scope["source"] if scope["self"] in (holder, row.bearer) else row.owner
            if filter.admits(spec) and owner in (TABLE, parties.get(spec.scope, owner)):
                own = {
                    "self": holder,
                    "source": scope["source"],
                    "target": scope["target"],
                    "cause": scope["self"],
                }
                if influence.condition is None or influence.condition(tx, own):
                    one = BucketInput(
                        spec.priority,
                        definition.kind,
                        definition.id,
                        holder,
                        normalize_number(influence.value(tx, own)),
                    )
                    by_bucket.setdefault(spec.bucket, []).append(one)


def _run_bucket(bucket: schema.Bucket, value: Number, amounts: list[Number]) -> tuple[Number, list[Number]]:
    """Return the bucket's result, and how much of each amount it used."""
    match bucket.operation:
        case "Add" | "Subtract":
            return _add(bucket, value, amounts)
        case "AddPercent":
            total: Number = 100
            for amount in amounts:
                total += amount
            return _bounded(bucket, float(value) * total / 100), amounts
        case "Multiply":
            for amount in amounts:
                value = float(value) * amount
            return _bounded(bucket, value), amounts
        case "Set":
            result = amounts[0]
        case "Minimum":
            result = min(value, *amounts)
        case "Maximum":
            result = max(value, *amounts)
    used: list[Number] = [0] * len(amounts)
    if result != value or bucket.operation == "Set":
        used[amounts.index(result)] = result
    return _bounded(bucket, result), used


def _add(bucket: schema.Bucket, value: Number, amounts: list[Number]) -> tuple[Number, list[Number]]:
    """What a bound cuts off is unused, starting with the last amount."""
    sign = 1 if bucket.operation == "Add" else -1
    total = value
    for amount in amounts:
        total += sign * amount
    result = total
    if sign < 0 and bucket.minimum is None:
        result = max(total, min(value, 0))
    result = _bounded(bucket, result)
    unused = sign * (total - result)
    used = list(amounts)
    for index in reversed(range(len(used))):
        if unused * used[index] > 0:
            cut = unused if abs(unused) < abs(used[index]) else used[index]
            used[index] -= cut
            unused -= cut
    return result, used


def _bounded(bucket: schema.Bucket, value: Number) -> Number:
    if bucket.minimum is not None and value < bucket.minimum:
        return bucket.minimum
    if bucket.maximum is not None and value > bucket.maximum:
        return bucket.maximum
    return value


def _settlement(binding: schema.ResourceBinding, offered: Number, effective: Number) -> Mutation:
    settlement = binding.settlement
    assert settlement is not None
    amount = (effective if settlement.use_effective_value else offered) * settlement.scale + settlement.offset
    return Mutation(
        binding.binding_id,
        binding.resource_id,
        settlement.field,
        settlement.operation,
        normalize_number(amount),
    )
