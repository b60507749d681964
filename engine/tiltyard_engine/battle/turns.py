"""Rounds, turns and phases. Each boundary names the next in `Flow.next_phase`, so that the outcome can
be checked between any two."""

from tiltyard_engine.battle import commits, outcome, turn_order
from tiltyard_engine.kernel.events import emit
from tiltyard_engine.kernel.queries import (
    is_benched,
    is_on_field,
    living,
    scope_of,
    sharing_turn,
    turn_takers,
)
from tiltyard_engine.kernel.transaction import Transaction, engine_block
from tiltyard_engine.mechanics import drawing, pools, statuses
from tiltyard_engine.model.budget import SCAN_WORK
from tiltyard_engine.model.errors import ContentFault
from tiltyard_engine.model.rows import Scope, replace
from tiltyard_engine.model.state import (
    BETWEEN_TURNS,
    FLOW,
    NEW_ROUND,
    NEW_TURN,
    OPEN_COMMITS,
    ORDER_COMMITS,
    TABLE,
)

LEAVE_PHASE = "$leave"
_END_OF_TURN = "$end"
BOUNDARIES = (*BETWEEN_TURNS, LEAVE_PHASE, _END_OF_TURN)


def advance(tx: Transaction) -> None:
    """Cross the boundary that is due."""
    flow = tx.rows[FLOW]
    due = flow.next_phase
    if due == NEW_ROUND:
        _begin_round(tx)
    elif due == NEW_TURN:
        _begin_turn(tx)
    elif due == OPEN_COMMITS:
        _open_commits(tx)
    elif due == ORDER_COMMITS:
        queue = turn_order.by_commits(tx, commits.scores(tx))
        tx.flow = replace(tx.flow, queue=queue, phase="", next_phase=NEW_TURN)
    elif due == _END_OF_TURN or not is_on_field(tx, flow.active):
        _end_turn(tx)
    else:
        _enter(tx, _next_phase(tx) if due == LEAVE_PHASE else due)


def go_to(tx: Transaction, phase: str) -> None:
    if tx.in_battle and tx.flow.next_phase not in BETWEEN_TURNS:
        if phase not in tx.mode.phases:
            raise ContentFault("a GOTO_PHASE to a phase that this mode lacks")
        tx.flow = replace(tx.flow, next_phase=phase)


def end_phase(tx: Transaction) -> None:
    tx.flow = replace(tx.flow, next_phase=LEAVE_PHASE)


def end_turn(tx: Transaction) -> None:
    flow, last = tx.flow, tx.mode.spec.phases[-1].phase_id
    tx.flow = replace(flow, next_phase=_END_OF_TURN if flow.phase == last else last)


def _begin_round(tx: Transaction) -> None:
    queue = turn_order.for_new_round(tx)
    number = tx.flow.round + 1
    following = OPEN_COMMITS if tx.mode.is_simultaneous else NEW_TURN
    tx.flow = replace(tx.flow, round=number, queue=queue, next_phase=following)
    tx.add_frame({"type": "round.started", "round": number})
    emit(tx, "round.started")


def _open_commits(tx: Transaction) -> None:
    """It counts as a turn of everyone's, for limits and clocks."""
    flow, actors = tx.flow, tuple(turn_takers(tx))
    tx.flow = replace(
        flow,
        active="",
        activation=flow.activation + 1,
        actions_taken=0,
        phase=tx.mode.commit_phase.phase_id,
        queue=actors,
        committing=actors,
        next_phase=ORDER_COMMITS,
    )
    tx.add_frame({"type": "commits.opened"})


def _end_round(tx: Transaction) -> None:
    tx.flow = replace(tx.flow, queue=(), next_phase=NEW_ROUND)
    if tx.rules.has_round_ticks:
        in_force = [actor for actor in living(tx) if not is_benched(tx.rows[actor].actor)]
        statuses.mark_for_ageing(tx, [TABLE, *in_force], "END_ROUND")
    emit(tx, "round.ended")
    if tx.ageing:
        tx.schedule(_AGE, {})


