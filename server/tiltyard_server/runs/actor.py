"""A run on this node. Commands, joins, reads, timers and other nodes' news all pass through its mailbox.

Its role is `Host` if this node owns the run, and otherwise `Relay`. Its sockets stay when that changes.
"""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeVar

from tiltyard_engine import Rejection
from tiltyard_engine.model.state import SPECTATOR
from tiltyard_protocol.messages import CLOSE_RESTARTING, Command, PassSettings, Resolution
from tiltyard_protocol.refusal import RETRYABLE_CODES, Refusal
from tiltyard_server.cluster.messages import (
    MOVED,
    VACANT,
    Leave,
    News,
    Play,
    Recheck,
    Request,
    Revoke,
    SetPassing,
)
from tiltyard_server.cluster.relay_nodes import Followers
from tiltyard_server.cluster.unattended import Vigil
from tiltyard_server.delivery.encoding import Parcel, rejection
from tiltyard_server.delivery.run_sockets import Room
from tiltyard_server.delivery.subscribers import Outbox
from tiltyard_server.environment import Ambient
from tiltyard_server.journal.journal import Journal
from tiltyard_server.journal.position import Scene
from tiltyard_server.limits.cpu_budget import UNLIMITED, Budget
from tiltyard_server.refusals import as_refusal, log
from tiltyard_server.runs.host import Host
from tiltyard_server.runs.hosted_run import NEEDS_NEWER_RELEASE, HostedRun
from tiltyard_server.runs.mailbox import Mailbox
from tiltyard_server.runs.relay import Relay
from tiltyard_server.runs.roles import Role, Roles
from tiltyard_server.settings import Settings
from tiltyard_server.stores.base import StoreUnavailable

T = TypeVar("T")
Refuse = Callable[[Refusal], None]
# The work, and who to tell if it fails.
Job = tuple[Callable[[Role], Awaitable[None]], Refuse | None]

RECOVERY_SECONDS = 0.5


