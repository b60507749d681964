"""Creates runs and combats from a mode's own start."""

from dataclasses import dataclass
from typing import NamedTuple

from tiltyard_content.faults import describe_unknown
from tiltyard_content.schema.modes import Mode
from tiltyard_engine import new_run, seats, step
from tiltyard_engine.model.frames import count_steps
from tiltyard_engine.model.state import FLOW, OWNER, SPECTATOR
from tiltyard_protocol.bodies import CreatedCombat, CreatedRun, NewCombat, NewRun
from tiltyard_protocol.commands import START_ENCOUNTER
from tiltyard_protocol.messages import Command
from tiltyard_protocol.patch import Json
from tiltyard_protocol.refusal import Refusal
from tiltyard_server.environment import Environment
from tiltyard_server.journal.position import RunPosition
from tiltyard_server.matches.lobby import Lobby, LobbyEntry
from tiltyard_server.matches.options import merge_options, read_request
from tiltyard_server.packs.library import Library
from tiltyard_server.runs.commands import RunStart
from tiltyard_server.runs.registry import RunRegistry


class CombatDraft(NamedTuple):
    """A combat that is known to start, and is not stored yet."""

    start: RunStart
    mode: Mode
    seats: list[str]

    def require_no_shared_secrets(self) -> None:
        if self.mode.sandbox and len(self.seats) > 1:
            cause = f"in the sandbox mode {self.mode.mode_id!r} each seat can read every hand and the seed"
            raise Refusal("forbidden", f"{cause}, so its games are by invite only")


@dataclass(frozen=True)
class RunCreator:
    runs: RunRegistry
    library: Library
    lobby: Lobby
    environment: Environment

    async def create_run(self, body: Json, *, by_admin: bool) -> CreatedRun:
        """`body` is a `NewRun`, perhaps with options of the mode among its fields."""
        request, top_level = read_request(body, NewRun)
        revision = await self.library.find("mode", request.mode_id)
        mode = revision.rules.modes[request.mode_id].spec
        options, seed = merge_options(request, top_level, mode), self._seed(mode, request.seed, by_admin)
        state, frames = new_run(revision.rules, mode.mode_id, seed, options)
        payload = {"modeId": mode.mode_id, "options": options}
        actor = await self.runs.create(RunStart(revision.id, state, frames, payload))
        return await actor.read(describe_new_run)

    async def create_combat(self, body: Json, *, by_admin: bool) -> CreatedCombat:
        """`body` is a `NewCombat`, perhaps with options of the mode among its fields."""
        request, top_level = read_request(body, NewCombat)
        draft = await self.draft_combat(request, top_level, by_admin=by_admin)
        offered = [seat for seat in draft.seats if seat != request.seat]
        if request.public and offered:
            draft.require_no_shared_secrets()
            if request.seed is not None:
                raise Refusal(
                    "forbidden", "whoever chose a seed knows every draw, so its game is by invite only"
                )
        keys = (await self.runs.create(draft.start)).journal.keys
        combat_id = await self.start_combat(keys.run_id, draft)
        if request.public:
            await self.lobby.add(
                keys.run_id, LobbyEntry(combat_id, request.encounter_id, draft.seats, offered)
            )
        invites = {seat: keys.invite(seat) for seat in offered}
        token = request.seat and keys.token(request.seat)
        return CreatedCombat(keys.run_id, combat_id, invites, keys.token(SPECTATOR), token)

    async def draft_combat(self, request: NewCombat, top_level: Json, *, by_admin: bool) -> CombatDraft:
        revision = await self.library.find("encounter", request.encounter_id)
        rules = revision.rules
        mode = rules.modes[rules.encounters[request.encounter_id].spec.mode_id].spec
        options, seed = merge_options(request, top_level, mode), self._seed(mode, request.seed, by_admin)
        state, frames = new_run(rules, mode.mode_id, seed, options, request.encounter_id)
        # A trial start, so that a request which is refused stores nothing.
        started = state if FLOW in state else step(rules, state, OWNER, START_ENCOUNTER, {}, False)[0]
        if request.seat is not None and request.seat not in seats(started):
            raise Refusal("illegal", describe_unknown("seat", request.seat, seats(started)))
        payload = {"modeId": mode.mode_id, "options": options, "encounterId": request.encounter_id}
        return CombatDraft(RunStart(revision.id, state, frames, payload), mode, seats(started))

    async def start_combat(self, run_id: str, draft: CombatDraft) -> str:
        """Start the stored run's one encounter, and return the combat's id. It is safe to repeat."""
        if FLOW not in draft.start.state:
            command = Command(run_id, 1, count_steps(draft.start.frames), START_ENCOUNTER)
            await self.runs.actor(run_id).execute(OWNER, command)
        return await self.runs.actor(run_id).read(lambda position: position.combat_id or "")

    def _seed(self, mode: Mode, chosen: str | int | None, by_admin: bool) -> str:
        if chosen is None:
            return self.environment.new_seed()
        if not (mode.solo or mode.sandbox or by_admin):
            raise Refusal("forbidden", "a chosen seed needs a solo or sandbox mode, or the admin key")
        return str(chosen)


def describe_new_run(position: RunPosition) -> CreatedRun:
    keys, entry = position.keys, position.entry
    return CreatedRun(
        run_id=keys.run_id,
        owner_token=keys.token(OWNER),
        spectator_token=keys.token(SPECTATOR),
        sequence=entry.sequence,
        step=entry.step,
        combat_id=position.combat_id,
        invites=position.invites() or None,
    )
