"""The moves that an actor has with its cards, abilities, offers and a pack's own actions."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar, TypeVarTuple

from msgspec import Struct

from tiltyard_engine.kernel import use_limits
from tiltyard_engine.kernel.queries import (
    action_tags,
    entities_in_force,
    is_suppressed,
    present_entities,
    sharing_turn,
    turn_owner,
)
from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.mechanics.choices import charge_for_options, choose_field
from tiltyard_engine.mechanics.costs import price_of, why_unaffordable
from tiltyard_engine.mechanics.zones import contents
from tiltyard_engine.model.budget import (
    LISTING_RESERVE,
    LISTING_SHARED,
    MAX_COMBINATIONS,
    MAX_WORK,
    OPTION_WORK,
    SCAN_WORK,
    STEP_WORK,
)
from tiltyard_engine.model.errors import ContentFault, OverBudget
from tiltyard_engine.model.references import Key
from tiltyard_engine.model.rows import Entity, Scope
from tiltyard_engine.model.rules import ABILITIES, ENTITY_FIELDS, OFFERS, Action, Cost, Parameter, Price
from tiltyard_engine.model.state import EVERYONE, FLOW, STACK, commander_of
from tiltyard_engine.visibility.fault_messages import report_fault
from tiltyard_engine.visibility.knowledge import to_wire_value, visible_options
from tiltyard_protocol.commands import EXECUTE_ACTION, PLAY_CARD, TAKE_OFFER
from tiltyard_protocol.patch import Json
from tiltyard_protocol.prompts import LegalAction

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")
# What it costs to look at one action, whatever its formulas do.
_EACH_ACTION = 2 * OPTION_WORK
# The AI never passes over an action that takes less than this to list.
_ORDINARY_ACTION = 10_000
_NO_TARGET = "it has no target"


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


class ActionMoves(Struct, gc=False):
    """One action of one entity, with every way to take it now."""

    actor: str
    entity: Key
    action: Action
    moves: list[Move]
    # With no moves: what the rules have against it, or the fault of content that left it none.
    obstacle: str | ContentFault = ""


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


def acting_together(tx: Transaction, actor: str) -> list[str]:
    """The actors whose moves are listed with this one's: those that share a turn in a battle."""
    return sharing_turn(tx, turn_owner(tx, actor)) if tx.in_battle else [actor]


def actions_of_type(tx: Transaction, actor: str, type: str) -> list[tuple[Key, Action]]:
    """The actions of a type that an actor has, each with the entity that it belongs to."""
    held = entities_for(tx, actor, type)
    return [(entity, action) for entity in held if (action := action_of(tx, actor, entity, type))]


def share_of_work(tx: Transaction, actor: str, types: Sequence[str]) -> int:
    """The work that each of an actor's actions may take to list, whatever the others take."""
    counts = [len(entities_for(tx, one, type)) for one in acting_together(tx, actor) for type in types]
    return LISTING_SHARED // (sum(counts) or 1)


def fits_smallest_share(tx: Transaction, work: int, types: Sequence[str]) -> bool:
    """Whether a move that took this much to check is sure to be listed within its `share_of_work`.
    Listing it takes at most twice as much, and each action belongs to a row, or to an actor and a type."""
    return 2 * work * (len(tx.rows) + len(types) * len(tx.actors)) <= LISTING_SHARED


def list_actions(tx: Transaction, actor: str, types: Sequence[str]) -> list[ActionMoves]:
    """An action that needs more than its share of the work draws on a common reserve. So an expensive
    action cannot keep a cheap one from being listed, and a cheap one can be checked without the rest."""
    actions = [
        (one, entity, action)
        for one in acting_together(tx, actor)
        for type in types
        for entity, action in actions_of_type(tx, one, type)
    ]
    return _list_each(tx, actions, share_of_work(tx, actor, types), LISTING_RESERVE)


