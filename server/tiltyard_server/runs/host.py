"""An actor's role while this node owns its run: it executes commands, and makes the server's own moves."""

from collections.abc import Callable

from tiltyard_engine import Rejection, missing_loadouts
from tiltyard_engine.model.state import ENGINE_VERSION, OWNER, SYSTEM
from tiltyard_protocol.commands import (
    ADVANCE,
    CHANGE_ENGINE,
    CHANGE_REVISION,
    PASS_PRIORITY,
    SET_LOADOUT,
    STALL,
    START_ENCOUNTER,
)
from tiltyard_protocol.messages import Command
from tiltyard_protocol.patch import Json
from tiltyard_protocol.refusal import Refusal
from tiltyard_server.cluster.messages import (
    Arrive,
    AskForRematch,
    ExecuteCommand,
    HolderOperation,
    HostMessage,
    RelayRequest,
    RevokeToken,
    SendSignal,
    SetPassSettings,
    TakeSeat,
)
from tiltyard_server.cluster.relay_nodes import RelayNodes
from tiltyard_server.cluster.sleeping import WAKE_EARLY_SECONDS
from tiltyard_server.delivery.holder_status import HolderStatus
from tiltyard_server.delivery.run_sockets import RunSockets, seats_of
from tiltyard_server.environment import Timer
from tiltyard_server.journal.entries import encode
from tiltyard_server.journal.position import Change, RunPosition
from tiltyard_server.limits.cpu_budget import UNLIMITED
from tiltyard_server.monitoring.logs import log
from tiltyard_server.runs.absence import is_against_absent_seat, with_absent_seat
from tiltyard_server.runs.commands import (
    StepResult,
    apply_command,
    command_id_reused,
    is_repeat_of,
    load_new_revision,
    require_fresh,
)
from tiltyard_server.runs.hosted_run import HostedRun
from tiltyard_server.runs.player_status import player_status, profiles_by_seat
from tiltyard_server.runs.signals import SignalLimiter
from tiltyard_server.stores.base import StoreUnavailable


