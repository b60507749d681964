"""The moves that an actor has with its cards, abilities, offers and a pack's own actions."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from msgspec import Struct

from tiltyard_engine.kernel import use_limits
from tiltyard_engine.kernel.queries import action_tags, in_force, present
from tiltyard_engine.kernel.transaction import Game
from tiltyard_engine.mechanics.choices import charge_for_options, wire_form
from tiltyard_engine.mechanics.costs import quote, why_unaffordable
from tiltyard_engine.mechanics.zones import contents
from tiltyard_engine.model.budget import (
    LISTING_RESERVE,
    LISTING_SHARED,
    MOST_COMBINATIONS,
    OPTION,
    SCAN,
    STEP,
)
from tiltyard_engine.model.errors import ContentFault, OverBudget
from tiltyard_engine.model.references import Key
from tiltyard_engine.model.rules import (
    ABILITIES,
    ENTITY_FIELDS,
    EXECUTE_ACTION,
    OFFERS,
    PLAY_CARD,
    TAKE_OFFER,
    Action,
    Cost,
    Parameter,
    Price,
)
from tiltyard_engine.model.state import FLOW, STACK, Scope
from tiltyard_engine.visibility.fault_messages import pass_over
from tiltyard_engine.visibility.knowledge import on_the_wire, presentable
from tiltyard_engine.visibility.projection import sees

# What it costs to look at one action, whatever its formulas do.
_EACH_ACTION = 2 * OPTION
_NO_TARGET = "it has no target"


class Opening(NamedTuple):
    """A list that the player has yet to fill."""

    parameter: Parameter
    options: list[Any]
    minimum: int
    maximum: int


class Move(Struct, gc=False):
    action: Action
    scope: Scope
    price: Price
    openings: tuple[Opening, ...] = ()


class Listed(Struct, gc=False):
    """One action of one entity, with every way to take it now."""

    entity: Key
    action: Action
    moves: list[Move]
    # With no moves: what the rules have against it, or the fault of content that left it none.
    obstacle: str | ContentFault = ""


def held_for(game: Game, actor: str, type: str) -> tuple[Key, ...]:
    """The entities that commands of this type can name. A pack's own action belongs to the actor."""
    if type not in ENTITY_FIELDS:
        return (actor,)
    zone = game.mode.spec.cards.hand if type == PLAY_CARD else ABILITIES if type == EXECUTE_ACTION else OFFERS
    return contents(game, actor, zone)


def action_of(game: Game, actor: str, entity: Key, type: str) -> Action | None:
    """A player has no id by which to play a card that it cannot see. The AI needs none."""
    if type not in ENTITY_FIELDS:
        return game.rules.actions.get(f"action:{type}")
    row = game.rows[entity]
    action = game.rules.actions.get(row.definition)
    if action and action.type == type and (sees(actor, row.seen_by) or game.rows[actor].actor.automatic):
        return action
    return None


def sources(game: Game, actor: str, type: str) -> list[tuple[Key, Action]]:
    """The actions of a type that an actor has, each with the entity that it belongs to."""
    held = held_for(game, actor, type)
    return [(entity, action) for entity in held if (action := action_of(game, actor, entity, type))]


def share_of_work(game: Game, actor: str, types: Sequence[str]) -> int:
    """The work that each of an actor's actions may take to list, whatever the others take."""
    return LISTING_SHARED // (sum([len(held_for(game, actor, type)) for type in types]) or 1)


def list_actions(game: Game, actor: str, types: Sequence[str]) -> list[Listed]:
    """An action that needs more than its share of the work draws on a common reserve. So a dear action
    cannot keep a cheap one from being listed, and a cheap one can be checked without listing the rest."""
    share, reserve, found = share_of_work(game, actor, types), LISTING_RESERVE, []
    for type in types:
        for entity, action in sources(game, actor, type):
            before = game.work_left
            found.append(list_action(game, actor, entity, action, share + reserve))
            reserve -= max(0, before - game.work_left - share)
    return found


