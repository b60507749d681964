"""A run that this node may write to: it judges a command and commits what the engine made of it."""

from dataclasses import dataclass, field
from logging import DEBUG
from time import perf_counter
from typing import Self

from msgspec import msgpack
from msgspec.structs import replace

from tiltyard_content.schema.modes import Clock
from tiltyard_engine import Rules, RunStatus, Views, is_unattended, run_status, seats, step
from tiltyard_engine.model.frames import Frame, count_steps
from tiltyard_engine.model.state import ENGINE_VERSION, OWNER, PENDING_EFFECTS, SPECTATOR, State
from tiltyard_protocol.commands import CHANGE_REVISION, CHOOSE, CONCEDE, EXPIRE, START_ENCOUNTER
from tiltyard_protocol.messages import Command, PassSettings
from tiltyard_protocol.patch import Json
from tiltyard_protocol.refusal import Refusal
from tiltyard_server.auth import revocation
from tiltyard_server.cluster.unattended import Vigil
from tiltyard_server.environment import Ambient
from tiltyard_server.journal.entries import (
    BEFORE_ALL,
    CHECKPOINT_EVERY,
    Entry,
    encode,
    encode_frames,
    fingerprint,
    origin_after,
    receipt_key,
)
from tiltyard_server.journal.integrity import UNREADABLE, Fault, with_checksums
from tiltyard_server.journal.journal import Journal
from tiltyard_server.journal.position import Change, Scene
from tiltyard_server.monitoring.meters import meters
from tiltyard_server.refusals import fault_logger, log
from tiltyard_server.runs import clocks
from tiltyard_server.runs.auto_pass import Passing
from tiltyard_server.runs.clocks import Clocks, Deadline
from tiltyard_server.stores.base import FORMAT, Commit, Head, StoreUnavailable, Verdict

# The note of a run that is over: when it ended, in milliseconds.
FINISHED = "finished"
NEEDS_NEWER_RELEASE = "this run needs a newer release of the server"


def check_notes(notes: dict[str, bytes]) -> None:
    """Raise `Fault` unless those that hosting a run needs can be read."""
    try:
        Passing.from_notes(notes)
        revocation.generations_in(notes)
        int(notes.get(FINISHED, 0))
        if clocks.NOTE in notes:
            msgpack.decode(notes[clocks.NOTE], type=Clocks)
    except UNREADABLE:
        raise Fault("its clocks, pass settings, revocations or end time cannot be read") from None


def node_of(owner: str) -> str:
    return owner.partition(" ")[0]


