"""Compiles what entities are made from: their passive parts, and each kind's own."""

from dataclasses import replace

from msgspec import structs

from tiltyard_content.schema import entities as schema
from tiltyard_engine.battle.participants import check_cards, checked_attributes
from tiltyard_engine.compiler.actions import compile_playable
from tiltyard_engine.compiler.context import Site
from tiltyard_engine.compiler.effects import compile_effects
from tiltyard_engine.compiler.formula import results, types
from tiltyard_engine.compiler.numeric import feed
from tiltyard_engine.kernel import events
from tiltyard_engine.model.errors import ContentFault
from tiltyard_engine.model.references import encode_rows
from tiltyard_engine.model.resources import starting_pool
from tiltyard_engine.model.rules import (
    EXECUTE_ACTION,
    OPEN_ZONE,
    PLAY_CARD,
    Audience,
    Constraint,
    Definition,
    GambitRow,
    Influence,
    Trigger,
    definition_key,
)
from tiltyard_engine.play.legality import END_PHASE, END_TURN


def define(site: Site, kind: str, id: str, spec: schema.Passive, upgrade: int = 0) -> Definition:
    """Compile and register a definition's passive parts, after those of its traits."""
    rules = site.compiler.rules
    definition = Definition(definition_key(kind, id, upgrade), kind, id, spec, upgrade)
    rules.definitions[definition.key] = definition
    site.declare("definition", [id])
    if isinstance(spec, schema.Holder):
        site.at("traits").refer_each("trait", spec.traits)
        for trait in spec.traits:
            if shared := rules.definitions.get(definition_key("trait", trait)):
                _inherit(definition, shared)
    site.declare("tag", spec.tags)
    site.declare("attribute", spec.attributes)
    site.declare("value", spec.values)
    definition.tags |= set(spec.tags)
    definition.values |= spec.values
    definition.attributes |= checked_attributes(site.at("attributes"), spec.attributes)
    definition.shown_bytes = len(encode_rows(definition.attributes))
    _add_pools(site.at("resources"), definition, spec)
    site = inside(site, definition)
    add_rules(site.at("rules"), definition, spec.rules)
    for index, influence in enumerate(spec.influences):
        at = site.knowing({"cause": types.ENTITY, "target": types.ENTITY}).at("influences", index)
        if pipeline := feed(at, influence, influence.channel):
            pipeline.scopes.add(influence.scope)
        compiled = Influence(
            influence,
            at.at("value").formula(influence.value),
            at.at("condition").condition(influence.condition),
        )
        definition.influences.setdefault(influence.channel, []).append(compiled)
    for index, constraint in enumerate(spec.constraints):
        at = site.knowing({"card": types.ENTITY}).at("constraints", index)
        at.at("actionTypes").refer_each("action type", constraint.action_types)
        if {END_TURN, END_PHASE}.intersection(constraint.action_types):
            at.at("actionTypes").fault("nothing can forbid ending a turn or a phase")
        at.at("tags").refer_each("tag", constraint.tags)
        definition.constraints.append(
            Constraint(constraint, at.at("condition").condition(constraint.condition))
        )
        rules.has_constraints = True
    return definition


def inside(site: Site, definition: Definition) -> Site:
    return replace(site, label=definition.key, values=definition.values)


def _inherit(definition: Definition, trait: Definition) -> None:
    definition.tags |= trait.tags
    definition.values |= trait.values
    definition.attributes |= trait.attributes
    definition.constraints += trait.constraints
    definition.gambit += trait.gambit
    for name, values in trait.pool_values.items():
        definition.pool_values[name] = definition.pool_values.get(name, ()) + values
    for event, triggers in trait.triggers.items():
        definition.triggers.setdefault(event, []).extend(triggers)
    for channel, influences in trait.influences.items():
        definition.influences.setdefault(channel, []).extend(influences)


def _add_pools(site: Site, definition: Definition, spec: schema.Passive) -> None:
    site.refer_each("resource", spec.resources)
    for name, values in spec.resources.items():
        definition.pool_values[name] = (*definition.pool_values.get(name, ()), values)
    for name, layers in sorted(definition.pool_values.items()):
        try:
            if resource := site.compiler.rules.resources.get(name):
                definition.pools[name] = starting_pool(resource, *layers)
        except ContentFault as fault:
            site.at(name).fault(f"this gives {fault}")


