"""A run that this node owns: its position and its notes in memory, and every write that changes them."""

from dataclasses import dataclass, field
from typing import Self

from msgspec.structs import replace

from tiltyard_engine import Views, chosen_encounter
from tiltyard_engine.model.state import ENGINE_VERSION
from tiltyard_protocol.commands import START_ENCOUNTER
from tiltyard_protocol.events import Event
from tiltyard_protocol.messages import PassSettings
from tiltyard_server.archive.queue import QueuedRun
from tiltyard_server.auth.revocation import generation_made_by, revocation_notes
from tiltyard_server.cluster import sleeping
from tiltyard_server.cluster.membership import node_of
from tiltyard_server.directory import index
from tiltyard_server.directory.match_info import MatchInfo
from tiltyard_server.directory.players import NOBODY, Player, player_notes
from tiltyard_server.directory.time_limits import (
    NO_LIMITS,
    choose_limits,
    defaults_for_strangers,
    has_known_opponents,
)
from tiltyard_server.events.outbox import event_notes
from tiltyard_server.journal.entries import encode
from tiltyard_server.journal.journal import Journal
from tiltyard_server.journal.position import Change, RunPosition
from tiltyard_server.refusals import NeedsNewerRelease
from tiltyard_server.runs.attendance import Attendance
from tiltyard_server.runs.auto_pass import AutoPass
from tiltyard_server.runs.clocks import Clocks, Deadline
from tiltyard_server.runs.commands import RunStart, command_id_reused, first_position
from tiltyard_server.runs.context import RunContext
from tiltyard_server.runs.notes import read_notes
from tiltyard_server.runs.run_events import RunEvents
from tiltyard_server.runs.timers import NO_TIMERS, Timers
from tiltyard_server.stores.base import CommitResult, Head, StoreUnavailable
from tiltyard_server.stores.contents import FINISHED_NOTE, MATCH_NOTE, REMATCH_NOTE, USED_NOTE, SortedSet

# How often the use of a run is noted, in the time after which an unused one is packed.
USE_NOTES = 24


class TakenByAnotherNode(StoreUnavailable):
    def __init__(self) -> None:
        super().__init__("another node has taken the run")


