"""Compiles stats and the influences on them, and checks that they keep secrets and form no circle."""

from contextlib import suppress
from graphlib import CycleError, TopologicalSorter

from tiltyard_content.faults import Fault, describe_unknown
from tiltyard_content.schema import resources as schema
from tiltyard_content.schema.base import Formula as Source
from tiltyard_content.schema.modes import DEFAULT_ZONES
from tiltyard_engine.compiler.context import CompileContext
from tiltyard_engine.compiler.formula import results, types
from tiltyard_engine.compiler.formula.parsing import BadFormula, only_lists_zones, parse
from tiltyard_engine.compiler.formula.results import Result
from tiltyard_engine.mechanics.calculation import DEFAULT_BUCKETS, DEFAULT_CHANNEL
from tiltyard_engine.model.rules import Definition, Pipeline, Reads, StatFormula, StatInfluence
from tiltyard_engine.model.values import MAX_NUMBER, normalize_number

_DEFAULT_BUCKET = "flat"
_READS = {
    "resources": Reads.POOLS,
    **dict.fromkeys(
        [
            "active",
            "queue",
            "round",
            "turn",
            "phase",
            "isExtraTurn",
            "encounterId",
            "inBattle",
            "path",
            "statistics",
        ],
        Reads.FLOW,
    ),
    **dict.fromkeys(
        [
            "zones",
            "statuses",
            "attributes",
            "stack",
            "targets",
            "card",
            "appliedBy",
            "exists",
            "actor",
            "index",
        ],
        Reads.ENTITIES,
    ),
}


def add_stats(context: CompileContext, definition: Definition, sources: dict[str, Source]) -> None:
    context.declare("stat", sources)
    context = context.with_variables({"target": context.variables["self"]})
    for name, source in sources.items():
        definition.stats[name] = _formula(context.at(name), definition, name, source, results.NUMBER)


def add_influence(context: CompileContext, definition: Definition, spec: schema.Influence, stat: str) -> None:
    context.at("stat").refer("stat", stat)
    if (spec.channel, spec.scope) != (DEFAULT_CHANNEL, "Source"):
        context.fault("an influence on a stat has no channel or scope; use affects")
    context.at("requiredTags").refer_each("tag", spec.required_tags)
    context.at("excludedTags").refer_each("tag", spec.excluded_tags)
    bucket, buckets = (
        spec.bucket or _DEFAULT_BUCKET,
        [one.bucket_id for one in _pipeline(context, stat).buckets],
    )
    if bucket not in buckets:
        context.at("bucket").fault(describe_unknown(f"bucket of {stat}", bucket, buckets))
    each = context.with_variables({"target": types.ENTITY})
    condition = affects = None
    if spec.condition is not True:
        condition = _formula(each.at("condition"), definition, stat, spec.condition, results.CONDITION)
    if spec.affects is not None:
        here = context.with_variables({"target": context.variables["self"]}).at("affects")
        affects = _formula(here, definition, stat, spec.affects, results.UNREAD_ENTITIES)
    value = _formula(each.at("value"), definition, stat, spec.value, results.NUMBER)
    definition.stat_influences.setdefault(stat, []).append(
        StatInfluence(spec, bucket, value, condition, affects)
    )


def _formula(
    context: CompileContext, definition: Definition, stat: str, source: Source, result: Result
) -> StatFormula:
    compiled, modes = context.compile(source, result), context.compiler.pack.modes
    if not (result.is_selector and _only_lists_zones(source)):
        _check_secrecy(context, compiled.reads)
    dependencies = context.compiler.stat_dependencies.setdefault(stat, {})
    for word in sorted(compiled.reads):
        if word == "stats.?":
            context.fault("a stat's formulas must name the stats that they read")
        elif word.startswith("stats."):
            dependencies.setdefault(word.removeprefix("stats."), context.path)
    reads = Reads(sum({_READS[word] for word in compiled.reads if word in _READS}))
    # These can reach a card's neighbours in a hidden zone, or a hidden unit.
    if ("neighbours" in compiled.reads and definition.kind != "actor") or any(
        one.hides_units for one in modes
    ):
        reads |= Reads.ENTITIES
    definition.bears_on_stats = True
    definition.stat_reads |= reads.value
    if result is results.NUMBER and isinstance(source, int | float) and abs(source) <= MAX_NUMBER:
        return StatFormula(compiled.run, reads.value, normalize_number(source + 0))
    return StatFormula(compiled.run, reads.value)


def _only_lists_zones(source: Source) -> bool:
    with suppress(BadFormula):
        return isinstance(source, str) and only_lists_zones(parse(source))
    return False


def _check_secrecy(context: CompileContext, words: frozenset[str]) -> None:
    if "committed" in words:
        context.fault("a stat is as public as its entity, so it cannot read what an actor has committed")
    for mode in context.compiler.pack.modes:
        zones = {zone.zone_id: zone for zone in DEFAULT_ZONES + mode.zones}
        for name, zone in zones.items():
            if zone.others == "Count" and not words.isdisjoint([f"zones.{name}", "zones.?"]):
                context.fault(
                    f"a stat is as public as its entity, so it cannot read the hidden cards of the zone"
                    f" {name!r}; it can only count them, as in count(x.zones.{name})"
                )
                return


def _pipeline(context: CompileContext, stat: str) -> Pipeline:
    return context.compiler.rules.pipelines.get(stat) or Pipeline("default", stat, DEFAULT_BUCKETS)


def order_stats(root: CompileContext) -> None:
    """Call once every definition is compiled."""
    dependencies = root.compiler.stat_dependencies
    try:
        sorter = TopologicalSorter({stat: sorted(dependencies[stat]) for stat in sorted(dependencies)})
        root.compiler.rules.stats = {stat: _pipeline(root, stat) for stat in sorter.static_order()}
    except CycleError as error:
        circle = error.args[1][::-1]
        message = f"stats read each other in a circle: {' reads '.join(circle)}"
        root.compiler.faults.append(Fault(dependencies[circle[0]][circle[1]], message))
    for index, spec in enumerate(root.compiler.pack.pipelines):
        for position, binding in enumerate(spec.resource_influence_bindings):
            if (binding.channel or spec.channel) in dependencies:
                here = root.at("pipelines", index, "resourceInfluenceBindings", position)
                here.fault("a stat takes no bindings; read the resource in an influence's value")
