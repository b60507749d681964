"""Compiles resources and pipelines."""

from dataclasses import replace

from tiltyard_content.schema import resources as schema
from tiltyard_engine.compiler.context import Site
from tiltyard_engine.compiler.formula import types
from tiltyard_engine.mechanics.calculation import DEFAULT_BUCKETS, DEFAULT_CHANNEL
from tiltyard_engine.model.rules import Pipeline


def compile_resource(site: Site, spec: schema.Resource) -> None:
    rules = site.compiler.rules
    site.declare("tag", [*spec.tags, f"resource.{spec.resource_id}"])
    if "." in spec.resource_id:
        site.at("resourceId").fault("a resource's id may hold no dot, since formulas read it between dots")
    if spec.default_min > spec.default_max:
        site.at("defaultMin").fault("defaultMin is above defaultMax")
    site.at("thresholdPolicies").check_unique(
        "policyId", [policy.policy_id for policy in spec.threshold_policies]
    )
    for index, policy in enumerate(spec.threshold_policies):
        if (policy.threshold_source == "Constant") != (policy.threshold_value is not None):
            site.at("thresholdPolicies", index).fault(
                "thresholdValue goes with the thresholdSource Constant, and only with it"
            )
    if regeneration := spec.regeneration:
        amount = regeneration.amount_per_turn if regeneration.formula is None else regeneration.formula
        holder = dict.fromkeys(["source", "target"], types.ENTITY)
        formula = (
            replace(site.knowing(holder), pool=spec.resource_id).at("regeneration", "formula").formula(amount)
        )
        if regeneration.enabled:
            of_timing = rules.regenerations.setdefault(regeneration.timing, [])
            of_timing.append((spec.resource_id, formula))
            of_timing.sort(key=lambda pair: pair[0])


def compile_pipelines(root: Site) -> None:
    """The pipelines of one channel share their bindings, and the buckets that one of them lists."""
    specs, pipelines = root.compiler.pack.pipelines, root.compiler.rules.pipelines
    for index, spec in sorted(enumerate(specs), key=lambda pair: (not pair[1].buckets, pair[1].pipeline_id)):
        site = root.at("pipelines", index)
        if spec.channel not in pipelines:
            buckets = spec.buckets or DEFAULT_BUCKETS
            pipelines[spec.channel] = Pipeline(
                spec.pipeline_id, spec.channel, buckets, spends_whole_amounts=not spec.buckets
            )
        elif spec.buckets:
            site.at("buckets").fault(
                f"{pipelines[spec.channel].id} already lists the buckets of channel {spec.channel!r}"
            )
        site.at("buckets").check_unique("bucketId", [bucket.bucket_id for bucket in spec.buckets])
        for position, bucket in enumerate(spec.buckets):
            if bucket.minimum is not None and bucket.maximum is not None and bucket.minimum > bucket.maximum:
                site.at("buckets", position).fault("minimum is above maximum")
    pipelines.setdefault(
        DEFAULT_CHANNEL, Pipeline("default", DEFAULT_CHANNEL, DEFAULT_BUCKETS, spends_whole_amounts=True)
    )
    root.declare("channel", pipelines)
    for channel, pipeline in pipelines.items():
        root.declare(f"bucket of {channel}", [bucket.bucket_id for bucket in pipeline.buckets])
    for index, spec in enumerate(specs):
        for position, binding in enumerate(spec.resource_influence_bindings):
            site = root.at("pipelines", index, "resourceInfluenceBindings", position)
            site.at("resourceId").refer("resource", binding.resource_id)
            if fed := feed(site, binding, binding.channel or spec.channel):
                if any(other.binding_id == binding.binding_id for other in fed.bindings):
                    site.at("bindingId").fault(f"duplicate bindingId {binding.binding_id!r}")
                fed.bindings.append(binding)


def feed(site: Site, spec: schema.Contribution, channel: str) -> Pipeline | None:
    """Check a contribution, and return the pipeline that it goes to."""
    site.at("channel").refer("channel", channel)
    site.at("requiredTags").refer_each("tag", spec.required_tags)
    site.at("excludedTags").refer_each("tag", spec.excluded_tags)
    if both := set(spec.required_tags) & set(spec.excluded_tags):
        site.at("excludedTags").fault(f"{min(both)!r} is both required and excluded")
    pipeline = site.compiler.rules.pipelines.get(channel)
    if pipeline:
        site.at("bucket").refer(f"bucket of {channel}", spec.bucket)
    return pipeline
