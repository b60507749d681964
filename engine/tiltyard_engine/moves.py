"""What an actor may do with cards, abilities, offers and a pack's own actions.

Listing moves and checking a payload go through the same functions, so a listed move is accepted.
"""

from typing import Any, NamedTuple

from msgspec import Struct

from tiltyard_engine import limits
from tiltyard_engine.choices import read_picks, wire_form
from tiltyard_engine.costs import quote, why_unaffordable
from tiltyard_engine.errors import CONTENT_ERRORS, illegal, malformed
from tiltyard_engine.game import Game
from tiltyard_engine.knowledge import on_the_wire, presentable
from tiltyard_engine.roster import action_tags, in_force, present
from tiltyard_engine.rules import (
    ABILITIES,
    ENTITY_FIELDS,
    EXECUTE_ACTION,
    OFFERS,
    PLAY_CARD,
    TAKE_OFFER,
    Action,
    Parameter,
    Price,
)
from tiltyard_engine.state import FLOW, STACK, Scope
from tiltyard_engine.zones import contents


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


def sources(game: Game, actor: str, type: str) -> list[tuple[str, Action]]:
    """The actions of a type that an actor has, each with the entity that it belongs to."""
    rows, actions = game.rows, game.rules.actions
    if type not in ENTITY_FIELDS:
        action = actions.get(f"action:{type}")
        return [(actor, action)] if action else []
    return [
        (entity, action)
        for entity in _holding(game, actor, type)
        if (action := actions.get(rows[entity].definition)) and action.type == type
    ]


def _holding(game: Game, actor: str, type: str) -> tuple[str, ...]:
    zone = game.mode.spec.cards.hand if type == PLAY_CARD else ABILITIES if type == EXECUTE_ACTION else OFFERS
    return contents(game, actor, zone)


def moves_of(game: Game, actor: str, entity: str, action: Action) -> list[Move] | str:
    """Every way to take an action now, or the reason why there is none."""
    scope = {"self": entity, "source": actor, "target": actor}
    moves: list[Move] = []
    try:
        if reason := _obstacle(game, action, scope):
            return reason
        reason = "it has no target"
        for bound, openings in _bindings(game, action.parameters, scope):
            prices = prices_of(game, action, bound)
            if isinstance(prices, str):
                reason = prices
                continue
            for price in prices:
                moves.append(Move(action, bound, price, openings))
    except CONTENT_ERRORS:
        return f"a formula of {action.key} cannot be worked out"
    return moves or reason


def read_move(game: Game, actor: str, type: str, payload: dict[str, Any]) -> Move:
    """The move that a payload describes, or a `Rejection`."""
    entity, action = _find(game, actor, type, payload)
    if not action.payload_fields.issuperset(payload):
        _refuse_other_fields(action, payload)
    scope = {"self": entity, "source": actor, "target": actor}
    if reason := _obstacle(game, action, scope):
        raise illegal(reason)
    lists = []
    for parameter in action.parameters:
        field, options = parameter.field, options_of(game, parameter, scope)
        if parameter.bounds:
            bounds = _bounds(game, parameter, scope, options)
            lists.append((parameter, read_picks(game, field, listed_in(payload, field), options, *bounds)))
        else:
            given = listed_in(payload, field) if parameter.is_target else [payload.get(field)]
            bind(scope, parameter, read_picks(game, field, given, options, 1, 1))
    prices = prices_of(game, action, scope, payload.get("costOptionId"))
    if isinstance(prices, str):
        raise illegal(prices)
    for parameter, picks in lists:
        bind(scope, parameter, picks)
    return Move(action, scope, prices[0])


def listed_in(payload: dict[str, Any], field: str) -> Any:
    """Some serialisers write null for a list that was never set."""
    return [] if payload.get(field) is None else payload[field]


def _refuse_other_fields(action: Action, payload: dict[str, Any]) -> None:
    for field in sorted(payload.keys() - action.payload_fields):
        if field != "targetIds":
            raise malformed(f"{action.type} has no field {field!r:.60}")
        if payload[field] not in ([], None):
            raise illegal("it takes no target")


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


def bind(scope: Scope, parameter: Parameter, picks: list[Any]) -> None:
    if parameter.is_target:
        scope["targets"] = picks
        scope["target"] = picks[0] if picks else scope["source"]
    else:
        scope[parameter.field] = picks if parameter.bounds else picks[0]


