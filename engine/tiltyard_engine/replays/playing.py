"""Playing a replay's actions on the rules."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from tiltyard_engine.model.errors import Rejection, illegal
from tiltyard_engine.model.rules import Rules
from tiltyard_engine.model.state import FLOW, OWNER, RUN, SYSTEM
from tiltyard_engine.play.commands import without_ignored_fields
from tiltyard_engine.play.runs import awaited_seats, is_unattended, missing_loadouts, new_run, prompt, seats
from tiltyard_engine.replays.documents import Replay
from tiltyard_engine.replays.recording import Position
from tiltyard_engine.visibility.views import Views
from tiltyard_protocol.commands import (
    ADVANCE,
    CHANGE_REVISION,
    CLAIM_VICTORY,
    CONCEDE,
    REPLACE_WITH_AI,
    RESUME_CONTROL,
    SANDBOX_ADD_CARD,
    SANDBOX_SET_RESOURCE,
    SET_LOADOUT,
    START_ENCOUNTER,
)
from tiltyard_protocol.patch import Json
from tiltyard_protocol.refusal import Refusal
from tiltyard_protocol.replays import payload_for
from tiltyard_protocol.views import View

_SENT_AT_ANY_TIME = (
    CONCEDE,
    CLAIM_VICTORY,
    REPLACE_WITH_AI,
    RESUME_CONTROL,
    CHANGE_REVISION,
    SANDBOX_ADD_CARD,
    SANDBOX_SET_RESOURCE,
)


class IllegalReplayAction(Exception):
    """`index` is that of the action that is illegal, or None if the run cannot even begin."""

    def __init__(self, index: int | None, message: str) -> None:
        super().__init__(index, message)
        self.index = index
        self.message = message


class PlayedAction(NamedTuple):
    """One action, with the hashes that it came to, and the hashed view before and after it."""

    action: Json
    hashes: Json
    before: View
    after: View
    position: Position

    @property
    def differing(self) -> list[str]:
        """The hashes that the action has, and that are not those reached."""
        return [name for name, reached in self.hashes.items() if self.action.get(name, reached) != reached]


def possible_modes(replay: Replay, rules: Rules) -> list[str]:
    """The modes of a pack that a replay could be of. The values of its options are not looked at."""
    if replay.pack not in (None, rules.pack.pack_id):
        return []
    encounter = rules.encounters.get(replay.encounter or "")
    return [
        mode_id
        for mode_id, mode in rules.modes.items()
        if replay.mode in (None, mode_id)
        and (not replay.encounter or (encounter and encounter.spec.mode_id == mode_id))
        and replay.options.keys() <= {option.option_id for option in mode.spec.options}
    ]


def play_replay(
    replay: Replay, rules: Rules, mode_id: str, revisions: Mapping[str, Rules] | None = None
) -> Iterator[PlayedAction]:
    """Raises `IllegalReplayAction`. `revisions` are those that CHANGE_REVISION may name."""
    try:
        state, _ = new_run(rules, mode_id, str(replay.seed), replay.options, replay.encounter)
        position = Position(rules, state, Views(rules, state))
        is_started = FLOW in state or state[RUN].stage or state[RUN].outcome or missing_loadouts(state)
        if not is_started and all(action["t"] != START_ENCOUNTER for action in replay.actions):
            position = position.after(OWNER, START_ENCOUNTER, {})
    except Rejection as rejected:
        raise IllegalReplayAction(None, rejected.detail) from None
    for index, action in enumerate(replay.actions):
        try:
            played = _play(position, action, revisions or {}, replay.engine or 1)
        except Rejection as rejected:
            # Whoever has a replay knows its hidden cards, so a fault may name one.
            raise IllegalReplayAction(index, rejected.detail) from None
        except Refusal as refused:
            raise IllegalReplayAction(index, refused.message) from None
        position = played.position
        yield played


def _play(position: Position, action: Json, revisions: Mapping[str, Rules], engine: int) -> PlayedAction:
    type = action["t"]
    if action.get("seat") not in (OWNER, SYSTEM):
        # A typed replay need not list the loadouts that are the default.
        for seat in missing_loadouts(position.state):
            position = position.after(SYSTEM, SET_LOADOUT, {"seatId": seat})
    if action.get("seat") not in (OWNER, SYSTEM) and type not in _SENT_AT_ANY_TIME:
        # A typed replay need not list what the server does while it waits for nobody.
        while is_unattended(position.state):
            position = position.after(SYSTEM, ADVANCE, {})
    seat = action.get("seat") or (*awaited_seats(position.state), *seats(position.state), OWNER)[0]
    asked = prompt(position.rules, position.state, seat)
    payload = payload_for(action, position.views.view(seat), asked)
    if engine == 1:
        payload = without_ignored_fields(type, payload)
    rules = _revision(payload, revisions) if type == CHANGE_REVISION else None
    before = position.views.view(position.viewer(seat))
    try:
        position = position.after(seat, type, payload, rules)
    except Rejection as rejected:
        offered = dict.fromkeys(legal["type"] for legal in asked["legalActions"]) if asked else {}
        if offered and type not in offered:
            raise illegal(f"{rejected.detail}; {seat} can now do: {', '.join(offered)}") from None
        raise
    return PlayedAction(
        action, position.hashes(seat), before, position.views.view(position.viewer(seat)), position
    )


def _revision(payload: Json, revisions: Mapping[str, Rules]) -> Rules:
    revision = str(payload.get("revision"))
    if revision not in revisions:
        raise illegal(f"the revision {revision:.80} is missing")
    return revisions[revision]
