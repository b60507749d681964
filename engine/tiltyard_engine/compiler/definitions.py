"""Compiles what entities are made from: their passive parts, and each kind's own."""

from dataclasses import replace

from msgspec import structs

from tiltyard_content.schema import entities as schema
from tiltyard_content.schema import resources
from tiltyard_content.traits import traits_of, with_traits
from tiltyard_engine.battle.participants import check_cards, checked_attributes
from tiltyard_engine.compiler import stats, traits
from tiltyard_engine.compiler.actions import Layer, compile_playable
from tiltyard_engine.compiler.context import CompileContext
from tiltyard_engine.compiler.effects import compile_effects
from tiltyard_engine.compiler.formula import results, types
from tiltyard_engine.compiler.numeric import check_contribution
from tiltyard_engine.kernel.attempts import AMENDABLE
from tiltyard_engine.mechanics.rule_guards import rule_guard
from tiltyard_engine.mechanics.statuses import BEARER_KINDS
from tiltyard_engine.mechanics.zones import first_pool
from tiltyard_engine.model.errors import ContentFault
from tiltyard_engine.model.references import encode_rows
from tiltyard_engine.model.rules import (
    OPEN_ZONE,
    Constraint,
    Definition,
    GambitRow,
    Influence,
    ListenerPlaces,
    Trigger,
    before_key,
    definition_key,
)
from tiltyard_protocol.commands import END_PHASE, END_TURN, EXECUTE_ACTION, PLAY_CARD


def define(context: CompileContext, kind: str, id: str, spec: schema.Passive, upgrade: int = 0) -> Definition:
    """Compile and register a definition's passive parts, after those of its traits."""
    rules = context.compiler.rules
    definition = Definition(definition_key(kind, id, upgrade), kind, id, spec, upgrade)
    rules.definitions[definition.key] = definition
    context.declare("definition", [id])
    if isinstance(spec, schema.Holder):
        context.at("traits").refer_each("trait", spec.traits)
        definition.traits = tuple(traits_of(spec, context.compiler.traits))
        definition.spec = with_traits(spec, definition.traits)
        for trait in definition.traits:
            if shared := rules.definitions.get(definition_key("trait", trait.trait_id)):
                traits.inherit(definition, shared)
    context.declare("tag", spec.tags)
    context.declare("attribute", spec.attributes)
    context.declare("value", spec.values)
    definition.tags |= set(spec.tags)
    definition.values |= spec.values
    definition.attributes |= checked_attributes(context.at("attributes"), spec.attributes)
    definition.shown_bytes = len(encode_rows(definition.attributes))
    context = inside_definition(context, definition)
    # In a trait's stats and numbers, its own values are only defaults.
    for_numbers = replace(context, values={}) if context.trait else context
    stats.add_stats(for_numbers.at("stats"), definition, spec.stats)
    if isinstance(definition.spec, schema.Holder):
        traits.supply_values(context, definition, definition.spec)
    _add_pools(context.at("resources"), definition, spec)
    definition.number_formulas |= for_numbers.at("numbers").formulas(spec.numbers)
    add_rules(context.at("rules"), definition, spec.rules)
    for index, influence in enumerate(spec.influences):
        if influence.stat:
            stats.add_influence(context.at("influences", index), definition, influence, influence.stat)
        else:
            _add_influence(context.at("influences", index), definition, influence)
    for index, constraint in enumerate(spec.constraints):
        here = context.with_variables({"card": types.ENTITY}).at("constraints", index)
        here.at("actionTypes").refer_each("action type", constraint.action_types)
        if {END_TURN, END_PHASE}.intersection(constraint.action_types):
            here.at("actionTypes").fault("nothing can forbid ending a turn or a phase")
        here.at("tags").refer_each("tag", constraint.tags)
        condition = here.at("condition").condition(constraint.condition)
        targets = here.at("targets").optional(constraint.targets, results.ENTITIES)
        definition.constraints.append(Constraint(constraint, condition, targets))
        rules.has_constraints |= targets is None
        rules.has_target_constraints |= targets is not None
    return definition


