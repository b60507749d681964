"""Setting a game up by hand and reading it by formulas, for tests of content. It sees every secret."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import msgspec

from tiltyard_content.faults import InvalidPack
from tiltyard_content.schema.effects import Effect
from tiltyard_content.schema.loadouts import Loadout
from tiltyard_content.schema.modes import Participant
from tiltyard_engine.battle.resolution import put_unresolved_cards_away
from tiltyard_engine.compiler.context import CompileContext, Compiler
from tiltyard_engine.compiler.effects import compile_effects
from tiltyard_engine.compiler.formula import results, types
from tiltyard_engine.kernel.transaction import FaultListener, Transaction
from tiltyard_engine.mechanics import choices
from tiltyard_engine.model.errors import ContentFault, illegal
from tiltyard_engine.model.frames import Frame
from tiltyard_engine.model.rows import Scope
from tiltyard_engine.model.rules import Rules
from tiltyard_engine.model.state import ACTORS, FLOW, PENDING_EFFECTS, RUN, SYSTEM, TABLE, State
from tiltyard_engine.play.commands import step
from tiltyard_engine.play.driver import run_until_player_decides
from tiltyard_engine.play.runs import missing_loadouts, new_run, seats
from tiltyard_engine.visibility.fault_messages import rejection_for
from tiltyard_protocol.commands import SET_LOADOUT, START_ENCOUNTER

_SET_UP = "set-up"


def start_game(
    rules: Rules,
    mode_id: str | None = None,
    encounter_id: str | None = None,
    participants: Sequence[Participant] = (),
    seed: str = "staged",
    options: dict[str, str] | None = None,
    on_fault: FaultListener | None = None,
    loadouts: Mapping[str, Loadout] | None = None,
) -> State:
    """A started encounter, with `participants` in place of its own; or a campaign on its map."""
    if mode_id is None:
        mode_id = rules.encounters[encounter_id].spec.mode_id if encounter_id else next(iter(rules.modes))
    if participants:
        encounter_id = encounter_id or rules.modes[mode_id].spec.opening_encounter_id
    state, _ = new_run(rules, mode_id, seed, options, encounter_id, on_fault)
    if not (FLOW in state or state[RUN].stage or missing_loadouts(state)):
        payload = (
            {"participants": msgspec.json.decode(msgspec.json.encode(participants))} if participants else {}
        )
        state, _ = step(rules, state, SYSTEM, START_ENCOUNTER, payload, False, on_fault)
    brought = msgspec.json.decode(msgspec.json.encode(loadouts or {}))
    for seat in dict.fromkeys([*brought, *missing_loadouts(state)]):
        if seat not in missing_loadouts(state):
            raise illegal(f"the game takes no loadout from {seat}")
        payload = {"seatId": seat, "loadout": brought.get(seat)}
        state, _ = step(rules, state, SYSTEM, SET_LOADOUT, payload, False, on_fault)
    return state


def evaluate(rules: Rules, state: State, formula: str) -> Any:
    """Each actor's id is a variable, and `source` is the first seat. A bad formula is an `InvalidPack`."""
    context, scope = _context_and_scope(rules, state, "the formula")
    compiled = context.formula(formula, results.STORABLE)
    _check(context)
    tx = Transaction(rules, state)
    try:
        return compiled(tx, scope)
    except ContentFault as fault:
        raise rejection_for(tx, SYSTEM, fault) from fault


def run_effects(
    rules: Rules,
    state: State,
    effects: Sequence[Effect],
    on_fault: FaultListener | None = None,
    on_frames: Callable[[list[Frame]], None] | None = None,
) -> tuple[Rules, State]:
    """Run effects, and the rules that they trigger, with the variables of `evaluate`. Go on with the rules
    that are returned: they have these effects too, which may be waiting for a choice."""
    earlier = sum(block.startswith(_SET_UP) for block in rules.blocks)
    context, scope = _context_and_scope(
        rules, state, f"{_SET_UP} {earlier}" if PENDING_EFFECTS in state else _SET_UP
    )
    block = context.block(compile_effects(context, effects))
    _check(context)
    tx = Transaction(context.compiler.rules, state, on_frames is not None, on_fault)
    try:
        _run_at_once(tx, block, scope)
        run_until_player_decides(tx)
        after = tx.close(state)
    except ContentFault as fault:
        raise rejection_for(tx, scope["source"], fault) from fault
    if on_frames and tx.recording:
        on_frames(tx.recording.frames)
    return tx.rules, after


def _run_at_once(tx: Transaction, block: str, scope: Scope) -> None:
    """An open choice, and what follows it, is put aside meanwhile."""
    open_choices, agenda, was_in_battle = tx.choices, tx.agenda[:], tx.in_battle
    interruptions, tx.choices, tx.interruptions = tx.interruptions, {}, []
    tx.agenda.clear()
    tx.schedule(block, scope)
    tx.run_tasks()
    if not open_choices:
        return
    if tx.choices:
        raise illegal("these effects open a choice while another is open; answer that one first")
    tx.choices = open_choices
    if tx.in_battle == was_in_battle:
        tx.agenda[:], tx.interruptions = agenda, interruptions
        choices.drop_lost_options(tx)
    else:
        choices.close_choices(tx)
        put_unresolved_cards_away(tx, agenda, interruptions)


def _context_and_scope(rules: Rules, state: State, label: str) -> tuple[CompileContext, Scope]:
    actors = state[ACTORS].members
    first = next(iter([*seats(state), *actors]), TABLE)
    scope = {actor: actor for actor in actors} | {"self": first, "source": first, "target": first}
    own = replace(
        rules,
        blocks=dict(rules.blocks),
        attempt_handlers=dict(rules.attempt_handlers),
        words=set(rules.words),
        names={kind: set(names) for kind, names in rules.names.items()},
    )
    return CompileContext(Compiler(own), (), label, dict.fromkeys(scope, types.ACTOR)), scope


def _check(context: CompileContext) -> None:
    if faults := context.compiler.all_faults() or context.compiler.type_faults:
        raise InvalidPack(faults)
