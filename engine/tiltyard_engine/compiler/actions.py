"""Compiles what can be played: cards, abilities and a pack's own actions."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import inf
from typing import NamedTuple

from tiltyard_content.schema import entities as schema
from tiltyard_content.schema.base import Formula as Source
from tiltyard_content.schema.resources import CostOption
from tiltyard_engine.battle.resolution import last_step
from tiltyard_engine.compiler.context import MIN_TO_MAX, CompileContext, CompiledFormula
from tiltyard_engine.compiler.effects import compile_effects
from tiltyard_engine.compiler.effects.compilation import compile_in_sequence
from tiltyard_engine.compiler.formula import results, types
from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.mechanics.calculation import COST_CHANNEL
from tiltyard_engine.model.resources import apply_cost_multiplier
from tiltyard_engine.model.rows import Scope
from tiltyard_engine.model.rules import (
    ENTITY_FIELDS,
    Action,
    Cost,
    Definition,
    Formula,
    Parameter,
    Price,
    Rules,
    Step,
    definition_key,
)
from tiltyard_engine.model.values import MAX_NUMBER
from tiltyard_protocol.commands import PLAY_CARD, TAKE_OFFER

FREE = "free"
_NEGATIVE_COST = "a cost is never below 0; gain with an effect"
# It is only read as `paid.id`.
_PAID = {"paid": types.ANY}
_OWN_FIELDS = ("actorId", "costOptionId")
# Those of a card's or an ability's payload, and of the form in which a view shows it while it is pending.
_CARD_FIELDS = (*ENTITY_FIELDS.values(), "targetIds", "type", "entityId", "definitionId")


class Layer(NamedTuple):
    """One of those that give the fields of a play: each trait, and last the definition itself."""

    spec: schema.Trait | schema.Playable | schema.Action
    context: CompileContext
    # Where the fields that an upgrade has replaced are written.
    upgraded: Mapping[str, CompileContext] = {}

    def at(self, variables: Mapping[str, types.Type], field: str, *parts: str | int) -> CompileContext:
        return self.upgraded.get(field, self.context).with_variables(variables).at(field, *parts)


def compile_costs(context: CompileContext, cost: dict[str, Source]) -> tuple[Cost, ...]:
    """For what has only one way to pay."""
    return (_default_cost(context, cost, {name: context.at("cost", name) for name in cost}),)


def _default_cost(
    context: CompileContext, cost: dict[str, Source], places: Mapping[str, CompileContext]
) -> Cost:
    for name, amount in cost.items():
        places[name].refer("resource", name)
        places[name].check_within(amount, 0, inf, _NEGATIVE_COST)
    parts = tuple([(name, places[name].formula(amount)) for name, amount in sorted(cost.items())])
    return Cost(_default_cost_id(cost), parts, None, _fixed_price(context, cost))


def _costs(layers: Sequence[Layer], variables: Mapping[str, types.Type]) -> tuple[Cost, ...]:
    cost = {name: amount for layer in layers for name, amount in layer.spec.cost.items()}
    places = {name: layer.at(variables, "cost", name) for layer in layers for name in layer.spec.cost}
    has_options = any(layer.spec.cost_options for layer in layers)
    costs = [_default_cost(layers[-1].context, cost, places)] if cost or not has_options else []
    for layer in layers:
        for index, option in enumerate(layer.spec.cost_options):
            here = layer.at(variables, "costOptions", index)
            if any(other.id == option.cost_option_id for other in costs):
                here.fault(f"duplicate costOptionId {option.cost_option_id!r}")
            costs.append(_cost_option(here, option))
    return tuple(costs)


def _cost_option(context: CompileContext, option: CostOption) -> Cost:
    parts = []
    for index, part in enumerate(option.parts):
        context.at("parts", index, "resourceId").refer("resource", part.resource_id)
        context.at("parts", index, "amount").check_within(part.amount, 0, inf, _NEGATIVE_COST)
        parts.append((part.resource_id, context.at("parts", index, "amount").formula(part.amount)))
    return Cost(option.cost_option_id, tuple(parts), context.at("condition").condition(option.condition))


def _default_cost_id(cost: dict[str, Source]) -> str:
    return "+".join(sorted(cost)) or FREE


def _fixed_price(context: CompileContext, cost: dict[str, Source]) -> Price | None:
    rules = context.compiler.rules
    budgets = [mode.action_budget for mode in rules.pack.modes]
    if COST_CHANNEL in rules.pipelines or any(budget and budget.resource_id for budget in budgets):
        return None
    amounts = {
        name: apply_cost_multiplier(rules.resources[name], amount)
        for name, amount in sorted(cost.items())
        if name in rules.resources and not isinstance(amount, str) and abs(amount) <= MAX_NUMBER
    }
    return Price(_default_cost_id(cost), amounts, []) if len(amounts) == len(cost) else None


def compile_playable(definition: Definition, type: str, layers: Sequence[Layer]) -> None:
    spec, context = definition.playable, layers[-1].context
    parameters, singles, lists = _parameters(layers, _CARD_FIELDS)
    if targeting := spec.targeting:
        aiming = [layer for layer in layers if getattr(layer.spec, "targeting", None)]
        here = aiming[-1].at(singles, "targeting")
        here.at("min").check_within(targeting.min, 0, targeting.max, MIN_TO_MAX)
        is_single = targeting.min == 1 and targeting.max == 1
        options = here.at("from").compile(targeting.options, results.ENTITIES)
        bounds = None if is_single else _bounds(here, targeting.min, targeting.max)
        admits_fallen = not options.reads.isdisjoint(["fallen", "alive"])
        parameters.append(_parameter("targetIds", options, bounds, True, admits_fallen))
        # With no pick, and in a formula that runs before the picks, `target` is the source.
        singles["target"] = types.union(types.ACTOR, types.Type(options.type.kinds & types.IS_REFERENCE))
        lists["targets"] = types.list_of(singles["target"])
    with context.collecting_reads() as reads:
        costs = _costs(layers, singles)
        conditions = [layer.at(singles, "condition").condition(layer.spec.condition) for layer in layers]
    steps = _effects(layers, singles | _PAID | lists, "targets" if targeting else "target")
    block = context.at("effects").block([*steps, last_step(definition.key)])
    action = Action(
        definition.key,
        definition.id,
        type,
        definition.tags,
        tuple(parameters),
        costs,
        _all_of([condition for condition in conditions if condition]),
        block,
        spec.limit,
        spec.destination if isinstance(spec, schema.Card) else None,
        isinstance(spec, schema.Card) and spec.face_down,
        _prices_each_option(parameters, reads),
    )
    context.compiler.rules.actions[definition.key] = action
    context.declare("action", [definition.id])
    context.declare("card or ability", [definition.id])


def _effects(layers: Sequence[Layer], variables: Mapping[str, types.Type], default_target: str) -> list[Step]:
    lists = [(layer.at(variables, "effects"), layer.spec.effects) for layer in layers]
    for layer in layers:
        if isinstance(layer.spec, schema.Trait):
            lists.append((layer.at(variables, "afterEffects"), layer.spec.after_effects))
    return compile_in_sequence([(replace(here, default_target=default_target), one) for here, one in lists])


def _all_of(conditions: Sequence[Formula]) -> Formula | None:
    def all_hold(tx: Transaction, scope: Scope) -> bool:
        return all(condition(tx, scope) for condition in conditions)

    return all_hold if len(conditions) > 1 else next(iter(conditions), None)


def _parameter(
    field: str,
    options: CompiledFormula,
    bounds: tuple[Formula, Formula] | None,
    is_target: bool = False,
    admits_fallen: bool = False,
) -> Parameter:
    variables = {word for word in options.reads if word.startswith("$")}
    shared_as = f"{is_target} {options.python}" if variables <= {"$source"} else ""
    return Parameter(field, options.run, bounds, is_target, admits_fallen, shared_as, "$source" in variables)


def _prices_each_option(parameters: list[Parameter], reads: set[str]) -> bool:
    """`reads` are the words of the action's condition and costs."""
    last = parameters[-1] if parameters else None
    return not last or last.bounds is not None or ("$target" if last.is_target else f"${last.field}") in reads


