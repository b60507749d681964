"""Lists every move that an actor has, within the budget."""

import dataclasses
from collections.abc import Iterator, Sequence

from msgspec import Struct

from tiltyard_engine.battle.moves import (
    Memo,
    Move,
    UnfilledList,
    action_of,
    bind,
    entities_for,
    new_move_scope,
    obstacle_to,
    options_and_bounds,
    options_of,
    prices_of,
    result_or_fault,
)
from tiltyard_engine.kernel.queries import sharing_turn, turn_owner
from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.mechanics.choices import charge_for_options
from tiltyard_engine.mechanics.costs import why_unaffordable
from tiltyard_engine.model.budget import (
    LISTING_RESERVE,
    LISTING_SHARED,
    MAX_COMBINATIONS,
    MAX_WORK,
    OPTION_WORK,
    SCAN_WORK,
)
from tiltyard_engine.model.errors import ContentFault, OverBudget
from tiltyard_engine.model.references import Key
from tiltyard_engine.model.rows import Scope
from tiltyard_engine.model.rules import Action, Parameter, Price
from tiltyard_engine.model.state import ACTORS
from tiltyard_engine.visibility.fault_messages import report_fault

# The AI never passes over an action that takes less than this to list.
_ORDINARY_ACTION = 10_000
_NO_TARGET = "it has no target"


class MoveGroup(Struct, gc=False):
    """Moves that differ only in their way to pay, and in a last parameter that no price depends on.
    An attacker has one for all its targets, so a line of units costs little more to list than one."""

    scope: Scope
    unfilled_lists: tuple[UnfilledList, ...] = ()
    prices: list[Price] = []
    # The options of the action's last parameter, if that is not bound yet.
    last_options: list[object] | None = None


class ActionMoves(Struct, gc=False):
    """One action of one entity, with every way to take it now."""

    actor: str
    entity: Key
    action: Action
    groups: list[MoveGroup] = []
    # With no moves: what the rules have against it, or the fault of content that left it none.
    obstacle: str | ContentFault = ""

    def moves(self) -> Iterator[Move]:
        for group in self.groups:
            scopes = [group.scope]
            if group.last_options is not None:
                scopes = _each_bound(group.scope, self.action.parameters[-1], group.last_options)
            for scope in scopes:
                yield from [Move(self.action, scope, price, group.unfilled_lists) for price in group.prices]


def _acting_together(tx: Transaction, actor: str) -> list[str]:
    """The actors whose moves are listed with this one's: those that share a turn in a battle."""
    return sharing_turn(tx, turn_owner(tx, actor)) if tx.in_battle else [actor]


def _actions_and_share(tx: Transaction, actor: str, types: Sequence[str]) -> tuple[list[ActionMoves], int]:
    """The share is the work that each of the actions may take to list, whatever the others take."""
    actions, count = [], 0
    for one in _acting_together(tx, actor):
        for type in types:
            entities = entities_for(tx, one, type)
            count += len(entities)
            for entity in entities:
                if action := action_of(tx, one, entity, type):
                    actions.append(ActionMoves(one, entity, action))
    return actions, LISTING_SHARED // (count or 1)


def fits_smallest_share(tx: Transaction, work: int, types: Sequence[str]) -> bool:
    """Whether a move that took this much to check is sure to be listed within its share of the work.
    Listing it takes at most twice as much, and each action belongs to a row, or to an actor and a type."""
    return 2 * work * (len(tx.rows) + len(types) * len(tx.rows[ACTORS].members)) <= LISTING_SHARED


def list_actions(tx: Transaction, actor: str, types: Sequence[str]) -> list[ActionMoves]:
    """An action that needs more than its share of the work draws on a common reserve. So an expensive
    action cannot keep a cheap one from being listed, and a cheap one can be checked without the rest."""
    return _list_each(tx, *_actions_and_share(tx, actor, types), LISTING_RESERVE, {})


def list_as_in_prompt(tx: Transaction, wanted: ActionMoves, types: Sequence[str], memo: Memo) -> ActionMoves:
    """One of `list_actions`. Only if it needs the reserve are those listed that draw on that before it."""
    actions, share = _actions_and_share(tx, wanted.actor, types)
    place = [(one.actor, one.entity, one.action.key) for one in actions].index(
        (wanted.actor, wanted.entity, wanted.action.key)
    )
    (alone,) = _list_each(tx, [wanted], share, 0, memo)
    if not isinstance(alone.obstacle, OverBudget):
        return alone
    return _list_each(tx, actions[: place + 1], share, LISTING_RESERVE, memo)[-1]


def list_moves(tx: Transaction, actor: str, types: Sequence[str]) -> list[Move]:
    return [move for listed in list_actions(tx, actor, types) for move in listed.moves()]


