"""Compiles resources and pipelines."""

from dataclasses import replace

from tiltyard_content.schema import resources as schema
from tiltyard_engine.compiler.context import CompileContext
from tiltyard_engine.compiler.formula import types
from tiltyard_engine.mechanics.calculation import DEFAULT_BUCKETS, DEFAULT_CHANNEL
from tiltyard_engine.model.rules import Pipeline


def compile_resource(context: CompileContext, spec: schema.Resource) -> None:
    rules = context.compiler.rules
    context.declare("tag", [*spec.tags, f"resource.{spec.resource_id}"])
    context.at("maximumStat").refer("stat", spec.maximum_stat)
    if "." in spec.resource_id:
        context.at("resourceId").fault("a resource's id may hold no dot, since formulas read it between dots")
    if spec.default_min > spec.default_max:
        context.at("defaultMin").fault("defaultMin is above defaultMax")
    context.at("thresholdPolicies").check_unique(
        "policyId", [policy.policy_id for policy in spec.threshold_policies]
    )
    for index, policy in enumerate(spec.threshold_policies):
        if (policy.threshold_source == "Constant") != (policy.threshold_value is not None):
            context.at("thresholdPolicies", index).fault(
                "thresholdValue goes with the thresholdSource Constant, and only with it"
            )
    if regeneration := spec.regeneration:
        amount = regeneration.amount_per_turn if regeneration.formula is None else regeneration.formula
        holder = dict.fromkeys(["source", "target"], types.ENTITY)
        formula = (
            replace(context.with_variables(holder), pool=spec.resource_id)
            .at("regeneration", "formula")
            .formula(amount)
        )
        if regeneration.enabled:
            of_timing = rules.regenerations.setdefault(regeneration.timing, [])
            of_timing.append((spec.resource_id, formula))
            of_timing.sort(key=lambda pair: pair[0])


def compile_pipelines(root: CompileContext) -> None:
    """The pipelines of one channel share their bindings, and the buckets that one of them lists."""
    specs, pipelines = root.compiler.pack.pipelines, root.compiler.rules.pipelines
    for index, spec in sorted(enumerate(specs), key=lambda pair: (not pair[1].buckets, pair[1].pipeline_id)):
        context = root.at("pipelines", index)
        if spec.channel not in pipelines:
            buckets = spec.buckets or DEFAULT_BUCKETS
            pipelines[spec.channel] = Pipeline(
                spec.pipeline_id, spec.channel, buckets, spends_whole_amounts=not spec.buckets
            )
        elif spec.buckets:
            context.at("buckets").fault(
                f"{pipelines[spec.channel].id} already lists the buckets of channel {spec.channel!r}"
            )
        context.at("buckets").check_unique("bucketId", [bucket.bucket_id for bucket in spec.buckets])
        for position, bucket in enumerate(spec.buckets):
            if bucket.minimum is not None and bucket.maximum is not None and bucket.minimum > bucket.maximum:
                context.at("buckets", position).fault("minimum is above maximum")
    pipelines.setdefault(
        DEFAULT_CHANNEL, Pipeline("default", DEFAULT_CHANNEL, DEFAULT_BUCKETS, spends_whole_amounts=True)
    )
    root.declare("channel", pipelines)
    for channel, pipeline in pipelines.items():
        root.declare(f"bucket of {channel}", [bucket.bucket_id for bucket in pipeline.buckets])
    for index, spec in enumerate(specs):
        for position, binding in enumerate(spec.resource_influence_bindings):
            context = root.at("pipelines", index, "resourceInfluenceBindings", position)
            context.at("resourceId").refer("resource", binding.resource_id)
            if inputs := check_contribution(context, binding, binding.channel or spec.channel):
                if any(other.binding_id == binding.binding_id for other in inputs.bindings):
                    context.at("bindingId").fault(f"duplicate bindingId {binding.binding_id!r}")
                inputs.bindings.append(binding)


def check_contribution(context: CompileContext, spec: schema.Contribution, channel: str) -> Pipeline | None:
    """Check a contribution, and return the pipeline that it goes to."""
    context.at("channel").refer("channel", channel)
    context.at("requiredTags").refer_each("tag", spec.required_tags)
    context.at("excludedTags").refer_each("tag", spec.excluded_tags)
    if both := set(spec.required_tags) & set(spec.excluded_tags):
        context.at("excludedTags").fault(f"{min(both)!r} is both required and excluded")
    pipeline = context.compiler.rules.pipelines.get(channel)
    if pipeline:
        context.at("bucket").refer(f"bucket of {channel}", spec.bucket)
    return pipeline
