"""Resources, their costs and the pipelines that calculate changes to them."""

from typing import Annotated, Literal

from msgspec import Meta

from tiltyard_content.schema.base import Described, Formula, Id, Lifetime, Number, Spec

Field = Literal["Current", "Minimum", "Maximum"]
Operation = Literal["Add", "Subtract", "Set"]
Timing = Literal["START_TURN", "END_TURN", "OUT_OF_COMBAT"]


class Regeneration(Spec, frozen=True):
    """What a pool gains automatically."""

    enabled: bool = True
    """Whether it regenerates."""

    amount_per_turn: Number = 0
    """The amount to add."""

    formula: Formula | None = None
    """Formula that replaces `amountPerTurn`. It can read `current`, `minimum`, `maximum` and `percent`.
    `source` is the pool's entity."""

    timing: Timing = "START_TURN"
    """When it regenerates: at the owner's `START_TURN` or `END_TURN`, or `OUT_OF_COMBAT` between a campaign's
    battles."""


class ThresholdPolicy(Spec, frozen=True):
    """What happens when a pool reaches a value."""

    policy_id: Id
    """The policy's id."""

    comparison: Literal[
        "LessThan", "LessThanOrEqual", "Equal", "NotEqual", "GreaterThanOrEqual", "GreaterThan"
    ] = "LessThanOrEqual"
    """How the current value compares with the threshold: `LessThan`, `LessThanOrEqual`, `Equal`, `NotEqual`,
    `GreaterThanOrEqual` or `GreaterThan`."""

    threshold_source: Literal["Minimum", "Maximum", "Constant"] = "Minimum"
    """The threshold is the pool's `Minimum` or `Maximum`, or a `Constant`."""

    threshold_value: Number | None = None
    """The threshold, for `Constant`."""

    tolerance: Annotated[float, Meta(ge=0)] = 0
    """A value this close to the threshold counts as equal."""

    consequence: Literal["None", "DefeatOwner"] = "None"
    """What happens when an actor's own pool reaches the threshold: `None` or `DefeatOwner`."""

    priority: int = 0
    """Only one reached policy counts: the highest priority, then the lowest id."""


class Resource(Described, frozen=True):
    """A number with bounds, such as health or energy."""

    resource_id: Id
    """Any id without a dot."""

    short_name: str = ""
    """An abbreviation for clients."""

    category: str = ""
    """A label for clients."""

    default_min: Number = 0
    """A new pool's minimum."""

    default_max: Number = 2**53 - 1
    """A new pool's maximum."""

    default_current: Number = 0
    """A new pool's value."""

    can_be_negative: bool = False
    """The value may go below the minimum."""

    can_exceed_max: bool = False
    """The value may go above the maximum."""

    maximum_stat: Id | None = None
    """A stat that is the maximum, for entities that have it. When it rises, the current value rises as much.
    When it falls, the current value is only cut to fit. It starts full, unless `current` is given."""
    regeneration: Regeneration | None = None
    """What a pool gains automatically."""

    cost_multiplier: Annotated[float, Meta(ge=0)] = 1
    """Multiplies every cost in this resource."""

    threshold_policies: tuple[ThresholdPolicy, ...] = ()
    """What happens at certain values."""

    lifetime: Lifetime = "Run"
    """`Run`, or `Encounter`: after each battle, a hero's pool returns to what it was before."""


class PoolValues(Spec, frozen=True):
    """An entity's starting values for one resource. The resource gives the defaults."""

    current: Number | None = None
    """The starting value."""

    min: Number | None = None
    """The minimum."""

    max: Number | None = None
    """The maximum. A full bar of 60 needs both `current` and `max`."""


class CostPart(Spec, frozen=True):
    """An amount of one resource."""

    resource_id: Id
    """The resource."""

    amount: Formula
    """Formula: how much."""


class CostOption(Spec, frozen=True):
    """One way to pay."""

    cost_option_id: Id
    """The id that a command names."""

    parts: tuple[CostPart, ...] = ()
    """What is paid."""

    condition: Formula = True
    """Formula: whether this way is allowed."""


