"""Where commits are kept: Redis, or SQLite as the embedded default."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, nullcontext, suppress

from tiltyard_server.settings import CannotStart, Settings
from tiltyard_server.stores.base import FORMAT, Store, StoreDamaged
from tiltyard_server.stores.contents import COPY_UNFINISHED_KEY, FORMAT_KEY, Map
from tiltyard_server.stores.sqlite.store import SqliteStore


@asynccontextmanager
async def open_store(
    settings: Settings, *, serving: bool = True, filling: bool = False
) -> AsyncIterator[Store]:
    """Opening writes nothing. Without `serving`, a server may be using the store at the same time.

    `filling` is for the target of a copy, which may hold an earlier copy that was cut short.
    """
    store: Store
    async with AsyncExitStack() as opened:
        if settings.redis:
            # Imported late, since redis-py is a good part of the start-up time.
            from tiltyard_server.stores.redis.store import RedisStore

            store = redis = RedisStore(settings.redis)
            opened.push_async_callback(store.close)
            # A backup must work while the replicas are down, so it waits for none.
            await redis.connect(settings.replicas if serving else 0)
            if serving:
                await redis.require_configuration(durable=not settings.allow_weak_durability)
        else:
            store = SqliteStore(settings.data, serving=serving, reserving=serving and not filling)
            opened.push_async_callback(store.close)
        # `doctor` and `backup` must open a damaged store, to name the damage and save the rest.
        with nullcontext() if serving else suppress(StoreDamaged):
            if not filling and await store.get(Map.COPY_STATUS, COPY_UNFINISHED_KEY):
                raise CannotStart("a backup or restore into this store did not finish; run it again")
            await _read_supported_format(store)
        yield store


async def mark_format(store: Store) -> None:
    """Keep older releases out. Call it before the first commit, whose entry they could not read."""
    while (stored := await _read_supported_format(store)) != b"%d" % FORMAT:
        await store.compare_and_set(Map.SERVER, FORMAT_KEY, stored, b"%d" % FORMAT)


async def _read_supported_format(store: Store) -> bytes | None:
    stored = await store.get(Map.SERVER, FORMAT_KEY)
    if stored and not stored.isdigit():
        raise StoreDamaged("the number of its format cannot be read")
    if stored and int(stored) > FORMAT:
        raise CannotStart(
            f"the stored data has format {int(stored)}, and this release reads up to format {FORMAT}"
        )
    return stored
