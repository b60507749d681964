"""Where commits are kept: Redis, or SQLite as the embedded default."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from tiltyard_server.settings import CannotStart, Settings
from tiltyard_server.stores.base import FORMAT, Store
from tiltyard_server.stores.sqlite.store import SqliteStore

# Where a store is marked while it is being filled from another.
COPYING = "copying", "unfinished"


@asynccontextmanager
async def open_store(
    settings: Settings, *, serving: bool = True, filling: bool = False
) -> AsyncIterator[Store]:
    """A store that is not opened for `serving` may be in use by a server. Opening writes nothing to it."""
    store: Store
    async with AsyncExitStack() as opened:
        if settings.redis:
            # Importing redis-py is a good part of the start-up time.
            from tiltyard_server.stores.redis.store import RedisStore

            store = redis = RedisStore(settings.redis)
            opened.push_async_callback(store.close)
            # A backup must not depend on the replicas, and needs no write to wait for them.
            await redis.connect(settings.replicas if serving else 0)
            if serving:
                await redis.require_fitness(durable=not settings.allow_weak_durability)
        else:
            store = SqliteStore(settings.data, serving=serving, reserving=serving and not filling)
            opened.push_async_callback(store.close)
        await _readable_format(store)
        if not filling and await store.get(*COPYING):
            raise CannotStart("a backup or restore into this store did not finish; run it again")
        yield store


async def mark_format(store: Store) -> None:
    """Keep older releases out. It comes before the first commit, whose entry they could not read."""
    while (found := await _readable_format(store)) != b"%d" % FORMAT:
        await store.swap("server", "format", found, b"%d" % FORMAT)


async def _readable_format(store: Store) -> bytes | None:
    found = await store.get("server", "format")
    if found and int(found) > FORMAT:
        raise CannotStart(
            f"the stored data has format {int(found)}, and this release reads up to format {FORMAT}"
        )
    return found