def options_of(game: Game, parameter: Parameter, scope: Scope) -> list[Any]:
    options = presentable(game, scope["source"], parameter.options(game, scope))
    if not parameter.is_target:
        return options
    # A card is never its own target, since playing it moves it.
    if scope["self"] in options:
        options.remove(scope["self"])
    return present(game, options)


def prices_of(game: Game, action: Action, scope: Scope, wanted: Any = None) -> list[Price] | str:
    """The cost options that can be paid, if the action's condition holds; or else the reason."""
    if action.condition and not action.condition(game, scope):
        return "its condition does not hold"
    prices, reasons = [], []
    for cost in action.costs:
        if wanted is not None and wanted != cost.id:
            continue
        if cost.condition and not cost.condition(game, scope):
            reasons.append("that way to pay is not open")
            continue
        price = quote(game, action, cost, scope)
        if reason := why_unaffordable(game, price, scope["source"]):
            reasons.append(reason)
        else:
            prices.append(price)
    return prices or (reasons[0] if reasons else f"its cost options are {[cost.id for cost in action.costs]}")


def _find(game: Game, actor: str, type: str, payload: dict[str, Any]) -> tuple[str, Action]:
    field = ENTITY_FIELDS.get(type)
    if field is None:
        return actor, game.rules.actions[f"action:{type}"]
    name = payload.get(field)
    if not name or not isinstance(name, str):
        raise malformed(f"{type} needs the text {field}")
    for entity in _holding(game, actor, type):
        row = game.rows[entity]
        if name == row.handle or (type == EXECUTE_ACTION and name == game.definition(entity).id):
            action = game.rules.actions.get(row.definition)
            if action and action.type == type:
                return entity, action
    raise illegal(f"{actor} has nothing with that {field}")


def _obstacle(game: Game, action: Action, scope: Scope) -> str | None:
    """What rules an action out whatever its parameters."""
    entity, mode = scope["self"], game.mode
    if action.type == TAKE_OFFER:
        return None
    flow, priority, budget = game.rows[FLOW], mode.spec.priority, mode.spec.action_budget
    if priority and flow.window:
        if priority.response_tags and action_tags(game, action, entity).isdisjoint(priority.response_tags):
            return "it cannot answer a pending action"
        if len(game.members(STACK)) >= priority.max_depth:
            return "the stack is full"
    elif budget and budget.kind == "Count" and mode.budget and flow.actions_taken >= mode.budget(game, scope):
        return "no action is left this turn"
    if action.limit and limits.times_used(game, entity, action.id, action.limit) >= action.limit.times:
        return f"it is used up for this {action.limit.per.lower()}"
    return _constraint(game, action, scope) if game.rules.has_constraints else None


def _constraint(game: Game, action: Action, scope: Scope) -> str | None:
    tags = action_tags(game, action, scope["self"])
    for holder in dict.fromkeys([*in_force(game, [scope["source"]]), scope["self"]]):
        definition = game.definition(holder)
        for constraint in definition.constraints:
            spec, condition = constraint.spec, constraint.condition
            if (
                (not spec.action_types or action.type in spec.action_types)
                and not (spec.tags and tags.isdisjoint(spec.tags))
                and (not condition or condition(game, {**scope, "self": holder, "card": scope["self"]}))
            ):
                return spec.reason or f"{definition.spec.display_name or definition.id} forbids it"
    return None


def _bounds(game: Game, parameter: Parameter, scope: Scope, options: list[Any]) -> tuple[int, int]:
    assert parameter.bounds is not None
    minimum, maximum = parameter.bounds
    return max(0, int(minimum(game, scope))), min(int(maximum(game, scope)), len(options))


def _bindings(
    game: Game, parameters: tuple[Parameter, ...], scope: Scope
) -> list[tuple[Scope, tuple[Opening, ...]]]:
    """A scope for each combination of the single parameters, with the lists that are left open."""
    bindings: list[tuple[Scope, tuple[Opening, ...]]] = [(scope, ())]
    for parameter in parameters:
        so_far, bindings = bindings, []
        for scope, openings in so_far:
            options = options_of(game, parameter, scope)
            if parameter.bounds:
                minimum, maximum = _bounds(game, parameter, scope, options)
                if minimum <= maximum:
                    bindings.append((scope, (*openings, Opening(parameter, options, minimum, maximum))))
                continue
            for option in options:
                bound = scope.copy()
                bind(bound, parameter, [option])
                bindings.append((bound, openings))
    return bindings
