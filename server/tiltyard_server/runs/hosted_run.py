"""A run that this node owns: its position and its notes in memory, and every write that changes them."""

from dataclasses import dataclass, field
from typing import Self

from msgspec.structs import replace

from tiltyard_content.schema.modes import Clock
from tiltyard_engine import Views, is_unattended
from tiltyard_engine.model.state import ENGINE_VERSION
from tiltyard_protocol.messages import PassSettings
from tiltyard_server.auth.revocation import generation_made_by, revocation_notes
from tiltyard_server.cluster.membership import node_of
from tiltyard_server.journal.entries import encode
from tiltyard_server.journal.journal import Journal
from tiltyard_server.journal.position import Change, RunPosition
from tiltyard_server.refusals import NeedsNewerRelease
from tiltyard_server.runs.auto_pass import AutoPass
from tiltyard_server.runs.clocks import Clocks, Deadline
from tiltyard_server.runs.commands import RunStart, command_id_reused, first_position
from tiltyard_server.runs.context import RunContext
from tiltyard_server.runs.notes import read_notes
from tiltyard_server.stores.base import CommitResult, Head, StoreUnavailable
from tiltyard_server.stores.contents import CLOCKS_NOTE, FINISHED_NOTE

TAKEN_BY_ANOTHER_NODE = "another node has taken the run"


