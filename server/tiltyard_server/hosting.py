"""A run that this node may write to: it judges a command and commits what the engine made of it."""

from dataclasses import dataclass
from typing import Self

from msgspec import Raw

from tiltyard_engine import Rules, Standing, Views, seats, standing, step
from tiltyard_engine.state import ENGINE_VERSION, OWNER, SPECTATOR, WORK, Frame, State, count_steps
from tiltyard_protocol.messages import Command
from tiltyard_protocol.patch import Json
from tiltyard_protocol.refusal import Refusal
from tiltyard_server.ambient import Ambient
from tiltyard_server.entries import CHECKPOINT_EVERY, Entry, encode, fingerprint, receipt_key
from tiltyard_server.journal import Journal
from tiltyard_server.passing import Passing
from tiltyard_server.scene import Change, Scene
from tiltyard_server.stores.base import FORMAT, Commit, StoreUnavailable, Verdict

# What the first entry follows.
ORIGIN = Entry(FORMAT, 0, 0, 0, "", "", "", "", {}, Raw(), {}, {}, "", ENGINE_VERSION, 0)


@dataclass(slots=True)
class HostedRun:
    """After any exception but a `Refusal` or the engine's `Rejection`, drop it and `take` the run again."""

    journal: Journal
    ambient: Ambient
    # The store refuses the commits of any other token.
    owner: str
    scene: Scene
    passing: Passing

    @classmethod
    async def create(
        cls,
        journal: Journal,
        ambient: Ambient,
        revision: str,
        state: State,
        frames: list[Frame],
        payload: Json,
    ) -> Self:
        """Store a new run. `frames` hold every row of `state`, and `payload` says how it came about."""
        rules = await journal.library.rules(revision)
        command = Command(ambient.new_id(), 0, 0, "CREATE_RUN", payload)
        views, stands = Views(rules, state), standing(state)
        entry = _entry(ORIGIN, OWNER, OWNER, command, frames, state, stands, views, revision, ambient.now())
        entry.choices = _open_choices({}, state, ORIGIN, entry)
        scene = Scene(journal.keys, rules, state, stands, views, entry)
        run = cls(journal, ambient, ambient.new_id(), scene, Passing({}))
        await run._commit(scene, {})
        return run

    @classmethod
    async def take(cls, journal: Journal, ambient: Ambient) -> Self:
        owner = ambient.new_id()
        head = await journal.store.take(journal.keys.run_id, owner)
        if head is None:
            raise Refusal("not_found", "there is no such run")
        scene = await journal.scene(head.sequence)
        if scene.entry.engine > ENGINE_VERSION:
            raise Refusal("unavailable", "this run needs a newer release of the server")
        return cls(journal, ambient, owner, scene, Passing.from_notes(head.notes))

    def require_fresh(self, holder: str, command: Command, encounter: int | None) -> None:
        """Refuse a command that was meant for another moment, or for another encounter."""
        head = self.scene.entry
        if encounter is not None and encounter != head.encounter:
            raise Refusal("stale", "this is not the run's current combat")
        sequence, at_step = command.expected_sequence, command.expected_step
        if (sequence == head.sequence and at_step == head.step) or command.type == "CONCEDE":
            return
        opened = head.choices.get(self.scene.viewer(holder)) if command.type == "CHOOSE" else None
        if not (opened and opened[0] <= sequence <= head.sequence and opened[1] <= at_step <= head.step):
            raise Refusal("stale", f"the run is at sequence {head.sequence}, step {head.step}")

    async def apply(self, holder: str, command: Command) -> Change:
        """Run a command and commit it."""
        before = self.scene
        seat = holder if holder != OWNER or before.viewer(OWNER) == SPECTATOR else before.viewer(OWNER)
        revision, rules = before.entry.revision, before.rules
        if command.type == "CHANGE_REVISION":
            revision, rules = await self._next_revision(command.payload)
        state, frames = step(rules, before.state, seat, command.type, command.payload)

        views, stands, previous = before.views, standing(state), before.entry
        telling = views.advance(frames) if rules is before.rules else views.advance(frames, rules=rules)
        entry = _entry(
            previous, holder, seat, command, frames, state, stands, views, revision, self.ambient.now()
        )
        if WORK in state:
            entry.choices = _open_choices(before.state, state, previous, entry)
        scene = Scene(before.keys, rules, state, stands, views, entry)
        passing = self.passing.after(state, frames)
        if not await self._commit(scene, passing.notes_since(self.passing)):
            self.scene = before._replace(views=Views(before.rules, before.state))
            raise Refusal("conflict", "this commandId was used for another command")
        self.scene, self.passing = scene, passing
        return Change(previous, telling, scene)

    async def keep_passing(self, passing: Passing) -> None:
        for name, value in passing.notes_since(self.passing).items():
            await self.journal.store.put_note(self.journal.keys.run_id, name, value)
        self.passing = passing

    async def _commit(self, scene: Scene, notes: dict[str, bytes]) -> bool:
        """Return False if the command's id has a receipt already."""
        entry = scene.entry
        checkpoint = b"" if entry.sequence % CHECKPOINT_EVERY else encode(scene.state)
        receipt = receipt_key(entry.holder, entry.command_id)
        commit = Commit(
            scene.keys.run_id, self.owner, entry.sequence, encode(entry), receipt, checkpoint, notes
        )
        verdict = await self.journal.store.commit(commit)
        if verdict is Verdict.FENCED:
            raise StoreUnavailable("another node has taken the run")
        return verdict is Verdict.COMMITTED

    async def _next_revision(self, payload: Json) -> tuple[str, Rules]:
        if not self.scene.mode.allows_revision_change:
            raise Refusal("forbidden", "this mode keeps a run on the revision that it began with")
        if not isinstance(revision := payload.get("revision"), str):
            raise Refusal("malformed", "CHANGE_REVISION needs a `revision`")
        rules = await self.journal.library.rules(revision)
        if rules.pack.pack_id != self.scene.rules.pack.pack_id or self.scene.mode.mode_id not in rules.modes:
            raise Refusal("illegal", "that revision is of another pack, or lacks the run's mode")
        return revision, rules


def _entry(
    previous: Entry,
    holder: str,
    seat: str,
    command: Command,
    frames: list[Frame],
    state: State,
    stands: Standing,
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
        Raw(encode(frames)),
        {viewer: views.hash(viewer) for viewer in (SPECTATOR, *seats(state))},
        {},
        revision,
        ENGINE_VERSION,
        int(now * 1000),
    )
    entry.fingerprint = fingerprint(previous.fingerprint, entry)
    return entry


def _open_choices(before: State, after: State, previous: Entry, entry: Entry) -> dict[str, tuple[int, int]]:
    """When each unanswered choice opened. One that follows its seat's answer is new, however alike."""
    opened = {}
    answering = (entry.seat, entry.payload.get("seatId") if entry.type == "EXPIRE" else None)
    for seat, choice in after[WORK].choices.items() if WORK in after else ():
        if choice.answer is None:
            stayed = (
                seat in previous.choices and seat not in answering and before[WORK].choices[seat] == choice
            )
            opened[seat] = previous.choices[seat] if stayed else (entry.sequence, entry.step)
    return opened
