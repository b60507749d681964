"""Compiles what can be played: cards, abilities and a pack's own actions."""

from dataclasses import replace
from math import inf

from tiltyard_content.schema import entities as schema
from tiltyard_content.schema.base import Formula as Source
from tiltyard_content.schema.resources import CostOption
from tiltyard_engine.calculation import COST_CHANNEL
from tiltyard_engine.compiler.site import MIN_TO_MAX, Site
from tiltyard_engine.effects import compile_effects
from tiltyard_engine.numbers import LARGEST
from tiltyard_engine.resolution import last_step
from tiltyard_engine.resources import multiplied
from tiltyard_engine.rules import Action, Cost, Definition, Parameter, Price, definition_key

FREE = "free"
_NEGATIVE_COST = "a cost is never below 0; gain with an effect"
_OWN_FIELDS = ("actorId", "costOptionId")


def compile_costs(
    site: Site, cost: dict[str, Source], options: tuple[CostOption, ...] = (), usual: Site | None = None
) -> tuple[Cost, ...]:
    """`usual` is where `cost` is written, if not at `site`."""
    costs = []
    if cost or not options:
        usual = (usual or site).at("cost")
        usual.refer_each("resource", cost)
        for name, amount in cost.items():
            usual.at(name).check_within(amount, 0, inf, _NEGATIVE_COST)
        costs.append(Cost(_usual_id(cost), tuple(usual.formulas(cost)), None, _fixed_price(site, cost)))
    for index, option in enumerate(options):
        at = site.at("costOptions", index)
        if any(other.id == option.cost_option_id for other in costs):
            at.fault(f"duplicate costOptionId {option.cost_option_id!r}")
        parts = []
        for position, part in enumerate(option.parts):
            at.at("parts", position, "resourceId").refer("resource", part.resource_id)
            at.at("parts", position, "amount").check_within(part.amount, 0, inf, _NEGATIVE_COST)
            parts.append((part.resource_id, at.at("parts", position, "amount").formula(part.amount)))
        costs.append(
            Cost(option.cost_option_id, tuple(parts), at.at("condition").condition(option.condition))
        )
    return tuple(costs)


def _usual_id(cost: dict[str, Source]) -> str:
    return "+".join(sorted(cost)) or FREE


def _fixed_price(site: Site, cost: dict[str, Source]) -> Price | None:
    rules = site.compiler.rules
    budgets = [mode.action_budget for mode in rules.pack.modes]
    if COST_CHANNEL in rules.pipelines or any(budget and budget.resource_id for budget in budgets):
        return None
    amounts = {
        name: multiplied(rules.resources[name], amount)
        for name, amount in sorted(cost.items())
        if name in rules.resources and not isinstance(amount, str) and abs(amount) <= LARGEST
    }
    return Price(_usual_id(cost), amounts, []) if len(amounts) == len(cost) else None


def compile_playable(
    site: Site, definition: Definition, type: str, destination: str | None, parts: dict[str, Site]
) -> None:
    """`parts` says where the cost, the targeting and the effects are written, if not at `site`."""
    spec: schema.Playable = definition.spec
    parameters: tuple[Parameter, ...] = ()
    effects = parts.get("effects", site).knowing("paid").at("effects")
    if targeting := spec.targeting:
        at = parts.get("targeting", site).at("targeting")
        at.at("min").check_within(targeting.min, 0, targeting.max, MIN_TO_MAX)
        is_single = targeting.min == 1 and targeting.max == 1
        bounds = (
            None if is_single else (at.at("min").formula(targeting.min), at.at("max").formula(targeting.max))
        )
        parameters = (
            Parameter("targetIds", at.at("from").selector(targeting.options), bounds, is_target=True),
        )
        effects = replace(effects.knowing("targets"), default_target="targets")
    costs = compile_costs(site, spec.cost, spec.cost_options, parts.get("cost"))
    block = effects.block([*compile_effects(effects, spec.effects), last_step(definition.key)])
    condition = site.at("condition").condition(spec.condition)
    action = Action(
        definition.key,
        definition.id,
        type,
        definition.tags,
        parameters,
        costs,
        condition,
        block,
        spec.limit,
        destination,
    )
    site.compiler.rules.actions[definition.key] = action
    site.declare("action", [definition.id])


def compile_action(site: Site, spec: schema.Action) -> None:
    key = definition_key("action", spec.action_id)
    site = replace(site, label=key)
    site.declare("tag", spec.tags)
    site.at("parameters").check_unique("field", [parameter.payload_field for parameter in spec.parameters])
    parameters, lists = [], []
    for index, parameter in enumerate(spec.parameters):
        at, name = site.at("parameters", index), parameter.payload_field
        if name in _OWN_FIELDS:
            at.at("field").fault(f"{name!r} is a field of every action")
        # A list by this name is the action's targets, as a card has them.
        if name != "targets" or parameter.max is None:
            at.at("field").check_variable(name)
        options = at.at("from").selector(parameter.options)
        if parameter.max is None:
            if parameter.min != 1:
                at.at("min").fault("min needs max")
            parameters.append(Parameter(name, options, None))
            site = site.knowing(name)
        else:
            at.at("min").check_within(parameter.min, 0, parameter.max, MIN_TO_MAX)
            bounds = at.at("min").formula(parameter.min), at.at("max").formula(parameter.max)
            parameters.append(Parameter(name, options, bounds))
            lists.append(name)
    effects = site.knowing("paid", *lists).at("effects")
    block = effects.block([*compile_effects(effects, spec.effects), last_step(key)])
    costs, condition = (
        compile_costs(site, spec.cost, spec.cost_options),
        site.at("condition").condition(spec.condition),
    )
    rules, tags = site.compiler.rules, frozenset(spec.tags)
    rules.actions[key] = Action(
        key, spec.action_id, spec.action_id, tags, tuple(parameters), costs, condition, block
    )
    rules.definitions[key] = Definition(key, "action", spec.action_id, spec, tags=tags)