class Bucket(Spec, frozen=True):
    """One stage of a calculation."""

    bucket_id: Id
    """The bucket's id."""

    operation: Literal["Add", "AddPercent", "Multiply", "Subtract", "Set", "Minimum", "Maximum"] = "Add"
    """`Add`, `Subtract` or `Multiply` applies each contribution. `AddPercent` raises the value by their sum,
    in percent. `Set` takes the first. `Minimum` or `Maximum` takes the smallest or largest of them and the
    value."""

    minimum: Number | None = None
    """The lowest result. Without it, `Subtract` stops at 0."""

    maximum: Number | None = None
    """The highest result."""

    rounding: Literal["None", "Floor", "Ceil", "Round"] = "None"
    """Applied last: `None`, `Floor`, `Ceil` or `Round` (halves go away from zero)."""


class Contribution(Spec, kw_only=True, frozen=True):
    """The fields that influences and bindings share."""

    bucket: Id
    """The bucket that it contributes to."""

    priority: int = 0
    """Higher comes first."""

    required_tags: tuple[Id, ...] = ()
    """The calculation must have all these tags."""

    excluded_tags: tuple[Id, ...] = ()
    """The calculation must have none of these tags."""


class Influence(Contribution, kw_only=True, frozen=True):
    """Contributes a value to calculations or to a stat, such as +2 damage."""

    value: Formula
    """Formula: the contribution. A status's stacks are `self.stacks`."""

    bucket: Id = ""
    """The bucket that it contributes to. Only an influence on a stat may leave it out, for `flat`."""
    channel: Id = "effect_amount"
    """The channel that it changes."""
    stat: Id | None = None
    """The stat that it changes, in place of a channel. Its tags are matched with the affected entity's."""
    affects: Formula | None = None
    """With `stat`, a selector: whose stat. By default that of its holder, and of what that is on. The other
    formulas read each as `target`."""

    scope: Literal["Source", "Target", "Any"] = "Source"
    """It counts when the holder's actor is the calculation's `Source`, its `Target`, or in `Any` case. A
    mode's or encounter's always counts."""

    condition: Formula = True
    """Formula: whether it counts."""


class Settlement(Spec, frozen=True):
    """Spends a bound resource, if the bucket used any of it."""

    operation: Operation = "Subtract"
    """What to do with the amount: `Add`, `Subtract` or `Set`."""

    field: Field = "Current"
    """The part of the pool: `Current`, `Minimum` or `Maximum`."""

    use_effective_value: bool = True
    """Spends what the bucket used. With `false`, all that was contributed."""

    scale: Number = 1
    """Multiplies the amount spent."""

    offset: Number = 0
    """Is added after `scale`."""


class ResourceBinding(Contribution, frozen=True):
    """Contributes a pool's value to calculations, such as a shield to damage."""

    binding_id: Id
    """The binding's id."""

    resource_id: Id
    """The resource."""

    scope: Literal["Source", "Target"] = "Target"
    """Whose pool: `Source` or `Target`."""

    field: Field = "Current"
    """The part of the pool: `Current`, `Minimum` or `Maximum`."""

    channel: Id | None = None
    """The channel. By default the pipeline's."""

    scale: Number = 1
    """Multiplies the contribution."""

    offset: Number = 0
    """Is added after `scale`."""

    settlement: Settlement | None = None
    """Spends the resource, if the bucket used any."""


class Pipeline(Spec, frozen=True):
    """Calculates a final amount from a base amount."""

    pipeline_id: Id
    """The pipeline's id."""

    channel: Id = "effect_amount"
    """The amounts that it calculates. Pipelines of one channel share their bindings."""

    buckets: tuple[Bucket, ...] = ()
    """Replaces the default buckets. Only one pipeline of a channel may list them."""

    resource_influence_bindings: tuple[ResourceBinding, ...] = ()
    """The resources that contribute."""
