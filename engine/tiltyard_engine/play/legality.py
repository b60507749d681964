"""Who the game waits for, and what that actor may do."""

from typing import Any

from tiltyard_engine.battle.moves import Move, list_actions, listing
from tiltyard_engine.campaign import nodes
from tiltyard_engine.kernel.transaction import Game
from tiltyard_engine.mechanics.choices import wire_form
from tiltyard_engine.model.state import ACTORS, FLOW, RUN, WORK, State

END_TURN = "END_TURN"
END_PHASE = "END_PHASE"
PASS_PRIORITY = "PASS_PRIORITY"
CHOOSE = "CHOOSE"
YIELDS = (END_TURN, END_PHASE, PASS_PRIORITY)


def deciders(state: State) -> tuple[str, ...]:
    """The actors who have a decision to make, be they seats or not."""
    run, flow = state[RUN], state.get(FLOW)
    if WORK in state:
        return tuple([actor for actor in state[ACTORS].members if _must_choose(state, actor)])
    if run.outcome:
        return ()
    if flow and not flow.outcome:
        return flow.window[:1] or (() if flow.next_phase else (flow.active,))
    if run.stage == nodes.AT_NODE:
        return tuple(run.lingering)
    return tuple([actor for actor in state[ACTORS].members if state[actor].actor.alive]) if run.stage else ()


def _must_choose(state: State, actor: str) -> bool:
    choice = state[WORK].choices.get(actor)
    return choice is not None and choice.answer is None


def action_types(game: Game) -> tuple[str, ...]:
    """The types of command that the current phase or window allows."""
    flow = game.rows[FLOW]
    allowed = game.mode.phases[flow.phase].spec.actions
    if flow.window:
        return (*[type for type in allowed if type not in (END_TURN, END_PHASE)], PASS_PRIORITY)
    return allowed


def move_types(game: Game) -> list[str]:
    """Those of `action_types` that name a card, an ability or an action of the pack."""
    return [type for type in dict.fromkeys(action_types(game)) if type not in YIELDS]


def battle_moves(game: Game, actor: str) -> list[Move]:
    return [move for listed in list_actions(game, actor, move_types(game)) for move in listed.moves]


def ways_to_yield(game: Game) -> list[str]:
    return [type for type in action_types(game) if type in YIELDS]


def listed_actions(game: Game, actor: str) -> list[dict[str, Any]]:
    """The legal actions of one of the `deciders`, as they go on the wire."""
    if choice := game.choices.get(actor):
        form = wire_form(game, "chosen", list(choice.options), choice.minimum, choice.maximum)
        return [{"type": CHOOSE, "payload": {"actorId": actor}, "choose": [form]}]
    if not game.in_battle:
        return nodes.listed_actions(game, actor)
    listed = [listing(game, move) for move in battle_moves(game, actor)]
    return listed + [{"type": type, "payload": {"actorId": actor}} for type in ways_to_yield(game)]
