"""Carries a game on until it needs a seat's decision."""

from tiltyard_engine.battle import outcome, stack, turns
from tiltyard_engine.battle.moves import Move
from tiltyard_engine.kernel.transaction import Game
from tiltyard_engine.model.budget import SCAN
from tiltyard_engine.model.state import ACTORS, FLOW, STACK
from tiltyard_engine.play import gambits
from tiltyard_engine.play.legality import END_TURN, PASS_PRIORITY, battle_moves, ways_to_yield


def drive(game: Game, unattended_turns: int = 0) -> None:
    """With no player left, stop after `unattended_turns` have been played."""
    while actor := run_to_decision(game, unattended_turns):
        if not game.rows[actor].actor.automatic:
            return
        unattended_turns = 0
        game.spend(1)
        act(game, gambits.decide(game, actor))


def run_to_decision(game: Game, unattended_turns: int = 0) -> str | None:
    """Do all that needs no decision. Return the actor who must make one in the battle, if any."""
    rows = game.rows
    while True:
        if game.upcoming or game.agenda:
            game.work()
        flow = rows.get(FLOW)
        if game.choices or flow is None or flow.outcome:
            return None
        if game.outcome_in_doubt:
            outcome.check(game)
        elif STACK in rows and rows[STACK].members:
            if not stack.tend(game):
                return str(flow.window[0])
        elif flow.next_phase == turns.NEW_TURN:
            if game.rules.has_intents:
                gambits.publish_intents(game)
            if not unattended_turns and not _is_attended(game):
                return None
            turns.advance(game)
            unattended_turns = max(0, unattended_turns - (rows[FLOW].activation - flow.activation))
        elif flow.next_phase or not rows[flow.active].actor.alive:
            turns.advance(game)
        elif END_TURN in game.mode.phases[flow.phase].spec.actions or _has_any_action(game, flow.active):
            return str(flow.active)
        else:
            turns.end_phase(game)
        game.spend(1)


def act(game: Game, decision: Move | str) -> None:
    if isinstance(decision, Move):
        game.task = decision.action.block, 0, decision.scope
        stack.perform(game, decision)
    elif decision == PASS_PRIORITY:
        stack.pass_priority(game)
    elif decision == END_TURN:
        turns.end_turn(game)
    else:
        turns.end_phase(game)


def _has_any_action(game: Game, actor: str) -> bool:
    return bool(ways_to_yield(game) or battle_moves(game, actor))


def _is_attended(game: Game) -> bool:
    rows = game.rows
    game.charge(SCAN * len(rows[ACTORS].members))
    for member in rows[ACTORS].members:
        actor = rows[member].actor
        if actor.alive and not actor.automatic:
            return True
    return False