@dataclass(slots=True)
class HostedRun:
    """After any exception but a `Refusal`, memory may differ from the store: drop it, and load it again."""

    journal: Journal
    context: RunContext
    # The fencing token. The store refuses the commits of any other.
    owner: str
    position: RunPosition
    # `RunNotes` describes these.
    info: MatchInfo
    players: dict[str, Player]
    auto_pass: AutoPass
    generations: dict[str, int] = field(default_factory=dict)
    timers: Timers = NO_TIMERS
    rematch: list[str] = field(default_factory=list)
    is_played_by_ai_alone: bool = False
    # Whether the AI or a timer moves the game on, also with no client connected.
    advances_unattended: bool = False
    # Whether the store is known to have its record of `UnattendedRuns`.
    is_recorded_as_unattended: bool = False
    # See `USED_NOTE`.
    used_at: int = 0
    # Whether it was created here, and not loaded.
    is_new: bool = False

    @classmethod
    async def create(cls, journal: Journal, context: RunContext, start: RunStart) -> Self:
        """Raises `TakenByAnotherNode` if the run exists."""
        rules, info, players = await journal.library.rules(start.revision), start.info, start.players
        await context.membership.require_lease()
        position = first_position(journal.keys, rules, start, context.environment)
        run = cls(journal, context, context.membership.new_unique_id(), position, info, players, AutoPass({}))
        run.is_new = True
        if position.mode.clock or info.limits != NO_LIMITS or info.is_public or run._events.have_recipient:
            run.timers = Timers(attendance=run._new_attendance())
        notes = start.notes | {MATCH_NOTE: encode(info)}
        for holder, player in players.items():
            notes |= player_notes(holder, player)
        members = index.members_of(journal.run_id, info, players.values(), is_live=True)
        await run._append(position, notes, [(SortedSet.SEARCH_INDEX, member) for member in members])
        return run

    @classmethod
    async def load(cls, journal: Journal, context: RunContext, head: Head) -> Self:
        """`head` is that of a run which this node has just taken."""
        position = await journal.position(head.sequence)
        if position.entry.engine > ENGINE_VERSION:
            raise NeedsNewerRelease
        with journal.refusing_damage():
            info, players, auto_pass, generations, timers, rematch, *_, used_at = read_notes(head.notes)
        run = cls(
            journal, context, head.owner, position, info, players, auto_pass, generations, timers, rematch
        )
        run.is_played_by_ai_alone, run.used_at = position.status.is_unattended, used_at
        await run.note_use()
        if head.packed and not position.status.run_outcome:
            await journal.store.add_member(*run._place_in_packing_queue(run.position).member)
            await journal.journals.unpack(journal.run_id, head)
        timers = await timers.charged_by_last_host(context.uptime)
        await run._save_timers(timers.moved_to(run.node_id, context.uptime.seconds()))
        await run._send_events(head.notes)
        return run

    @property
    def node_id(self) -> str:
        return node_of(self.owner)

    def current_timers(self) -> Timers:
        return self.timers.charged_until(self.context.uptime.seconds())

    def position_with_current_clocks(self) -> RunPosition:
        if self.timers.clocks:
            return replace(self.position, clocks=self.current_timers().clock_readings(self.position))
        return self.position

    def next_deadline(self) -> Deadline | None:
        """Its seconds count from now."""
        return self.current_timers().next_deadline(self.position, self.info)

    async def commit(self, change: Change) -> Change:
        """Store a change to the run's position. It is returned with the clocks that follow from it."""
        before, after = self.position, change.position
        auto_pass = self.auto_pass.after(after.rules, after.state, change.frames)
        info, notes, members = self.info, auto_pass.notes_changed_since(self.auto_pass), []
        may_name_encounter = after.entry.type == START_ENCOUNTER and info.created_at and not info.encounter_id
        if may_name_encounter and (encounter_id := chosen_encounter(after.rules, after.state)):
            info = replace(info, encounter_id=encounter_id)
            notes[MATCH_NOTE] = encode(info)
            member = index.member_of(index.encounter_key(encounter_id), self.journal.run_id, info)
            members.append((SortedSet.SEARCH_INDEX, member))
        if not await self._append(after, notes, members):
            # Applying the command has changed the shared views, so they are built again.
            self.position = replace(before, views=Views(before.rules, before.state))
            raise command_id_reused()
        self.info, self.auto_pass = info, auto_pass
        return change if self.position is after else replace(change, position=self.position)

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

    async def take_seat(self, seat: str, player: Player) -> None:
        known = self.players.get(seat, NOBODY)
        player, stored = known.completed_by(player), player_notes(seat, known)
        self.players = self.players | {seat: player}
        if player.alias and not known.alias:
            await self._add_known_player(player.alias)
        await self._put_notes(
            {name: note for name, note in player_notes(seat, player).items() if name not in stored}
        )

    async def ask_for_rematch(self, seat: str) -> None:
        if seat not in self.rematch:
            await self._put_notes({REMATCH_NOTE + seat: b"1"})
            self.rematch = sorted([*self.rematch, seat])

    async def arrive(self, holder: str) -> None:
        timers = self.current_timers()
        if (changed := timers.with_arrival(self.position, holder, self.context.environment.now())) != timers:
            await self._save_timers(changed)

    async def set_present_seats(self, present: list[str]) -> None:
        """A seat that has left starts its grace and its absence. One that is back ends them."""
        timers, now = self.current_timers(), self.context.environment.now()
        changed, events = self._events.of_awaited_seats(
            timers.with_present_seats(self.position, present, now), self.position
        )
        if changed != timers:
            await self._save_timers(changed, event_notes(events))

    @property
    def is_use_unnoted(self) -> bool:
        seconds = self.context.environment.now() - max(self.used_at, self.position.entry.milliseconds) / 1000
        is_live = not self.position.status.run_outcome
        return is_live and seconds > self.context.settings.pack_unused_seconds / USE_NOTES

    async def note_use(self) -> None:
        if self.is_use_unnoted:
            self.used_at = int(self.context.environment.now() * 1000)
            await self._put_notes({USED_NOTE: b"%d" % self.used_at})

    async def fall_asleep(self, seconds: float) -> None:
        """Have the run woken in time for a deadline that is `seconds` away. This object is then of no use."""
        store, run_id = self.journal.store, self.journal.run_id
        service_time, settings = await sleeping.read_service_time(store), self.context.settings
        # It comes back from the archive well before the deadline, so an outage costs nobody the game. The
        # bound is under the time until it is packed, since that counts from a use that was noted earlier.
        if settings.archive and seconds > settings.pack_unused_seconds * 3 / 4:
            seconds -= settings.pack_unused_seconds / 2
        await sleeping.add_wake_up(store, run_id, service_time + seconds)
        await self._put_notes(self.current_timers().moved_to(sleeping.ASLEEP, service_time).notes())
        await self.remove_unattended_record()

    async def remove_unattended_record(self) -> None:
        run_id, self.is_recorded_as_unattended = self.journal.run_id, False
        if self.position.status.run_outcome:
            member = index.member_of(index.LIVE_RUNS, run_id, self.info)
            await self.journal.store.remove_member(SortedSet.SEARCH_INDEX, member)
        await self.context.unattended.remove(run_id)

    async def _add_known_player(self, alias: str) -> None:
        """A `playerId` that comes with a claim has the same effects as one that the run was created with."""
        position, info = self.position, self.info
        member = index.member_of(index.player_key(alias), self.journal.run_id, info)
        await self.journal.store.add_member(SortedSet.SEARCH_INDEX, member)
        if position.status.run_outcome or not info.created_at:
            return
        if has_known_opponents(position.rules, position.state, position.players_by_seat(self.players)):
            limits = choose_limits(position.mode, info.limits, defaults_for_strangers(position.mode))
            self.info = replace(info, limits=limits)
            await self._put_notes({MATCH_NOTE: encode(self.info)})
        timers = self.current_timers()
        # Until now nobody has noted who arrived. A seat that was claimed earlier may well have.
        arrived = tuple([seat for seat in position.seats if self.players.get(seat, NOBODY).alias != alias])
        attendance = timers.attendance or replace(self._new_attendance(), arrived=arrived).after(position)
        # The time to join counts from now, and not from before the limit was there.
        waited = attendance.join_seconds if info.limits.join else 0
        await self._save_timers(Timers(timers.clocks, replace(attendance, join_seconds=waited)))

    @property
    def _events(self) -> RunEvents:
        return RunEvents(self.info, self.players, self.context.environment.now())

    def _place_in_packing_queue(self, position: RunPosition) -> QueuedRun:
        settings = self.context.settings
        delay = (
            settings.pack_finished_seconds if position.status.run_outcome else settings.pack_unused_seconds
        )
        return QueuedRun(SortedSet.PACKING_QUEUE, self.context.environment.now() + delay, self.journal.run_id)

    def _new_attendance(self) -> Attendance:
        return Attendance(self.node_id, self.context.uptime.seconds(), self.context.environment.now())

    async def _record_as_unattended(self) -> None:
        if not self.is_recorded_as_unattended:
            record = self.context.unattended.record_for(self.journal.run_id)
            await self.journal.store.add_member(SortedSet.UNATTENDED_RUNS, record)
            self.is_recorded_as_unattended = True

    async def _save_timers(self, timers: Timers, events: dict[str, bytes] | None = None) -> None:
        self.timers = timers
        self.advances_unattended = self.is_played_by_ai_alone or timers.need_host(self.position, self.info)
        if self.advances_unattended or events:
            await self._record_as_unattended()
        # The events come first. If the rest is lost, they are made again with the same ids.
        await self._put_notes((events or {}) | timers.notes())
        await self._send_events(events or {})

    async def _send_events(self, notes: dict[str, bytes]) -> None:
        self.context.outbox.add(self.journal.run_id, notes)
        if self.journal.run_id in self.context.outbox:
            await self._record_as_unattended()

    async def _put_notes(self, notes: dict[str, bytes]) -> None:
        for name, value in notes.items():
            if await self.journal.store.put_note(self.journal.run_id, name, value, owner=self.owner) is None:
                raise TakenByAnotherNode

    async def _append(
        self, position: RunPosition, notes: dict[str, bytes], members: list[tuple[SortedSet, str]]
    ) -> bool:
        """Commit the position, and make it the run's. Return False if its command's id has been used."""
        events: list[Event] = []
        timers, entry = NO_TIMERS, position.entry
        advances_unattended = is_played_by_ai_alone = position.status.is_unattended
        if position.status.run_outcome:
            notes[FINISHED_NOTE] = b"%d" % entry.milliseconds
        elif self.timers.attendance or position.mode.clock:
            new_clocks = Clocks(self.node_id, self.context.uptime.seconds())
            timers, events = self._events.of_awaited_seats(
                self.current_timers().after(position, new_clocks), position
            )
            notes |= timers.notes()
            advances_unattended = advances_unattended or timers.need_host(position, self.info)
            position = replace(position, clocks=timers.clock_readings(position))
        started_at = self.info.started_at_sequence
        if entry.sequence == started_at or position.status.run_outcome:
            events += self._events.of_start_and_end(position)
        if events:
            notes |= event_notes(events)
        needs_host = advances_unattended or bool(events) or entry.sequence < started_at
        if needs_host and not self.is_recorded_as_unattended:
            members.append(
                (SortedSet.UNATTENDED_RUNS, self.context.unattended.record_for(self.journal.run_id))
            )
        if entry.sequence == 1 or position.status.run_outcome:
            members.append(self._place_in_packing_queue(position).member)

        result = await self.journal.append(self.owner, position, notes, members)
        if result is CommitResult.FENCED:
            raise TakenByAnotherNode
        if result is CommitResult.DUPLICATE:
            return False
        self.position, self.timers = position, timers
        self.is_played_by_ai_alone, self.advances_unattended = is_played_by_ai_alone, advances_unattended
        self.is_recorded_as_unattended |= needs_host
        if events:
            self.context.outbox.add(self.journal.run_id, notes)
        return True
