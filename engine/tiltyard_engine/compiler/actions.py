"""Compiles what can be played: cards, abilities and a pack's own actions."""

from dataclasses import replace
from math import inf

from tiltyard_content.schema import entities as schema
from tiltyard_content.schema.base import Formula as Source
from tiltyard_content.schema.resources import CostOption
from tiltyard_engine.battle.resolution import last_step
from tiltyard_engine.compiler.context import MIN_TO_MAX, CompileContext, CompiledFormula
from tiltyard_engine.compiler.effects import compile_effects
from tiltyard_engine.compiler.formula import results, types
from tiltyard_engine.mechanics.calculation import COST_CHANNEL
from tiltyard_engine.model.resources import apply_cost_multiplier
from tiltyard_engine.model.rules import (
    ENTITY_FIELDS,
    Action,
    Cost,
    Definition,
    Formula,
    Parameter,
    Price,
    Rules,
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


def compile_costs(
    context: CompileContext,
    cost: dict[str, Source],
    options: tuple[CostOption, ...] = (),
    cost_context: CompileContext | None = None,
) -> tuple[Cost, ...]:
    """`cost_context` is where `cost` is written, if not at `context`."""
    costs = []
    if cost or not options:
        cost_context = (cost_context or context).at("cost")
        cost_context.refer_each("resource", cost)
        for name, amount in cost.items():
            cost_context.at(name).check_within(amount, 0, inf, _NEGATIVE_COST)
        costs.append(
            Cost(
                _default_cost_id(cost), tuple(cost_context.formulas(cost)), None, _fixed_price(context, cost)
            )
        )
    for index, option in enumerate(options):
        here = context.at("costOptions", index)
        if any(other.id == option.cost_option_id for other in costs):
            here.fault(f"duplicate costOptionId {option.cost_option_id!r}")
        parts = []
        for position, part in enumerate(option.parts):
            here.at("parts", position, "resourceId").refer("resource", part.resource_id)
            here.at("parts", position, "amount").check_within(part.amount, 0, inf, _NEGATIVE_COST)
            parts.append((part.resource_id, here.at("parts", position, "amount").formula(part.amount)))
        costs.append(
            Cost(option.cost_option_id, tuple(parts), here.at("condition").condition(option.condition))
        )
    return tuple(costs)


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


def compile_playable(
    context: CompileContext,
    definition: Definition,
    type: str,
    destination: str | None,
    parts: dict[str, CompileContext],
) -> None:
    """`parts` says where the cost, the targeting and the effects are written, if not at `context`."""
    spec = definition.playable
    parameters, singles, lists = _parameters(context, spec.parameters, _CARD_FIELDS)
    context = context.with_variables(singles)
    parts = {name: part.with_variables(singles) for name, part in parts.items()}
    effects = parts.get("effects", context).with_variables(_PAID | lists).at("effects")
    if targeting := spec.targeting:
        here = parts.get("targeting", context).at("targeting")
        here.at("min").check_within(targeting.min, 0, targeting.max, MIN_TO_MAX)
        is_single = targeting.min == 1 and targeting.max == 1
        options = here.at("from").compile(targeting.options, results.ENTITIES)
        bounds = None if is_single else _bounds(here, targeting.min, targeting.max)
        admits_fallen = not options.reads.isdisjoint(["fallen", "alive"])
        parameters.append(_parameter("targetIds", options, bounds, True, admits_fallen))
        # With no pick, and in a formula that runs before the picks, `target` is the source.
        aimed = {"target": types.union(types.ACTOR, types.Type(options.type.kinds & types.IS_REFERENCE))}
        context, parts = (
            context.with_variables(aimed),
            {name: part.with_variables(aimed) for name, part in parts.items()},
        )
        effects = effects.with_variables(aimed | {"targets": types.list_of(aimed["target"])})
        effects = replace(effects, default_target="targets")
    with context.collecting_reads() as reads:
        costs = compile_costs(context, spec.cost, spec.cost_options, parts.get("cost"))
        condition = context.at("condition").condition(spec.condition)
    block = effects.block([*compile_effects(effects, spec.effects), last_step(definition.key)])
    action = Action(
        definition.key,
        definition.id,
        type,
        definition.tags,
        tuple(parameters),
        costs,
        condition,
        block,
        spec.limit,
        destination,
        isinstance(spec, schema.Card) and spec.face_down,
        _prices_each_option(parameters, reads),
    )
    context.compiler.rules.actions[definition.key] = action
    context.declare("action", [definition.id])
    context.declare("card or ability", [definition.id])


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
    context: CompileContext, specs: tuple[schema.Parameter, ...], card_fields: tuple[str, ...] = ()
) -> tuple[list[Parameter], dict[str, types.Type], dict[str, types.Type]]:
    """The parameters, the types of the single ones and those of the lists.
    `card_fields` are those that the payload of a card or an ability has already."""
    context.at("parameters").check_unique("field", [spec.payload_field for spec in specs])
    parameters, singles, lists = [], dict[str, types.Type](), {}
    for index, spec in enumerate(specs):
        here, name = context.with_variables(singles).at("parameters", index), spec.payload_field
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
    parameters, singles, lists = _parameters(context, spec.parameters)
    context = context.with_variables(singles)
    effects = context.with_variables(_PAID | lists).at("effects")
    block = effects.block([*compile_effects(effects, spec.effects), last_step(key)])
    with context.collecting_reads() as reads:
        costs = compile_costs(context, spec.cost, spec.cost_options)
        condition = context.at("condition").condition(spec.condition)
    rules, tags = context.compiler.rules, frozenset(spec.tags)
    rules.actions[key] = Action(
        key, spec.action_id, spec.action_id, tags, tuple(parameters), costs, condition, block
    )
    rules.actions[key].prices_each_option = _prices_each_option(parameters, reads)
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
    card_resources = {name for card in rules.pack.cards for name in card.cost}
    for action in moves:
        is_free_card = action.type == PLAY_CARD and not _resources_paid([action])
        implied = dict.fromkeys(card_resources, "") if is_free_card and len(card_resources) == 1 else {}
        action.costs = tuple([replace(cost, unnamed=raisable | implied) for cost in action.costs])


def _resources_paid(actions: list[Action]) -> set[str]:
    return {name for action in actions for cost in action.costs for name, _ in cost.parts}