@dataclass(slots=True)
class HostedRun:
    """After any exception but a `Refusal` or the engine's `Rejection`, drop it and take the run again."""

    journal: Journal
    ambient: Ambient
    vigil: Vigil
    # The store refuses the commits of any other token.
    owner: str
    scene: Scene
    passing: Passing
    generations: dict[str, int] = field(default_factory=dict)
    clocks: Clocks | None = None
    is_unattended: bool = False
    # Whether it moves with nobody connected, and whether the vigil may have it.
    is_restless: bool = False
    is_listed: bool = False

    @classmethod
    async def create(
        cls,
        journal: Journal,
        ambient: Ambient,
        vigil: Vigil,
        revision: str,
        state: State,
        frames: list[Frame],
        payload: Json,
    ) -> Self:
        """Store a new run. `frames` hold every row of `state`, and `payload` says how it came about."""
        rules = await journal.library.rules(revision)
        await vigil.membership.confirm()
        command = Command(ambient.new_id(), 0, 0, "CREATE_RUN", payload)
        views, stands = Views(rules, state), run_status(state)
        entry = _entry(
            BEFORE_ALL, OWNER, OWNER, command, frames, state, stands, views, revision, ambient.now()
        )
        entry.choices = _open_choices(State(), state, BEFORE_ALL, entry)
        scene = Scene(journal.keys, rules, state, stands, views, entry)
        run = cls(journal, ambient, vigil, vigil.membership.new_owner(), scene, Passing({}))
        await run._commit(scene, {})
        return run

    @classmethod
    async def load(cls, journal: Journal, ambient: Ambient, vigil: Vigil, head: Head) -> Self:
        """`head` is that of a run which this node has just taken."""
        scene = await journal.scene(head.sequence)
        if scene.entry.engine > ENGINE_VERSION:
            raise Refusal("unavailable", NEEDS_NEWER_RELEASE)
        with journal.refusing_damage():
            check_notes(head.notes)
        passing, generations = Passing.from_notes(head.notes), revocation.generations_in(head.notes)
        run = cls(journal, ambient, vigil, head.owner, scene, passing, generations)
        run.is_listed = journal.keys.run_id in vigil.kept
        run.is_restless = run.is_unattended = is_unattended(scene.state)
        if run.is_unattended:
            await run._enlist()
        if (spec := run._clock) and clocks.NOTE in head.notes:
            # The seats pay for the time until the last host's last pulse, and for none since.
            left = msgpack.decode(head.notes[clocks.NOTE], type=Clocks)
            left = left.until(await vigil.uptime_of(left.node))
            await run._keep_clocks(spec, replace(left, node=run.node, at=vigil.uptime()))
        return run

    @property
    def node(self) -> str:
        return node_of(self.owner)

    @property
    def _clock(self) -> Clock | None:
        return None if self.scene.standing.run_outcome else self.scene.mode.clock

    def scene_now(self) -> Scene:
        """With the clocks as they stand."""
        if self.clocks and (spec := self._clock):
            return self.scene._replace(clocks=self.clocks.until(self.vigil.uptime()).reading(spec))
        return self.scene

    def deadline(self) -> Deadline | None:
        """The next, in seconds from now."""
        spec = self._clock
        return self.clocks.until(self.vigil.uptime()).deadline(spec) if self.clocks and spec else None

    def require_fresh(self, holder: str, command: Command, encounter: int | None) -> None:
        """Refuse a command that was meant for another moment, or for another encounter."""
        head = self.scene.entry
        if command.type == START_ENCOUNTER and head.sequence > 1 and self.scene.mode.opening_encounter_id:
            raise Refusal("illegal", "this run's encounter has already started")
        if encounter is not None and encounter != head.encounter:
            raise Refusal("stale", "this is not the run's current combat")
        sequence, at_step = command.expected_sequence, command.expected_step
        if (sequence == head.sequence and at_step == head.step) or command.type == CONCEDE:
            return
        opened = head.choices.get(self.scene.viewer(holder)) if command.type == CHOOSE else None
        if not (opened and opened[0] <= sequence <= head.sequence and opened[1] <= at_step <= head.step):
            raise Refusal("stale", f"the run is at sequence {head.sequence}, step {head.step}")

    async def apply(self, holder: str, command: Command) -> Change:
        """Run a command and commit it."""
        before = self.scene
        seat = holder if holder != OWNER or before.viewer(OWNER) == SPECTATOR else before.viewer(OWNER)
        revision, rules = before.entry.revision, before.rules
        if command.type == CHANGE_REVISION:
            revision, rules = await self._next_revision(command.payload)
        on_fault = fault_logger(before.keys.run_id, revision)
        state, frames = step(rules, before.state, seat, command.type, command.payload, on_fault=on_fault)

        views, stands, previous = before.views, run_status(state), before.entry
        telling = views.advance(frames) if rules is before.rules else views.advance(frames, rules=rules)
        entry = _entry(
            previous, holder, seat, command, frames, state, stands, views, revision, self.ambient.now()
        )
        if PENDING_EFFECTS in state:
            entry.choices = _open_choices(before.state, state, previous, entry)
        scene = Scene(before.keys, rules, state, stands, views, entry)
        passing = self.passing.after(rules, state, frames)
        if not await self._commit(scene, passing.notes_since(self.passing)):
            self.scene = before._replace(views=Views(before.rules, before.state))
            raise Refusal("conflict", "this commandId was used for another command")
        self.passing = passing
        return Change(previous, telling, self.scene)

    async def set_passing(self, seat: str, settings: PassSettings) -> None:
        passing = self.passing.choosing(seat, settings, self.scene.state)
        for name, value in passing.notes_since(self.passing).items():
            await self._put_note(name, value)
        self.passing = passing

    async def revoke(self, holder: str, digest: str) -> None:
        """A request that is repeated, as its `digest` shows, changes nothing."""
        head = await self.journal.store.head(self.scene.keys.run_id)
        if head and head.owner == self.owner and revocation.generation_made_by(head.notes, holder, digest):
            return
        generation = self.generations.get(holder, 0) + 1
        # This goes first, so that no token is void without it. Alone it counts for nothing.
        await self._put_note(revocation.REQUEST_NOTE + holder, revocation.request_note(generation, digest))
        await self._put_note(revocation.NOTE + holder, b"%d" % generation)
        self.generations = self.generations | {holder: generation}

    async def attend(self, present: list[str]) -> None:
        """Start the grace of the seats that have left, and end that of those who are back."""
        if self.clocks and (spec := self._clock):
            now = self.clocks.until(self.vigil.uptime())
            if (attended := now.attended(spec, present)) is not now:
                await self._keep_clocks(spec, attended)

    async def rest(self) -> None:
        self.is_listed = False
        await self.vigil.release(self.scene.keys.run_id)

    async def _enlist(self) -> None:
        self.is_listed = True
        await self.vigil.keep(self.scene.keys.run_id)

    async def _keep_clocks(self, spec: Clock, clocks_now: Clocks) -> None:
        self.clocks, self.is_restless = clocks_now, self.is_unattended or clocks_now.is_restless(spec)
        if self.is_restless:
            await self._enlist()
        await self._put_note(clocks.NOTE, encode(clocks_now))

    async def _put_note(self, name: str, value: bytes) -> None:
        if await self.journal.store.put_note(self.scene.keys.run_id, name, value, owner=self.owner) is None:
            raise StoreUnavailable("another node has taken the run")

    async def _commit(self, scene: Scene, notes: dict[str, bytes]) -> bool:
        """Make it the run's scene. Return False if the command's id has a receipt already."""
        entry, timed = scene.entry, None
        restless = unattended = is_unattended(scene.state)
        if scene.standing.run_outcome:
            notes[FINISHED] = b"%d" % entry.milliseconds
        elif spec := scene.mode.clock:
            timed = (self.clocks or Clocks(self.node)).until(self.vigil.uptime())
            timed = timed.after(spec, scene.state, entry)
            notes[clocks.NOTE], restless = encode(timed), unattended or timed.is_restless(spec)
            scene = scene._replace(clocks=timed.reading(spec))
        if restless:
            await self._enlist()
        checkpoint = b"" if entry.sequence % CHECKPOINT_EVERY else encode(scene.state)
        receipt = receipt_key(entry.holder, entry.command_id)
        stored = with_checksums(scene.keys.run_id, entry, checkpoint)
        commit = Commit(scene.keys.run_id, self.owner, entry.sequence, stored, receipt, checkpoint, notes)
        began = perf_counter()
        verdict = await self.journal.store.commit(commit)
        meters.commit.add(perf_counter() - began)
        if verdict is Verdict.FENCED:
            raise StoreUnavailable("another node has taken the run")
        if verdict is Verdict.DUPLICATE:
            return False
        _count(commit.run_id, entry)
        self.scene, self.clocks, self.is_unattended, self.is_restless = scene, timed, unattended, restless
        return True

    async def _next_revision(self, payload: Json) -> tuple[str, Rules]:
        if not self.scene.mode.allows_revision_change:
            raise Refusal("forbidden", "this mode keeps a run on the revision that it began with")
        if not isinstance(revision := payload.get("revision"), str):
            raise Refusal("malformed", "CHANGE_REVISION needs a `revision`")
        if revision == self.scene.entry.revision:
            raise Refusal("illegal", "the run has that revision already")
        rules = await self.journal.library.rules(revision)
        if rules.pack.pack_id != self.scene.rules.pack.pack_id or self.scene.mode.mode_id not in rules.modes:
            raise Refusal("illegal", "that revision is of another pack, or lacks the run's mode")
        return revision, rules