@dataclass(slots=True)
class HostedRun:
    """After any exception but a `Refusal`, memory may differ from the store: drop it, and load it again."""

    journal: Journal
    context: RunContext
    # The fencing token. The store refuses the commits of any other.
    owner: str
    position: RunPosition
    auto_pass: AutoPass
    generations: dict[str, int] = field(default_factory=dict)
    clocks: Clocks | None = None
    is_played_by_ai_alone: bool = False
    # Whether the AI or a clock moves the game on, also with no client connected.
    advances_unattended: bool = False
    # Whether `UnattendedRuns` may have a record of it.
    is_recorded_as_unattended: bool = False

    @classmethod
    async def create(cls, journal: Journal, context: RunContext, start: RunStart) -> Self:
        rules = await journal.library.rules(start.revision)
        await context.membership.require_lease()
        position = first_position(journal.keys, rules, start, context.environment)
        run = cls(journal, context, context.membership.new_unique_id(), position, AutoPass({}))
        await run._append(position, {})
        return run

    @classmethod
    async def load(cls, journal: Journal, context: RunContext, head: Head) -> Self:
        """`head` is that of a run which this node has just taken."""
        position = await journal.position(head.sequence)
        if position.entry.engine > ENGINE_VERSION:
            raise NeedsNewerRelease
        with journal.refusing_damage():
            notes = read_notes(head.notes)
        run = cls(journal, context, head.owner, position, notes.auto_pass, notes.generations)
        run.is_recorded_as_unattended = journal.run_id in context.unattended.records
        run.advances_unattended = run.is_played_by_ai_alone = is_unattended(position.state)
        if run.advances_unattended:
            await run._record_as_unattended()
        if (spec := run._clock_spec) and notes.clocks:
            # The seats are charged until the last host's last report of its uptime, and not since.
            clocks = notes.clocks.charged_until(await context.uptime.seconds_of(notes.clocks.node))
            await run._save_clocks(spec, replace(clocks, node=run.node_id, uptime=context.uptime.seconds()))
        return run

    @property
    def node_id(self) -> str:
        return node_of(self.owner)

    @property
    def _clock_spec(self) -> Clock | None:
        return None if self.position.status.run_outcome else self.position.mode.clock

    def position_with_current_clocks(self) -> RunPosition:
        if self.clocks and (spec := self._clock_spec):
            return self.position._replace(clocks=self._charged(self.clocks).readings(spec))
        return self.position

    def next_deadline(self) -> Deadline | None:
        """Its seconds count from now."""
        spec = self._clock_spec
        return self._charged(self.clocks).next_deadline(spec) if self.clocks and spec else None

    async def commit(self, change: Change) -> Change:
        """Store a change to the run's position. It is returned with the clocks that follow from it."""
        before, after = self.position, change.position
        auto_pass = self.auto_pass.after(after.rules, after.state, change.frames)
        if not await self._append(after, auto_pass.notes_changed_since(self.auto_pass)):
            # Applying the command has changed the shared views, so they are built again.
            self.position = before._replace(views=Views(before.rules, before.state))
            raise command_id_reused()
        self.auto_pass = auto_pass
        return change if self.position is after else change._replace(position=self.position)

    async def set_pass_settings(self, seat: str, settings: PassSettings) -> None:
        auto_pass = self.auto_pass.with_settings(seat, settings, self.position.state)
        await self._put_notes(auto_pass.notes_changed_since(self.auto_pass))
        self.auto_pass = auto_pass

    async def revoke(self, holder: str, digest: str) -> None:
        """A request that is repeated, as its `digest` shows, changes nothing."""
        head = await self.journal.store.head(self.journal.run_id)
        if head and head.owner == self.owner and generation_made_by(head.notes, holder, digest):
            return
        generation = self.generations.get(holder, 0) + 1
        await self._put_notes(revocation_notes(holder, generation, digest))
        self.generations = self.generations | {holder: generation}

    async def set_present_seats(self, present: list[str]) -> None:
        """Start the grace period of the seats that have left, and end that of those who are back."""
        if self.clocks and (spec := self._clock_spec):
            clocks = self._charged(self.clocks)
            if (changed := clocks.with_present_seats(spec, present)) is not clocks:
                await self._save_clocks(spec, changed)

    async def remove_unattended_record(self) -> None:
        self.is_recorded_as_unattended = False
        await self.context.unattended.remove(self.journal.run_id)

    async def _record_as_unattended(self) -> None:
        self.is_recorded_as_unattended = True
        await self.context.unattended.add(self.journal.run_id)

    def _charged(self, clocks: Clocks) -> Clocks:
        return clocks.charged_until(self.context.uptime.seconds())

    async def _save_clocks(self, spec: Clock, clocks: Clocks) -> None:
        self.clocks = clocks
        self.advances_unattended = self.is_played_by_ai_alone or clocks.can_expire_unattended(spec)
        if self.advances_unattended:
            await self._record_as_unattended()
        await self._put_notes({CLOCKS_NOTE: encode(clocks)})

    async def _put_notes(self, notes: dict[str, bytes]) -> None:
        for name, value in notes.items():
            if await self.journal.store.put_note(self.journal.run_id, name, value, owner=self.owner) is None:
                raise StoreUnavailable(TAKEN_BY_ANOTHER_NODE)

    async def _append(self, position: RunPosition, notes: dict[str, bytes]) -> bool:
        """Commit the position, and make it the run's. Return False if its command's id has been used."""
        clocks = None
        advances_unattended = is_played_by_ai_alone = is_unattended(position.state)
        if position.status.run_outcome:
            notes[FINISHED_NOTE] = b"%d" % position.entry.milliseconds
        elif spec := position.mode.clock:
            clocks = self._charged(self.clocks or Clocks(self.node_id))
            clocks = clocks.after(spec, position.state, position.entry)
            notes[CLOCKS_NOTE] = encode(clocks)
            advances_unattended = advances_unattended or clocks.can_expire_unattended(spec)
            position = position._replace(clocks=clocks.readings(spec))
        if advances_unattended:
            await self._record_as_unattended()
        result = await self.journal.append(self.owner, position, notes)
        if result is CommitResult.FENCED:
            raise StoreUnavailable(TAKEN_BY_ANOTHER_NODE)
        if result is CommitResult.DUPLICATE:
            return False
        self.position, self.clocks = position, clocks
        self.is_played_by_ai_alone, self.advances_unattended = is_played_by_ai_alone, advances_unattended
        return True
