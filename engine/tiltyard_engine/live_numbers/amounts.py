"""Reads the amount of an effect from a simulation's frames, or works it out where none has it."""

from collections.abc import Iterator
from typing import NamedTuple, cast

from tiltyard_engine.kernel.queries import present_entities, tags_of
from tiltyard_engine.live_numbers.simulation import Knowledge, Simulation
from tiltyard_engine.mechanics.calculation import calculate
from tiltyard_engine.model.references import Key, Ref
from tiltyard_engine.model.rows import Calculation, Scope
from tiltyard_engine.model.rules import EffectAmount, Rules
from tiltyard_engine.model.state import TABLE
from tiltyard_engine.model.values import Number, normalize_number
from tiltyard_engine.visibility.audiences import can_see
from tiltyard_engine.visibility.projection import project_frame
from tiltyard_protocol.frames import Frame, ResourceChanged
from tiltyard_protocol.numbers import LiveNumber

# Stands for a target where there is none. It has no row, so a formula that reads it ends the simulation.
NO_TARGET = Ref.numbered(-1)


class Measurement:
    """One number as each target would get it."""

    def __init__(self) -> None:
        self.by_target: dict[str, Number] = {}
        self.is_estimate = False
        self.is_unknown = False

    def add(self, other: "Measurement", may_differ: bool) -> None:
        """`other` is of another way to play. With `may_differ`, that has other parameters too."""
        self.is_estimate |= other.is_estimate
        self.is_unknown |= other.is_unknown
        for target, value in other.by_target.items():
            self.is_unknown |= self.by_target.setdefault(target, value) != value and may_differ

    def to_wire(self) -> LiveNumber:
        values = set(self.by_target.values())
        if self.is_unknown or not values:
            return {}
        number: LiveNumber = (
            {"value": values.pop()} if len(values) == 1 else {"byTarget": dict(self.by_target)}
        )
        return number | {"isEstimate": True} if self.is_estimate else number


def absorbed_part(rules: Rules, calculation: Calculation | None) -> Number:
    """What Block or the like has taken from an amount: a resource of the target that is spent on it."""
    if not (calculation and calculation.contributions):
        return 0
    pipeline = next(one for one in rules.pipelines.values() if one.id == calculation.pipeline)
    lowering = {bucket.bucket_id for bucket in pipeline.buckets if bucket.operation == "Subtract"}
    shields = {one.binding_id for one in pipeline.bindings if one.settlement and one.scope == "Target"}
    return normalize_number(
        sum(
            one.effective
            for one in calculation.contributions
            if one.source_kind == "resource" and one.source_id in shields and one.bucket in lowering
        )
    )


class Change(NamedTuple):
    """A `resource.changed` frame of a simulation, as the viewer would get it."""

    position: int
    frame: ResourceChanged
    target_id: str
    # The effect's place, and its amount with the part that Block or the like has taken.
    label: str
    amount: Number
    absorbed: Number


def seen_frames(tx: Simulation, viewer: str, span: range) -> Iterator[tuple[int, Frame]]:
    """The frames at these positions as the viewer would get them, each with its position."""
    for position in span:
        if can_see(viewer, tx.frames[position].audience):
            yield position, project_frame(tx.frames[position], viewer)


def seen_changes(tx: Simulation, viewer: str, span: range) -> Iterator[Change]:
    for position, frame in seen_frames(tx, viewer, span):
        if trace := tx.frames[position].trace:
            changed, mutation = cast(ResourceChanged, frame), trace.applied.mutation
            absorbed = absorbed_part(tx.rules, trace.calculation)
            amount = normalize_number(mutation.value + absorbed)
            yield Change(
                position, changed, changed.get("targetId", ""), mutation.mutation_id, amount, absorbed
            )


def add_simulated(measurement: Measurement, changes: list[Change], amount: EffectAmount) -> bool:
    """Add the first time that the effect reached each target, and return whether it reached any."""
    own = [change for change in changes if change.label == amount.label]
    for change in own:
        measurement.by_target.setdefault(change.target_id, change.amount)
    return bool(own)


def add_worked_out(
    measurement: Measurement, knowledge: Knowledge, amount: EffectAmount, scope: Scope
) -> None:
    """Add what the effect would give if it ran now, whatever its condition, and with nothing before it."""
    tx, base = Simulation(knowledge), Simulation(knowledge)
    with knowledge.simulate(tx):
        for target in _targets(tx, amount, scope):
            inner = {**scope, "target": target}
            # The formula has a simulation of its own, since a guess in it leaves nothing to estimate from.
            base.exact_frames, base.work_left = None, tx.work_left
            try:
                value = amount.formula(base, inner)
            finally:
                tx.work_left = base.work_left
            if target == NO_TARGET:
                # The table has none of an actor's defences, so only what acts on any target counts.
                target = inner["target"] = TABLE
            if amount.pipeline:
                tags = amount.tags | tags_of(tx, scope["self"])
                if amount.resource:
                    tags |= {f"resource.{amount.resource(tx, inner)}"}
                calculation, _ = calculate(tx, amount.pipeline, value, tags, inner)
                value = calculation.value + absorbed_part(tx.rules, calculation)
                measurement.is_estimate |= scope["target"] == NO_TARGET and value != calculation.base
            measurement.is_unknown |= base.exact_frames is not None
            measurement.by_target.setdefault(tx.rows[target].handle, normalize_number(value))
    measurement.is_unknown |= tx.has_failed
    measurement.is_estimate |= tx.exact_frames is not None


def _targets(tx: Simulation, amount: EffectAmount, scope: Scope) -> list[Key]:
    """An effect below another one may aim at that one's target, which then stands for the action's."""
    if scope["target"] == NO_TARGET:
        return [NO_TARGET]
    selected = present_entities(tx, amount.targets(tx, scope)) if amount.targets else []
    return selected or [scope["target"]]
