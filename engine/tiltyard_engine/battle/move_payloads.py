"""From a command's payload to the move that it describes. A move is accepted exactly if it is listed."""

from collections.abc import Sequence
from typing import Any

from tiltyard_engine.battle.moves import (
    Move,
    action_of,
    bind,
    held_for,
    list_action,
    list_actions,
    obstacle_to,
    opening_of,
    prices_of,
    share_of_work,
    start_checking,
)
from tiltyard_engine.kernel.transaction import Game
from tiltyard_engine.mechanics.choices import read_picks
from tiltyard_engine.model.errors import ContentFault, OverBudget, Rejection, illegal, malformed
from tiltyard_engine.model.references import Key
from tiltyard_engine.model.rules import ENTITY_FIELDS, EXECUTE_ACTION, Action, Price


def read_move(game: Game, actor: str, type: str, payload: dict[str, Any], types: Sequence[str]) -> Move:
    """`types` are all that the actor may send now. Raises a `Rejection`, or the fault that is in the way."""
    *others, (entity, action) = _named(game, actor, type, payload)
    for other in others:
        try:
            return _read(game, actor, *other, payload, types)
        except OverBudget:
            raise
        except (Rejection, ContentFault):
            continue
    return _read(game, actor, entity, action, payload, types)


def listed_in(payload: dict[str, Any], field: str) -> Any:
    """Some serialisers write null for a list that was never set."""
    return [] if payload.get(field) is None else payload[field]


def _named(game: Game, actor: str, type: str, payload: dict[str, Any]) -> list[tuple[Key, Action]]:
    """An ability is named by its definition's id, and an actor can have two of one definition."""
    field = ENTITY_FIELDS.get(type)
    if field is None:
        return [(actor, game.rules.actions[f"action:{type}"])]
    name = payload.get(field)
    if not name or not isinstance(name, str):
        raise malformed(f"{type} needs the text {field}")
    found = [
        (entity, action)
        for entity in held_for(game, actor, type)
        if name == game.rows[entity].handle or (type == EXECUTE_ACTION and name == game.definition(entity).id)
        if (action := action_of(game, actor, entity, type))
    ]
    if not found:
        raise illegal(f"{actor} has nothing with that {field}")
    return found


def _read(
    game: Game, actor: str, entity: Key, action: Action, payload: dict[str, Any], types: Sequence[str]
) -> Move:
    if not action.payload_fields.issuperset(payload):
        _refuse_other_fields(action, payload)
    game.task = action.key, 0, {"self": entity}
    work_left = game.work_left
    move = _described(game, actor, entity, action, payload)
    # A preview's game lacks the rows that listing the other moves may need.
    if game.is_whole:
        share = share_of_work(game, actor, types)
        if not action.is_simple or work_left - game.work_left > share:
            game.work_left = work_left
            _require_listed(game, actor, entity, action, types, share)
    return move


def _described(game: Game, actor: str, entity: Key, action: Action, payload: dict[str, Any]) -> Move:
    scope = start_checking(game, actor, entity)
    if reason := obstacle_to(game, action, scope):
        raise illegal(reason)
    lists = []
    for parameter in action.parameters:
        field, opening = parameter.field, opening_of(game, parameter, scope)
        given = listed_in(payload, field) if parameter.bounds or parameter.is_target else [payload.get(field)]
        picks = read_picks(game, field, given, *opening[1:])
        if parameter.bounds:
            lists.append((parameter, picks))
        else:
            bind(scope, parameter, picks)
    price = _chosen_price(game, action, scope, payload.get("costOptionId"))
    for parameter, picks in lists:
        bind(scope, parameter, picks)
    return Move(action, scope, price)


def _chosen_price(game: Game, action: Action, scope: dict[str, Any], wanted: Any) -> Price:
    """The way to pay that is wanted, or else the first that can be paid."""
    costs = action.costs if wanted is None else [cost for cost in action.costs if cost.id == wanted]
    if not costs:
        raise illegal(f"its cost options are {[cost.id for cost in action.costs]}")
    prices = prices_of(game, action, scope, costs)
    for price in prices:
        if isinstance(price, Price):
            return price
    raise prices[0] if isinstance(prices[0], ContentFault) else illegal(str(prices[0]))


def _require_listed(
    game: Game, actor: str, entity: Key, action: Action, types: Sequence[str], share: int
) -> None:
    """A move that is sound by itself is still not listed if its action has too many, or takes too long."""
    listed = list_action(game, actor, entity, action, share)
    if isinstance(listed.obstacle, OverBudget):
        everything = list_actions(game, actor, types)
        (listed,) = [one for one in everything if one.entity == entity and one.action is action]
    if not listed.moves:
        assert isinstance(listed.obstacle, ContentFault)
        raise listed.obstacle


def _refuse_other_fields(action: Action, payload: dict[str, Any]) -> None:
    for field in sorted(payload.keys() - action.payload_fields):
        if field != "targetIds":
            raise malformed(f"{action.type} has no field {field!r:.60}")
        if payload[field] not in ([], None):
            raise illegal("it takes no target")
