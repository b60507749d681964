"""The network between a simulated node and the store or the other nodes. It delays and loses messages."""

import asyncio
import contextvars
from contextlib import suppress

from tiltyard_server.stores.base import IsPacked, StoreUnavailable
from tiltyard_server.stores.sqlite.store import SqliteStore

TIMEOUT_SECONDS = 1


class InstantStore(SqliteStore):
    """The embedded store, with no thread and no fsync. None of its methods suspends."""

    def __init__(self, folder):
        super().__init__(folder)
        self._database.execute("PRAGMA synchronous = OFF")

    async def commit(self, commit):
        return await self._transact(lambda: self._append(commit))

    def _write(self, work):
        return self._transact(work)

    async def _run_on_thread(self, work, *arguments):
        return work(*arguments)


class Network:
    def __init__(self, store, random):
        self.store = store
        self.random = random
        # The chance that a call or a message goes wrong.
        self.loss = 0
        self.is_down = False
        self.leases = {}
        self.channels = {}

    def delay(self):
        return self.random.uniform(0.0005, 0.004)

    def goes_wrong(self):
        return self.random.random() < self.loss

    def go_down(self):
        self.is_down = True
        channels, self.channels = self.channels, {}
        for listeners in channels.values():
            for store, listener in listeners.items():
                store.machine.post(listener, None)


class SimulatedStore:
    """The shared store, as one machine's `Store` and `Bus` across the network."""

    def __init__(self, network, machine):
        self.bus = self
        self.machine = machine
        self._network = network

    def __getattr__(self, name):
        method = getattr(self._network.store, name)
        return lambda *arguments, **options: self._call(lambda: _result(method(*arguments, **options)))

    async def lease(self, node, seconds, *, new=False):
        def lease():
            leases, now = self._network.leases, asyncio.get_running_loop().time()
            if new or leases.get(node, 0) > now:
                leases[node] = now + seconds
            return {holder for holder, until in leases.items() if until > now}

        return await self._call(lease)

    async def subscribe(self, channel, listener):
        await self._call(lambda: None)
        self._network.channels.setdefault(channel, {})[self] = listener

    def unsubscribe(self, channel):
        listeners = self._network.channels.get(channel, {})
        listeners.pop(self, None)
        if not listeners:
            self._network.channels.pop(channel, None)

    def close(self):
        for channel in list(self._network.channels):
            self.unsubscribe(channel)

    def publish(self, channel, message):
        network, was_received = self._network, asyncio.get_running_loop().create_future()
        listeners = {} if self._is_cut or network.goes_wrong() else network.channels.get(channel, {})
        for store, listener in listeners.items():
            if not network.goes_wrong():
                store.machine.post(self._deliver, store, channel, listener, message)
        # A message that arrived may be reported as lost, and then be sent twice.
        was_received.set_result(None if self._is_cut else bool(listeners) and not network.goes_wrong())
        return was_received

    def _deliver(self, store, channel, listener, message):
        if self._network.channels.get(channel, {}).get(store) == listener:
            listener(message)

    @property
    def _is_cut(self):
        return self._network.is_down or self.machine.is_dead

    async def _call(self, work):
        network = self._network
        await asyncio.sleep(network.delay())
        if self._is_cut or network.goes_wrong():
            raise StoreUnavailable("the request was lost")
        if network.goes_wrong():
            # It lands after the caller has given up, perhaps after the caller's next request.
            late = network.random.uniform(0, 2 * TIMEOUT_SECONDS)
            asyncio.get_running_loop().call_later(late, _land_unheard, work, context=contextvars.Context())
            await asyncio.sleep(TIMEOUT_SECONDS)
            raise StoreUnavailable("the request timed out")
        result = work()
        await asyncio.sleep(network.delay())
        if self._is_cut or network.goes_wrong():
            raise StoreUnavailable("the reply was lost")
        return result


def _land_unheard(work):
    with suppress(IsPacked):
        work()


def _result(coroutine):
    try:
        coroutine.send(None)
    except StopIteration as done:
        return done.value
    raise AssertionError("the store suspended")
