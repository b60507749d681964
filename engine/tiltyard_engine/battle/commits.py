"""Simultaneous turns: each actor commits an action in secret, and plays it when its turn comes."""

from tiltyard_engine.battle import stack
from tiltyard_engine.battle.moves import (
    Move,
    action_of,
    bind,
    entities_for,
    new_move_scope,
    obstacle_to,
    options_and_bounds,
    prices_of,
)
from tiltyard_engine.battle.resolution import emit_action_event
from tiltyard_engine.kernel.queries import is_on_field, is_present, on_field, picks_of, scope_of, turn_owner
from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.model.budget import SCAN_WORK
from tiltyard_engine.model.errors import ContentFault, OverBudget, UnknownToViewer
from tiltyard_engine.model.rows import Actor, Commits, PendingAction, Scope, replace
from tiltyard_engine.model.rules import Action, Price
from tiltyard_engine.model.state import FLOW, commander_of, commits_key
from tiltyard_engine.model.values import Number, normalize_number
from tiltyard_engine.visibility.fault_messages import report_fault
from tiltyard_protocol.commands import END_TURN
from tiltyard_protocol.patch import Json

# In a commit's scope: the side, row and column of each actor that it picked.
PLACES = "$places"


def commit(tx: Transaction, actor: str, move: Move | None) -> None:
    """With no move, the actor passes."""
    keep(tx, actor, move)
    flow = tx.flow
    others = tuple([other for other in flow.committing if other != actor])
    tx.flow = replace(flow, committing=others, committed=tuple(sorted([*flow.committed, actor])))
    tx.add_frame({"type": "action.committed", "actorId": actor})


def keep(tx: Transaction, actor: str, move: Move | None) -> None:
    commander = commander_of(tx.rows, actor)
    if move:
        action, option = move.action, move.price.option
        shown = stack.shown_form(tx, action, move.scope, option, commander) | {"definitionId": action.id}
        committed = PendingAction(action.type, action.key, with_places(tx, action, move.scope), option, shown)
    else:
        committed = PendingAction(END_TURN, "", {}, "", {"type": END_TURN, "actorId": actor})
    row = tx.rows.get(commits_key(commander))
    tx.put(commits_key(commander), Commits(commander, (row.by_actor if row else {}) | {actor: committed}))


def with_places(tx: Transaction, action: Action, scope: Scope) -> Scope:
    picked = {pick for parameter in action.parameters for pick in picks_of(parameter, scope)}
    places = {key: _place_of(tx.rows[key].actor) for key in on_field(tx) if key in picked}
    return {**scope, PLACES: places}


def _place_of(actor: Actor) -> list[str | int]:
    return [actor.side, actor.row, actor.column]


def _row_with_commit(tx: Transaction, actor: str) -> Commits | None:
    """The actor may have changed its commander since. What a viewer knows lacks the rows of others."""
    for commander in (commander_of(tx.rows, actor), *tx.actors):
        tx.charge(2 * SCAN_WORK)
        if (row := tx.rows.get(commits_key(commander))) and actor in row.by_actor:
            return row
    return None


def _commit_of(tx: Transaction, actor: str) -> PendingAction | None:
    """None if the actor has passed. On what a viewer knows, the others have."""
    row = _row_with_commit(tx, actor)
    return row.by_actor[actor] if row and row.by_actor[actor].action else None


def committed_id(tx: Transaction, actor: str) -> str:
    """The id of the action that the actor has yet to play. Until all have committed it is "", so that what
    one seat may commit never depends on what another has."""
    flow = tx.rows.get(FLOW)
    if flow is None or flow.committing or actor not in flow.committed:
        return ""
    if (row := _row_with_commit(tx, actor)) is None:
        raise UnknownToViewer("hidden")
    action = row.by_actor[actor].action
    return action and tx.rules.actions[action].id


def scores(tx: Transaction) -> dict[str, Number]:
    """Of those who did not pass."""
    found: dict[str, Number] = {}
    for actor in tx.flow.committed:
        if is_on_field(tx, actor) and (committed := _commit_of(tx, actor)):
            card = committed.scope["self"] if committed.scope["self"] in tx.rows else actor
            scope = scope_of(actor) | {"card": card, "actionId": tx.rules.actions[committed.action].id}
            found[actor] = normalize_number(tx.mode.turn_score(tx, scope)) if tx.mode.turn_score else 0
    return found