def _add_influence(context: CompileContext, definition: Definition, spec: resources.Influence) -> None:
    context = context.with_variables({"cause": types.ENTITY, "target": types.ENTITY})
    if spec.affects is not None:
        context.at("affects").fault("affects goes with stat; for a channel, use scope and condition")
    with context.collecting_reads() as reads:
        value = context.at("value").formula(spec.value)
        condition = context.at("condition").condition(spec.condition)
    if not spec.bucket:
        context.fault("an influence needs a bucket, or a stat")
    elif pipeline := check_contribution(context, spec, spec.channel):
        pipeline.scopes.add(spec.scope)
        pipeline.reads_target |= spec.scope == "Target" or "$target" in reads
    definition.influences.setdefault(spec.channel, []).append(Influence(spec, value, condition))


def inside_definition(context: CompileContext, definition: Definition) -> CompileContext:
    if definition.kind in (*BEARER_KINDS, "status"):
        context = context.with_variables({"self": types.REFERENCE})
    trait = definition.id if definition.kind == "trait" else ""
    amounts = definition.amounts if trait or definition.traits or "{" in definition.description else None
    return replace(context, label=definition.key, values=definition.values, amounts=amounts, trait=trait)


def _add_pools(context: CompileContext, definition: Definition, spec: schema.Passive) -> None:
    context.refer_each("resource", spec.resources)
    for name, values in spec.resources.items():
        definition.pool_values[name] = (*definition.pool_values.get(name, ()), values)
    for name, layers in sorted(definition.pool_values.items()):
        try:
            if resource := context.compiler.rules.resources.get(name):
                definition.pools[name] = first_pool(definition, resource, *layers)
        except ContentFault as fault:
            context.at(name).fault(f"this gives {fault}")


def add_rules(context: CompileContext, definition: Definition, specs: tuple[schema.Rule, ...]) -> None:
    listeners = context.compiler.rules.listeners
    context.check_unique("ruleId", [rule.rule_id for rule in specs])
    for index, rule in enumerate(specs):
        names = _events_of(context.at(index), rule)
        here = replace(context, events=names).at(index)
        if rule.blocks_victory and definition.kind != "encounter":
            here.at("blocksVictory").fault("only an encounter's rule can block victory")
        if rule.of in ("Allies", "Enemies") and definition.kind in ("mode", "encounter"):
            here.at("of").fault("the table is on no side, so it has no allies or enemies")
        here.at("zones").refer_each("zone", rule.zones)
        guard = rule_guard(rule, here.label, here.at("condition").condition(rule.condition))
        trigger = Trigger(rule, here.block([guard, *compile_effects(here.at("effects"), rule.effects)]))
        for name in names:
            definition.triggers.setdefault(name, []).append(trigger)
            known = listeners.get(name, ListenerPlaces())
            beyond_owner = known.beyond_owner or rule.of not in ("Owner", "Self")
            listeners[name] = ListenerPlaces(
                beyond_owner, tuple(sorted({*known.inactive_zones, *rule.zones}))
            )


def _events_of(context: CompileContext, rule: schema.Rule) -> tuple[str, ...]:
    """As they are named among a definition's triggers."""
    after, before = ([names] if isinstance(names, str) else names for names in (rule.on, rule.before))
    if not after and not before:
        context.at("on").fault("a rule needs an event, in `on` or in `before`")
    if after and before:
        context.at("before").fault("a rule has `on` or `before`, not both")
    for name in after:
        context.at("on").refer("event", name)
    for name in before:
        if name not in AMENDABLE:
            context.at("before").fault(f"a rule can act only before {', '.join(AMENDABLE)}; not {name!r}")
    return tuple(dict.fromkeys(after or map(before_key, before)))


