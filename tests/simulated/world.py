"""Real nodes, sessions and routes on simulated machines, in virtual time. A seed decides all chance."""

import asyncio
import contextvars
import itertools
import logging
from contextlib import asynccontextmanager, closing
from random import Random
from unittest.mock import patch

import httpx
from websockets.exceptions import ConnectionClosedError
from websockets.frames import Close

from tests.server import timed_pack
from tests.server.harness import ApiClient, SocketClient
from tests.simulated.loop import MACHINE
from tests.simulated.network import InstantStore, Network, SimulatedStore
from tiltyard_server.api.callers import Callers
from tiltyard_server.api.http.app import build_app
from tiltyard_server.api.websocket.session import Session
from tiltyard_server.environment import Environment
from tiltyard_server.limits import long_jobs
from tiltyard_server.node import open_node
from tiltyard_server.settings import Settings

EPOCH = 1_700_000_000
LATENCY = 0.002


class ClientSocket:
    """A client's end of a socket."""

    def __init__(self, machine, run_id):
        self._machine = machine
        self._inbox = asyncio.Queue()
        self._server_end = ServerSocket(self._inbox)
        self._server_end.session = Session(machine.node, run_id, self._server_end)
        machine.sockets.append(self._server_end)
        if machine.is_dead:
            self._server_end.cut()

    async def send(self, message, text=None):
        self._machine.post(
            self._server_end.receive, message.encode() if isinstance(message, str) else message
        )

    async def recv(self, decode=None):
        message = await self._inbox.get()
        if isinstance(message, bytes):
            return message.decode()
        self._inbox.put_nowait(message)
        raise ConnectionClosedError(message, None)

    async def close(self):
        self._machine.post(self._server_end.cut)


class ServerSocket:
    """The server's end of a socket, as a session's `Connection`."""

    def __init__(self, inbox):
        self._inbox = inbox
        self._is_open = True
        self._held = None

    def receive(self, data):
        if self._held is not None:
            self._held.append(data)
        elif self._is_open:
            self.session.receive(data)

    def send(self, message):
        for part in message.parts if self._is_open else ():
            self._inbox.put_nowait(part)

    def close(self, code, reason):
        self.cut(Close(code, reason))

    def cut(self, close=None):
        if self._is_open:
            self._is_open = False
            self._inbox.put_nowait(close)
            self.session.end()

    def pause_receiving(self):
        self._held = []

    def resume_receiving(self):
        waiting, self._held = self._held or [], None
        for data in waiting:
            self.receive(data)

    async def drain(self):
        return self._is_open


class Machine(ApiClient):
    """One node, from its start to its stop or crash. It is also an `ApiClient` of that node."""

    def __init__(self, world):
        super().__init__("http://127.0.0.1")
        self.is_dead = False
        # The callbacks that wait while it is frozen. None while it is not.
        self.held = None
        self.sockets = []
        self._world = world
        self._context = contextvars.Context()
        self._context.run(MACHINE.set, self)
        self._stopping = asyncio.Event()
        self._in_transit = []

    async def boot(self):
        ready = asyncio.get_running_loop().create_future()
        self._task = asyncio.create_task(self._run_node(ready), context=self._context.copy())
        await asyncio.wait([ready, self._task], return_when=asyncio.FIRST_COMPLETED)
        self.node = (ready if ready.done() else self._task).result()
        self.admin_key = self.node.keys.admin_key
        app = build_app(self.node, Callers(self.node.settings))
        self._http = httpx.AsyncClient(transport=httpx.ASGITransport(app))
        return self

    async def request(self, *request, **options):
        return await asyncio.create_task(super().request(*request, **options), context=self._context.copy())

    async def open_socket(self, run_id):
        return SocketClient(ClientSocket(self, run_id))

    def post(self, receive, *message):
        """Messages arrive in the order in which they were sent."""
        self._in_transit.append((receive, message))
        asyncio.get_running_loop().call_later(LATENCY, self._deliver_next, context=self._context.copy())

    def freeze(self):
        self.held = self.held or []

    def thaw(self):
        held, self.held = self.held or [], None
        for callback, context in held:
            asyncio.get_running_loop().call_soon(callback, context=context)

    def crash(self):
        """From now on, nothing that it does reaches anyone."""
        self.is_dead = True
        self._store.close()
        self._end()

    async def stop(self):
        self._end()
        await self._task

    def hosts(self, run_id):
        return self._world.network.store._head(run_id).owner.startswith(self.node.membership.node_id)

    def _end(self):
        self.thaw()
        for socket in self.sockets:
            self._context.copy().run(socket.cut)
        self._stopping.set()

    def _deliver_next(self):
        receive, message = self._in_transit.pop(0)
        receive(*message)

    async def _run_node(self, ready):
        self._store = SimulatedStore(self._world.network, self)
        with closing(self._store):
            async with open_node(self._world.settings, self._store, self._world.environment) as node:
                ready.set_result(node)
                await self._stopping.wait()


class World:
    def __init__(self, folder, seed, settings):
        loop, ids = asyncio.get_running_loop(), itertools.count()
        self.random = random = Random(seed)
        self.environment = Environment(
            now=lambda: EPOCH + loop.time(),
            new_id=lambda: f"{random.getrandbits(16):04x}-{next(ids)}",
            new_seed=lambda: f"{random.getrandbits(64):x}",
        )
        self.settings = Settings(**{"content": (timed_pack.write(folder / "yard"),)} | settings)
        self.network = Network(InstantStore(folder / "data"), random)
        self.machines = []

    async def boot(self):
        self.machines.append(machine := await Machine(self).boot())
        return machine


class _ErrorRecorder(logging.Handler):
    def __init__(self):
        super().__init__(logging.ERROR)
        self.records = []

    def emit(self, record):
        self.records.append(self.format(record))


@asynccontextmanager
async def simulated(folder, nodes=1, seed=0, **settings):
    """Yield the world, then each of its machines. Nothing in it may log an error."""
    world, errors = World(folder, seed, settings), _ErrorRecorder()
    logging.getLogger().addHandler(errors)
    # Threads and the real clock would make a run differ from the next.
    with (
        patch.object(long_jobs.LongJobs, "run_in_thread", _run_at_once),
        patch.object(long_jobs, "perf_counter", asyncio.get_running_loop().time),
    ):
        try:
            yield world, *[await world.boot() for _ in range(nodes)]
        finally:
            for machine in world.machines:
                await machine.stop()
            await asyncio.sleep(5)
            await world.network.store.close()
            logging.getLogger().removeHandler(errors)
    assert errors.records == []


async def _run_at_once(jobs, work, *arguments):
    return work(*arguments)