def play(tx: Transaction, actor: str) -> bool:
    """Play the actor's commit, if it has one that this phase allows."""
    if actor not in tx.flow.committed:
        return False
    row, committed = _row_with_commit(tx, actor), _commit_of(tx, actor)
    if committed and committed.type not in tx.mode.phases[tx.flow.phase].spec.actions:
        return False
    _forget(tx, actor)
    if not (row and committed):
        return False
    move = _why_unable(tx, row.commander, actor, committed.scope["source"]) or _as_move_now(tx, committed)
    if isinstance(move, Move):
        stack.take_action(tx, move)
    else:
        _fizzle(tx, actor, committed, move)
    return True


def fizzle_unplayed(tx: Transaction) -> bool:
    """Between turns: the commits of those who will get no turn. Return whether there were any."""
    flow = tx.flow
    lost = [one for one in flow.committed if one not in flow.queue or not is_on_field(tx, one)]
    for actor in lost:
        committed = _commit_of(tx, actor)
        _forget(tx, actor)
        is_alive = actor in tx.rows and tx.rows[actor].actor.alive
        # The frame comes for a pass too, which would otherwise show.
        _fizzle(tx, actor, committed, "no_turn" if is_alive else "actor_defeated")
    return bool(lost)


def _fizzle(tx: Transaction, actor: str, committed: PendingAction | None, reason: str) -> None:
    tx.add_frame({"type": "action.fizzled", "actorId": actor, "reason": reason})
    if committed and committed.scope["self"] in tx.rows and committed.scope["source"] in tx.rows:
        action = tx.rules.actions[committed.action]
        emit_action_event(tx, "action.fizzled", action, committed.scope, reason=reason)


def _why_unable(tx: Transaction, commander: str, actor: str, source: str) -> str | None:
    """Why `source` cannot act in the actor's turn as the commander has told it to."""
    if tx.is_gone(source) or not is_present(tx, source):
        return "actor_defeated"
    is_obeying = commander_of(tx.rows, source) == commander and turn_owner(tx, source) == actor
    return None if is_obeying and is_on_field(tx, source) else "no_turn"


def _as_move_now(tx: Transaction, committed: PendingAction) -> Move | str:
    """The committed move, or why it is no longer legal. As ever, one whose formulas fault is not."""
    action = tx.rules.actions[committed.action]
    tx.task = action.block, 0, dict(committed.scope)
    try:
        return _checked_again(tx, action, committed.scope, committed.cost_option)
    except OverBudget:
        raise
    except ContentFault as fault:
        report_fault(tx, fault)
        return "forbidden"


def _checked_again(tx: Transaction, action: Action, committed: Scope, cost_option: str) -> Move | str:
    entity, actor = committed["self"], committed["source"]
    if (
        entity not in entities_for(tx, actor, action.type)
        or action_of(tx, actor, entity, action.type) is not action
    ):
        return "card_gone"
    scope, lists = new_move_scope(tx, actor, entity), []
    if obstacle_to(tx, action, scope):
        return "forbidden"
    for parameter in action.parameters:
        _, options, minimum, maximum = options_and_bounds(tx, parameter, scope)
        picked, offered = picks_of(parameter, committed), set(options)
        replaced = dict.fromkeys([_successor(tx, pick, committed[PLACES]) for pick in picked])
        picks = [pick for pick in replaced if pick in offered][: max(maximum, 0)]
        if len(picks) < minimum or (picked and not picks):
            return "no_target"
        if parameter.bounds:
            lists.append((parameter, picks))
        else:
            bind(scope, parameter, picks)
    if action.condition and not action.condition(tx, scope):
        return "forbidden"
    (price,) = prices_of(tx, action, scope, [cost for cost in action.costs if cost.id == cost_option])
    if isinstance(price, ContentFault):
        raise price
    for parameter, picks in lists:
        bind(scope, parameter, picks)
    return Move(action, scope, price) if isinstance(price, Price) else "unaffordable"


def _successor(tx: Transaction, pick: object, places: Json) -> object:
    """Whoever has taken the row and column of an actor that has left the field."""
    if type(pick) is not str or pick not in places or is_on_field(tx, pick):
        return pick
    return next((key for key in on_field(tx) if _place_of(tx.rows[key].actor) == places[pick]), "")


def _forget(tx: Transaction, actor: str) -> None:
    tx.flow = replace(tx.flow, committed=tuple([other for other in tx.flow.committed if other != actor]))
    while row := _row_with_commit(tx, actor):
        if others := {other: its for other, its in row.by_actor.items() if other != actor}:
            tx.put(commits_key(row.commander), replace(row, by_actor=others))
        else:
            tx.remove(commits_key(row.commander))


def clear(tx: Transaction) -> None:
    for actor in tx.flow.committed:
        _forget(tx, actor)
    if tx.flow.committing:
        tx.flow = replace(tx.flow, committing=())
