"""What an action would do, worked out by the real rules on what its seat knows."""

from typing import Any

from tiltyard_engine import stack
from tiltyard_engine.commands import obey
from tiltyard_engine.costs import quote
from tiltyard_engine.driver import run_to_decision
from tiltyard_engine.errors import CONTENT_ERRORS, Rejection, Unknowable
from tiltyard_engine.game import Game
from tiltyard_engine.knowledge import KnownGame
from tiltyard_engine.legality import action_types
from tiltyard_engine.moves import listing, moves_of, sources
from tiltyard_engine.projection import Json, project_frame, sees
from tiltyard_engine.recording import STATE_CHANGED
from tiltyard_engine.rules import PLAY_CARD, Action, Rules
from tiltyard_engine.runs import awaited, seats
from tiltyard_engine.state import FLOW, WORK, State

_AT_A_CHOICE: Json = {"frames": [], "complete": False, "stoppedAt": "choice"}


def preview(rules: Rules, state: State, seat: str, type: str, payload: dict[str, Any]) -> Json:
    """The frames that follow if nobody responds. `stoppedAt` says why they end early, if they do:
    "random", "hidden", "choice", "opponent" (the AI moves next), "fault" or "rejected"."""
    if WORK in state:
        # What follows a choice depends on the others' answers, and on values read from hidden cards.
        return _AT_A_CHOICE
    game = KnownGame(rules, state, seat, record=True)
    recording = game.recording
    assert recording is not None
    try:
        obey(game, seat, type, payload)
        while (actor := run_to_decision(game)) and game.rows[FLOW].window:
            stack.pass_priority(game)
        stopped_at = (
            "choice" if game.choices else "opponent" if actor and game.rows[actor].actor.automatic else None
        )
    except Unknowable as unknowable:
        stopped_at = unknowable.args[0]
    except Rejection as rejection:
        return {"frames": [], "complete": False, "stoppedAt": "rejected", "message": rejection.message}
    except CONTENT_ERRORS:
        stopped_at = "fault"
    frames = [f for f in recording.frames if sees(seat, f.audience) and f.type != STATE_CHANGED]
    shown = {
        "frames": [project_frame(frame, seat, details=True) for frame in frames],
        "complete": not stopped_at,
    }
    return shown | ({"stoppedAt": stopped_at} if stopped_at else {})


def with_previews(rules: Rules, state: State, seat: str, actions: list[Json]) -> list[Json]:
    """Legal actions, each with its preview. One that has yet to be filled in stops at that choice."""
    return [
        action
        | {
            "preview": _AT_A_CHOICE
            if "choose" in action
            else preview(rules, state, seat, action["type"], action["payload"])
        }
        for action in actions
    ]


def evaluate_cards(rules: Rules, state: State, seat: str) -> list[Json]:
    """Each card in a seat's hand, with its costs, and its legal plays or why it has none."""
    game = Game(rules, state)
    if seat not in seats(state) or not game.in_battle:
        return []
    blocker = None
    if seat not in awaited(state):
        blocker = "the game is not waiting for this seat"
    elif game.choices or PLAY_CARD not in action_types(game):
        blocker = "no card can be played now"
    evaluations = []
    for card, action in sources(game, seat, PLAY_CARD):
        if not sees(seat, state[card].seen_by):
            continue
        moves = blocker or moves_of(game, seat, card, action)
        evaluation = {
            "cardInstanceId": state[card].handle,
            "definitionId": action.id,
            "costs": _costs(game, seat, card, action),
        }
        if isinstance(moves, str):
            evaluations.append(evaluation | {"playable": False, "reason": moves, "actions": []})
        else:
            actions = [listing(game, move) for move in moves]
            evaluations.append(evaluation | {"playable": True, "actions": actions})
    return evaluations


def _costs(game: Game, seat: str, card: str, action: Action) -> Json:
    scope = {"self": card, "source": seat, "target": seat, "targets": []}
    try:
        return {cost.id: quote(game, action, cost, scope).amounts for cost in action.costs}
    except CONTENT_ERRORS:
        return {}