def _bounds(context: CompileContext, minimum: Source, maximum: Source) -> tuple[Formula, Formula]:
    return context.at("min").formula(minimum, results.COUNT), context.at("max").formula(
        maximum, results.COUNT
    )


def _parameters(
    layers: Sequence[Layer], card_fields: tuple[str, ...] = ()
) -> tuple[list[Parameter], dict[str, types.Type], dict[str, types.Type]]:
    """The parameters, the types of the single ones and those of the lists.
    `card_fields` are those that the payload of a card or an ability has already."""
    written = [(layer, index, one) for layer in layers for index, one in enumerate(layer.spec.parameters)]
    parameters, singles, lists = [], dict[str, types.Type](), {}
    for layer, index, spec in written:
        here, name = layer.at(singles, "parameters", index), spec.payload_field
        if name in singles or name in lists:
            here.fault(f"duplicate field {name!r}")
        if name in _OWN_FIELDS or name in card_fields:
            here.at("field").fault(f"{name!r} is a field of every action")
        # A list by this name is an action's targets, as a card has them.
        if name != "targets" or spec.max is None or card_fields:
            here.at("field").check_variable(name)
        options = here.at("from").compile(spec.options, results.OPTIONS)
        if spec.max is None:
            if spec.min != 1:
                here.at("min").fault("min needs max")
            parameters.append(_parameter(name, options, None))
            singles[name] = options.type
        else:
            here.at("min").check_within(spec.min, 0, spec.max, MIN_TO_MAX)
            parameters.append(_parameter(name, options, _bounds(here, spec.min, spec.max)))
            lists[name] = types.list_of(options.type)
    return parameters, singles, lists