def moves_for_ai(tx: Transaction, actor: str, actions: Sequence[tuple[Key, Action]]) -> list[Move]:
    """The AI may decide many times in one command, so it has less to list with as the budget runs down.
    It then passes over an expensive action, and the game does not stall."""
    share = max(_ORDINARY_ACTION, tx.work_left // 16 // (len(actions) or 1))
    reserve = max(0, min(LISTING_RESERVE, tx.work_left - MAX_WORK // 3))
    listed = _list_each(tx, [(actor, *pair) for pair in actions], share, reserve)
    return [move for one in listed for move in one.moves]


def _list_each(
    tx: Transaction, actions: Sequence[tuple[str, Key, Action]], share: int, reserve: int
) -> list[ActionMoves]:
    found = []
    for actor, entity, action in actions:
        before = tx.work_left
        found.append(list_action(tx, actor, entity, action, share + reserve))
        reserve -= max(0, before - tx.work_left - share)
    return found


def list_action(tx: Transaction, actor: str, entity: Key, action: Action, work_limit: int) -> ActionMoves:
    listed, work_left = ActionMoves(actor, entity, action, []), tx.work_left
    tx.work_left = work_limit
    try:
        _find_moves(tx, listed, new_move_scope(tx, actor, entity))
    except ContentFault as fault:
        listed.moves = []
        _note_fault(tx, listed, fault)
    spent, tx.work_left = work_limit - max(tx.work_left, 0), work_left
    tx.charge(spent)
    return listed


def new_move_scope(tx: Transaction, actor: str, entity: Key) -> Scope:
    tx.charge(_EACH_ACTION)
    return {"self": entity, "source": actor, "target": actor}


def _find_moves(tx: Transaction, listed: ActionMoves, scope: Scope) -> None:
    """Fill in `listed`. A fault for one target or way to pay does not remove the others."""
    action = listed.action
    if reason := obstacle_to(tx, action, scope):
        listed.obstacle = reason
        return
    listed.obstacle = _NO_TARGET
    for bound, unfilled_lists in _bindings(tx, listed, scope):
        for price in prices_of(tx, action, bound, action.costs):
            if isinstance(price, Price):
                listed.moves.append(Move(action, bound, price, unfilled_lists))
            elif isinstance(price, ContentFault):
                _note_fault(tx, listed, price)
            elif listed.obstacle == _NO_TARGET:
                listed.obstacle = price
    if len(listed.moves) > MAX_COMBINATIONS:
        raise _too_many()
    if not action.is_simple:
        for move in listed.moves:
            # A text is charged once as an option, and then goes into the payload of every combination.
            texts = [len(text) for pair in move.scope.items() for text in pair if isinstance(text, str)]
            tx.charge(OPTION_WORK // 2 + SCAN_WORK * len(move.scope) + sum(texts))
            for unfilled in move.unfilled_lists:
                charge_for_options(tx, unfilled.options)


def _note_fault(tx: Transaction, listed: ActionMoves, fault: ContentFault) -> None:
    fault.place = fault.place or (listed.action.key, listed.entity)
    # Without its traceback, which would keep the transaction's rows alive.
    listed.obstacle = fault.with_traceback(None)
    report_fault(tx, fault)


def _too_many() -> ContentFault:
    return ContentFault(f"more than {MAX_COMBINATIONS} combinations of parameters")


def _bindings(
    tx: Transaction, listed: ActionMoves, scope: Scope
) -> list[tuple[Scope, tuple[UnfilledList, ...]]]:
    """A scope for each combination of the single parameters, with the lists that are left open."""
    bindings: list[tuple[Scope, tuple[UnfilledList, ...]]] = [(scope, ())]
    for parameter in listed.action.parameters:
        so_far, bindings = bindings, []
        for scope, unfilled_lists in so_far:
            unfilled = _attempt(tx, options_and_bounds, tx, parameter, scope)
            if isinstance(unfilled, ContentFault):
                _note_fault(tx, listed, unfilled)
                continue
            options = unfilled.options
            if parameter.bounds:
                if unfilled.minimum <= unfilled.maximum:
                    bindings.append((scope, (*unfilled_lists, unfilled)))
                continue
            if len(bindings) + len(options) > MAX_COMBINATIONS:
                raise _too_many()
            for option in options:
                bound = scope.copy()
                bind(bound, parameter, [option])
                bindings.append((bound, unfilled_lists))
    return bindings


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


def options_of(tx: Transaction, parameter: Parameter, scope: Scope) -> list[object]:
    options = parameter.options(tx, scope)
    charge_for_options(tx, options, len(scope))
    options = visible_options(tx, scope["source"], options)
    if not parameter.is_target:
        return options
    # A card is never its own target, since playing it moves it.
    if scope["self"] in options:
        options.remove(scope["self"])
    return options if parameter.admits_fallen else present_entities(tx, options)


def options_and_bounds(tx: Transaction, parameter: Parameter, scope: Scope) -> UnfilledList:
    options = options_of(tx, parameter, scope)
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
    if action.condition and (holds := _attempt(tx, action.condition, tx, scope)) is not True:
        return [holds or "its condition does not hold"]
    return [_attempt(tx, _price, tx, action, cost, scope) for cost in costs]


def _attempt(tx: Transaction, work: Callable[[*Arguments], T], *arguments: *Arguments) -> T | ContentFault:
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


def obstacle_to(tx: Transaction, action: Action, scope: Scope) -> str | None:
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
    return _forbidding_constraint_reason(tx, action, scope) if tx.rules.has_constraints else None


def _forbidding_constraint_reason(tx: Transaction, action: Action, scope: Scope) -> str | None:
    tags, actor = action_tags(tx, action, scope["self"]), scope["source"]
    for holder in entities_in_force(tx, [actor], scope["self"]):
        definition = tx.definition(holder)
        if not definition.constraints or is_suppressed(tx, holder):
            continue
        for constraint in definition.constraints:
            spec, condition = constraint.spec, constraint.condition
            tx.charge(STEP_WORK + len(spec.tags) + len(spec.action_types))
            if (
                (not spec.action_types or action.type in spec.action_types)
                and not (spec.tags and tags.isdisjoint(spec.tags))
                and (not condition or condition(tx, {**scope, "self": holder, "card": scope["self"]}))
            ):
                if not _sees(tx, actor, tx.rows[holder]):
                    return "a hidden card forbids it"
                reason = spec.reason or f"{definition.display_name} forbids it"
                tx.charge(len(reason))
                return reason
    return None


def payload_of(tx: Transaction, action: Action, scope: Scope, cost_option: str) -> Json:
    """The fields of the parameters that are bound in `scope`."""
    payload = {"actorId": scope["source"]}
    if field := ENTITY_FIELDS.get(action.type):
        payload[field] = action.id if action.type == EXECUTE_ACTION else tx.rows[scope["self"]].handle
    for parameter in action.parameters:
        value = scope.get("targets" if parameter.is_target else parameter.field)
        if isinstance(value, list):
            payload[parameter.field] = [to_wire_value(tx, item) for item in value]
        elif value is not None:
            payload[parameter.field] = to_wire_value(tx, value)
    if len(action.costs) > 1:
        payload["costOptionId"] = cost_option
    return payload


def to_legal_action(tx: Transaction, move: Move) -> LegalAction:
    legal: LegalAction = {
        "type": move.action.type,
        "payload": payload_of(tx, move.action, move.scope, move.price.option),
    }
    if move.unfilled_lists:
        legal["choose"] = [
            choose_field(tx, unfilled.parameter.field, *unfilled[1:]) for unfilled in move.unfilled_lists
        ]
    return legal
