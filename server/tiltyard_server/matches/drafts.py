"""A game that is known to start, and is not stored yet. So a request that is refused stores nothing."""

from collections.abc import Iterable
from typing import NamedTuple

from tiltyard_content.schema.modes import Mode
from tiltyard_engine import Rules, chosen_encounter, missing_loadouts, new_run, seats, step
from tiltyard_engine.model.frames import Frame
from tiltyard_engine.model.state import FLOW, OWNER, SYSTEM, State
from tiltyard_protocol.commands import SET_LOADOUT, START_ENCOUNTER
from tiltyard_protocol.patch import Json
from tiltyard_protocol.refusal import Refusal
from tiltyard_server.directory.match_info import MatchInfo
from tiltyard_server.directory.players import Player
from tiltyard_server.packs.library import Library
from tiltyard_server.packs.revisions import Revision
from tiltyard_server.runs.commands import RunStart, StepResult
from tiltyard_server.stores.contents import CLAIM_NOTE


class GameKind(NamedTuple):
    """What is to be played: a whole mode, or one encounter of it."""

    revision: Revision
    mode: Mode
    encounter_id: str | None = None


class Draft(NamedTuple):
    kind: GameKind
    # What the first commit holds.
    state: State
    frames: list[Frame]
    payload: Json
    # The state after START_ENCOUNTER, if the server is to send that, and otherwise `state`.
    started: State
    # See `RunStart`.
    opening: StepResult | None = None

    @property
    def rules(self) -> Rules:
        return self.kind.revision.rules

    @property
    def seats(self) -> list[str]:
        return seats(self.started)

    def require_seats(self, wanted: Iterable[str]) -> None:
        for seat in wanted:
            if seat not in self.seats:
                raise Refusal("illegal", f"unknown seat {seat!r}; the seats are {self.seats}")

    def require_no_shared_secrets(self) -> None:
        if self.kind.mode.sandbox and len(self.seats) > 1:
            cause = (
                f"in the sandbox mode {self.kind.mode.mode_id!r} each seat can read every hand and the seed"
            )
            raise Refusal("forbidden", f"{cause}, so its games are by invite only")

    def new_info(self, now: float) -> MatchInfo:
        encounter_id = chosen_encounter(self.rules, self.started) or ""
        return MatchInfo(int(now * 1000), encounter_id, starts_encounter=self.started is not self.state)

    def to_start(self, info: MatchInfo, players: dict[str, Player]) -> RunStart:
        """The seats of `players` count as claimed, so that no invite opens them."""
        self._try_dealing(players)
        claims = {CLAIM_NOTE + holder: b"" for holder in players if holder != OWNER}
        return RunStart(
            self.kind.revision.id, self.state, self.frames, self.payload, info, players, claims, self.opening
        )

    def _try_dealing(self, players: dict[str, Player]) -> None:
        state = self.started
        for seat in missing_loadouts(state):
            if (player := players.get(seat) or players.get(OWNER)) and player.loadout is not None:
                payload = {"seatId": seat, "loadout": player.loadout}
                state, _ = step(self.rules, state, SYSTEM, SET_LOADOUT, payload, record=False)


async def find_mode(library: Library, mode_id: str) -> GameKind:
    revision = await library.find("mode", mode_id)
    return GameKind(revision, revision.rules.modes[mode_id].spec)


async def find_encounter(library: Library, encounter_id: str) -> GameKind:
    revision = await library.find("encounter", encounter_id)
    mode_id = revision.rules.encounters[encounter_id].spec.mode_id
    return GameKind(revision, revision.rules.modes[mode_id].spec, encounter_id)


def draft_game(kind: GameKind, options: dict[str, str], seed: str, *, needs_seats: bool = True) -> Draft:
    """Without `needs_seats`, a mode that opens no encounter by itself waits for its owner to start one."""
    rules, mode_id, encounter_id = kind.revision.rules, kind.mode.mode_id, kind.encounter_id
    state, frames = new_run(rules, mode_id, seed, options, encounter_id)
    payload: Json = {"modeId": mode_id, "options": options} | (
        {"encounterId": encounter_id} if encounter_id else {}
    )
    if FLOW in state or not (encounter_id or (needs_seats and not seats(state))):
        return Draft(kind, state, frames, payload, state)
    # A fault is logged with its run's id. So after one, the run's host takes this step again.
    faults: list[str] = []
    opening = step(rules, state, OWNER, START_ENCOUNTER, {}, on_fault=faults.append)
    return Draft(kind, state, frames, payload, opening[0], None if faults else opening)
