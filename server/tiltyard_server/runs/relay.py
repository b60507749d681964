"""An actor's role while another node hosts its run: it forwards requests, and applies the host's entries."""

import asyncio
from collections import deque
from collections.abc import Callable

from msgspec.structs import replace

from tiltyard_engine.model.state import ENGINE_VERSION
from tiltyard_protocol.messages import Command
from tiltyard_protocol.refusal import Refusal
from tiltyard_server.cluster.membership import Membership, node_of
from tiltyard_server.cluster.messages import (
    ExecuteCommand,
    HolderOperation,
    HostMessage,
    RelayRequest,
    ReleaseRun,
    StopRelaying,
    Sync,
    decode_host_message,
    encode_message,
)
from tiltyard_server.cluster.relay_nodes import LEASES_PER_SYNC
from tiltyard_server.delivery.run_sockets import RunSockets
from tiltyard_server.journal.entries import Entry, decode_entry
from tiltyard_server.journal.integrity import require_known_format
from tiltyard_server.journal.journal import PAGE_SIZE, Journal
from tiltyard_server.journal.position import Change, RunPosition
from tiltyard_server.refusals import NeedsNewerRelease
from tiltyard_server.stores.base import Bus, StoreUnavailable

RESEND_SECONDS = 0.1
# Long enough for the lease of a host that has died to run out.
REPLY_TIMEOUT_LEASES = 1.5


class NotHosted(StoreUnavailable):
    """The node that owns the run does not have it in memory, so another may take it."""


class Relay:
    def __init__(
        self,
        journal: Journal,
        sockets: RunSockets,
        membership: Membership,
        bus: Bus,
        owner: str,
        position: RunPosition,
        wake_actor: Callable[[], None],
    ) -> None:
        self.position = position
        self.is_outdated = False
        # The host's fencing token.
        self.owner = owner
        self._journal = journal
        self._sockets = sockets
        self._membership = membership
        self._node_id = membership.node_id
        self._bus = bus
        self._host = node_of(owner)
        self._wake_actor = wake_actor
        self._last_change: Change | None = None
        self._inbox: deque[HostMessage] = deque()
        # It exists only while a request waits for its reply.
        self._message_arrived: asyncio.Event | None = None
        self._sync_timer: asyncio.TimerHandle | None = None

    async def start(self) -> None:
        _require_known_engine(self.position.entry)
        await self._bus.subscribe(self._journal.run_id, self._on_message)
        await self._sockets.advance_to(self.position)
        await self._ask_host(Sync())
        self._schedule_sync()

    async def execute(self, holder: str, command: Command, encounter: int | None) -> Change:
        sequence = (await self._ask_host(ExecuteCommand(holder, command, encounter))).command_sequence
        if self._last_change and self._last_change.position.entry.sequence == sequence:
            return self._last_change
        (entry,) = await self._read_entries(sequence, sequence)
        return await self._journal.change(entry)

    async def perform(self, operation: HolderOperation) -> None:
        await self._ask_host(operation)

    async def refresh(self) -> RunPosition:
        await self._ask_host(Sync())
        return self.position

    async def ask_for_run(self) -> bool:
        """Return whether the host has let go of the run."""
        try:
            await self._ask_host(ReleaseRun())
        except NotHosted:
            return True
        return False

    async def follow_up(self) -> None:
        if self._sockets.has_unreported_presence:
            await self._ask_host(Sync())
        while self._inbox:
            await self._apply(self._inbox.popleft())

    def check_leases(self) -> None:
        if self._membership.is_gone(self._host) or self._membership.node_id != self._node_id:
            self._on_message(None)

    def close(self) -> None:
        self.is_outdated = True
        run_id = self._journal.run_id
        self._bus.unsubscribe(run_id)
        self._bus.publish(self._host, encode_message(RelayRequest(run_id, self._node_id, StopRelaying())))
        if self._sync_timer:
            self._sync_timer.cancel()
        if self._message_arrived:
            self._message_arrived.set()

    def _on_message(self, data: bytes | None) -> None:
        """None means that messages may have been lost."""
        message = decode_host_message(data) if data else None
        if message and message.host != self._host:
            return
        if not message or (message.redirect and not message.reply_to):
            self.is_outdated = True
        else:
            self._inbox.append(message)
        if self._message_arrived:
            self._message_arrived.set()
        self._wake_actor()

    def _schedule_sync(self) -> None:
        """A regular `Sync` keeps the host from forgetting this relay, and reveals a lost last message."""

        def sync() -> None:
            self._sockets.has_unreported_presence = True
            self._wake_actor()
            self._schedule_sync()

        seconds = self._membership.lease_seconds * LEASES_PER_SYNC
        self._sync_timer = asyncio.get_running_loop().call_later(seconds, sync)

    async def _ask_host(self, operation: ExecuteCommand | Sync | HolderOperation | ReleaseRun) -> HostMessage:
        """Apply the host's messages up to its reply, and return that."""
        id, self._sockets.has_unreported_presence = self._membership.new_unique_id(), False
        request = RelayRequest(self._journal.run_id, self._node_id, operation, id, self._sockets.joined_at)
        data = encode_message(request)
        arrived = self._message_arrived = asyncio.Event()
        try:
            async with asyncio.timeout(self._membership.lease_seconds * REPLY_TIMEOUT_LEASES):
                while not self.is_outdated and not await self._bus.publish(self._host, data):
                    await asyncio.sleep(RESEND_SECONDS)
                while not (self.is_outdated or any(message.reply_to == id for message in self._inbox)):
                    arrived.clear()
                    await arrived.wait()
        except TimeoutError:
            raise StoreUnavailable("the run's host did not answer") from None
        finally:
            self._message_arrived = None
        while self._inbox:
            await self._apply(message := self._inbox.popleft())
            if message.reply_to == id:
                _require_success(message)
                return message
        raise StoreUnavailable("the run's host has changed")

    async def _apply(self, message: HostMessage) -> None:
        """Advance to the message's sequence. Entries that were missed are read from the journal."""
        while (reached := self.position.entry.sequence) < message.sequence:
            if message.entry and message.sequence == reached + 1:
                require_known_format(message.entry)
                entries = [decode_entry(message.entry)]
            else:
                entries = await self._read_entries(reached + 1, min(reached + PAGE_SIZE, message.sequence))
            for entry in entries:
                _require_known_engine(entry)
                change = await self._journal.advance(self.position, entry)
                if message.clocks and entry.sequence == message.sequence:
                    change = replace(change, position=replace(change.position, clocks=message.clocks))
                self.position, self._last_change = change.position, change
                self._sockets.publish(change)
        if message.sequence == reached:
            self.position = replace(self.position, clocks=message.clocks)
        if message.holder_status is not None:
            self._sockets.update_holders(message.holder_status, self.position)
        if message.signal:
            self._sockets.send_signal(self.position, message.signal)

    async def _read_entries(self, first: int, last: int) -> list[Entry]:
        if entries := await self._journal.entries(first, last):
            return entries
        raise StoreUnavailable("the store lacks an entry that the run's host has announced")


def _require_known_engine(entry: Entry) -> None:
    if entry.engine > ENGINE_VERSION:
        raise NeedsNewerRelease


def _require_success(reply: HostMessage) -> None:
    if reply.redirect == "not_hosted":
        raise NotHosted("the run has no host")
    if reply.redirect or (reply.error and reply.error.code == "unavailable"):
        raise StoreUnavailable("the run's host cannot commit to it")
    if reply.error:
        raise Refusal(reply.error.code, reply.error.message)
