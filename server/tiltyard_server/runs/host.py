"""An actor's role while this node owns its run: it commits, tells everyone, and moves the game on."""

import asyncio
from collections.abc import Callable

from tiltyard_engine import Rejection
from tiltyard_engine.model.state import ENGINE_VERSION, SYSTEM
from tiltyard_protocol.canonical import canonical_json
from tiltyard_protocol.commands import ADVANCE, CHANGE_ENGINE, EXPIRE, PASS_PRIORITY, STALL, START_ENCOUNTER
from tiltyard_protocol.messages import Command
from tiltyard_protocol.patch import Json
from tiltyard_protocol.refusal import Refusal
from tiltyard_server.cluster.messages import Aside, News, Play, Request, Revoke, SetPassing
from tiltyard_server.cluster.relay_nodes import Followers
from tiltyard_server.delivery.run_sockets import Room, seats_of
from tiltyard_server.journal.entries import encode
from tiltyard_server.journal.position import Change, Scene
from tiltyard_server.limits.cpu_budget import UNLIMITED
from tiltyard_server.runs.hosted_run import HostedRun
from tiltyard_server.stores.base import StoreUnavailable


class Host:
    __slots__ = (
        *("_followers", "_is_due", "_is_stalled", "_node", "_not_before", "_nudge", "_pace_seconds"),
        *("_room", "_run", "_timer", "is_void"),
    )

    def __init__(
        self, run: HostedRun, room: Room, followers: Followers, pace_seconds: float, nudge: Callable[[], None]
    ) -> None:
        self.is_void = False
        self._run = run
        self._node = run.node
        self._room = room
        self._followers = followers
        self._pace_seconds = pace_seconds
        self._nudge = nudge
        self._is_stalled = False
        self._timer: asyncio.TimerHandle | None = None
        self._is_due = False
        self._not_before = 0.0

    @property
    def scene(self) -> Scene:
        return self._run.scene

    async def start(self) -> None:
        await self._room.catch_up(self.scene)
        if self.scene.entry.engine != ENGINE_VERSION and not self.scene.standing.run_outcome:
            await self._issue(SYSTEM, CHANGE_ENGINE)
        await self._count_heads()

    async def execute(self, holder: str, command: Command, encounter: int | None) -> Change:
        """A repeated command is always refused, here or by the store. Only then is its receipt looked up."""
        run = self._run
        try:
            run.require_fresh(holder, command, encounter)
            return await self._commit(holder, command)
        except (Refusal, Rejection) as refused:
            await self._require_lease()
            entry = await run.journal.receipt(holder, command.command_id)
            if entry is None:
                self._is_stalled = isinstance(refused, Rejection) and refused.stalls
                raise
        if entry.type != command.type or canonical_json(entry.payload) != canonical_json(command.payload):
            raise Refusal("conflict", "this commandId was used for another command")
        return await run.journal.change(entry)

    async def request(self, errand: SetPassing | Revoke) -> None:
        if isinstance(errand, SetPassing):
            await self._run.set_passing(errand.seat, errand.settings)
        else:
            await self._run.revoke(errand.holder, errand.digest)
        await self._count_heads()

    async def serve(self, request: Request) -> None:
        """Do a relay's errand, and answer it unless it is refused."""
        errand, resolved = request.errand, 0
        await self._require_lease()
        if self._followers.note(request):
            await self._count_heads()
        if isinstance(errand, Play):
            resolved = (
                await self.execute(errand.holder, errand.command, errand.encounter)
            ).scene.entry.sequence
        elif isinstance(errand, SetPassing | Revoke):
            await self.request(errand)
        answer = self._news(self._room.aside)
        answer.answering, answer.resolved = request.id, resolved
        self._followers.tell(answer)

    async def refresh(self) -> Scene:
        await self._require_lease()
        return self._run.scene_now()

    async def follow_up(self) -> None:
        """Do what the server owes the game after any job."""
        run = self._run
        if self._room.is_unreported:
            await self._count_heads()
        if self._is_stalled:
            self._is_stalled = False
            await self._issue(SYSTEM, STALL)
        if self._is_due:
            await self._move_on()
        while seat := run.passing.passer(run.scene.rules, run.scene.state):
            await self._issue(seat, PASS_PRIORITY)
        if run.is_restless or run.is_listed:
            await self._set_timer()

    def review(self) -> None:
        if self._run.vigil.membership.id != self._node:
            self.is_void = True
            self._nudge()

    def close(self) -> None:
        self.is_void = True
        self._cancel_timer()

    async def _require_lease(self) -> None:
        """Memory is to be believed only while no other node can have taken the run."""
        if await self._run.vigil.membership.confirm() != self._node:
            raise StoreUnavailable("this node's lease has lapsed")

    async def _issue(self, seat: str, type: str, payload: Json | None = None) -> None:
        """Commit a command of the server's own."""
        try:
            await self._commit(seat, Command(self._run.ambient.new_id(), 0, 0, type, payload or {}))
        except Rejection as rejected:
            if not rejected.stalls or type == STALL:
                raise
            await self._issue(SYSTEM, STALL)

    async def _commit(self, holder: str, command: Command) -> Change:
        run, room = self._run, self._room
        passing = run.passing
        change = await run.apply(holder, command)
        room.publish(change)
        if self._followers.nodes:
            entry = change.scene.entry
            self._followers.tell(News(self._node, entry.sequence, encode(entry), change.scene.clocks))
        if run.passing is not passing or command.type == START_ENCOUNTER:
            await self._count_heads()
        return change

    async def _count_heads(self) -> None:
        """Bring the clocks and every node up to date with who is here, and with the seats' settings."""
        run, room = self._run, self._room
        room.is_unreported = False
        tickets = dict(room.tickets)
        for _, theirs in self._followers.nodes.values():
            tickets |= {holder: max(ticket, tickets.get(holder, 0)) for holder, ticket in theirs.items()}
        await run.attend(seats_of(run.scene, tickets))
        aside = Aside(tickets, run.passing.settings(), run.generations)
        if self._followers.nodes and aside != room.aside:
            self._followers.tell(self._news(aside))
        room.show(aside, run.scene_now())

    def _news(self, aside: Aside) -> News:
        return News(self._node, self.scene.entry.sequence, clocks=self._run.scene_now().clocks, aside=aside)

    async def _move_on(self) -> None:
        self._is_due = False
        if self._run.is_unattended:
            budget = self._run.vigil.unattended if self._pace_seconds else UNLIMITED
            # A turn that is put off is tried again at the next ring.
            if not budget.is_spent:
                await budget.paying(self._issue)(SYSTEM, ADVANCE)
        elif (deadline := self._run.deadline()) and not deadline.seconds:
            # Seats with no time at all would otherwise play the game out in an instant.
            self._not_before = asyncio.get_running_loop().time() + self._pace_seconds
            await self._issue(SYSTEM, EXPIRE, {"seatId": deadline.seat, "action": deadline.action})

    async def _set_timer(self) -> None:
        run, loop = self._run, asyncio.get_running_loop()
        if not run.is_restless:
            self._cancel_timer()
            await run.rest()
            return
        if run.is_unattended:
            seconds = self._pace_seconds
        elif deadline := run.deadline():
            seconds = max(deadline.seconds, self._not_before - loop.time(), 0.001)
        else:
            return
        # One that rings too early finds nothing due, and is set again.
        if not self._timer or self._timer.when() > loop.time() + seconds:
            self._cancel_timer()
            self._timer = loop.call_later(seconds, self._ring)

    def _ring(self) -> None:
        self._timer, self._is_due = None, True
        self._nudge()

    def _cancel_timer(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None