def add_rules(site: Site, definition: Definition, specs: tuple[schema.Rule, ...]) -> None:
    listeners = site.compiler.rules.listeners
    site.check_unique("ruleId", [rule.rule_id for rule in specs])
    for index, rule in enumerate(specs):
        names = (rule.on,) if isinstance(rule.on, str) else tuple(dict.fromkeys(rule.on))
        at = replace(site, events=names).at(index)
        if not names:
            at.at("on").fault("a rule needs an event")
        if rule.blocks_victory and definition.kind != "encounter":
            at.at("blocksVictory").fault("only an encounter's rule can block victory")
        if rule.of in ("Allies", "Enemies") and definition.kind in ("mode", "encounter"):
            at.at("of").fault("the table is on no side, so it has no allies or enemies")
        at.at("zones").refer_each("zone", rule.zones)
        guard = events.guard(rule, at.label, at.at("condition").condition(rule.condition))
        trigger = Trigger(rule, at.block([guard, *compile_effects(at.at("effects"), rule.effects)]))
        for name in names:
            at.at("on").refer("event", name)
            definition.triggers.setdefault(name, []).append(trigger)
            known = listeners.get(name, Audience())
            beyond_owner = known.beyond_owner or rule.of not in ("Owner", "Self")
            listeners[name] = Audience(beyond_owner, tuple(sorted({*known.inactive_zones, *rule.zones})))


def compile_card(site: Site, spec: schema.Card) -> None:
    """Each upgrade level is a definition of its own, with its values folded into its formulas."""
    level, sites = spec, dict.fromkeys(["cost", "targeting", "effects"], site)
    for number in range(len(spec.upgrades) + 1):
        if number:
            upgrade, at = spec.upgrades[number - 1], site.at("upgrades", number - 1)
            changes = {name: getattr(upgrade, name) for name in upgrade.__struct_fields__}
            changes = {name: value for name, value in changes.items() if value is not None}
            level = structs.replace(level, **changes | {"values": level.values | upgrade.values})
            sites |= {name: at for name in sites if name in changes}
            at.at("destination").refer(OPEN_ZONE, upgrade.destination)
        definition = define(site, "card", spec.card_id, level, number)
        definition.highest_upgrade = len(spec.upgrades)
        site.declare("upgrade", [definition.key])
        parts = {name: inside(part, definition) for name, part in sites.items()}
        compile_playable(inside(site, definition), definition, PLAY_CARD, level.destination, parts)
    site.at("destination").refer(OPEN_ZONE, spec.destination)


def compile_ability(site: Site, spec: schema.Ability) -> None:
    definition = define(site, "ability", spec.ability_id, spec)
    if spec.effects:
        compile_playable(inside(site, definition), definition, EXECUTE_ACTION, None, {})
    elif spec.cost or spec.cost_options or spec.targeting or spec.limit or spec.condition is not True:
        site.fault("an ability with a cost, targeting, condition or limit needs effects")


def compile_status(site: Site, spec: schema.Status) -> None:
    define(site, "status", spec.status_id, spec)
    for name in {"stacks", "duration"}.intersection(spec.resources):
        site.at("resources", name).fault(f"a view shows a status's own {name} under this name")


def compile_actor(site: Site, spec: schema.Entity) -> None:
    definition = define(site, "actor", spec.entity_id, spec)
    check_cards(site.at("deck"), spec.deck)
    site.at("abilities").refer_each("ability", spec.abilities)
    site.at("relics").refer_each("relic", spec.relics)
    site.at("statuses").refer_each("status", spec.statuses)
    _add_gambit(site, definition, spec.gambit)
    site.compiler.rules.has_intents |= spec.publishes_intent
    for index, row in enumerate(spec.gambit):
        if spec.publishes_intent and row.action is None:
            site.at("gambit", index).fault("an intent names its action, so this row needs `action`")


def compile_trait(site: Site, spec: schema.Trait) -> None:
    _add_gambit(site, define(site, "trait", spec.trait_id, spec), spec.gambit)


def _add_gambit(site: Site, definition: Definition, rows: tuple[schema.GambitRow, ...]) -> None:
    definition.gambit = compile_gambit(inside(site, definition).at("gambit"), rows) + definition.gambit


def compile_gambit(site: Site, rows: tuple[schema.GambitRow, ...]) -> tuple[GambitRow, ...]:
    compiled = []
    for index, row in enumerate(rows):
        at = site.at(index)
        at.at("action").refer("action", row.action)
        at.at("tag").refer("tag", row.tag)
        target = at.at("target").optional(row.target, results.OPTIONS)
        compiled.append(
            GambitRow(
                row, at.at("condition").condition(row.condition), target, at.at("chance").optional(row.chance)
            )
        )
    return tuple(compiled)
