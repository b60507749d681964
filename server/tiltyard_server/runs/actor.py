"""A run on this node. Commands, joins, reads, timers and other nodes' messages all pass its mailbox.

The actor does one job at a time, through its role: `Host` if this node owns the run, `Relay` if another
does, and `Reader` while the store cannot be written. Its sockets stay when the role changes.
"""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeVar

from msgspec import Struct

from tiltyard_engine import Rejection
from tiltyard_engine.model.state import SPECTATOR
from tiltyard_protocol.bodies import Error
from tiltyard_protocol.messages import CLOSE_RESTARTING, Command, PassSettings, Resolution
from tiltyard_protocol.refusal import RETRYABLE_CODES, Refusal
from tiltyard_server.cluster.messages import (
    Arrive,
    AskForRematch,
    ExecuteCommand,
    HostMessage,
    RelayRequest,
    ReleaseRun,
    ReloadRun,
    RevokeToken,
    SendSignal,
    SetPassSettings,
    StopRelaying,
    TakeSeat,
)
from tiltyard_server.cluster.relay_nodes import RelayNodes
from tiltyard_server.delivery.encoding import EncodedMessage, EncodedRejection
from tiltyard_server.delivery.holder_status import PlayerStatus
from tiltyard_server.delivery.messages import build_resolution
from tiltyard_server.delivery.run_sockets import RunSockets
from tiltyard_server.delivery.subscribers import Subscriber
from tiltyard_server.journal.journal import Journal
from tiltyard_server.journal.position import RunPosition
from tiltyard_server.limits.cpu_budget import UNLIMITED, CpuBudget
from tiltyard_server.monitoring.logs import log
from tiltyard_server.refusals import NeedsNewerRelease, as_refusal
from tiltyard_server.runs.commands import RunStart
from tiltyard_server.runs.context import RunContext
from tiltyard_server.runs.host import Host
from tiltyard_server.runs.mailbox import Mailbox
from tiltyard_server.runs.reader import Reader
from tiltyard_server.runs.relay import Relay
from tiltyard_server.runs.roles import Role, RoleFinder
from tiltyard_server.stores.base import StoreUnavailable

T = TypeVar("T")
OnRefusal = Callable[[Refusal], None]


class Job(Struct, frozen=True):
    work: Callable[[Role], Awaitable[None]]
    # Whom to tell if it fails. A job with nobody to tell is the server's own.
    on_refusal: OnRefusal | None = None
    # What to create the run from, if it does not exist.
    start: RunStart | None = None


RECOVERY_SECONDS = 0.5


