"""A new game with the same players, once every seat of a finished one has asked for it."""

from collections.abc import Callable
from dataclasses import dataclass

from msgspec.structs import replace

from tiltyard_engine import chosen_encounter
from tiltyard_engine.model.state import RUN, SPECTATOR
from tiltyard_protocol.bodies import Match, StillWaiting
from tiltyard_protocol.refusal import Refusal
from tiltyard_server.auth.keys import Keys
from tiltyard_server.cluster.messages import AskForRematch
from tiltyard_server.directory.match_info import MatchInfo
from tiltyard_server.directory.players import NOBODY
from tiltyard_server.environment import Environment
from tiltyard_server.journal.position import RunPosition
from tiltyard_server.matches.drafts import draft_game, find_encounter, find_mode
from tiltyard_server.matches.seating import check_loadouts
from tiltyard_server.packs.library import Library
from tiltyard_server.refusals import no_such_run
from tiltyard_server.runs.commands import RunStart
from tiltyard_server.runs.notes import RunNotes
from tiltyard_server.runs.registry import RunRegistry
from tiltyard_server.stores.base import Store
from tiltyard_server.stores.contents import REMATCHED_NOTE


@dataclass(frozen=True)
class Rematches:
    store: Store
    runs: RunRegistry
    library: Library
    keys: Keys
    environment: Environment

    async def ask(
        self, run_id: str, holder: str, require_may_create: Callable[[MatchInfo], None]
    ) -> Match | StillWaiting:
        """It is safe to repeat, since the new run's id follows from the old one's."""
        position = await self.runs.load(run_id)
        if not (notes := await self.runs.read_notes(run_id)):
            raise no_such_run()
        seat = position.viewer(holder)
        _require_possible(position, seat, notes.info)
        asked = (await self.runs.actor(run_id).perform(AskForRematch(seat))).rematch
        if waiting_for := [other for other in position.seats if other not in asked]:
            return StillWaiting("waiting", waiting_for)
        new_id = self.keys.derive_id("rematch", run_id)
        if await self.runs.read_notes(new_id):
            rematch = await self.runs.load(new_id)
        elif notes.is_rematched:
            raise Refusal("not_found", "this game's rematch has been deleted")
        else:
            require_may_create(notes.info)
            rematch = await self.runs.create(await self._prepare(position, notes), new_id)
        if not notes.is_rematched:
            await self.store.put_note(run_id, REMATCHED_NOTE, b"1")
        return Match(new_id, rematch.combat_id, seat, rematch.keys.token(seat))

    async def _prepare(self, position: RunPosition, notes: RunNotes) -> RunStart:
        """It is played on the pack's current revision, with a new seed."""
        if encounter_id := chosen_encounter(position.rules, position.state):
            kind = await find_encounter(self.library, encounter_id)
        else:
            kind = await find_mode(self.library, position.mode.mode_id)
        draft = draft_game(kind, dict(position.state[RUN].options), self.environment.new_seed())
        if sorted(draft.seats) != sorted(position.seats):
            raise Refusal("illegal", "a new game of this kind has other seats")
        earlier = {seat: position.players_by_seat(notes.players).get(seat, NOBODY) for seat in draft.seats}
        loadouts = check_loadouts(
            draft.rules, draft.state, {seat: one.loadout for seat, one in earlier.items()}
        )
        info = replace(
            draft.new_info(self.environment.now()),
            metadata=notes.info.metadata,
            limits=notes.info.limits,
            allows_rematch=True,
            by_backend=notes.info.by_backend,
            queue=notes.info.queue,
            rematch_of=position.keys.run_id,
        )
        return draft.to_start(
            info, {seat: replace(one, loadout=loadouts[seat]) for seat, one in earlier.items()}
        )


def _require_possible(position: RunPosition, seat: str, info: MatchInfo) -> None:
    if seat == SPECTATOR:
        raise Refusal("forbidden", "only a seat can ask for a rematch")
    if position.entry.origin:
        raise Refusal("forbidden", "a branch or an import cannot be rematched")
    if not info.allows_rematch:
        raise Refusal("forbidden", "this game allows no rematch; whoever creates one can send `allowRematch`")
    if not position.status.run_outcome:
        raise Refusal("illegal", "the game is not over")
