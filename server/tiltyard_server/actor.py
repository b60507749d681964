"""The one owner of a run on this node. Commands, joins, reads and timers all pass through its mailbox."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeVar

from tiltyard_engine import Rejection, is_unattended
from tiltyard_engine.state import ENGINE_VERSION, SPECTATOR, SYSTEM
from tiltyard_protocol.canonical import canonical_json
from tiltyard_protocol.messages import REPLACED, Command, PassSettings, Resolution
from tiltyard_protocol.patch import Json
from tiltyard_protocol.refusal import Refusal
from tiltyard_server.ambient import Ambient
from tiltyard_server.audience import Audience, Outbox, Parcel, rejection
from tiltyard_server.failures import as_refusal, log
from tiltyard_server.hosting import HostedRun
from tiltyard_server.journal import Journal
from tiltyard_server.mailbox import Mailbox
from tiltyard_server.scene import Change, Scene
from tiltyard_server.settings import Settings
from tiltyard_server.stores.base import StoreUnavailable

T = TypeVar("T")
Refuse = Callable[[Refusal], None]
# The work, and who to tell if it fails.
Job = tuple[Callable[[HostedRun], Awaitable[None]], Refuse | None]

RECOVERY_SECONDS = 0.5


class Actor:
    def __init__(
        self, journal: Journal, ambient: Ambient, settings: Settings, run: HostedRun | None = None
    ) -> None:
        self.journal = journal
        self.audience = Audience()
        self.last_used = ambient.now()
        self._ambient = ambient
        self._pace_seconds = settings.pace_seconds
        self._mailbox: Mailbox[Job] = Mailbox(settings.limits.mailbox, self._do)
        # None until it is loaded, and again whenever memory may differ from the store.
        self._run = run
        self._stalled = False
        self._timer: asyncio.TimerHandle | None = None

    @property
    def is_idle(self) -> bool:
        return self._mailbox.is_idle and not self.audience and not self._timer

    def submit(self, outbox: Outbox, command: Command) -> None:
        """Answer a command on an outbox that has joined."""
        _refuse_spectator(outbox.holder)

        async def work(run: HostedRun) -> None:
            published = self.audience.sequence
            change = await self._execute(run, outbox.holder, command, None)
            if change.scene.entry.sequence <= published:
                outbox.send(Parcel(change.resolution(outbox.holder, details=outbox.details)))

        self._mailbox.post((work, lambda refusal: outbox.send(rejection(refusal, command.command_id))))

    async def command(self, holder: str, command: Command, encounter: int | None = None) -> Resolution:
        _refuse_spectator(holder)

        async def work(run: HostedRun) -> Resolution:
            return (await self._execute(run, holder, command, encounter)).resolution(holder, details=True)

        return await self.call(work)

    async def read(self, look: Callable[[Scene], T]) -> T:
        """`look` sees the last committed scene. What it returns must not be part of the scene's views."""

        async def work(run: HostedRun) -> T:
            return look(run.scene)

        return await self.call(work)

    async def join(self, outbox: Outbox, after: int | None) -> None:
        """Send what was missed since `after`, then a snapshot, then each commit while in `audience`."""

        async def work(run: HostedRun) -> None:
            scene, holder = run.scene, outbox.holder
            if after is not None and after < scene.entry.sequence:
                async for change in self.journal.changes(after, scene.entry.sequence):
                    outbox.send(Parcel(change.resolution(holder, details=outbox.details, prompted=False)))
            snapshot = scene.snapshot(holder)
            snapshot.reset = after is not None and after > scene.entry.sequence
            if seat := snapshot.seat_id:
                snapshot.pass_settings = run.passing.settings(seat)
                for older in self._outboxes_of(scene, seat):
                    self.audience.remove(older)
                    older.close(REPLACED, "the seat has a newer socket")
            outbox.send(Parcel(snapshot))
            self.audience.add(outbox)
            self.audience.sequence = scene.entry.sequence

        await self.call(work)

    def set_passing(self, holder: str, settings: PassSettings) -> asyncio.Future[PassSettings | None]:
        _refuse_spectator(holder)

        async def work(run: HostedRun) -> PassSettings | None:
            if (seat := run.scene.viewer(holder)) == SPECTATOR:
                raise Refusal("forbidden", "only a seat has pass settings")
            await run.keep_passing(run.passing.choosing(seat, settings, run.scene.state))
            self._tell_passing(run, seat)
            return run.passing.settings(seat)

        return self.call(work)

    def call(self, work: Callable[[HostedRun], Awaitable[T]]) -> asyncio.Future[T]:
        """Do any work in its turn. A failure comes back as a `Refusal`."""
        result: asyncio.Future[T] = asyncio.get_running_loop().create_future()

        async def succeed(run: HostedRun) -> None:
            value = await work(run)
            if not result.done():
                result.set_result(value)

        self._mailbox.post(
            (succeed, lambda refusal: None if result.done() else result.set_exception(refusal))
        )
        return result

    async def issue(self, run: HostedRun, seat: str, type: str, payload: Json | None = None) -> None:
        """Commit a command of the server's own, from within a job."""
        try:
            await self._commit(run, seat, Command(self._ambient.new_id(), 0, 0, type, payload or {}))
        except Rejection as rejected:
            if not rejected.stalls or type == "STALL":
                raise
            await self.issue(run, SYSTEM, "STALL")

    async def stop(self) -> None:
        await self._mailbox.finish()
        if self._timer:
            self._timer.cancel()

    async def _do(self, job: Job) -> None:
        work, refuse = job
        try:
            await work(self._run or await self._load())
        except Exception as error:
            self._failed(error, refuse)
        try:
            if self._run:
                await self._follow_up(self._run)
        except Exception as error:
            self._failed(error, None)

    def _failed(self, error: Exception, refuse: Refuse | None) -> None:
        if not isinstance(error, Refusal | Rejection):
            self._run = None
        if isinstance(error, StoreUnavailable) and (self.audience or not refuse):
            # The audience may have yet to hear of a commit that landed, and nobody retries the server's own.
            self._wake_in(RECOVERY_SECONDS)
        refusal = as_refusal(error)
        if refuse:
            refuse(refusal)
        elif isinstance(error, Rejection):
            log.error("Run %s refused the server's own command: %s", self.journal.keys.run_id, refusal)

    async def _load(self) -> HostedRun:
        self._run = None
        run = await HostedRun.take(self.journal, self._ambient)
        head = run.scene.entry
        if self.audience and self.audience.sequence < head.sequence:
            async for change in self.journal.changes(self.audience.sequence, head.sequence):
                self.audience.publish(change)
        if head.engine != ENGINE_VERSION and not run.scene.standing.run_outcome:
            await self.issue(run, SYSTEM, "CHANGE_ENGINE")
        self._run = run
        return run

    async def _execute(self, run: HostedRun, holder: str, command: Command, encounter: int | None) -> Change:
        try:
            return await self._attempt(run, holder, command, encounter)
        except StoreUnavailable:
            # Taking the run again fences the commit in doubt, so its receipt is now there or never will be.
            return await self._attempt(await self._load(), holder, command, encounter)

    async def _attempt(self, run: HostedRun, holder: str, command: Command, encounter: int | None) -> Change:
        """A repeated command is always refused, here or by the store. Only then is its receipt looked up."""
        try:
            run.require_fresh(holder, command, encounter)
            return await self._commit(run, holder, command)
        except (Refusal, Rejection) as refused:
            entry = await self.journal.receipt(holder, command.command_id)
            if entry is None:
                self._stalled = isinstance(refused, Rejection) and refused.stalls
                raise
        if entry.type != command.type or canonical_json(entry.payload) != canonical_json(command.payload):
            raise Refusal("conflict", "this commandId was used for another command")
        return await self.journal.change(entry)

    async def _commit(self, run: HostedRun, holder: str, command: Command) -> Change:
        passing = run.passing
        change = await run.apply(holder, command)
        self.audience.publish(change)
        if run.passing is not passing:
            for seat in run.passing.changed_since(passing):
                self._tell_passing(run, seat)
        return change

    async def _follow_up(self, run: HostedRun) -> None:
        """Do what the server owes the game after any job."""
        if self._stalled:
            self._stalled = False
            await self.issue(run, SYSTEM, "STALL")
        while seat := run.passing.passer(run.scene.rules, run.scene.state):
            await self.issue(run, seat, "PASS_PRIORITY")
        if is_unattended(run.scene.state):
            self._wake_in(self._pace_seconds)

    def _wake_in(self, seconds: float) -> None:
        async def advance(run: HostedRun) -> None:
            if is_unattended(run.scene.state):
                await self.issue(run, SYSTEM, "ADVANCE")

        def wake() -> None:
            self._timer = None
            self._mailbox.post((advance, None), bounded=False)

        self._timer = self._timer or asyncio.get_running_loop().call_later(seconds, wake)

    def _tell_passing(self, run: HostedRun, seat: str) -> None:
        for outbox in self._outboxes_of(run.scene, seat):
            outbox.send(Parcel(run.passing.settings(seat) or PassSettings()))

    def _outboxes_of(self, scene: Scene, seat: str) -> list[Outbox]:
        return self.audience.outboxes(lambda holder: scene.viewer(holder) == seat)


def _refuse_spectator(holder: str) -> None:
    """Before the mailbox, so that no spectator can fill it with commands."""
    if holder == SPECTATOR:
        raise Refusal("forbidden", "a spectator can only watch")
