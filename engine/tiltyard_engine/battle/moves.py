"""What a move is made of: an actor's actions, their options and prices, and what forbids them."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar, TypeVarTuple

from msgspec import Struct

from tiltyard_engine.kernel import use_limits
from tiltyard_engine.kernel.queries import (
    action_tags,
    entities_in_force,
    is_suppressed,
    present_entities,
    tags_of,
    with_statuses,
)
from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.mechanics.choices import charge_for_options
from tiltyard_engine.mechanics.costs import price_of, why_unaffordable
from tiltyard_engine.mechanics.zones import contents
from tiltyard_engine.model.budget import (
    OPTION_WORK,
    STEP_WORK,
)
from tiltyard_engine.model.errors import ContentFault, OverBudget
from tiltyard_engine.model.references import Key
from tiltyard_engine.model.rows import Entity, Scope
from tiltyard_engine.model.rules import (
    ABILITIES,
    ENTITY_FIELDS,
    OFFERS,
    Action,
    Constraint,
    Cost,
    Parameter,
    Price,
)
from tiltyard_engine.model.state import CARD_STATUSES, EVERYONE, FLOW, STACK, commander_of
from tiltyard_engine.visibility.knowledge import visible_options
from tiltyard_protocol.commands import EXECUTE_ACTION, PLAY_CARD, TAKE_OFFER

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")
# What it costs to look at one action, whatever its formulas do.
_EACH_ACTION = 2 * OPTION_WORK

Memo = dict[object, tuple[Any, int]]
"""What several actions of one listing need alike, each with the work that it took."""


class UnfilledList(NamedTuple):
    """A list that the player has yet to fill."""

    parameter: Parameter
    options: list[object]
    minimum: int
    maximum: int


class Move(Struct, gc=False):
    action: Action
    scope: Scope
    price: Price
    unfilled_lists: tuple[UnfilledList, ...] = ()


def entities_for(tx: Transaction, actor: str, type: str) -> tuple[Key, ...]:
    """The entities that commands of this type can name. A pack's own action belongs to the actor."""
    if type not in ENTITY_FIELDS:
        return (actor,)
    zone = tx.mode.spec.cards.hand if type == PLAY_CARD else ABILITIES if type == EXECUTE_ACTION else OFFERS
    return contents(tx, actor, zone)


def action_of(tx: Transaction, actor: str, entity: Key, type: str) -> Action | None:
    """The entity's action of this type. A player cannot play a card that it cannot see, but the AI can."""
    if type not in ENTITY_FIELDS:
        return tx.rules.actions.get(f"action:{type}")
    row = tx.rows[entity]
    action = tx.rules.actions.get(row.definition)
    if action and action.type == type and (_sees(tx, actor, row) or tx.rows[actor].actor.automatic):
        return action
    return None


def _sees(tx: Transaction, actor: str, row: Entity) -> bool:
    return row.seen_by in (EVERYONE, actor) or row.seen_by == commander_of(tx.rows, actor)


def actions_of_type(tx: Transaction, actor: str, type: str) -> list[tuple[Key, Action]]:
    """The actions of a type that an actor has, each with the entity that it belongs to."""
    held = entities_for(tx, actor, type)
    return [(entity, action) for entity in held if (action := action_of(tx, actor, entity, type))]


def new_move_scope(tx: Transaction, actor: str, entity: Key) -> Scope:
    tx.charge(_EACH_ACTION)
    return {"self": entity, "source": actor, "target": actor}


def bind(scope: Scope, parameter: Parameter, picks: list[object]) -> None:
    if parameter.is_target:
        scope["targets"] = picks
        scope["target"] = picks[0] if picks else scope["source"]
    else:
        scope[parameter.field] = picks if parameter.bounds else picks[0]


def bind_first_options(tx: Transaction, action: Action, scope: Scope) -> bool:
    """For when no player picks. The targets are left alone. Return False if a parameter has no option."""
    for parameter in action.parameters:
        if not parameter.is_target and parameter.field not in scope:
            _, options, minimum, _ = options_and_bounds(tx, parameter, scope)
            if not (options or parameter.bounds):
                return False
            bind(scope, parameter, options[:minimum])
    return True


def _remembered(
    tx: Transaction, memo: Memo, key: object, work: Callable[[*Arguments], T], *arguments: *Arguments
) -> T:
    """It is paid for each time, so that an action costs the same whichever others are listed with it."""
    if known := memo.get(key):
        tx.charge(known[1])
    else:
        work_left = tx.work_left
        known = memo[key] = work(*arguments), work_left - tx.work_left
    result: T = known[0]
    return result


def options_of(tx: Transaction, parameter: Parameter, scope: Scope, memo: Memo | None = None) -> list[object]:
    """The caller must not change the list."""
    if memo is None or not parameter.shared_as:
        options = _all_options(tx, parameter, scope)
    else:
        # Those who are listed together have one side and one viewer.
        key = parameter.shared_as, scope["source"] if parameter.reads_source else "", len(scope)
        options = _remembered(tx, memo, key, _all_options, tx, parameter, scope)
    if parameter.is_target and tx.rules.has_target_constraints:
        forbidden = _forbidden_targets(tx, scope, {} if memo is None else memo)
        options = [option for option in options if option not in forbidden]
    # A card is never its own target, since playing it moves it.
    if parameter.is_target and scope["self"] in options:
        return [option for option in options if option != scope["self"]]
    return options