class Actor:
    def __init__(
        self,
        journal: Journal,
        ambient: Ambient,
        settings: Settings,
        vigil: Vigil,
        run: HostedRun | None = None,
    ) -> None:
        self.journal = journal
        self.last_used = ambient.now()
        self._run_id = journal.keys.run_id
        self._vigil = vigil
        self._room = Room(journal, ambient)
        self.audience = self._room.audience
        self._followers = Followers(self._run_id, vigil.membership)
        self._mailbox: Mailbox[Job] = Mailbox(settings.limits.mailbox, self._do)
        self._roles = Roles(
            self._room, self._followers, vigil, ambient, settings.pace_seconds, self._nudge, run
        )
        self._spectator_joining = asyncio.Lock()
        self._joining_spectators = 0
        self._is_nudged = False
        self._recovery: asyncio.TimerHandle | None = None

    @property
    def is_idle(self) -> bool:
        return self._mailbox.is_idle and not (self._is_awaited or self._joining_spectators)

    @property
    def _is_awaited(self) -> bool:
        return bool(self._room or self._followers.nodes) or self._run_id in self._vigil.kept

    def submit(self, outbox: Outbox, command: Command, budget: Budget = UNLIMITED) -> None:
        """Answer a command on an outbox that has joined."""
        holder = outbox.holder
        _refuse_spectator(holder)

        async def work(role: Role) -> None:
            sent = self._room.sequence_sent(outbox)
            try:
                change = await role.execute(holder, command, None)
            except StoreUnavailable:
                # Taking the run again fences the commit in doubt, so its receipt is there or never will be.
                change = await (await self._roles.find()).execute(holder, command, None)
            if change.scene.entry.sequence <= sent:
                outbox.send(Parcel(change.resolution(holder, details=outbox.details)))

        job = budget.paying(work)
        self._mailbox.post((job, lambda refusal: outbox.send(rejection(refusal, command.command_id))))

    async def command(
        self, holder: str, command: Command, encounter: int | None = None, budget: Budget = UNLIMITED
    ) -> Resolution:
        _refuse_spectator(holder)

        async def work(role: Role) -> Resolution:
            return (await role.execute(holder, command, encounter)).resolution(holder, details=True)

        return await self._call(budget.paying(work))

    async def read(self, look: Callable[[Scene], T]) -> T:
        """`look` sees the last committed scene. What it returns must not be part of the scene's views."""

        async def work(role: Role) -> T:
            return look(await role.refresh())

        return await self._call(work)

    async def join(self, outbox: Outbox, after: int | None) -> None:
        """Send what was missed since `after`, then a snapshot, then each commit until it leaves."""

        async def work(role: Role) -> None:
            await self._room.join(outbox, after, await role.refresh())

        if outbox.holder != SPECTATOR:
            await self._call(work)
            return
        # One at a time, so that a crowd neither fills the mailbox nor stands before the players.
        self._joining_spectators += 1
        try:
            async with self._spectator_joining:
                await self._call(work)
        finally:
            self._joining_spectators -= 1

    def leave(self, outbox: Outbox) -> None:
        self._room.leave(outbox)
        if self._room.is_unreported:
            self._nudge()

    def set_passing(
        self, holder: str, settings: PassSettings, budget: Budget
    ) -> asyncio.Future[PassSettings | None]:
        _refuse_spectator(holder)

        async def work(role: Role) -> PassSettings | None:
            if (seat := role.scene.viewer(holder)) == SPECTATOR:
                raise Refusal("forbidden", "only a seat has pass settings")
            earlier = self._room.aside.passing.get(seat)
            await role.request(SetPassing(seat, settings))
            if self._room.aside.passing[seat] == earlier:
                self._room.tell_passing(role.scene, seat)
            return self._room.aside.passing[seat]

        return self._call(budget.paying(work))

    async def revoke(self, holder: str, digest: str) -> str:
        """Void the holder's token, close its sockets on every node, and return its new token."""

        async def work(role: Role) -> str:
            await role.request(Revoke(holder, digest))
            return self.journal.keys.token(holder, self._room.aside.generations[holder])

        return await self._call(work)

    def serve(self, request: Request) -> None:
        """Take a request from a node that believes this one to be the host."""

        def answer(code: str, message: str = "") -> None:
            node = self._vigil.membership.id
            self._followers.tell(News(node, answering=request.id, code=code, message=message))

        async def work(role: Role) -> None:
            if isinstance(role, Host):
                await role.serve(request)
            else:
                answer(MOVED)

        def refuse(refusal: Refusal) -> None:
            answer(VACANT if refusal.message == NEEDS_NEWER_RELEASE else refusal.code, refusal.message)

        if isinstance(request.errand, Leave):
            if self._followers.nodes.pop(request.sender, (0, {}))[1]:
                self._recount()
        elif isinstance(request.errand, Recheck):
            self.recheck()
        elif isinstance(self._roles.current, Relay):
            # Not through the mailbox, which may be waiting for that very node.
            answer(MOVED)
        else:
            try:
                self._mailbox.post((work, refuse), bounded=isinstance(request.errand, Play))
            except Refusal as refusal:
                refuse(refusal)

    def recheck(self) -> None:
        """The store has changed behind the actor's back."""
        if self._roles.current:
            self._roles.current.is_void = True
        self._nudge()

    def review(self) -> None:
        """Let go of whatever rests on a lease that has ended."""
        if self._followers.nodes and self._followers.forget_the_silent():
            self._recount()
        if self._roles.current:
            self._roles.current.review()

    def close(self) -> None:
        self._roles.resign()
        if self._recovery:
            self._recovery.cancel()

    async def stop(self) -> None:
        await self._mailbox.finish()
        self._room.dismiss(CLOSE_RESTARTING, "the server is stopping")
        self.close()

    def _call(self, work: Callable[[Role], Awaitable[T]]) -> asyncio.Future[T]:
        """Do work, which must be safe to repeat, in its turn. A failure comes back as a `Refusal`."""
        result: asyncio.Future[T] = asyncio.get_running_loop().create_future()

        async def succeed(role: Role) -> None:
            try:
                value = await work(role)
            except StoreUnavailable:
                value = await work(await self._roles.find())
            if not result.done():
                result.set_result(value)

        self._mailbox.post(
            (succeed, lambda refusal: None if result.done() else result.set_exception(refusal))
        )
        return result

    def _recount(self) -> None:
        self._room.is_unreported = True
        self._nudge()

    def _nudge(self) -> None:
        """Have the role follow up, after finding a new one if need be."""
        role = self._roles.current
        if self._is_nudged or self._vigil.membership.is_leaving:
            return
        if (role and not role.is_void) or self._is_awaited:
            self._is_nudged = True
            self._mailbox.post((_nothing, None), bounded=False)

    async def _do(self, job: Job) -> None:
        work, refuse = job
        if not refuse:
            self._is_nudged = False
        role = self._roles.current
        try:
            await work(role if role and not role.is_void else await self._roles.find())
        except Exception as error:
            self._failed(error, refuse)
        role = self._roles.current
        try:
            if role and not role.is_void:
                await role.follow_up()
        except Exception as error:
            self._failed(error, None)

    def _failed(self, error: Exception, refuse: Refuse | None) -> None:
        if not isinstance(error, Refusal | Rejection):
            self._roles.resign()
        refusal = as_refusal(error, self._run_id)
        # A bug in the server's own work would only come again, so that is not retried.
        may_pass = refusal.code in RETRYABLE_CODES or (refuse and refusal.code == "internal")
        if may_pass and not self._roles.current and not self._recovery:
            # Viewers may have yet to hear of a commit that landed, and nobody retries the server's own.
            self._recovery = asyncio.get_running_loop().call_later(RECOVERY_SECONDS, self._recover)
        if refuse:
            refuse(refusal)
        elif isinstance(error, Rejection):
            log.error("Run %s refused the server's own command: %s", self._run_id, refusal)

    def _recover(self) -> None:
        self._recovery = None
        self._nudge()


async def _nothing(role: Role) -> None:
    pass


def _refuse_spectator(holder: str) -> None:
    """Before the mailbox, so that no spectator can fill it with commands."""
    if holder == SPECTATOR:
        raise Refusal("forbidden", "a spectator can only watch")