class Host:
    __slots__ = (
        *("_context", "_is_timer_due", "_must_stall", "_next_expiry_at", "_node_id", "_relays", "_run"),
        *("_signals", "_sockets", "_timer", "_wake_actor", "is_outdated"),
    )

    def __init__(
        self, run: HostedRun, sockets: RunSockets, relays: RelayNodes, wake_actor: Callable[[], None]
    ) -> None:
        self.is_outdated = False
        self._run = run
        self._context = run.context
        self._node_id = run.node_id
        self._sockets = sockets
        self._relays = relays
        self._wake_actor = wake_actor
        self._signals = SignalLimiter(run.context.settings.limits.signals_per_minute)
        # Set when a fault of content has refused a command without which the game cannot go on.
        self._must_stall = False
        self._timer: Timer | None = None
        self._is_timer_due = False
        # The clock's time before which no clock may expire.
        self._next_expiry_at = 0.0

    @property
    def position(self) -> RunPosition:
        return self._run.position

    async def start(self, opening: StepResult | None = None) -> None:
        """`opening` is that of a new run's `RunStart`."""
        await self._sockets.advance_to(self.position)
        if self.position.entry.engine != ENGINE_VERSION and not self.position.status.run_outcome:
            await self._execute_own(SYSTEM, CHANGE_ENGINE)
        await self._set_up(opening)
        await self._update_holders()

    async def execute(self, holder: str, command: Command, encounter: int | None) -> Change:
        """Idempotent. A repeat first fails as stale or duplicate, and only then is its receipt read."""
        journal = self._run.journal
        try:
            require_fresh(self._run.position, holder, command, encounter)
            if is_against_absent_seat(self.position, command):
                return await self._apply_commit_and_publish(holder, self._with_absent_seat(holder, command))
            return await self._apply_commit_and_publish(holder, command)
        except (Refusal, Rejection) as refused:
            await self._require_lease()
            entry = await journal.find_command(holder, command.command_id)
            if entry is None:
                self._must_stall = isinstance(refused, Rejection) and refused.stalls
                raise
        if not is_repeat_of(entry, self.position, command):
            raise command_id_reused()
        return await journal.change(entry)

    async def perform(self, operation: HolderOperation) -> None:
        run = self._run
        match operation:
            case SetPassSettings(seat, settings):
                await run.set_pass_settings(seat, settings)
            case RevokeToken(holder, digest):
                await run.revoke(holder, digest)
            case Arrive(holder):
                await run.arrive(holder)
            case TakeSeat(seat, player):
                await run.take_seat(seat, player)
                await self._set_up()
            case AskForRematch(seat):
                await run.ask_for_rematch(seat)
            case SendSignal(seat, name):
                signal = self._signals.admit(run.position.mode, seat, name)
                self._sockets.send_signal(run.position, signal)
                if self._relays:
                    self._relays.publish(HostMessage(self._node_id, signal=signal))
        await self._update_holders()

    async def serve_relay(self, request: RelayRequest) -> None:
        """Do what a relay asks, and reply. If it is refused, the actor replies."""
        operation, command_sequence = request.operation, 0
        await self._require_lease()
        if self._relays.record(request):
            await self._update_holders()
        if isinstance(operation, ExecuteCommand):
            change = await self.execute(operation.holder, operation.command, operation.encounter)
            command_sequence = change.position.entry.sequence
        elif isinstance(operation, HolderOperation):
            await self.perform(operation)
        reply = self._status_message(self._sockets.holder_status)
        reply.reply_to, reply.command_sequence = request.id, command_sequence
        self._relays.publish(reply)

    @property
    def may_release(self) -> bool:
        """A run moves at most once, so that reconnecting cannot make a host forget the seats' time."""
        is_joined = self._sockets or self._sockets.holder_status.joined_at
        return self._run.is_new and not (is_joined or self._has_unsent_events)

    async def refresh(self) -> RunPosition:
        await self._require_lease()
        return self._run.position_with_current_clocks()

    async def follow_up(self) -> None:
        """Make the server's own moves that are due, and set the timer for the next."""
        run = self._run
        if self._sockets.has_unreported_presence:
            await self._update_holders()
        if self._must_stall:
            self._must_stall = False
            await self._execute_own(SYSTEM, STALL)
        if missing_loadouts(run.position.state):
            await self._set_up()
        if self._is_timer_due:
            await self._advance_or_expire()
        while seat := run.auto_pass.seat_to_pass_for(run.position.rules, run.position.state):
            await self._execute_own(seat, PASS_PRIORITY)
        if run.advances_unattended:
            self._set_timer()
        elif run.journal.run_id in self._context.unattended.records and not self._has_unsent_events:
            self._cancel_timer()
            await run.remove_unattended_record()
        # An absence that has already begun has no deadline, so the timer would never tell of it.
        if run.info.limits.absence and self._absent_seats() != self._sockets.holder_status.players.absent:
            await self._update_holders()

    @property
    def seconds_of_sleep(self) -> float:
        """The time until the deadline, if the run only waits for a distant one. Otherwise 0."""
        if self._run.is_played_by_ai_alone or self._has_unsent_events:
            return 0
        seconds = deadline.seconds if (deadline := self._run.next_deadline()) else 0
        return seconds if seconds > self._context.settings.idle_seconds + 2 * WAKE_EARLY_SECONDS else 0

    async def fall_asleep(self) -> None:
        if seconds := self.seconds_of_sleep:
            self.close()
            await self._run.fall_asleep(seconds)

    @property
    def is_use_unnoted(self) -> bool:
        return self._run.is_use_unnoted

    async def note_use(self) -> None:
        await self._run.note_use()

    def check_leases(self) -> None:
        if self._context.membership.node_id != self._node_id:
            self.is_outdated = True
            self._wake_actor()

    def close(self) -> None:
        self.is_outdated = True
        self._cancel_timer()

    @property
    def _has_unsent_events(self) -> bool:
        return self._run.journal.run_id in self._context.outbox

    def _absent_seats(self) -> list[str]:
        attendance = self._run.current_timers().attendance
        return attendance.absent_seats(self._run.info.limits) if attendance else []

    def _with_absent_seat(self, holder: str, command: Command) -> Command:
        return with_absent_seat(self.position, holder, command, self._absent_seats())

    async def _set_up(self, opening: StepResult | None = None) -> None:
        """Start a new combat, and hand in the loadouts of the seats that have been taken."""
        run = self._run
        try:
            if run.info.starts_encounter and run.position.entry.sequence == 1:
                await self._execute_own(OWNER, START_ENCOUNTER, known_result=opening)
            for seat, player in run.position.players_by_seat(run.players).items():
                is_wanted = (
                    seat in missing_loadouts(run.position.state) and not run.position.status.run_outcome
                )
                if is_wanted and player.loadout is not None:
                    await self._execute_own(SYSTEM, SET_LOADOUT, {"seatId": seat, "loadout": player.loadout})
        except Rejection as rejected:
            # Each of these was checked when it came, and nobody can send it again in another form.
            log.warning("The run cannot begin: %s", rejected.message, extra={"runId": run.journal.run_id})
            await self._execute_own(SYSTEM, STALL)

    async def _apply_commit_and_publish(
        self, holder: str, command: Command, known_result: StepResult | None = None
    ) -> Change:
        """Every command takes these steps, a client's or the server's own."""
        run, auto_pass, players = self._run, self._run.auto_pass, self._sockets.holder_status.players
        new_revision = None
        if command.type == CHANGE_REVISION:
            new_revision = await load_new_revision(run.journal.library, run.position, command.payload)
        now = self._context.environment.now()
        change = apply_command(run.position, holder, command, now, new_revision, known_result)
        change = await run.commit(change)
        self._sockets.publish(change)
        if self._relays:
            entry, clocks = change.position.entry, change.position.clocks
            self._relays.publish(HostMessage(self._node_id, entry.sequence, encode(entry), clocks))
        may_change_players = players.absent or players.waiting_for or command.type == START_ENCOUNTER
        if run.auto_pass is not auto_pass or may_change_players:
            await self._update_holders()
        return change

    async def _execute_own(
        self, holder: str, type: str, payload: Json | None = None, known_result: StepResult | None = None
    ) -> None:
        """Execute a command of the server's own. If a fault of content stops it, the game is stalled."""
        command = Command(self._context.environment.new_id(), 0, 0, type, payload or {})
        try:
            await self._apply_commit_and_publish(holder, command, known_result)
        except Rejection as rejected:
            if not rejected.stalls or type == STALL:
                raise
            await self._execute_own(SYSTEM, STALL)

    async def _require_lease(self) -> None:
        """The run in memory can be trusted only while no other node can have taken it."""
        if await self._context.membership.require_lease() != self._node_id:
            raise StoreUnavailable("this node's lease has lapsed")

    async def _update_holders(self) -> None:
        """Work out the `HolderStatus` again, and pass it to the clocks, the relays and the sockets."""
        run, sockets = self._run, self._sockets
        sockets.has_unreported_presence = False
        joined_at = self._relays.merge_joined_at(sockets.joined_at)
        await run.set_present_seats(seats_of(run.position, joined_at))
        profiles, now = profiles_by_seat(run.position, run.players), self._context.environment.now()
        players = player_status(profiles, run.current_timers().attendance, run.info, run.rematch, now)
        status = HolderStatus(joined_at, run.auto_pass.settings(), run.generations, players)
        if self._relays and status != sockets.holder_status:
            self._relays.publish(self._status_message(status))
        sockets.update_holders(status, run.position_with_current_clocks())

    def _status_message(self, status: HolderStatus) -> HostMessage:
        position = self._run.position_with_current_clocks()
        return HostMessage(
            self._node_id, position.entry.sequence, clocks=position.clocks, holder_status=status
        )

    async def _advance_or_expire(self) -> None:
        self._is_timer_due = False
        pace_seconds = self._context.settings.pace_seconds
        if self._run.is_played_by_ai_alone:
            budget = self._context.unattended.cpu_budget if pace_seconds else UNLIMITED
            # While the budget is spent the turn is skipped, and the next timer tries again.
            if not budget.is_spent:
                await budget.metered(self._execute_own)(SYSTEM, ADVANCE)
            return
        if (deadline := self._run.next_deadline()) and not deadline.seconds:
            # Expiries are paced, or seats with no time left would play the game out in an instant.
            self._next_expiry_at = self._context.environment.game_clock().time() + pace_seconds
            await self._execute_own(SYSTEM, deadline.type, deadline.payload)
        if self._run.info.limits.absence:
            await self._update_holders()

    def _set_timer(self) -> None:
        clock = self._context.environment.game_clock()
        if self._run.is_played_by_ai_alone:
            seconds = self._context.settings.pace_seconds
        elif deadline := self._run.next_deadline():
            seconds = max(deadline.seconds, self._next_expiry_at - clock.time(), 0.001)
        else:
            return
        # An earlier timer is left alone: it finds nothing due, and is then set again.
        if not self._timer or self._timer.when() > clock.time() + seconds:
            self._cancel_timer()
            self._timer = clock.call_later(seconds, self._on_timer)

    def _on_timer(self) -> None:
        self._timer, self._is_timer_due = None, True
        self._wake_actor()

    def _cancel_timer(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None
