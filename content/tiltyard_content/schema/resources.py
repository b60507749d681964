"""Resources, their costs and the pipelines that calculate changes to them."""

from typing import Annotated, Literal

from msgspec import Meta

from tiltyard_content.schema.base import Described, Formula, Id, Lifetime, Number, Spec

Field = Literal["Current", "Minimum", "Maximum"]
Operation = Literal["Add", "Subtract", "Set"]
Timing = Literal["START_TURN", "END_TURN", "OUT_OF_COMBAT"]


class Regeneration(Spec, frozen=True):
    """Adds `formula`, or else `amountPerTurn`, to the pool at each `timing`."""

    enabled: bool = True
    amount_per_turn: Number = 0
    formula: Formula | None = None
    timing: Timing = "START_TURN"


class ThresholdPolicy(Spec, frozen=True):
    """Of a resource's reached policies only the highest priority counts, then the lowest id."""

    policy_id: Id
    comparison: Literal[
        "LessThan", "LessThanOrEqual", "Equal", "NotEqual", "GreaterThanOrEqual", "GreaterThan"
    ] = "LessThanOrEqual"
    threshold_source: Literal["Minimum", "Maximum", "Constant"] = "Minimum"
    threshold_value: Number | None = None
    tolerance: Annotated[float, Meta(ge=0)] = 0
    consequence: Literal["None", "DefeatOwner"] = "None"
    priority: int = 0


class Resource(Described, frozen=True):
    """A bounded quantity. Its name and category mean nothing to the engine."""

    resource_id: Id
    short_name: str = ""
    category: str = ""
    default_min: Number = 0
    default_max: Number = 2**53 - 1
    default_current: Number = 0
    can_be_negative: bool = False
    can_exceed_max: bool = False
    regeneration: Regeneration | None = None
    cost_multiplier: Annotated[float, Meta(ge=0)] = 1
    threshold_policies: tuple[ThresholdPolicy, ...] = ()
    # A hero's Encounter resources go back to what they were when the battle began.
    lifetime: Lifetime = "Run"


class PoolValues(Spec, frozen=True):
    """An entity's own starting values for one resource."""

    current: Number | None = None
    min: Number | None = None
    max: Number | None = None


class CostPart(Spec, frozen=True):
    resource_id: Id
    amount: Formula


class CostOption(Spec, frozen=True):
    """One way to pay. Its parts are paid together or not at all."""

    cost_option_id: Id
    parts: tuple[CostPart, ...] = ()
    condition: Formula = True


class Bucket(Spec, frozen=True):
    """One stage of a calculation. `minimum` and `maximum` bound its result."""

    bucket_id: Id
    operation: Literal["Add", "AddPercent", "Multiply", "Subtract", "Set", "Minimum", "Maximum"] = "Add"
    minimum: Number | None = None
    maximum: Number | None = None
    rounding: Literal["None", "Floor", "Ceil", "Round"] = "None"


class Contribution(Spec, kw_only=True, frozen=True):
    bucket: Id
    priority: int = 0
    required_tags: tuple[Id, ...] = ()
    excluded_tags: tuple[Id, ...] = ()


class Influence(Contribution, frozen=True):
    """Feeds `value` to a bucket when its holder's actor is the calculation's `scope`."""

    value: Formula
    channel: Id = "effect_amount"
    scope: Literal["Source", "Target", "Any"] = "Source"
    condition: Formula = True


class Settlement(Spec, frozen=True):
    """Changes the bound resource by what the calculation used, times `scale`, plus `offset`."""

    operation: Operation = "Subtract"
    field: Field = "Current"
    use_effective_value: bool = True
    scale: Number = 1
    offset: Number = 0


class ResourceBinding(Contribution, frozen=True):
    """Feeds a resource's field, times `scale`, plus `offset`, to a bucket."""

    binding_id: Id
    resource_id: Id
    scope: Literal["Source", "Target"] = "Target"
    field: Field = "Current"
    channel: Id | None = None
    scale: Number = 1
    offset: Number = 0
    settlement: Settlement | None = None


class Pipeline(Spec, frozen=True):
    """The calculation of one channel. No buckets means flat, increased, more, mitigation and final."""

    pipeline_id: Id
    channel: Id = "effect_amount"
    buckets: tuple[Bucket, ...] = ()
    resource_influence_bindings: tuple[ResourceBinding, ...] = ()
