"""From a command's payload to the move that it describes. A move is accepted exactly if it is listed."""

from collections.abc import Sequence

from tiltyard_engine.battle.listing import ActionMoves, fits_smallest_share, list_as_in_prompt
from tiltyard_engine.battle.moves import (
    Memo,
    Move,
    action_of,
    bind,
    entities_for,
    new_move_scope,
    obstacle_to,
    options_and_bounds,
    prices_of,
)
from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.mechanics.choices import read_picks
from tiltyard_engine.model.errors import ContentFault, OverBudget, Rejection, illegal, malformed
from tiltyard_engine.model.references import Key
from tiltyard_engine.model.rules import ENTITY_FIELDS, Action, Price
from tiltyard_protocol.commands import EXECUTE_ACTION
from tiltyard_protocol.patch import Json


def read_move(tx: Transaction, actor: str, type: str, payload: Json, types: Sequence[str]) -> Move:
    """`types` are all that the actor may send now. Raises a `Rejection`, or the fault that is in the way."""
    *others, (entity, action) = _named_actions(tx, actor, type, payload)
    for other in others:
        try:
            return _read(tx, actor, *other, payload, types)
        except OverBudget:
            raise
        except (Rejection, ContentFault):
            continue
    return _read(tx, actor, entity, action, payload, types)


def _list_in(payload: Json, field: str) -> object:
    """Some serialisers write null for a list that was never set."""
    return [] if payload.get(field) is None else payload[field]


def _named_actions(tx: Transaction, actor: str, type: str, payload: Json) -> list[tuple[Key, Action]]:
    """An ability is named by its definition's id, and an actor can have two of one definition."""
    field = ENTITY_FIELDS.get(type)
    if field is None:
        return [(actor, tx.rules.actions[f"action:{type}"])]
    name = payload.get(field)
    if not name or not isinstance(name, str):
        raise malformed(f"{type} needs the text {field}")
    found, rows, is_ability = [], tx.rows, type == EXECUTE_ACTION
    for entity in entities_for(tx, actor, type):
        is_named = name == rows[entity].handle or (is_ability and name == tx.definition(entity).id)
        if is_named and (action := action_of(tx, actor, entity, type)):
            found.append((entity, action))
    if not found:
        raise illegal(f"{actor} has nothing with that {field}")
    return found


def _read(
    tx: Transaction, actor: str, entity: Key, action: Action, payload: Json, types: Sequence[str]
) -> Move:
    if not action.payload_fields.issuperset(payload):
        _refuse_other_fields(action, payload)
    tx.task = action.key, 0, {"self": entity}
    work_left = tx.work_left
    memo: Memo = {}
    move, is_only_move = _move_in_payload(tx, actor, entity, action, payload, memo)
    has_run_every_formula = action.is_simple or is_only_move
    # A preview's transaction lacks the rows that listing the other moves may need.
    if tx.has_all_rows and not (
        has_run_every_formula and fits_smallest_share(tx, work_left - tx.work_left, types)
    ):
        tx.work_left = work_left
        _require_listed(list_as_in_prompt(tx, ActionMoves(actor, entity, action), types, memo))
    return move


def _move_in_payload(
    tx: Transaction, actor: str, entity: Key, action: Action, payload: Json, memo: Memo
) -> tuple[Move, bool]:
    """The move, and whether its action has no other."""
    scope = new_move_scope(tx, actor, entity)
    if reason := obstacle_to(tx, action, scope, memo):
        raise illegal(reason)
    lists, is_only_move = [], len(action.costs) == 1
    for parameter in action.parameters:
        field, unfilled = parameter.field, options_and_bounds(tx, parameter, scope, memo)
        given = _list_in(payload, field) if parameter.bounds or parameter.is_target else [payload.get(field)]
        picks = read_picks(tx, field, given, *unfilled[1:])
        if parameter.bounds:
            lists.append((parameter, picks))
        else:
            bind(scope, parameter, picks)
            is_only_move &= len(unfilled.options) == 1
    price = _chosen_price(tx, action, scope, payload.get("costOptionId"))
    for parameter, picks in lists:
        bind(scope, parameter, picks)
    return Move(action, scope, price), is_only_move


def _chosen_price(tx: Transaction, action: Action, scope: Json, wanted: object) -> Price:
    """The way to pay that is wanted, or else the first that can be paid."""
    costs = action.costs if wanted is None else [cost for cost in action.costs if cost.id == wanted]
    if not costs:
        raise illegal(f"its cost options are {[cost.id for cost in action.costs]}")
    prices = prices_of(tx, action, scope, costs)
    for price in prices:
        if isinstance(price, Price):
            return price
    raise prices[0] if isinstance(prices[0], ContentFault) else illegal(str(prices[0]))


def _require_listed(listed: ActionMoves) -> None:
    """Refuse a valid move if its action is not listed, for too many combinations or too much work."""
    if not listed.groups:
        assert isinstance(listed.obstacle, ContentFault)
        raise listed.obstacle


def _refuse_other_fields(action: Action, payload: Json) -> None:
    for field in sorted(payload.keys() - action.payload_fields):
        if field != "targetIds":
            raise malformed(f"{action.type} has no field {field!r:.60}")
        if payload[field] not in ([], None):
            raise illegal("it takes no target")
