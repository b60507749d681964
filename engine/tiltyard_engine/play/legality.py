"""Who the game waits for, and what that actor may do."""

from itertools import chain

from tiltyard_engine.battle.legal_actions import to_legal_actions
from tiltyard_engine.battle.listing import list_actions, list_moves
from tiltyard_engine.battle.moves import Move
from tiltyard_engine.campaign import nodes
from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.mechanics.choices import choose_field
from tiltyard_engine.model.state import ACTORS, FLOW, PENDING_EFFECTS, RUN, State
from tiltyard_protocol.commands import CHOOSE
from tiltyard_protocol.prompts import LegalAction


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
    deciding = deciding_actors(state)
    if deciding == (seat,):
        return [seat]
    return [actor for actor in deciding if seat in (actor, state[actor].actor.commander)]


def _must_choose(state: State, actor: str) -> bool:
    choice = state[PENDING_EFFECTS].choices.get(actor)
    return choice is not None and choice.answer is None


def move_types(tx: Transaction) -> tuple[str, ...]:
    """The types of command that name a card, an ability or a pack's action, and that are allowed now."""
    flow = tx.rows[FLOW]
    return tx.mode.phases[flow.phase].commands[bool(flow.window)].moves


def battle_moves(tx: Transaction, actor: str) -> list[Move]:
    return list_moves(tx, actor, move_types(tx))


def passing_commands(tx: Transaction) -> tuple[str, ...]:
    flow = tx.rows[FLOW]
    return tx.mode.phases[flow.phase].commands[bool(flow.window)].passes


def actions_of_seat(tx: Transaction, actors: list[str]) -> list[LegalAction]:
    """`actors` are those that it decides for. It answers their choices one after another, and picks a way on
    the map for them all."""
    if tx.choices or tx.run.stage == nodes.ON_MAP:
        actors = actors[:1]
    return list(chain.from_iterable([listed_actions(tx, actor) for actor in actors]))


def listed_actions(tx: Transaction, actor: str) -> list[LegalAction]:
    """The legal actions of one of the `deciding_actors`, as they go on the wire."""
    if choice := tx.choices.get(actor):
        form = choose_field(tx, "chosen", list(choice.options), choice.minimum, choice.maximum)
        return [{"type": CHOOSE, "payload": {"actorId": actor}, "choose": [form]}]
    if not tx.in_battle:
        return nodes.listed_actions(tx, actor)
    listed = to_legal_actions(tx, list_actions(tx, actor, move_types(tx)))
    return listed + [{"type": type, "payload": {"actorId": actor}} for type in passing_commands(tx)]
