"""Carries a game on until it needs a seat's decision."""

from tiltyard_engine.battle import outcome, stack, turns
from tiltyard_engine.battle.moves import Move
from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.model.budget import SCAN_WORK
from tiltyard_engine.model.state import ACTORS, FLOW, STACK
from tiltyard_engine.play import gambits, results
from tiltyard_engine.play.legality import battle_moves, passing_commands
from tiltyard_protocol.commands import END_TURN, PASS_PRIORITY


def run_until_player_decides(tx: Transaction, unattended_turns: int = 0) -> None:
    """With no player left, stop after `unattended_turns` have been played."""
    if tx.run.awaiting_loadouts:
        return
    while actor := run_to_decision(tx, unattended_turns):
        if not tx.rows[actor].actor.automatic:
            return
        unattended_turns = 0
        tx.spend_steps(1)
        if tx.rows[actor].actor.seat:
            results.count_ai_command(tx, actor)
        apply_decision(tx, gambits.decide(tx, actor))


def run_to_decision(tx: Transaction, unattended_turns: int = 0) -> str | None:
    """Do all that needs no decision. Return the actor who must make one in the battle, if any."""
    rows = tx.rows
    while True:
        if tx.just_scheduled or tx.agenda:
            tx.run_tasks()
        flow = rows.get(FLOW)
        if tx.choices or flow is None or flow.outcome:
            return None
        if tx.must_check_outcome:
            outcome.end_if_decided(tx)
        elif STACK in rows and rows[STACK].members:
            if not stack.advance(tx):
                return str(flow.window[0])
        elif flow.next_phase == turns.NEW_TURN:
            if tx.rules.has_intents:
                gambits.publish_intents(tx)
            if not unattended_turns and not _is_attended(tx):
                return None
            turns.advance(tx)
            unattended_turns = max(0, unattended_turns - (rows[FLOW].activation - flow.activation))
        elif flow.next_phase or not rows[flow.active].actor.alive:
            turns.advance(tx)
        elif END_TURN in tx.mode.phases[flow.phase].spec.actions or _has_any_action(tx, flow.active):
            return str(flow.active)
        else:
            turns.end_phase(tx)
        tx.spend_steps(1)


def apply_decision(tx: Transaction, decision: Move | str) -> None:
    if isinstance(decision, Move):
        tx.task = decision.action.block, 0, decision.scope
        stack.take_action(tx, decision)
    elif decision == PASS_PRIORITY:
        stack.pass_priority(tx)
    elif decision == END_TURN:
        turns.end_turn(tx)
    else:
        turns.end_phase(tx)


def _has_any_action(tx: Transaction, actor: str) -> bool:
    return bool(passing_commands(tx) or battle_moves(tx, actor))


def _is_attended(tx: Transaction) -> bool:
    rows = tx.rows
    tx.charge(SCAN_WORK * len(rows[ACTORS].members))
    for member in rows[ACTORS].members:
        actor = rows[member].actor
        if actor.alive and not actor.automatic:
            return True
    return False