def _count(run_id: str, entry: Entry) -> None:
    if entry.sequence == 1:
        meters.runs_created += 1
    else:
        meters.commands += 1
    if log.isEnabledFor(DEBUG):
        ids = {"runId": run_id, "commandId": entry.command_id, "sequence": entry.sequence}
        log.debug("Committed", extra=ids | {"holder": entry.holder, "type": entry.type})


def _entry(
    previous: Entry,
    holder: str,
    seat: str,
    command: Command,
    frames: list[Frame],
    state: State,
    stands: RunStatus,
    views: Views,
    revision: str,
    now: float,
) -> Entry:
    entry = Entry(
        FORMAT,
        previous.sequence + 1,
        previous.step + count_steps(frames),
        stands.encounters,
        holder,
        seat,
        command.command_id,
        command.type,
        command.payload,
        encode_frames(frames),
        {viewer: views.hash(viewer) for viewer in (SPECTATOR, *seats(state))},
        {},
        revision,
        ENGINE_VERSION,
        int(now * 1000),
    )
    entry.origin = origin_after(previous, command.payload)
    entry.fingerprint = fingerprint(previous.fingerprint, entry)
    return entry


def _open_choices(before: State, after: State, previous: Entry, entry: Entry) -> dict[str, tuple[int, int]]:
    """When each unanswered choice opened. One that follows its seat's answer is new, however alike."""
    opened = {}
    answering = (entry.seat, entry.payload.get("seatId") if entry.type == EXPIRE else None)
    for seat, choice in after[PENDING_EFFECTS].choices.items() if PENDING_EFFECTS in after else ():
        if choice.answer is None:
            stayed = (
                seat in previous.choices
                and seat not in answering
                and before[PENDING_EFFECTS].choices[seat] == choice
            )
            opened[seat] = previous.choices[seat] if stayed else (entry.sequence, entry.step)
    return opened
