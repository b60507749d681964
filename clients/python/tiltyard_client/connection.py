"""A connection to one run. It keeps the view, reconnects, and resends unanswered commands."""

import asyncio
import logging
import uuid
from collections import deque
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Self, TypeVar, get_args
from weakref import WeakSet

import msgspec
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, InvalidHandshake, InvalidStatus

from tiltyard_client.presence import LatestPresence
from tiltyard_client.replica import OutOfStep, Replica
from tiltyard_client.retrying import MIN_RETRY_DELAY, back_off
from tiltyard_client.transport import encode_json, run_path
from tiltyard_protocol.commands import CLAIM_VICTORY, REPLACE_WITH_AI
from tiltyard_protocol.in_process import InProcessServer
from tiltyard_protocol.messages import (
    CLOSE_REPLACED,
    Command,
    Hello,
    Message,
    PassSettings,
    Presence,
    Rejected,
    Resolution,
    Signal,
    Snapshot,
)
from tiltyard_protocol.parts import PartJoiner, encode
from tiltyard_protocol.patch import Json
from tiltyard_protocol.prompts import LegalAction
from tiltyard_protocol.refusal import RETRYABLE_CODES, Refusal

log = logging.getLogger("tiltyard.client")

T = TypeVar("T")
Incoming = Snapshot | Resolution | Rejected | PassSettings | Presence | Signal
_TYPES_BY_KIND = {shape.__struct_config__.tag: shape for shape in get_args(Incoming)}
MAX_COMMAND_BYTES = 64 * 1024


class Disconnected(Exception):
    """The connection has ended: it was closed, or replaced by a newer one, or the server stayed away."""


@dataclass
class _SettingsRequest:
    settings: PassSettings
    answer: PassSettings | Rejected | None = None