def compile_action(context: CompileContext, spec: schema.Action) -> None:
    key = definition_key("action", spec.action_id)
    context = replace(context, label=key)
    context.declare("tag", spec.tags)
    layers = [Layer(spec, context)]
    parameters, singles, lists = _parameters(layers)
    context = context.with_variables(singles)
    effects = context.with_variables(_PAID | lists).at("effects")
    block = effects.block([*compile_effects(effects, spec.effects), last_step(key)])
    with context.collecting_reads() as reads:
        costs = _costs(layers, singles)
        condition = context.at("condition").condition(spec.condition)
    rules, tags = context.compiler.rules, frozenset(spec.tags)
    rules.actions[key] = Action(
        key,
        spec.action_id,
        spec.action_id,
        tags,
        tuple(parameters),
        costs,
        condition,
        block,
        prices_each_option=_prices_each_option(parameters, reads),
    )
    rules.definitions[key] = Definition(key, "action", spec.action_id, spec, tags=tags)


def note_prices_by_target(rules: Rules) -> None:
    """Where an influence, a binding or an action budget may read the target, each has its own price."""
    pipeline = rules.pipelines.get(COST_CHANNEL)
    budgets = [mode.action_budget for mode in rules.pack.modes]
    if any(budget and budget.resource_id and isinstance(budget.amount, str) for budget in budgets) or (
        pipeline and (pipeline.reads_target or any(one.scope == "Target" for one in pipeline.bindings))
    ):
        for action in rules.actions.values():
            action.prices_each_option |= any(parameter.is_target for parameter in action.parameters)


def add_unnamed_costs(rules: Rules) -> None:
    """A cost that does not name a resource is a cost of 0 of it, which an influence can raise.

    That holds for an influence that requires the resource's tag. One that names no resource raises a free
    card's cost only where all cards cost the same resource. Offers, and their money, are left out of it.
    """
    pipeline = rules.pipelines.get(COST_CHANNEL)
    if pipeline is None:
        return
    influences = [
        one.spec for each in rules.definitions.values() for one in each.influences.get(COST_CHANNEL, ())
    ]
    required = {tag for spec in (*influences, *pipeline.bindings) for tag in spec.required_tags}
    offers = [action for action in rules.actions.values() if action.type == TAKE_OFFER]
    moves = [action for action in rules.actions.values() if action.type != TAKE_OFFER]
    money = _resources_paid(offers) - _resources_paid(moves)
    raisable = {name: f"resource.{name}" for name in sorted(rules.resources.keys() - money)}
    raisable = {name: tag for name, tag in raisable.items() if tag in required}
    cards = [one for one in rules.definitions.values() if one.kind == "card" and not one.upgrade]
    card_resources = {name for card in cards for name in card.playable.cost}
    for action in moves:
        is_free_card = action.type == PLAY_CARD and not _resources_paid([action])
        implied = dict.fromkeys(card_resources, "") if is_free_card and len(card_resources) == 1 else {}
        action.costs = tuple([replace(cost, unnamed=raisable | implied) for cost in action.costs])


def _resources_paid(actions: list[Action]) -> set[str]:
    return {name for action in actions for cost in action.costs for name, _ in cost.parts}
