"""Who the game waits for, and what that actor may do."""

from tiltyard_engine.battle.moves import Move, list_actions, to_legal_action
from tiltyard_engine.campaign import nodes
from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.mechanics.choices import choose_field
from tiltyard_engine.model.state import ACTORS, FLOW, PENDING_EFFECTS, RUN, State
from tiltyard_protocol.commands import CHOOSE, END_PHASE, END_TURN, PASS_PRIORITY
from tiltyard_protocol.prompts import LegalAction

PASSING_COMMANDS = (END_TURN, END_PHASE, PASS_PRIORITY)


def deciding_actors(state: State) -> tuple[str, ...]:
    """The actors who have a decision to make, whether seats or the AI's."""
    run, flow = state[RUN], state.get(FLOW)
    if PENDING_EFFECTS in state:
        return tuple([actor for actor in state[ACTORS].members if _must_choose(state, actor)])
    if run.outcome or run.awaiting_loadouts:
        return ()
    if flow and not flow.outcome:
        return flow.committing or flow.window[:1] or (() if flow.next_phase else (flow.active,))
    if run.stage == nodes.AT_NODE:
        return tuple(run.lingering)
    return tuple([actor for actor in state[ACTORS].members if state[actor].actor.alive]) if run.stage else ()


def deciding_for(state: State, seat: str) -> list[str]:
    """Those of the `deciding_actors` that a seat plays."""
    return [actor for actor in deciding_actors(state) if seat in (actor, state[actor].actor.commander)]


def _must_choose(state: State, actor: str) -> bool:
    choice = state[PENDING_EFFECTS].choices.get(actor)
    return choice is not None and choice.answer is None


def action_types(tx: Transaction) -> tuple[str, ...]:
    """The types of command that the current phase or window allows."""
    flow = tx.flow
    allowed = tx.mode.phases[flow.phase].spec.actions
    if flow.window:
        return (*[type for type in allowed if type not in (END_TURN, END_PHASE)], PASS_PRIORITY)
    return allowed


def move_types(tx: Transaction) -> list[str]:
    """Those of `action_types` that name a card, an ability or an action of the pack."""
    return [type for type in dict.fromkeys(action_types(tx)) if type not in PASSING_COMMANDS]


def battle_moves(tx: Transaction, actor: str) -> list[Move]:
    return [move for listed in list_actions(tx, actor, move_types(tx)) for move in listed.moves]


def passing_commands(tx: Transaction) -> list[str]:
    return [type for type in action_types(tx) if type in PASSING_COMMANDS]


def actions_of_seat(tx: Transaction, seat: str) -> list[LegalAction]:
    """A seat answers for its actors one after another, and picks a way on the map for them all."""
    actors = deciding_for(tx.rows, seat)
    if tx.choices or tx.run.stage == nodes.ON_MAP:
        actors = actors[:1]
    return [action for actor in actors for action in listed_actions(tx, actor)]


def listed_actions(tx: Transaction, actor: str) -> list[LegalAction]:
    """The legal actions of one of the `deciding_actors`, as they go on the wire."""
    if choice := tx.choices.get(actor):
        form = choose_field(tx, "chosen", list(choice.options), choice.minimum, choice.maximum)
        return [{"type": CHOOSE, "payload": {"actorId": actor}, "choose": [form]}]
    if not tx.in_battle:
        return nodes.listed_actions(tx, actor)
    listed = [to_legal_action(tx, move) for move in battle_moves(tx, actor)]
    return listed + [LegalAction(type=type, payload={"actorId": actor}) for type in passing_commands(tx)]
