"""Keeps a copy of a store from deleting the objects of its original, whose folder it names too.

A store with an archive records its own location. A copy has that record, and lies somewhere else.
"""

from tiltyard_server.stores.base import Location, Store
from tiltyard_server.stores.contents import Map


async def describe_move(store: Store, location: Location) -> str | None:
    """Return None if the store is where it was, or else the words for the operator."""
    recorded = await store.get_all(Map.LOCATIONS)
    is_same_process = bool(location.process) and location.process.encode() in recorded.values()
    if not recorded or is_same_process or recorded.keys() & location.names:
        return None
    return (
        f"this store was at {min(recorded)} and is now at {location.names[0]}, so it may be a copy, which "
        "would delete its original's archived runs. If it has moved, run `tiltyard claim-archive` on it. If "
        "it is a copy, run `tiltyard backup` on it, and serve or restore that backup"
    )


async def record_location(store: Store, location: Location) -> None:
    """It adds to the record, since other nodes may know the same Redis by other names."""
    for name in location.names:
        if await store.get(Map.LOCATIONS, name) != location.process.encode():
            await store.put(Map.LOCATIONS, name, location.process.encode())


async def record_move(store: Store, location: Location) -> None:
    # The old names go last, since an empty record would let any copy in.
    await record_location(store, location)
    for name in (await store.get_all(Map.LOCATIONS)).keys() - location.names:
        await store.remove(Map.LOCATIONS, name)