class Connection(LatestPresence, Replica):
    """Use it with `async with`. It tries to reach the server for `patience` seconds before it gives up."""

    def __init__(
        self,
        url: str,
        run_id: str,
        token: str,
        *,
        details: bool = False,
        numbers: bool = False,
        patience: float = 60,
        in_process: InProcessServer | None = None,
    ) -> None:
        super().__init__()
        self.pass_settings = PassSettings()
        # Set these to be told of news of `LatestPresence`, of another seat's signal, and of a refused one.
        self.on_presence: Callable[[Connection], object] = lambda connection: None
        self.on_signal: Callable[[Signal], object] = lambda signal: None
        self.on_signal_refused: Callable[[Refusal], object] = lambda refusal: None
        self._url = f"{url.rstrip('/').replace('http', 'ws', 1)}/api/v1{run_path(run_id)}/ws"
        self._hello = Hello(token, details=details, numbers=numbers)
        self._patience = patience
        self._in_process = in_process
        # The open socket. It is set only once its first snapshot has arrived.
        self._socket: ClientConnection | None = None
        self._unanswered: dict[str, tuple[Command, asyncio.Future[Resolution | Rejected | None]]] = {}
        # An answer to pass settings has no id, so only the first of these is sent.
        self._settings_requests: deque[_SettingsRequest] = deque()
        self._update_queues: WeakSet[asyncio.Queue[Snapshot | Resolution | None]] = WeakSet()
        self._changed = asyncio.Event()
        self._failure: Exception | None = None

    async def __aenter__(self) -> Self:
        self._task = asyncio.create_task(self._stay_connected())
        try:
            await self.until(lambda: self._socket is not None)
        except BaseException:
            await self.__aexit__()
            raise
        return self

    async def __aexit__(self, *_: object) -> None:
        self._task.cancel()
        await asyncio.wait([self._task])
        self._fail(Disconnected("the connection was closed"))

    @property
    def legal_actions(self) -> list[LegalAction]:
        """Empty unless the game waits for this seat."""
        return self.head.prompt["legalActions"] if self.head.prompt else []

    async def until(self, test: Callable[[], object]) -> None:
        while not test():
            if self._failure:
                raise self._failure
            self._changed.clear()
            await self._changed.wait()

    def updates(self) -> AsyncIterator[Snapshot | Resolution]:
        """Every resolution from now on, once and in order, and the snapshot that ends each reconnection."""
        queue: asyncio.Queue[Snapshot | Resolution | None] = asyncio.Queue()
        self._update_queues.add(queue)

        async def iterate() -> AsyncIterator[Snapshot | Resolution]:
            while not (self._failure and queue.empty()) and (update := await queue.get()):
                yield update
            raise self._failure or Disconnected()

        return iterate()

    async def send(self, type: str, payload: Json | None = None) -> Resolution:
        """Send a command for the view as it is now. It applies exactly once, or raises `Refusal`."""
        command = Command(str(uuid.uuid4()), self.head.sequence, self.head.step, type, payload or {})
        # The server closes the socket on a huge command, so resending one would loop for ever.
        if len(encode_json(command)) > MAX_COMMAND_BYTES:
            raise Refusal("too_large", f"a command may have at most {MAX_COMMAND_BYTES} bytes")
        delay = MIN_RETRY_DELAY
        while isinstance(answer := await self._send_and_wait(command), Rejected):
            if answer.code not in RETRYABLE_CODES:
                raise Refusal(answer.code, answer.message)
            delay = await back_off(delay)
        return answer

    async def claim_victory(self, seat_id: str | None = None) -> Resolution:
        """Make an absent opponent concede. `seat_id` is needed if several are absent."""
        return await self.send(CLAIM_VICTORY, {"seatId": seat_id} if seat_id else {})

    async def replace_with_ai(self, seat_id: str | None = None) -> Resolution:
        """Give an absent seat to the AI. `seat_id` is needed if several are absent."""
        return await self.send(REPLACE_WITH_AI, {"seatId": seat_id} if seat_id else {})

    async def signal(self, name: str) -> None:
        """Send one of the mode's signals. It is dropped while offline, and never sent again."""
        await self._write(Signal(name))

    async def set_passing(self, *, when_no_response: bool = False, until_end_of_turn: bool = False) -> None:
        """Have the server pass priority for this seat."""
        self._settings_requests.append(
            request := _SettingsRequest(PassSettings(when_no_response, until_end_of_turn))
        )
        if len(self._settings_requests) == 1:
            await self._write_next_settings()
        await self.until(lambda: request.answer)
        if isinstance(request.answer, Rejected):
            raise Refusal(request.answer.code, request.answer.message)

    async def _write_next_settings(self) -> None:
        if self._settings_requests:
            await self._write(self._settings_requests[0].settings)

    async def _answer_settings(self, answer: PassSettings | Rejected) -> None:
        if self._settings_requests:
            self._settings_requests.popleft().answer = answer
            await self._write_next_settings()

    async def _send_and_wait(self, command: Command) -> Resolution | Rejected:
        answer: asyncio.Future[Resolution | Rejected | None] = asyncio.get_running_loop().create_future()
        self._unanswered[command.command_id] = command, answer
        try:
            await self._write(command)
            if not self._failure and (result := await answer):
                return result
            raise self._failure or Disconnected()
        finally:
            del self._unanswered[command.command_id]

    async def _write(self, message: Message) -> None:
        """Does nothing while offline. Unanswered messages are resent after the next snapshot."""
        if self._socket:
            with suppress(ConnectionClosed):
                await self._socket.send(encode(message), text=True)

    async def _stay_connected(self) -> None:
        clock = asyncio.get_running_loop().time
        delay, deadline, resume = MIN_RETRY_DELAY, clock() + self._patience, False
        try:
            while True:
                try:
                    await self._run_socket(resume and self.head.sequence > 0)
                except (OSError, ConnectionClosed, InvalidHandshake, OutOfStep) as error:
                    _raise_if_final(error, self._url)
                    log.log(logging.WARNING if isinstance(error, OutOfStep) else logging.DEBUG, "%s", error)
                    resume = not isinstance(error, OutOfStep)
                    if self._socket:
                        self._socket, delay, deadline = None, MIN_RETRY_DELAY, clock() + self._patience
                    if clock() >= deadline:
                        raise Disconnected(f"cannot reach {self._url}: {error}") from error
                delay = await back_off(delay)
        except Exception as error:
            self._fail(error)

    async def _run_socket(self, resume: bool) -> None:
        self._hello.after = self.head.sequence if resume else None
        joiner = PartJoiner()
        options = {"proxy": None, "compression": None, "max_size": None, "close_timeout": 1}
        link = await self._in_process.open_socket() if self._in_process else None
        async with connect(self._url, sock=link, **options) as socket:  # type: ignore[arg-type]
            await socket.send(encode(self._hello), text=True)
            while True:
                part = msgspec.json.decode(await socket.recv(decode=False))
                if part.get("kind") in _TYPES_BY_KIND and (message := joiner.add(part)):
                    await self._handle_message(
                        msgspec.convert(message, _TYPES_BY_KIND[message["kind"]]), socket
                    )
                    self._changed.set()

    async def _handle_message(self, message: Incoming, socket: ClientConnection) -> None:
        match message:
            case Snapshot():
                self._handle_update(message)
                self._socket, self.pass_settings = socket, message.pass_settings or PassSettings()
                waiting = [command for command, answer in self._unanswered.values() if not answer.done()]
                settings = [request.settings for request in self._settings_requests][:1]
                for unanswered in (*waiting, *settings):
                    await self._write(unanswered)
            case Resolution():
                self._handle_update(message)
                self._answer_command(message)
            case Rejected():
                await self._handle_rejection(message)
            case PassSettings():
                self.pass_settings = message
                await self._answer_settings(message)
            case Presence():
                self._keep_presence(message)
                self._notify(self.on_presence, self)
            case Signal():
                self._notify(self.on_signal, message)

    def _handle_update(self, update: Snapshot | Resolution) -> None:
        if self.apply(update):
            for queue in self._update_queues:
                queue.put_nowait(update)
            if self._keep_presence(update):
                self._notify(self.on_presence, self)

    def _notify(self, callback: Callable[[T], object], news: T) -> None:
        """A fault in the program's callback must not cost the player the game."""
        try:
            callback(news)
        except Exception:
            log.exception("A connection's callback failed")

    async def _handle_rejection(self, rejected: Rejected) -> None:
        refusal = Refusal(rejected.code, rejected.message)
        if rejected.command_id:
            self._answer_command(rejected)
        elif rejected.signal:
            self._notify(self.on_signal_refused, refusal)
        elif not self._socket:
            if refusal.code not in RETRYABLE_CODES:
                raise refusal
        else:
            await self._answer_settings(rejected)

    def _answer_command(self, answer: Resolution | Rejected) -> None:
        if (pending := self._unanswered.get(answer.command_id or "")) and not pending[1].done():
            pending[1].set_result(answer)

    def _fail(self, failure: Exception) -> None:
        self._failure, self._socket = self._failure or failure, None
        self._changed.set()
        for queue in self._update_queues:
            queue.put_nowait(None)
        for _, answer in self._unanswered.values():
            if not answer.done():
                answer.set_result(None)


def _raise_if_final(error: Exception, url: str) -> None:
    """Raise `Disconnected` if reconnecting would not help."""
    if isinstance(error, ConnectionClosed) and error.rcvd and error.rcvd.code == CLOSE_REPLACED:
        raise Disconnected("the seat has a newer connection") from error
    if isinstance(error, InvalidStatus) and error.response.status_code in (400, 401, 403, 404):
        raise Disconnected(f"{url} was answered with status {error.response.status_code}") from error