def moves_for_ai(tx: Transaction, actor: str, actions: Sequence[tuple[Key, Action]]) -> list[Move]:
    """The AI may decide many times in one command, so it has less to list with as the budget runs down.
    It then passes over an expensive action, and the game does not stall."""
    share = max(_ORDINARY_ACTION, tx.work_left // 16 // (len(actions) or 1))
    reserve = max(0, min(LISTING_RESERVE, tx.work_left - MAX_WORK // 3))
    listed = _list_each(tx, [ActionMoves(actor, *pair) for pair in actions], share, reserve, {})
    return [move for one in listed for move in one.moves()]


def report_faults(tx: Transaction, actor: str, entity: Key, action: Action) -> None:
    """Run the formulas that listing the action does, also those that it skips for want of a resource."""
    listed = ActionMoves(actor, entity, dataclasses.replace(action, prices_each_option=True))
    _list_each(tx, [listed], LISTING_RESERVE, 0, {})


def _list_each(
    tx: Transaction, actions: list[ActionMoves], share: int, reserve: int, memo: Memo
) -> list[ActionMoves]:
    for listed in actions:
        work_left, tx.work_left = tx.work_left, share + reserve
        try:
            _find_moves(tx, listed, memo)
        except ContentFault as fault:
            listed.groups = []
            _note_fault(tx, listed, fault)
        spent, tx.work_left = share + reserve - max(tx.work_left, 0), work_left
        tx.charge(spent)
        if spent > share:
            reserve -= spent - share
    return actions


def _find_moves(tx: Transaction, listed: ActionMoves, memo: Memo) -> None:
    """Fill in `listed`."""
    action, scope = listed.action, new_move_scope(tx, listed.actor, listed.entity)
    if reason := obstacle_to(tx, action, scope, memo):
        listed.obstacle = reason
    elif not action.plain_price:
        _find_combinations(tx, listed, scope, memo)
    elif reason := why_unaffordable(tx, action.plain_price, listed.actor):
        listed.obstacle = reason
    elif not action.parameters:
        listed.groups.append(MoveGroup(scope, (), [action.plain_price]))
    else:
        listed.obstacle = _NO_TARGET
        if options := _options(tx, listed, action.parameters[0], scope, memo):
            if len(options) > MAX_COMBINATIONS:
                raise _too_many()
            listed.groups.append(MoveGroup(scope, (), [action.plain_price], options))


def _find_combinations(tx: Transaction, listed: ActionMoves, scope: Scope, memo: Memo) -> None:
    """Of the action's parameters and its ways to pay. A fault for one does not remove the others."""
    action, listed.obstacle = listed.action, _NO_TARGET
    last = None if action.prices_each_option else action.parameters[-1]
    early, groups = action.parameters[:-1] if last else action.parameters, [MoveGroup(scope)]
    for parameter in early:
        groups = _with_parameter(tx, listed, groups, parameter, memo)
    count = 0
    for group in groups:
        for price in prices_of(tx, action, group.scope, action.costs):
            if isinstance(price, Price):
                group.prices.append(price)
            elif isinstance(price, ContentFault):
                _note_fault(tx, listed, price)
            elif listed.obstacle == _NO_TARGET:
                listed.obstacle = price
        if group.prices and last:
            group.last_options = _options(tx, listed, last, group.scope, memo)
        if moves := len(group.prices) * (len(group.last_options or ()) if last else 1):
            listed.groups.append(group)
            count += moves
            if count > MAX_COMBINATIONS:
                raise _too_many()
            if not action.is_simple:
                _charge_for_payloads(tx, group, moves)


def _options(tx: Transaction, listed: ActionMoves, last: Parameter, scope: Scope, memo: Memo) -> list[object]:
    options = result_or_fault(tx, options_of, tx, last, scope, memo)
    if isinstance(options, ContentFault):
        _note_fault(tx, listed, options)
        return []
    return options


def _with_parameter(
    tx: Transaction, listed: ActionMoves, so_far: list[MoveGroup], parameter: Parameter, memo: Memo
) -> list[MoveGroup]:
    """A single parameter is bound to each of its options, and a list is left open."""
    groups: list[MoveGroup] = []
    for group in so_far:
        unfilled = result_or_fault(tx, options_and_bounds, tx, parameter, group.scope, memo)
        if isinstance(unfilled, ContentFault):
            _note_fault(tx, listed, unfilled)
        elif parameter.bounds:
            if unfilled.minimum <= unfilled.maximum:
                groups.append(MoveGroup(group.scope, (*group.unfilled_lists, unfilled)))
        elif len(groups) + len(unfilled.options) > MAX_COMBINATIONS:
            raise _too_many()
        else:
            scopes = _each_bound(group.scope, parameter, unfilled.options)
            groups += [MoveGroup(scope, group.unfilled_lists) for scope in scopes]
    return groups


def _each_bound(scope: Scope, parameter: Parameter, options: list[object]) -> list[Scope]:
    scopes = [scope.copy() for _ in options]
    for bound, option in zip(scopes, options, strict=True):
        bind(bound, parameter, [option])
    return scopes


def _charge_for_payloads(tx: Transaction, group: MoveGroup, moves: int) -> None:
    """A text is charged once as an option, and then goes into the payload of every combination."""
    work = OPTION_WORK // 2 + SCAN_WORK * len(group.scope)
    for name, value in group.scope.items():
        work += len(name) + (len(value) if type(value) is str else 0)
    work_left = tx.work_left
    for unfilled in group.unfilled_lists:
        charge_for_options(tx, unfilled.options)
    tx.charge(moves * work + (moves - 1) * (work_left - tx.work_left))
    if group.last_options and len(group.prices) > 1:
        charge_for_options(tx, group.last_options * (len(group.prices) - 1))


def _note_fault(tx: Transaction, listed: ActionMoves, fault: ContentFault) -> None:
    fault.place = fault.place or (listed.action.key, listed.entity)
    # Without its traceback, which would keep the transaction's rows alive.
    listed.obstacle = fault.with_traceback(None)
    report_fault(tx, fault)


def _too_many() -> ContentFault:
    return ContentFault(f"more than {MAX_COMBINATIONS} combinations of parameters")
