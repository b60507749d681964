"""Checks a save's pending and committed actions."""

from collections.abc import Iterator

from tiltyard_engine.battle.commits import PLACES
from tiltyard_engine.model.rows import Commits, PendingAction, replace
from tiltyard_engine.model.rules import Rules
from tiltyard_engine.model.state import ACTORS, FLOW, OPEN_COMMITS, ORDER_COMMITS, RUN, TABLE, State
from tiltyard_engine.saves.tasks import scope_errors


def action_errors(rules: Rules, state: State, pending: PendingAction, owner: object) -> Iterator[str]:
    action = rules.actions.get(pending.action)
    if not action or action.type != pending.type or pending.cost_option not in [c.id for c in action.costs]:
        yield "is no action of the revision, or no way to pay for it"
    elif pending.scope.get("source") != owner or owner == TABLE:
        yield "is not its owner's action"
    else:
        needed = {"self", "target", *("targets" if p.is_target else p.field for p in action.parameters)}
        yield from (f"lacks the variable {name!r}" for name in sorted(needed - pending.scope.keys()))
        yield from scope_errors(rules, state, pending.scope, may_be_gone=True)
        for parameter in action.parameters:
            value = pending.scope["targets" if parameter.is_target else parameter.field]
            is_list = bool(parameter.is_target or parameter.bounds)
            if (type(value) is list) != is_list or any(
                type(v) in (list, dict) for v in (value if is_list else [value])
            ):
                yield f"has a wrong value for {parameter.field!r}"


def commit_errors(rules: Rules, state: State) -> Iterator[str]:
    flow, mode = state.get(FLOW), rules.modes[state[RUN].mode]
    if flow and (flow.committing or flow.committed or flow.next_phase in (OPEN_COMMITS, ORDER_COMMITS)):
        is_open = flow.next_phase == ORDER_COMMITS and flow.phase and not flow.window
        if not mode.is_simultaneous or flow.outcome or (flow.committing and not is_open):
            yield "nothing can be committed at this point of the run"
        if TABLE in flow.committed:
            yield "the table cannot commit"
    for row in [row for row in state.values() if isinstance(row, Commits)]:
        if row.commander not in state[ACTORS].members or not (
            flow and row.by_actor.keys() <= set(flow.committed)
        ):
            yield f"the commits of {row.commander!r} do not fit the flow"
        for actor, one in row.by_actor.items():
            errors = _errors_of_move(rules, state, row.commander, one) if one.action else ()
            yield from (f"the commit of {actor} {error}" for error in errors)


def _errors_of_move(rules: Rules, state: State, commander: str, committed: PendingAction) -> Iterator[str]:
    scope, source = committed.scope, committed.scope.get("source")
    if PLACES not in scope:
        yield "lacks its places"
    if type(source) is str and source not in state:
        # A unit can leave the state before its turn. Its commander stands in for it here.
        scope = scope | {name: commander for name in ("self", "source") if scope.get(name) == source}
    yield from action_errors(rules, state, replace(committed, scope=scope), scope.get("source"))
