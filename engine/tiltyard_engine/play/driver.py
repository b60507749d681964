"""Carries a game on until it needs a seat's decision."""

from tiltyard_engine.battle import commits, outcome, stack, turns
from tiltyard_engine.battle.moves import Move
from tiltyard_engine.kernel.queries import is_on_field
from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.mechanics import defeats
from tiltyard_engine.model.budget import SCAN_WORK
from tiltyard_engine.model.rows import replace
from tiltyard_engine.model.state import ACTORS, FLOW, NEW_TURN, OPEN_COMMITS, RUN, STACK, commander_of
from tiltyard_engine.play import gambits, results
from tiltyard_engine.play.legality import battle_moves, passing_commands
from tiltyard_protocol.commands import END_TURN, PASS_PRIORITY


def run_until_player_decides(tx: Transaction, unattended_turns: int = 0) -> None:
    """With no player left, stop after `unattended_turns` have been played."""
    if tx.rows[RUN].awaiting_loadouts:
        return
    while actor := run_to_decision(tx, unattended_turns):
        if not tx.rows[actor].actor.automatic:
            return
        unattended_turns = 0
        tx.spend_steps(1)
        if tx.rows[seat := commander_of(tx.rows, actor)].actor.seat:
            results.count_ai_command(tx, seat)
        apply_decision(tx, actor, gambits.decide(tx, actor))


def run_to_decision(tx: Transaction, unattended_turns: int = 0) -> str | None:
    """Do all that needs no decision. Return the actor who must make one in the battle, if any."""
    rows = tx.rows
    while True:
        if tx.just_scheduled or tx.agenda or tx.replaced_rows or tx.fresh_stats:
            tx.run_tasks()
        flow = rows.get(FLOW)
        if tx.choices:
            return None
        if tx.must_check_defeats and not tx.run.outcome:
            defeats.judge(tx)
            continue
        if flow is None or flow.outcome:
            return None
        if tx.must_check_outcome:
            outcome.end_if_decided(tx)
        elif STACK in rows and rows[STACK].members:
            if not stack.advance(tx):
                return str(flow.window[0])
        elif flow.committing:
            if actor := _next_to_commit(tx):
                return actor
        elif flow.next_phase == OPEN_COMMITS:
            if tx.rules.has_intents:
                gambits.publish_intents(tx)
            turns.advance(tx)
        elif flow.next_phase == NEW_TURN:
            if tx.rules.has_intents and not tx.mode.is_simultaneous:
                gambits.publish_intents(tx)
            if not unattended_turns and not _is_attended(tx):
                return None
            turns.advance(tx)
            unattended_turns = max(0, unattended_turns - (rows[FLOW].activation - flow.activation))
        elif flow.next_phase or not is_on_field(tx, flow.active):
            turns.advance(tx)
        elif tx.mode.is_simultaneous and not flow.is_extra_turn:
            if not commits.play(tx, flow.active):
                turns.end_phase(tx)
        elif END_TURN in tx.mode.phases[flow.phase].spec.actions or _has_any_action(tx, flow.active):
            return str(flow.active)
        else:
            turns.end_phase(tx)
        tx.spend_steps(1)


def _next_to_commit(tx: Transaction) -> str | None:
    """The AI commits last, so that its intents stay in view until the players have."""
    waiting = tuple([actor for actor in tx.flow.committing if is_on_field(tx, actor)])
    if waiting != tx.flow.committing:
        tx.flow = replace(tx.flow, committing=waiting)
    players = [actor for actor in waiting if not tx.rows[actor].actor.automatic]
    # A concession can take a player's last target away, so this is asked after every command.
    stuck = [actor for actor in players if not _has_any_action(tx, actor)]
    for actor in stuck:
        commits.commit(tx, actor, None)
    return None if stuck else next(iter(players or waiting), None)


def apply_decision(tx: Transaction, actor: str, decision: Move | str) -> None:
    """`actor` is the one that the game waits for. The move may be that of a unit that shares its turn."""
    if tx.rows[FLOW].committing:
        commits.commit(tx, actor, decision if isinstance(decision, Move) else None)
    elif isinstance(decision, Move):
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
