"""What an action would do, worked out by the real rules on what its seat knows."""

from typing import Any

from tiltyard_engine.battle import stack
from tiltyard_engine.battle.moves import Listed, list_actions, listing, sources
from tiltyard_engine.kernel.recording import STATE_CHANGED
from tiltyard_engine.kernel.transaction import Game
from tiltyard_engine.mechanics.costs import quote
from tiltyard_engine.model.budget import MOST_WORK, STEP
from tiltyard_engine.model.errors import ContentFault, OverBudget, Rejection, Unknowable
from tiltyard_engine.model.references import Key
from tiltyard_engine.model.rules import PLAY_CARD, Action, Rules
from tiltyard_engine.model.state import FLOW, WORK, Scope, State
from tiltyard_engine.play.commands import obey
from tiltyard_engine.play.driver import run_to_decision
from tiltyard_engine.play.legality import action_types, move_types
from tiltyard_engine.play.runs import awaited, seats
from tiltyard_engine.visibility.fault_messages import describe
from tiltyard_engine.visibility.knowledge import KnownGame
from tiltyard_engine.visibility.projection import Json, project_frame, sees

_AT_A_CHOICE: Json = {"frames": [], "complete": False, "stoppedAt": "choice"}
_AT_THE_LIMIT: Json = {"frames": [], "complete": False, "stoppedAt": "limit"}


def preview(rules: Rules, state: State, seat: str, type: str, payload: dict[str, Any]) -> Json:
    """The frames that follow if nobody responds. `stoppedAt` says why they end early, if they do:
    "random", "hidden", "choice", "opponent" (the AI moves next), "fault", "limit" or "rejected"."""
    if WORK in state:
        # What follows a choice depends on the others' answers, and on values read from hidden cards.
        return _AT_A_CHOICE
    return _preview(KnownGame(rules, state, seat, record=True), seat, type, payload)


def _preview(game: Game, seat: str, type: str, payload: dict[str, Any]) -> Json:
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
    except ContentFault as fault:
        stopped_at = "limit" if isinstance(fault, OverBudget) else "fault"
    frames = [f for f in recording.frames if sees(seat, f.audience) and f.type != STATE_CHANGED]
    shown = {
        "frames": [project_frame(frame, seat, details=True) for frame in frames],
        "complete": not stopped_at,
    }
    return shown | ({"stoppedAt": stopped_at} if stopped_at else {})


def with_previews(rules: Rules, state: State, seat: str, actions: list[Json]) -> list[Json]:
    """Legal actions, each with its preview. One that has yet to be filled in stops at that choice.
    Together they have the budget of one command."""
    previewed, work_left = [], MOST_WORK
    for action in actions:
        if "choose" in action or WORK in state:
            shown = _AT_A_CHOICE
        elif work_left <= 0:
            shown = _AT_THE_LIMIT
        else:
            game = KnownGame(rules, state, seat, record=True)
            game.work_left = work_left - STEP * len(state)
            shown, work_left = _preview(game, seat, action["type"], action["payload"]), game.work_left
        previewed.append(action | {"preview": shown})
    return previewed


def evaluate_cards(rules: Rules, state: State, seat: str) -> list[Json]:
    """Each card in a seat's hand, with its costs, and its legal plays or why it has none."""
    game = Game(rules, state)
    if seat not in seats(state) or not game.in_battle:
        return []
    if seat not in awaited(state):
        cards = _all_blocked(game, seat, "the game is not waiting for this seat")
    elif game.choices or PLAY_CARD not in action_types(game):
        cards = _all_blocked(game, seat, "no card can be played now")
    else:
        cards = [one for one in list_actions(game, seat, move_types(game)) if one.action.type == PLAY_CARD]
    return [_evaluation(game, seat, card) for card in cards if sees(seat, state[card.entity].seen_by)]


def _all_blocked(game: Game, seat: str, reason: str) -> list[Listed]:
    return [Listed(card, action, [], reason) for card, action in sources(game, seat, PLAY_CARD)]


def _evaluation(game: Game, seat: str, card: Listed) -> Json:
    evaluation: Json = {
        "cardInstanceId": game.rows[card.entity].handle,
        "definitionId": card.action.id,
        "costs": _costs(game, seat, card.entity, card.action),
        "playable": bool(card.moves),
        "actions": [listing(game, move) for move in card.moves],
    }
    if not card.moves:
        obstacle = card.obstacle
        evaluation["reason"] = obstacle if isinstance(obstacle, str) else describe(game, obstacle, seat)
    return evaluation


def _costs(game: Game, seat: str, card: Key, action: Action) -> Json:
    scope: Scope = {"self": card, "source": seat, "target": seat, "targets": []}
    try:
        game.charge(STEP * len(action.costs))
        return {cost.id: quote(game, action, cost, scope).amounts for cost in action.costs}
    except ContentFault:
        return {}