def list_action(game: Game, actor: str, entity: Key, action: Action, allowance: int) -> Listed:
    listed, work_left = Listed(entity, action, []), game.work_left
    game.work_left = allowance
    try:
        _find_moves(game, listed, start_checking(game, actor, entity))
    except ContentFault as fault:
        listed.moves = []
        _note_fault(game, listed, fault)
    spent, game.work_left = allowance - max(game.work_left, 0), work_left
    game.charge(spent)
    return listed


def start_checking(game: Game, actor: str, entity: Key) -> Scope:
    game.charge(_EACH_ACTION)
    return {"self": entity, "source": actor, "target": actor}


def _find_moves(game: Game, listed: Listed, scope: Scope) -> None:
    """A fault that only some targets or ways to pay run into leaves the others."""
    action = listed.action
    if reason := obstacle_to(game, action, scope):
        listed.obstacle = reason
        return
    listed.obstacle = _NO_TARGET
    for bound, openings in _bindings(game, listed, scope):
        for price in prices_of(game, action, bound, action.costs):
            if isinstance(price, Price):
                listed.moves.append(Move(action, bound, price, openings))
            elif isinstance(price, ContentFault):
                _note_fault(game, listed, price)
            elif listed.obstacle == _NO_TARGET:
                listed.obstacle = price
    if len(listed.moves) > MOST_COMBINATIONS:
        raise _too_many()
    if not action.is_simple:
        for move in listed.moves:
            game.charge(OPTION // 2 + SCAN * len(move.scope))
            for opening in move.openings:
                charge_for_options(game, opening.options)


def _note_fault(game: Game, listed: Listed, fault: ContentFault) -> None:
    fault.place = fault.place or (listed.action.key, listed.entity)
    # Without its traceback, which would keep the game's rows alive.
    listed.obstacle = fault.with_traceback(None)
    pass_over(game, fault)


def _too_many() -> ContentFault:
    return ContentFault(f"more than {MOST_COMBINATIONS} combinations of parameters")


def _bindings(game: Game, listed: Listed, scope: Scope) -> list[tuple[Scope, tuple[Opening, ...]]]:
    """A scope for each combination of the single parameters, with the lists that are left open."""
    bindings: list[tuple[Scope, tuple[Opening, ...]]] = [(scope, ())]
    for parameter in listed.action.parameters:
        so_far, bindings = bindings, []
        for scope, openings in so_far:
            opening = _attempt(game, opening_of, game, parameter, scope)
            if isinstance(opening, ContentFault):
                _note_fault(game, listed, opening)
                continue
            options = opening.options
            if parameter.bounds:
                if opening.minimum <= opening.maximum:
                    bindings.append((scope, (*openings, opening)))
                continue
            if len(bindings) + len(options) > MOST_COMBINATIONS:
                raise _too_many()
            for option in options:
                bound = scope.copy()
                bind(bound, parameter, [option])
                bindings.append((bound, openings))
    return bindings


def bind(scope: Scope, parameter: Parameter, picks: list[Any]) -> None:
    if parameter.is_target:
        scope["targets"] = picks
        scope["target"] = picks[0] if picks else scope["source"]
    else:
        scope[parameter.field] = picks if parameter.bounds else picks[0]


def options_of(game: Game, parameter: Parameter, scope: Scope) -> list[Any]:
    options = parameter.options(game, scope)
    charge_for_options(game, options, len(scope))
    options = presentable(game, scope["source"], options)
    if not parameter.is_target:
        return options
    # A card is never its own target, since playing it moves it.
    if scope["self"] in options:
        options.remove(scope["self"])
    return options if parameter.admits_fallen else present(game, options)


def opening_of(game: Game, parameter: Parameter, scope: Scope) -> Opening:
    options = options_of(game, parameter, scope)
    if parameter.bounds is None:
        return Opening(parameter, options, 1, 1)
    minimum, maximum = parameter.bounds
    return Opening(parameter, options, max(0, minimum(game, scope)), min(maximum(game, scope), len(options)))


def prices_of(
    game: Game, action: Action, scope: Scope, costs: Sequence[Cost]
) -> list[Price | str | ContentFault]:
    """For each of these ways to pay: its price, or why the action cannot be paid for in that way."""
    if action.condition and (holds := _attempt(game, action.condition, game, scope)) is not True:
        return [holds or "its condition does not hold"]
    return [_attempt(game, _price, game, action, cost, scope) for cost in costs]


def _attempt(game: Game, work: Callable[..., Any], *arguments: Any) -> Any:
    """The work's result, or the fault that it ran into. With the budget spent, nothing more can be tried."""
    try:
        return work(*arguments)
    except OverBudget:
        raise
    except ContentFault as fault:
        game.charge(4 * OPTION)
        return fault


def _price(game: Game, action: Action, cost: Cost, scope: Scope) -> Price | str:
    if cost.condition and not cost.condition(game, scope):
        return "that way to pay is not open"
    price = quote(game, action, cost, scope)
    return why_unaffordable(game, price, scope["source"]) or price


def obstacle_to(game: Game, action: Action, scope: Scope) -> str | None:
    """What rules an action out whatever its parameters."""
    entity, mode = scope["self"], game.mode
    if action.type == TAKE_OFFER:
        return None
    flow, priority, budget = game.rows[FLOW], mode.spec.priority, mode.spec.action_budget
    if priority and flow.window:
        game.charge(len(priority.response_tags))
        if priority.response_tags and action_tags(game, action, entity).isdisjoint(priority.response_tags):
            return "it cannot answer a pending action"
        if len(game.members(STACK)) >= priority.max_depth:
            return "the stack is full"
    elif budget and budget.kind == "Count" and mode.budget and flow.actions_taken >= mode.budget(game, scope):
        return "no action is left this turn"
    if action.limit and use_limits.times_used(game, entity, action.id, action.limit) >= action.limit.times:
        return f"it is used up for this {action.limit.per.lower()}"
    return _constraint(game, action, scope) if game.rules.has_constraints else None


def _constraint(game: Game, action: Action, scope: Scope) -> str | None:
    tags, actor = action_tags(game, action, scope["self"]), scope["source"]
    for holder in in_force(game, [actor], scope["self"]):
        definition = game.definition(holder)
        for constraint in definition.constraints:
            spec, condition = constraint.spec, constraint.condition
            game.charge(STEP + len(spec.tags) + len(spec.action_types))
            if (
                (not spec.action_types or action.type in spec.action_types)
                and not (spec.tags and tags.isdisjoint(spec.tags))
                and (not condition or condition(game, {**scope, "self": holder, "card": scope["self"]}))
            ):
                if not sees(actor, game.rows[holder].seen_by):
                    return "a hidden card forbids it"
                reason = spec.reason or f"{definition.spec.display_name or definition.id} forbids it"
                game.charge(len(reason))
                return reason
    return None


def payload_of(game: Game, action: Action, scope: Scope, cost_option: str) -> dict[str, Any]:
    """The fields of the parameters that are bound in `scope`."""
    payload = {"actorId": scope["source"]}
    if field := ENTITY_FIELDS.get(action.type):
        payload[field] = action.id if action.type == EXECUTE_ACTION else game.rows[scope["self"]].handle
    for parameter in action.parameters:
        value = scope.get("targets" if parameter.is_target else parameter.field)
        if isinstance(value, list):
            payload[parameter.field] = [on_the_wire(game, item) for item in value]
        elif value is not None:
            payload[parameter.field] = on_the_wire(game, value)
    if len(action.costs) > 1:
        payload["costOptionId"] = cost_option
    return payload


def listing(game: Game, move: Move) -> dict[str, Any]:
    listed: dict[str, Any] = {
        "type": move.action.type,
        "payload": payload_of(game, move.action, move.scope, move.price.option),
    }
    if move.openings:
        listed["choose"] = [
            wire_form(game, opening.parameter.field, *opening[1:]) for opening in move.openings
        ]
    return listed
