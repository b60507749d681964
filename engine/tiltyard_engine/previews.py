"""What an action would do, worked out by the real rules on what its seat knows."""

from tiltyard_engine.battle import stack
from tiltyard_engine.battle.legal_actions import to_legal_actions
from tiltyard_engine.battle.listing import ActionMoves, list_actions
from tiltyard_engine.battle.moves import actions_of_type, bind_first_options
from tiltyard_engine.kernel.queries import units_of
from tiltyard_engine.kernel.recording import STATE_CHANGED
from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.mechanics.costs import price_of
from tiltyard_engine.model.budget import MAX_WORK, STEP_WORK
from tiltyard_engine.model.errors import ContentFault, OverBudget, Rejection, UnknownToViewer
from tiltyard_engine.model.rows import Scope, replace
from tiltyard_engine.model.rules import Rules
from tiltyard_engine.model.state import PENDING_EFFECTS, State
from tiltyard_engine.model.values import Number
from tiltyard_engine.play.commands import apply_command
from tiltyard_engine.play.driver import run_to_decision
from tiltyard_engine.play.legality import deciding_for, move_types
from tiltyard_engine.play.runs import awaited_seats, seats
from tiltyard_engine.visibility.audiences import can_see
from tiltyard_engine.visibility.fault_messages import describe_fault
from tiltyard_engine.visibility.knowledge import ViewerTransaction
from tiltyard_engine.visibility.projection import project_frame
from tiltyard_protocol.commands import PLAY_CARD
from tiltyard_protocol.patch import Json
from tiltyard_protocol.prompts import Evaluation, LegalAction, Preview, PreviewStop

_STEPS_TO_BEGIN = 20
_AT_A_CHOICE: Preview = {"frames": [], "complete": False, "stoppedAt": "choice"}
_AT_THE_LIMIT: Preview = {"frames": [], "complete": False, "stoppedAt": "limit"}


def preview(rules: Rules, state: State, seat: str, type: str, payload: Json) -> Preview:
    """The frames that follow if nobody responds. `stoppedAt` says why they end early, if they do:
    "random", "hidden", "choice", "opponent" (the AI moves next, or others commit too), "fault",
    "limit" or "rejected"."""
    if PENDING_EFFECTS in state:
        # What follows a choice depends on the others' answers, and on values read from hidden cards.
        return _AT_A_CHOICE
    return _preview(ViewerTransaction(rules, state, seat, record=True), seat, type, payload)


def _preview(tx: Transaction, seat: str, type: str, payload: Json) -> Preview:
    recording = tx.recording
    assert recording is not None
    stopped_at: PreviewStop | None
    try:
        is_commit = tx.in_battle and bool(tx.flow.committing)
        apply_command(tx, seat, type, payload)
        if is_commit and tx.in_battle:
            # The others' commits are hidden, so the round is played as if they had passed.
            tx.flow = replace(tx.flow, committing=())
        while (actor := run_to_decision(tx)) and tx.flow.window:
            stack.pass_priority(tx)
        is_opponents = is_commit or (actor and tx.rows[actor].actor.automatic)
        stopped_at = "choice" if tx.choices else "opponent" if is_opponents else None
    except UnknownToViewer as unknown:
        stopped_at = unknown.reason
    except Rejection as rejection:
        return {"frames": [], "complete": False, "stoppedAt": "rejected", "message": rejection.message}
    except ContentFault as fault:
        stopped_at = "limit" if isinstance(fault, OverBudget) else "fault"
    frames = [f for f in recording.frames if can_see(seat, f.audience) and f.type != STATE_CHANGED]
    shown: Preview = {
        "frames": [project_frame(frame, seat, details=True) for frame in frames],
        "complete": not stopped_at,
    }
    return shown | {"stoppedAt": stopped_at} if stopped_at else shown


class Previewer:
    """Adds previews to one seat's legal actions. Together they have the budget of one command."""

    def __init__(self, rules: Rules, state: State, seat: str) -> None:
        self._rules, self._state, self._seat = rules, state, seat
        self._work_left = MAX_WORK

    def add_preview(self, action: LegalAction) -> LegalAction:
        """An action that has yet to be filled in stops at that choice."""
        if "choose" in action or PENDING_EFFECTS in self._state:
            return action | {"preview": _AT_A_CHOICE}
        if self._work_left <= 0:
            return action | {"preview": _AT_THE_LIMIT}
        tx = ViewerTransaction(self._rules, self._state, self._seat, record=True)
        tx.work_left = self._work_left - STEP_WORK * (_STEPS_TO_BEGIN + len(self._state))
        shown = _preview(tx, self._seat, action["type"], action["payload"])
        self._work_left = tx.work_left
        return action | {"preview": shown}


def with_previews(rules: Rules, state: State, seat: str, actions: list[LegalAction]) -> list[LegalAction]:
    return list(map(Previewer(rules, state, seat).add_preview, actions))


def evaluate_cards(rules: Rules, state: State, seat: str) -> list[Evaluation]:
    """Each card in a seat's hand, with its costs, and its legal plays or why it has none."""
    tx = Transaction(rules, state)
    if seat not in seats(state) or not tx.in_battle:
        return []
    if seat not in awaited_seats(state):
        cards = _all_blocked(tx, seat, "the game is not waiting for this seat")
    elif tx.choices or PLAY_CARD not in move_types(tx):
        cards = _all_blocked(tx, seat, "no card can be played now")
    else:
        listed = [
            one for actor in deciding_for(state, seat) for one in list_actions(tx, actor, move_types(tx))
        ]
        cards = [one for one in listed if one.action.type == PLAY_CARD]
        acting = {one.entity for one in cards}
        cards += [
            one for one in _all_blocked(tx, seat, "it is not its owner's turn") if one.entity not in acting
        ]
    return [_evaluation(tx, seat, card) for card in cards if can_see(seat, state[card.entity].seen_by)]


def _all_blocked(tx: Transaction, seat: str, reason: str) -> list[ActionMoves]:
    held = {
        card: ActionMoves(actor, card, action, [], reason)
        for actor in reversed([seat, *units_of(tx, seat)])
        for card, action in actions_of_type(tx, actor, PLAY_CARD)
    }
    return list(held.values())


def _evaluation(tx: Transaction, seat: str, card: ActionMoves) -> Evaluation:
    evaluation: Evaluation = {
        "cardInstanceId": tx.rows[card.entity].handle,
        "definitionId": card.action.id,
        "costs": _costs(tx, card),
        "playable": bool(card.groups),
        "actions": to_legal_actions(tx, [card]),
    }
    if not card.groups:
        obstacle = card.obstacle
        evaluation["reason"] = obstacle if isinstance(obstacle, str) else describe_fault(tx, obstacle, seat)
    return evaluation


def _costs(tx: Transaction, card: ActionMoves) -> dict[str, dict[str, Number]]:
    """A card with parameters is priced with the first option of each."""
    action = card.action
    scope: Scope = {"self": card.entity, "source": card.actor, "target": card.actor, "targets": []}
    try:
        tx.charge(STEP_WORK * len(action.costs))
        if not bind_first_options(tx, action, scope):
            return {}
        return {cost.id: price_of(tx, action, cost, scope).amounts for cost in action.costs}
    except ContentFault:
        return {}