class RunActor:
    def __init__(self, journal: Journal, context: RunContext) -> None:
        self.journal = journal
        self.sockets = RunSockets(journal, context.environment)
        self.last_used = context.environment.now()
        self._context = context
        self._relays = RelayNodes(journal.run_id, context.membership)
        self._mailbox: Mailbox[Job] = Mailbox(context.settings.limits.mailbox, self._run_job)
        self._roles = RoleFinder(journal, context, self.sockets, self._relays, self.wake)
        self._spectator_join_lock = asyncio.Lock()
        self._joining_spectators = 0
        self._is_wake_up_posted = False
        self._recovery_timer: asyncio.TimerHandle | None = None

    @property
    def is_idle(self) -> bool:
        return self._mailbox.is_idle and not (self._is_needed or self._joining_spectators)

    @property
    def _is_needed(self) -> bool:
        """Whether sockets or relays follow the run, or it must advance unattended."""
        return bool(self.sockets or self._relays) or self.journal.run_id in self._context.unattended.records

    async def create(self, start: RunStart) -> RunPosition:
        """Store the run unless it exists. Do not use the views of the position that is returned."""
        return await self._call(lambda role: role.refresh(), start)

    async def require_host(self) -> None:
        """Raise unless some node hosts the run. On a store that cannot be written, none may."""

        async def work(role: Role) -> None:
            if isinstance(role, Reader):
                raise Refusal("unavailable", "the store cannot be written")
            await role.refresh()

        await self._call(work)

    def submit(self, subscriber: Subscriber, command: Command, budget: CpuBudget = UNLIMITED) -> None:
        """Execute a command from a socket that has joined. The answer goes to that socket."""
        holder = subscriber.holder
        _refuse_spectator(holder)

        async def work(role: Role) -> None:
            already_sent = self.sockets.last_sequence_sent_to(subscriber)
            try:
                change = await role.execute(holder, command, None)
            except StoreUnavailable:
                # Taking the run again blocks the commit whose result is unknown: it has its receipt by now,
                # or can never be stored.
                change = await (await self._roles.find()).execute(holder, command, None)
            # A new commit was published to every socket. A repeated command needs its resolution again.
            if change.position.entry.sequence <= already_sent:
                subscriber.send(EncodedMessage(build_resolution(change, holder, details=subscriber.details)))

        def on_refusal(refusal: Refusal) -> None:
            subscriber.send(EncodedRejection(refusal, command.command_id))

        self._mailbox.post(Job(budget.metered(work), on_refusal))

    async def execute(
        self, holder: str, command: Command, encounter: int | None = None, budget: CpuBudget = UNLIMITED
    ) -> Resolution:
        """Execute a command that did not come from a socket, and return its resolution."""
        _refuse_spectator(holder)

        async def work(role: Role) -> Resolution:
            return build_resolution(await role.execute(holder, command, encounter), holder, details=True)

        return await self._call(budget.metered(work))

    async def read(self, read_position: Callable[[RunPosition], T]) -> T:
        """Read the newest position. The result must hold no part of its views, which commits change."""

        async def work(role: Role) -> T:
            return read_position(await role.refresh())

        return await self._call(work)

    async def join(self, subscriber: Subscriber, after: int | None) -> None:
        """Send what was missed since `after`, then a snapshot, then each commit until the socket leaves."""

        async def work(role: Role) -> None:
            # A new run goes to the node of its first player. That spreads the runs which a backend creates
            # over one connection, and spares that player a relay.
            is_first = subscriber.holder != SPECTATOR and not self.sockets.holder_status.joined_at
            if isinstance(role, Relay) and is_first and await role.ask_for_run():
                role = await self._roles.find(released_by=role.owner)
            if role.position.viewer(subscriber.holder) in self.sockets.holder_status.players.waiting_for:
                self.sockets.require_unrevoked(subscriber)
                await role.perform(Arrive(subscriber.holder))
            await self.sockets.join(subscriber, after, await role.refresh())

        if subscriber.holder != SPECTATOR:
            await self._call(work)
            return
        # Spectators join one at a time, so that a crowd neither fills the mailbox nor delays the players.
        self._joining_spectators += 1
        try:
            async with self._spectator_join_lock:
                await self._call(work)
        finally:
            self._joining_spectators -= 1

    def leave(self, subscriber: Subscriber) -> None:
        self.sockets.leave(subscriber)
        if self.sockets.has_unreported_presence:
            self.wake()

    def set_pass_settings(
        self, holder: str, settings: PassSettings, budget: CpuBudget
    ) -> asyncio.Future[PassSettings]:
        _refuse_spectator(holder)

        async def work(role: Role) -> PassSettings:
            if (seat := role.position.viewer(holder)) == SPECTATOR:
                raise Refusal("forbidden", "only a seat has pass settings")
            earlier = self.sockets.holder_status.pass_settings.get(seat)
            await role.perform(SetPassSettings(seat, settings))
            current = self.sockets.holder_status.pass_settings[seat]
            # Changed settings have been sent to the seat already, and it expects an answer either way.
            if current == earlier:
                self.sockets.send_pass_settings(role.position, seat)
            return current

        return self._call(budget.metered(work))

    def send_signal(self, holder: str, name: str, budget: CpuBudget) -> asyncio.Future[None]:
        _refuse_spectator(holder)

        async def work(role: Role) -> None:
            if (seat := role.position.viewer(holder)) == SPECTATOR:
                raise Refusal("forbidden", "only a seat can send a signal")
            await role.perform(SendSignal(seat, name))

        return self._call(budget.metered(work))

    async def perform(self, operation: Arrive | TakeSeat | AskForRematch) -> PlayerStatus:
        async def work(role: Role) -> PlayerStatus:
            await role.perform(operation)
            return self.sockets.holder_status.players

        return await self._call(work)

    async def revoke(self, holder: str, digest: str) -> str:
        """Revoke the holder's token, close its sockets on every node, and return its new token."""

        async def work(role: Role) -> str:
            await role.perform(RevokeToken(holder, digest))
            return self.journal.keys.token(holder, self.sockets.holder_status.generations[holder])

        return await self._call(work)

    def on_relay_request(self, request: RelayRequest) -> None:
        """The sender believes that this node hosts the run."""

        def new_reply() -> HostMessage:
            return HostMessage(self._context.membership.node_id, reply_to=request.id)

        def reply_moved() -> None:
            reply = new_reply()
            reply.redirect = "moved"
            self._relays.publish(reply)

        def on_refusal(refusal: Refusal) -> None:
            reply = new_reply()
            if isinstance(refusal, NeedsNewerRelease):
                reply.redirect = "not_hosted"
            else:
                reply.error = Error(refusal.code, refusal.message)
            self._relays.publish(reply)

        async def work(role: Role) -> None:
            if not isinstance(role, Host):
                reply_moved()
            elif isinstance(request.operation, ReleaseRun) and role.may_release:
                reply = new_reply()
                reply.redirect = "not_hosted"
                self._relays.publish(reply)
                self._release(request.sender)
            else:
                await role.serve_relay(request)

        if isinstance(request.operation, StopRelaying):
            if self._relays.remove(request.sender):
                self._on_presence_changed()
        elif isinstance(request.operation, ReloadRun):
            self.reload()
        elif isinstance(self._roles.current, Relay):
            # This skips the mailbox, whose current job may be waiting for the very node that asks.
            reply_moved()
        else:
            try:
                self._mailbox.post(
                    Job(work, on_refusal), bounded=isinstance(request.operation, ExecuteCommand)
                )
            except Refusal as refusal:
                on_refusal(refusal)

    def reload(self) -> None:
        """Read the run from the store again, since something else has changed it there."""
        if self._roles.current:
            self._roles.current.is_outdated = True
        self.wake()

    def check_leases(self) -> None:
        """Drop the relays, or the role, that depend on a lease which has ended."""
        if self._relays and self._relays.remove_silent():
            self._on_presence_changed()
        if self._roles.current:
            self._roles.current.check_leases()

    def sleep_if_possible(self) -> None:
        """A run that only waits for a distant deadline needs no host until then, and becomes idle."""

        async def work(role: Role) -> None:
            if isinstance(role, Host) and not (self.sockets or self._relays or self._joining_spectators):
                await role.fall_asleep()

        role = self._roles.current
        if isinstance(role, Host) and not (role.is_outdated or self.sockets) and role.seconds_of_sleep:
            self._mailbox.post(Job(work), bounded=False)

    def note_use(self) -> None:
        """A run that stays in memory without a commit must not be packed as unused."""

        async def work(role: Role) -> None:
            if isinstance(role, Host):
                await role.note_use()

        role = self._roles.current
        if isinstance(role, Host) and not role.is_outdated and role.is_use_unnoted:
            self._mailbox.post(Job(work), bounded=False)

    def close(self) -> None:
        self._roles.drop_role()
        if self._recovery_timer:
            self._recovery_timer.cancel()

    async def stop(self) -> None:
        await self._mailbox.finish()
        self.sockets.disconnect_all(CLOSE_RESTARTING, "the server is stopping")
        self.close()

    def _call(self, work: Callable[[Role], Awaitable[T]], start: RunStart | None = None) -> asyncio.Future[T]:
        """Post `work`, which must be safe to repeat. Any failure comes back as a `Refusal`."""
        result: asyncio.Future[T] = asyncio.get_running_loop().create_future()

        async def work_with_retry(role: Role) -> None:
            try:
                value = await work(role)
            except StoreUnavailable:
                value = await work(await self._roles.find())
            if not result.done():
                result.set_result(value)

        def on_refusal(refusal: Refusal) -> None:
            if not result.done():
                result.set_exception(refusal)

        self._mailbox.post(Job(work_with_retry, on_refusal, start))
        return result

    def _release(self, new_host: str) -> None:
        """If that node does not take the run, and it needs a host, this one takes it again."""
        self._roles.drop_role()
        self._relays.remove(new_host)
        self._relays.redirect_and_forget()
        self._recover_soon()

    def _on_presence_changed(self) -> None:
        self.sockets.has_unreported_presence = True
        self.wake()

    def wake(self) -> None:
        """Post an empty job. Running it finds a role if needed, and then calls the role's `follow_up`."""
        role = self._roles.current
        if self._is_wake_up_posted or self._context.membership.is_leaving:
            return
        if (role and not role.is_outdated) or self._is_needed:
            self._is_wake_up_posted = True
            work = _do_nothing if role and not role.is_outdated else self._drop_needless_relay
            self._mailbox.post(Job(work), bounded=False)

    async def _drop_needless_relay(self, role: Role) -> None:
        """A former host that only had to see the run hosted would otherwise apply each of its commits."""
        if isinstance(role, Relay) and not self._is_needed:
            self._roles.drop_role()

    async def _run_job(self, job: Job) -> None:
        work, on_refusal = job.work, job.on_refusal
        role = self._roles.current
        if not on_refusal:
            self._is_wake_up_posted = False
            if not (role or self._is_needed):
                return
        try:
            await work(role if role and not role.is_outdated else await self._roles.find(job.start))
        except Exception as error:
            self._on_failure(error, on_refusal)
        role = self._roles.current
        try:
            if role and not role.is_outdated:
                await role.follow_up()
        except Exception as error:
            self._on_failure(error, None)

    def _on_failure(self, error: Exception, on_refusal: OnRefusal | None) -> None:
        # Only a refusal is sure to leave the run in memory as it is in the store.
        if not isinstance(error, Refusal | Rejection):
            self._roles.drop_role()
        elif isinstance(error, NeedsNewerRelease):
            # The clients connect again, and may reach a newer node.
            self._roles.drop_role()
            self.sockets.disconnect_all(CLOSE_RESTARTING, error.message)
        refusal = as_refusal(error, self.journal.run_id)
        # A bug in the server's own work would only come again, so that is not retried.
        can_recover = refusal.code in RETRYABLE_CODES or (on_refusal and refusal.code == "internal")
        if can_recover and not self._roles.current:
            # Sockets may not have got a commit that did land, and no client retries the server's own moves.
            self._recover_soon()
        if on_refusal:
            on_refusal(refusal)
        elif isinstance(error, Rejection):
            log.error("Run %s refused the server's own command: %s", self.journal.run_id, refusal)

    def _recover_soon(self) -> None:
        if not self._recovery_timer:
            self._recovery_timer = asyncio.get_running_loop().call_later(RECOVERY_SECONDS, self._recover)

    def _recover(self) -> None:
        self._recovery_timer = None
        self.wake()


async def _do_nothing(role: Role) -> None:
    pass


def _refuse_spectator(holder: str) -> None:
    """This comes before the mailbox, so that no spectator can fill it with commands."""
    if holder == SPECTATOR:
        raise Refusal("forbidden", "a spectator can only watch")
