"""A real server for one test. It runs in a thread, so the test may be plain or on any event loop."""

from collections.abc import AsyncIterator, Iterator
from contextlib import aclosing, asynccontextmanager, contextmanager
from dataclasses import replace
from datetime import timedelta
from itertools import count
from typing import Any, Unpack

from anyio.from_thread import BlockingPortal, start_blocking_portal

from tiltyard_client import Api
from tiltyard_client.api import GameFields
from tiltyard_protocol.bodies import CreatedCombat, CreatedRun
from tiltyard_protocol.events import Event
from tiltyard_server.api.listener import listen
from tiltyard_server.cli.keywords import naming_keywords, settings_from_keywords
from tiltyard_server.environment import Environment
from tiltyard_server.node import open_node
from tiltyard_server.settings import Settings
from tiltyard_server.stores import open_store
from tiltyard_server.testing.clock import ManualClock
from tiltyard_server.testing.driver import Driver
from tiltyard_server.testing.games import Game

# A node takes a jump of half a lease for a freeze, and charges no seat for it. And a run that has left
# memory waits in real time. So both the lease and the idle time are longer than any test's game.
CENTURY_SECONDS = 100 * 365 * 24 * 3600
FIXED_OPTIONS = {"lease": CENTURY_SECONDS, "idle": CENTURY_SECONDS, "redis": None}


class _BlockingApi:
    def __init__(self, driver: Driver, api: Api) -> None:
        self._driver = driver
        self._api = api

    def __getattr__(self, name: str) -> Any:
        return self._driver.blocking(getattr(self._api, name))


class RunningServer:
    """Each method returns once every seat has seen all that follows from it."""

    def __init__(self, driver: Driver, api: Api, clock: ManualClock, admin_key: str) -> None:
        self.url = driver.url
        self.admin_key = admin_key
        # The Python client with the admin key. Its methods need no `await`.
        self.api: Any = _BlockingApi(driver, api)
        self._driver = driver
        self._api = api
        self._clock = clock

    def create_combat(
        self,
        encounter_id: str,
        *,
        connect: bool = True,
        options: dict[str, str] | None = None,
        public: bool = False,
        **fields: Unpack[GameFields],
    ) -> Game:
        """Without `connect`, no seat arrives until the test calls its `connect()`."""
        created = self.api.create_combat(encounter_id, options=options, public=public, **fields)
        return self._seat_players(created, fields, connect)

    def create_run(
        self,
        mode_id: str,
        *,
        connect: bool = True,
        options: dict[str, str] | None = None,
        **fields: Unpack[GameFields],
    ) -> Game:
        return self._seat_players(self.api.create_run(mode_id, options=options, **fields), fields, connect)

    def advance(self, seconds: float | timedelta) -> None:
        """Move the games' clock. All that falls due on the way happens, in order."""
        if isinstance(seconds, timedelta):
            seconds = seconds.total_seconds()
        if not isinstance(seconds, int | float):
            raise TypeError(f"advance takes seconds or a timedelta, not {seconds!r}")
        self._driver.run(self._clock.advance, seconds, self._driver.finish_work)

    def events(self) -> list[Event]:
        """All events so far."""
        self.advance(0)
        events: list[Event] = []
        page = self._driver.run(self._api.read_events)
        while page.events:
            events += page.events
            page = self._driver.run(self._api.read_events, page.next)
        return events

    def _seat_players(self, created: CreatedRun | CreatedCombat, fields: GameFields, connect: bool) -> Game:
        seats = filter(None, [fields.get("seat"), *(created.tokens or ()), *(created.invites or ())])
        return Game(self._driver, self._api, created.run_id, list(seats), connect=connect)


@contextmanager
def running_server(options: dict[str, Any]) -> Iterator[RunningServer]:
    """`options` are the keywords of `Tiltyard`."""
    if fixed := sorted(options.keys() & FIXED_OPTIONS):
        raise TypeError(f"a test's server cannot take {fixed[0]!r}, since the test moves its clock")
    settings = replace(settings_from_keywords(options | FIXED_OPTIONS), port=0)
    with (
        naming_keywords(settings),
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(_serving(settings, portal)) as server,
    ):
        yield server


@asynccontextmanager
async def _serving(settings: Settings, portal: BlockingPortal) -> AsyncIterator[RunningServer]:
    clock, seeds = ManualClock(), count(1)
    environment = Environment(now=clock.now, game_clock=lambda: clock, new_seed=lambda: str(next(seeds)))
    async with (
        open_store(settings) as store,
        open_node(settings, store, environment) as node,
        listen(node) as url,
        Api(url, node.keys.admin_key) as api,
        aclosing(Driver(portal, node, url)) as driver,
    ):
        yield RunningServer(driver, api, clock, node.keys.admin_key)
