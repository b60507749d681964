"""Rounds, turns and phases. Each boundary names the next in `Flow.next_phase`, so that the outcome can
be checked between any two."""

from tiltyard_engine.battle import outcome, turn_order
from tiltyard_engine.kernel.events import emit
from tiltyard_engine.kernel.queries import present, scope_of
from tiltyard_engine.kernel.transaction import Game, routine
from tiltyard_engine.mechanics import pools, statuses, zones
from tiltyard_engine.model.budget import SCAN
from tiltyard_engine.model.errors import ContentFault
from tiltyard_engine.model.state import FLOW, Scope

NEW_ROUND = "$round"
NEW_TURN = "$turn"
LEAVE_PHASE = "$leave"
_END_OF_TURN = "$end"
BOUNDARIES = (NEW_ROUND, NEW_TURN, LEAVE_PHASE, _END_OF_TURN)


def advance(game: Game) -> None:
    """Cross the boundary that is due."""
    flow = game.rows[FLOW]
    due = flow.next_phase
    if due == NEW_ROUND:
        _begin_round(game)
    elif due == NEW_TURN:
        _begin_turn(game)
    elif due == _END_OF_TURN or not game.rows[flow.active].actor.alive:
        _end_turn(game)
    else:
        _enter(game, _following(game) if due == LEAVE_PHASE else due)


def go_to(game: Game, phase: str) -> None:
    if game.in_battle and game.rows[FLOW].next_phase not in (NEW_ROUND, NEW_TURN):
        if phase not in game.mode.phases:
            raise ContentFault("a GOTO_PHASE to a phase that this mode lacks")
        game.update(FLOW, next_phase=phase)


def end_phase(game: Game) -> None:
    game.update(FLOW, next_phase=LEAVE_PHASE)


def end_turn(game: Game) -> None:
    last = game.mode.spec.phases[-1].phase_id
    game.update(FLOW, next_phase=_END_OF_TURN if game.rows[FLOW].phase == last else last)


def _begin_round(game: Game) -> None:
    queue = turn_order.for_new_round(game)
    number = game.rows[FLOW].round + 1
    game.update(FLOW, round=number, queue=queue, next_phase=NEW_TURN)
    game.tell("round.started", {"round": number})
    emit(game, "round.started")


def _begin_turn(game: Game) -> None:
    flow = game.rows[FLOW]
    if flow.activation >= game.mode.spec.turn_cap:
        outcome.stall(game, "turn_cap")
        return
    extra, queue = tuple(present(game, flow.extra_turns)), tuple(present(game, flow.queue))
    if not extra and not queue:
        game.update(FLOW, queue=(), next_phase=NEW_ROUND)
        emit(game, "round.ended")
        return
    if not extra:
        queue = turn_order.take_next(game, queue)
    actor = (extra or queue)[0]
    game.update(
        FLOW,
        active=actor,
        activation=flow.activation + 1,
        turn=flow.turn + (not extra),
        queue=queue if extra else queue[1:],
        extra_turns=extra[1:],
        is_extra_turn=bool(extra),
        actions_taken=0,
        next_phase=game.mode.spec.phases[0].phase_id,
    )
    game.tell("turn.started", {"actorId": actor})
    statuses.mark_for_ageing(game, actor, "START_TURN")
    pools.regenerate(game, actor, "START_TURN")
    if game.ageing or game.mode.draw_per_turn or "turn.started" in game.listeners:
        game.then(_START_TRIGGERS, scope_of(actor))


def _end_turn(game: Game) -> None:
    actor = game.rows[FLOW].active
    game.update(FLOW, next_phase=NEW_TURN, phase="")
    if game.rows[actor].actor.alive:
        statuses.mark_for_ageing(game, actor, "END_TURN")
        pools.regenerate(game, actor, "END_TURN")
        if game.ageing or "turn.ended" in game.listeners:
            game.then(_END_TRIGGERS, scope_of(actor))


def _draw_for_turn(game: Game, scope: Scope) -> None:
    if game.mode.draw_per_turn and game.rows[scope["source"]].actor.alive:
        zones.draw(game, scope["source"], game.mode.draw_per_turn(game, scope))


def _following(game: Game) -> str:
    flow = game.rows[FLOW]
    for when, phase in game.mode.phases[flow.phase].transitions:
        if phase and (when is None or when(game, scope_of(flow.active))):
            return phase
    return _END_OF_TURN


def _enter(game: Game, phase_id: str) -> None:
    """Phases in which nothing can happen are passed through at once."""
    actor, is_heard = game.rows[FLOW].active, "phase.started" in game.listeners
    while phase_id != _END_OF_TURN:
        game.charge(2 * SCAN)
        phase = game.mode.phases[phase_id]
        if phase.spec.actions or phase.block or is_heard or phase.spec.next:
            break
        phase_id = phase.transitions[-1][1] or _END_OF_TURN
    else:
        _end_turn(game)
        return
    game.update(FLOW, phase=phase_id, next_phase="" if phase.spec.actions else LEAVE_PHASE)
    if phase.spec.actions or phase.block:
        game.tell("phase.started", {"phaseId": phase_id})
    emit(game, "phase.started", actor, phaseId=phase_id)
    if phase.block:
        game.then(phase.block, scope_of(actor))


_START_TRIGGERS = routine(
    "$turn.started",
    lambda game, scope: emit(game, "turn.started", scope["source"]),
    lambda game, scope: statuses.age(game),
    _draw_for_turn,
)
_END_TRIGGERS = routine(
    "$turn.ended",
    lambda game, scope: emit(game, "turn.ended", scope["source"]),
    lambda game, scope: statuses.age(game),
)