def _begin_turn(tx: Transaction) -> None:
    if tx.rows[FLOW].committed and commits.fizzle_unplayed(tx):
        return
    flow = tx.rows[FLOW]
    if flow.activation - flow.round * tx.mode.is_simultaneous >= tx.mode.spec.turn_cap:
        outcome.stall(tx, "turn_cap")
        return
    extra, queue = flow.extra_turns and _still_on_field(tx, flow.extra_turns), _still_on_field(tx, flow.queue)
    if not extra and not queue:
        _end_round(tx)
        return
    if not extra:
        queue = turn_order.take_next(tx, queue)
    actor = (extra or queue)[0]
    tx.flow = replace(
        tx.flow,
        active=actor,
        activation=flow.activation + 1,
        turn=flow.turn + (not extra),
        queue=queue if extra else queue[1:],
        extra_turns=extra[1:],
        is_extra_turn=bool(extra),
        actions_taken=0,
        next_phase=tx.mode.spec.phases[0].phase_id,
    )
    tx.add_frame({"type": "turn.started", "actorId": actor})
    _tick(tx, actor, "START_TURN")
    if tx.ageing or tx.mode.draw_per_turn or "turn.started" in tx.listeners:
        tx.schedule(_START_TRIGGERS, scope_of(actor))


def _end_turn(tx: Transaction) -> None:
    flow = tx.flow
    actor, tx.flow = flow.active, replace(flow, next_phase=NEW_TURN, phase="")
    # A unit that fell in its own turn could not leave the state until now.
    tx.must_check_defeats |= tx.rules.has_units
    if is_on_field(tx, actor):
        _tick(tx, actor, "END_TURN")
        if tx.ageing or "turn.ended" in tx.listeners:
            tx.schedule(_END_TRIGGERS, scope_of(actor))


def _still_on_field(tx: Transaction, actors: tuple[str, ...]) -> tuple[str, ...]:
    tx.charge(SCAN_WORK * len(actors))
    return tuple([key for key in actors if (actor := tx.rows[key].actor).alive and actor.on_field])


def _tick(tx: Transaction, actor: str, timing: str) -> None:
    sharing = sharing_turn(tx, actor)
    statuses.mark_for_ageing(tx, sharing, timing)
    for one in sharing if timing in tx.rules.regenerations else ():
        pools.regenerate(tx, one, timing)


def _draw_for_turn(tx: Transaction, scope: Scope) -> None:
    actor: str = scope["source"]
    if tx.mode.draw_per_turn and tx.rows[actor].actor.alive:
        drawing.draw(tx, actor, tx.mode.draw_per_turn(tx, scope))


def _next_phase(tx: Transaction) -> str:
    flow = tx.flow
    for when, phase in tx.mode.phases[flow.phase].transitions:
        if phase and (when is None or when(tx, scope_of(flow.active))):
            return phase
    return _END_OF_TURN


def _enter(tx: Transaction, phase_id: str) -> None:
    """Phases in which nothing can happen are passed through at once."""
    flow, has_listeners = tx.rows[FLOW], "phase.started" in tx.listeners
    while phase_id != _END_OF_TURN:
        tx.charge(2 * SCAN_WORK)
        phase = tx.mode.phases[phase_id]
        if phase.spec.actions or phase.block or has_listeners or phase.spec.next:
            break
        phase_id = phase.transitions[-1][1] or _END_OF_TURN
    else:
        _end_turn(tx)
        return
    tx.flow = replace(flow, phase=phase_id, next_phase="" if phase.spec.actions else LEAVE_PHASE)
    if phase.spec.actions or phase.block:
        tx.add_frame({"type": "phase.started", "phaseId": phase_id})
    emit(tx, "phase.started", flow.active, phaseId=phase_id)
    if phase.block:
        tx.schedule(phase.block, scope_of(flow.active))


_START_TRIGGERS = engine_block(
    "$turn.started",
    lambda tx, scope: emit(tx, "turn.started", scope["source"]),
    lambda tx, scope: statuses.age(tx),
    _draw_for_turn,
)
_END_TRIGGERS = engine_block(
    "$turn.ended",
    lambda tx, scope: emit(tx, "turn.ended", scope["source"]),
    lambda tx, scope: statuses.age(tx),
)
_AGE = engine_block("$round.ended", lambda tx, scope: statuses.age(tx))