def compile_card(context: CompileContext, spec: schema.Card) -> None:
    """Each upgrade level is a definition of its own, with its values folded into its formulas."""
    level, contexts = spec, dict.fromkeys(["cost", "targeting", "effects"], context)
    for number in range(len(spec.upgrades) + 1):
        if number:
            upgrade, here = spec.upgrades[number - 1], context.at("upgrades", number - 1)
            changes = {name: getattr(upgrade, name) for name in upgrade.__struct_fields__}
            changes = {name: value for name, value in changes.items() if value is not None}
            level = structs.replace(level, **changes | {"values": level.values | upgrade.values})
            contexts |= {name: here for name in contexts if name in changes}
            here.at("destination").refer(OPEN_ZONE, upgrade.destination)
        definition = define(context, "card", spec.card_id, level, number)
        definition.highest_upgrade = len(spec.upgrades)
        context.declare("upgrade", [definition.key])
        parts = {name: inside_definition(part, definition) for name, part in contexts.items()}
        compile_playable(definition, PLAY_CARD, _layers(context, definition, level, parts))
    context.at("destination").refer(OPEN_ZONE, spec.destination)


def compile_ability(context: CompileContext, spec: schema.Ability) -> None:
    definition = define(context, "ability", spec.ability_id, spec)
    if definition.playable.effects:
        compile_playable(definition, EXECUTE_ACTION, _layers(context, definition, spec, {}))
    elif spec.cost or spec.cost_options or spec.targeting or spec.limit or spec.condition is not True:
        context.fault("an ability with a cost, targeting, condition or limit needs effects")
    elif spec.parameters:
        context.fault("an ability with parameters needs effects")


def _layers(
    context: CompileContext, definition: Definition, own: schema.Playable, upgraded: dict[str, CompileContext]
) -> list[Layer]:
    context = inside_definition(context, definition)
    layers = [Layer(trait, traits.inside_trait(context, definition, trait)) for trait in definition.traits]
    return [*layers, Layer(own, context, upgraded)]


def compile_status(context: CompileContext, spec: schema.Status) -> None:
    definition, rules = define(context, "status", spec.status_id, spec), context.compiler.rules
    definition.bears_on_stats |= spec.suppresses
    rules.has_suppression |= spec.suppresses
    rules.has_round_ticks |= spec.tick == "END_ROUND"
    for name in {"stacks", "duration"}.intersection(spec.resources):
        context.at("resources", name).fault(f"a view shows a status's own {name} under this name")


def compile_actor(context: CompileContext, spec: schema.Entity) -> None:
    definition = define(context, "actor", spec.entity_id, spec)
    check_cards(context.at("deck"), spec.deck)
    context.at("abilities").refer_each("ability", spec.abilities)
    context.at("relics").refer_each("relic", spec.relics)
    context.at("statuses").refer_each("status", spec.statuses)
    _add_gambit(context, definition, spec.gambit)
    context.compiler.rules.has_intents |= spec.publishes_intent
    for index, row in enumerate(spec.gambit):
        if spec.publishes_intent and row.action is None:
            context.at("gambit", index).fault("an intent names its action, so this row needs `action`")


def compile_trait(context: CompileContext, spec: schema.Trait) -> None:
    _add_gambit(context, define(context, "trait", spec.trait_id, spec), spec.gambit)
    context.at("abilities").refer_each("ability", spec.abilities)
    context.at("statuses").refer_each("status", spec.statuses)
    context.at("destination").refer(OPEN_ZONE, spec.destination)


def _add_gambit(context: CompileContext, definition: Definition, rows: tuple[schema.GambitRow, ...]) -> None:
    definition.gambit = (
        compile_gambit(inside_definition(context, definition).at("gambit"), rows) + definition.gambit
    )


def compile_gambit(context: CompileContext, rows: tuple[schema.GambitRow, ...]) -> tuple[GambitRow, ...]:
    compiled = []
    for index, row in enumerate(rows):
        here = context.at(index)
        here.at("action").refer("action", row.action)
        here.at("tag").refer("tag", row.tag)
        target = here.at("target").optional(row.target, results.OPTIONS)
        compiled.append(
            GambitRow(
                row,
                here.at("condition").condition(row.condition),
                target,
                here.at("chance").optional(row.chance),
            )
        )
    return tuple(compiled)
