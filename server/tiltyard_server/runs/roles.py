"""Finds out whether this node is to host a run, relay it, or only read it."""

from collections.abc import Callable

from tiltyard_engine.model.state import ENGINE_VERSION
from tiltyard_protocol.messages import CLOSE_REFUSED
from tiltyard_protocol.refusal import Refusal
from tiltyard_server.cluster.messages import Recheck, Request
from tiltyard_server.cluster.relay_nodes import Followers
from tiltyard_server.cluster.unattended import Vigil
from tiltyard_server.delivery.run_sockets import Room
from tiltyard_server.environment import Ambient
from tiltyard_server.journal.entries import encode
from tiltyard_server.runs.host import Host
from tiltyard_server.runs.hosted_run import HostedRun, node_of
from tiltyard_server.runs.reader import Reader
from tiltyard_server.runs.relay import Relay, Vacant
from tiltyard_server.stores.base import CannotWrite, Head, StoreUnavailable

Role = Host | Relay | Reader

MOST_RIVALS = 4


class Roles:
    __slots__ = (
        *("_ambient", "_created", "_followers", "_nudge", "_pace_seconds"),
        *("_room", "_run_id", "_vigil", "current"),
    )

    def __init__(
        self,
        room: Room,
        followers: Followers,
        vigil: Vigil,
        ambient: Ambient,
        pace_seconds: float,
        nudge: Callable[[], None],
        created: HostedRun | None,
    ) -> None:
        """A role calls `nudge` when it has something to follow up."""
        # None until it is found, and again whenever memory may differ from the store.
        self.current: Role | None = None
        self._run_id = room.journal.keys.run_id
        self._room = room
        self._followers = followers
        self._vigil = vigil
        self._ambient = ambient
        self._pace_seconds = pace_seconds
        self._nudge = nudge
        self._created = created

    def resign(self) -> None:
        role, self.current = self.current, None
        if role:
            role.close()

    async def find(self) -> Role:
        self.resign()
        created, self._created = self._created, None
        try:
            role = await self._host(created) if created else await self._take_follow_or_read()
        except Exception:
            self.resign()
            raise
        if role.scene.clocks:
            self._room.tell_clocks(role.scene)
        return role

    async def _take_follow_or_read(self) -> Role:
        try:
            return await self._take_or_follow()
        except CannotWrite as error:
            self.resign()
            cause, journal = str(error), self._room.journal
        head = await journal.store.head(self._run_id)
        if head is None:
            raise await self._deleted()
        reader = self.current = Reader(self._room, await journal.scene(head.sequence), cause, self._nudge)
        await reader.start(head)
        return reader

    async def _deleted(self) -> Refusal:
        self._followers.disband()
        self._room.dismiss(CLOSE_REFUSED, "not_found")
        await self._vigil.release(self._run_id)
        return Refusal("not_found", "there is no such run")

    async def _take_or_follow(self) -> Role:
        membership, store = self._vigil.membership, self._room.journal.store
        # With no other nodes, any owner is an earlier life of this one.
        replacing = f"{await membership.confirm()} " if membership.bus else ""
        for _ in range(MOST_RIVALS):
            owner = membership.new_owner()
            head = await store.take(self._run_id, owner, replacing)
            if head is None:
                raise await self._deleted()
            if head.owner == owner:
                self._tell_displaced(node_of(replacing))
                return await self._host(
                    await HostedRun.load(self._room.journal, self._ambient, self._vigil, head)
                )
            if relay := await self._follow(head):
                return relay
            replacing = head.owner
        raise StoreUnavailable("the run keeps changing hands")

    async def _host(self, run: HostedRun) -> Host:
        host = self.current = Host(run, self._room, self._followers, self._pace_seconds, self._nudge)
        self._followers.send_back()
        await host.start()
        return host

    async def _follow(self, head: Head) -> Relay | None:
        """Return None if the run is free to take."""
        membership, host = self._vigil.membership, node_of(head.owner)
        if not membership.bus or host == membership.id or not await membership.is_live(host):
            return None
        self._followers.disband()
        scene = await self._room.journal.scene(head.sequence)
        if scene.entry.engine < ENGINE_VERSION and not scene.standing.run_outcome:
            return None
        relay = self.current = Relay(self._room, membership, membership.bus, host, scene, self._nudge)
        try:
            relay.review()
            await relay.start()
        except StoreUnavailable as error:
            self.resign()
            if isinstance(error, Vacant) or membership.is_gone(host):
                return None
            # The host may have failed for want of room, and then the run can still be read.
            await self._room.journal.store.check()
            raise
        # Only now is the new host known to have listed the run under its own name.
        await self._vigil.release(self._run_id)
        return relay

    def _tell_displaced(self, node: str) -> None:
        """A node whose lease is alive has no other reason to doubt that it is the host."""
        membership = self._vigil.membership
        if membership.bus and node != membership.id and node in membership.live:
            membership.bus.publish(node, encode(Request(self._run_id, membership.id, Recheck())))