def _all_options(tx: Transaction, parameter: Parameter, scope: Scope) -> list[object]:
    options = parameter.options(tx, scope)
    charge_for_options(tx, options, len(scope))
    options = visible_options(tx, scope["source"], options)
    return present_entities(tx, options) if parameter.is_target and not parameter.admits_fallen else options


def options_and_bounds(
    tx: Transaction, parameter: Parameter, scope: Scope, memo: Memo | None = None
) -> UnfilledList:
    options = options_of(tx, parameter, scope, memo)
    if parameter.bounds is None:
        return UnfilledList(parameter, options, 1, 1)
    minimum, maximum = parameter.bounds
    return UnfilledList(parameter, options, max(0, minimum(tx, scope)), min(maximum(tx, scope), len(options)))


def prices_of(
    tx: Transaction, action: Action, scope: Scope, costs: Sequence[Cost]
) -> list[Price | str | ContentFault]:
    """For each of these ways to pay: its price, or why the action cannot be paid for in that way."""
    if not action.condition and len(costs) == 1 and costs[0].fixed:
        # The usual case, in which no formula runs and so nothing can fault.
        return [why_unaffordable(tx, costs[0].fixed, scope["source"]) or costs[0].fixed]
    if action.condition and (holds := result_or_fault(tx, action.condition, tx, scope)) is not True:
        return [holds or "its condition does not hold"]
    return [result_or_fault(tx, _price, tx, action, cost, scope) for cost in costs]


def result_or_fault(
    tx: Transaction, work: Callable[[*Arguments], T], *arguments: *Arguments
) -> T | ContentFault:
    """The work's result, or the fault that it ran into. With the budget spent, nothing more can be tried."""
    try:
        return work(*arguments)
    except OverBudget:
        raise
    except ContentFault as fault:
        tx.charge(4 * OPTION_WORK)
        return fault


def _price(tx: Transaction, action: Action, cost: Cost, scope: Scope) -> Price | str:
    if cost.condition and not cost.condition(tx, scope):
        return "that way to pay is not open"
    price = price_of(tx, action, cost, scope)
    return why_unaffordable(tx, price, scope["source"]) or price


def obstacle_to(tx: Transaction, action: Action, scope: Scope, memo: Memo | None = None) -> str | None:
    """Why the action is illegal whatever its parameters are, or None."""
    entity, mode = scope["self"], tx.mode
    if action.type == TAKE_OFFER:
        return None
    flow, priority, budget = tx.rows[FLOW], mode.spec.priority, mode.spec.action_budget
    if priority and flow.window:
        tx.charge(len(priority.response_tags))
        if priority.response_tags and action_tags(tx, action, entity).isdisjoint(priority.response_tags):
            return "it cannot answer a pending action"
        if len(tx.members(STACK)) >= priority.max_depth:
            return "the stack is full"
    elif budget and budget.kind == "Count" and mode.budget and flow.actions_taken >= mode.budget(tx, scope):
        return "no action is left this turn"
    if action.limit and use_limits.times_used(tx, entity, action.id, action.limit) >= action.limit.times:
        return f"it is used up for this {action.limit.per.lower()}"
    if not tx.rules.has_constraints:
        return None
    return _forbidding_constraint_reason(tx, action, scope, {} if memo is None else memo)


def _with_constraints(tx: Transaction, entities: list[Key]) -> list[Key]:
    rows, definitions = tx.rows, tx.rules.definitions
    return [
        one
        for one in entities
        if definitions[rows[one].definition].constraints and not is_suppressed(tx, one)
    ]


def _constraining(tx: Transaction, actor: str) -> list[Key]:
    return _with_constraints(tx, entities_in_force(tx, [actor], actor))


def _constraints_on(
    tx: Transaction, type: str, tags: frozenset[str], scope: Scope, memo: Memo, on_targets: bool
) -> Iterator[tuple[Constraint, Scope]]:
    """Those that match an action, each with the scope of its formulas."""
    entity, actor = scope["self"], scope["source"]
    holders = _remembered(tx, memo, actor, _constraining, tx, actor)
    if CARD_STATUSES in tx.rows or tx.definition(entity).constraints:
        holders = [*dict.fromkeys(holders + _with_constraints(tx, with_statuses(tx, [entity])))]
    for holder in holders:
        for constraint in tx.definition(holder).constraints:
            spec, condition = constraint.spec, constraint.condition
            tx.charge(STEP_WORK + len(spec.tags) + len(spec.action_types))
            if (
                (constraint.targets is not None) == on_targets
                and (not spec.action_types or type in spec.action_types)
                and not (spec.tags and tags.isdisjoint(spec.tags))
            ):
                inner = {**scope, "self": holder, "card": entity}
                if not condition or condition(tx, inner):
                    yield constraint, inner


def _forbidding_constraint_reason(tx: Transaction, action: Action, scope: Scope, memo: Memo) -> str | None:
    tags = action_tags(tx, action, scope["self"])
    for constraint, inner in _constraints_on(tx, action.type, tags, scope, memo, on_targets=False):
        if not _sees(tx, scope["source"], tx.rows[inner["self"]]):
            return "a hidden card forbids it"
        reason = constraint.spec.reason or f"{tx.definition(inner['self']).display_name} forbids it"
        tx.charge(len(reason))
        return reason
    return None


def _forbidden_targets(tx: Transaction, scope: Scope, memo: Memo) -> set[object]:
    entity = scope["self"]
    type = PLAY_CARD if tx.definition(entity).kind == "card" else EXECUTE_ACTION
    matching = _constraints_on(tx, type, tags_of(tx, entity), scope, memo, on_targets=True)
    return {target for one, inner in matching if one.targets for target in one.targets(tx, inner)}
