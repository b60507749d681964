"""Pools and the one reducer that changes them. Pure: nothing here knows of a game."""

import operator
from collections.abc import Callable, Iterable, Mapping

from tiltyard_content.schema.resources import PoolValues, Resource, ThresholdPolicy
from tiltyard_engine.model.errors import ContentFault
from tiltyard_engine.model.frames import AppliedMutation
from tiltyard_engine.model.rows import Mutation, Pool
from tiltyard_engine.model.values import MAX_NUMBER, Number, normalize_number

Pools = dict[str, Pool]
NO_POOL = Pool(0, 0, 0)

_ORDERINGS: dict[str, Callable[[Number, Number], bool]] = {
    "LessThan": operator.lt,
    "LessThanOrEqual": operator.le,
    "GreaterThanOrEqual": operator.ge,
    "GreaterThan": operator.gt,
}


def make_pool(resource: Resource, current: Number, minimum: Number, maximum: Number) -> Pool:
    """The only constructor of pools. The bounds must be stored numbers."""
    if minimum > maximum:
        raise ContentFault(f"a minimum of {resource.resource_id!r} above its maximum")
    if type(current) is int and minimum <= current <= maximum:
        return Pool(current, minimum, maximum)
    current = normalize_number(current)
    if current < minimum and not resource.can_be_negative:
        current = minimum
    elif current > maximum and not resource.can_exceed_max:
        current = maximum
    return Pool(current, minimum, maximum)


def starting_pool(resource: Resource, *overrides: PoolValues) -> Pool:
    """The resource's defaults under each of `overrides`, the last on top."""
    current, minimum, maximum = resource.default_current, resource.default_min, resource.default_max
    for values in overrides:
        current = current if values.current is None else values.current
        minimum = minimum if values.min is None else values.min
        maximum = maximum if values.max is None else values.max
    return make_pool(resource, current, normalize_number(minimum), normalize_number(maximum))


def pool_for_stat(resource: Resource, *overrides: PoolValues) -> Pool:
    """A pool that is about to take its maximum from a stat. It then is full, or has the given value."""
    if any(values.current is not None for values in overrides):
        return starting_pool(resource, *overrides, PoolValues(max=MAX_NUMBER))
    minimum = starting_pool(resource, *overrides).minimum
    return Pool(minimum, minimum, minimum)


def apply_mutations(
    resources: Mapping[str, Resource], pools: Pools, batch: Iterable[Mutation]
) -> tuple[Pools, list[AppliedMutation]]:
    """Apply the whole batch to a copy of `pools`, or raise `ContentFault`."""
    pools = pools.copy()
    records = []
    for mutation in batch:
        before = pools.get(mutation.resource)
        if before is None:
            raise ContentFault(f"a change to {mutation.resource!r}, which its target lacks")
        resource, field, value = resources[mutation.resource], mutation.field, mutation.value
        if mutation.operation != "Set":
            old = before.current if field == "Current" else field_of(before, field)
            value = old + value if mutation.operation == "Add" else old - value
        if field == "Current":
            after = make_pool(resource, value, before.minimum, before.maximum)
        elif field == "Minimum":
            after = make_pool(resource, before.current, normalize_number(value), before.maximum)
        else:
            after = make_pool(resource, before.current, before.minimum, normalize_number(value))
        pools[mutation.resource] = after
        records.append(AppliedMutation(mutation, before, after))
    return pools, records


def field_of(pool: Pool, field: str) -> Number:
    return pool.current if field == "Current" else pool.minimum if field == "Minimum" else pool.maximum


def percent(pool: Pool) -> Number:
    span = pool.maximum - pool.minimum
    return min(100, max(0, 100 * (pool.current - pool.minimum) / span)) if span else 0


def apply_cost_multiplier(resource: Resource, cost: Number) -> Number:
    return normalize_number(max(cost, 0) * resource.cost_multiplier)


def first_unaffordable(pools: Pools, amounts: Mapping[str, Number]) -> str | None:
    """The first resource that cannot pay its amount."""
    for resource, amount in amounts.items():
        pool = pools.get(resource, NO_POOL)
        if amount and pool.current - amount < pool.minimum:
            return resource
    return None


def defeats_owner(resource: Resource, pool: Pool) -> bool:
    """Whether the policy of highest priority that the pool has reached defeats its owner."""
    foremost = None
    for policy in resource.threshold_policies:
        if _is_reached(policy, pool) and (
            foremost is None
            or (-policy.priority, policy.policy_id) < (-foremost.priority, foremost.policy_id)
        ):
            foremost = policy
    return foremost is not None and foremost.consequence == "DefeatOwner"


def _is_reached(policy: ThresholdPolicy, pool: Pool) -> bool:
    if policy.threshold_source == "Constant":
        threshold = policy.threshold_value or 0
    else:
        threshold = field_of(pool, policy.threshold_source)
    equal = abs(pool.current - threshold) <= policy.tolerance
    if policy.comparison in _ORDERINGS:
        return _ORDERINGS[policy.comparison](threshold if equal else pool.current, threshold)
    return equal == (policy.comparison == "Equal")
