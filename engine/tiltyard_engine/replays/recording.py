"""Writing a game's commands down as a replay."""

from collections.abc import Iterable
from typing import NamedTuple

from msgspec import Raw

from tiltyard_engine.model.errors import Rejection
from tiltyard_engine.model.rules import Rules
from tiltyard_engine.model.state import ENGINE_VERSION, OWNER, RUN, SPECTATOR, State
from tiltyard_engine.play.commands import step
from tiltyard_engine.play.runs import new_run, prompt, seats
from tiltyard_engine.replays.documents import Replay
from tiltyard_engine.visibility.views import Views
from tiltyard_protocol.canonical import canonical_encoder, view_hash
from tiltyard_protocol.commands import START_ENCOUNTER
from tiltyard_protocol.patch import Json
from tiltyard_protocol.replays import action_for

_encode_state = canonical_encoder(lambda reference: {"$ref": str(reference)})


class Position(NamedTuple):
    """A moment of a game. It shares `views` with the next, so it is good only until that is made."""

    rules: Rules
    state: State
    views: Views

    def after(self, seat: str, type: str, payload: Json, rules: Rules | None = None) -> "Position":
        """`rules` are those of the new revision, for CHANGE_REVISION. Raises `Rejection`."""
        state, frames = step(rules or self.rules, self.state, seat, type, payload)
        self.views.advance(frames, rules)
        return Position(rules or self.rules, state, self.views)

    def viewer(self, sender: str) -> str:
        """Whose view is hashed after a command: the sender's, else the only seat's, else a spectator's."""
        seated = seats(self.state)
        return sender if sender in seated else seated[0] if len(seated) == 1 else SPECTATOR

    def hashes(self, sender: str) -> Json:
        return {"hash": self.views.hash(self.viewer(sender)), "stateHash": state_hash(self.state)}


def state_hash(state: State) -> str:
    """A hash of all rows, the hidden ones too. No player of a live game with an opponent may get it."""
    return view_hash(Raw(_encode_state({str(key): row for key, row in state.items()})))


def begin_replay(rules: Rules, state: State, revision: str | None, engine: int = ENGINE_VERSION) -> Replay:
    """A replay with no actions yet, of the run whose first state this is."""
    run = state[RUN]
    return Replay(
        seed=run.seed,
        pack=rules.pack.pack_id,
        mode=run.mode,
        encounter=run.only_encounter or None,
        options=dict(sorted(run.options.items())),
        revision=revision,
        engine=engine,
        actions=[],
    )


def append_command(replay: Replay, before: Position, seat: str, type: str, payload: Json) -> Json:
    """Add a command's action, and return it for the caller to add the hashes."""
    rules, state, views = before
    if replay.encounter and not replay.actions and (seat, type, payload) == (OWNER, START_ENCOUNTER, {}):
        # Naming the encounter says this already.
        return {}
    action = action_for(type, payload, views.view(seat), prompt(rules, state, seat))
    replay.actions.append(action if seats(state) == [seat] else {"t": type, "seat": seat} | action)
    return replay.actions[-1]


def record_replay(
    rules: Rules,
    mode_id: str,
    seed: str,
    commands: Iterable[tuple[str, str, Json]],
    *,
    options: dict[str, str] | None = None,
    encounter_id: str | None = None,
    revision: str | None = None,
) -> Replay:
    """`commands` are each (seat, type, payload) since `new_run`. One that is refused ends the replay."""
    state, _ = new_run(rules, mode_id, seed, options, encounter_id)
    position, replay = Position(rules, state, Views(rules, state)), begin_replay(rules, state, revision)
    for seat, type, payload in commands:
        action = append_command(replay, position, seat, type, payload)
        try:
            position = position.after(seat, type, payload)
        except Rejection:
            break
        action |= position.hashes(seat)
    return replay
