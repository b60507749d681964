"""The images of all revisions, in the store."""

import asyncio
from collections.abc import Iterable, Mapping

from tiltyard_content.images import IMAGE_NAME, is_image_intact
from tiltyard_protocol.refusal import Refusal
from tiltyard_server.refusals import damaged
from tiltyard_server.stores.base import Store, StoreDamaged
from tiltyard_server.stores.contents import Map, SortedSet

# Writes that are ready together share one fsync.
MAX_SAVED_AT_ONCE = 16


async def load_image(store: Store, name: str) -> bytes:
    """A damaged one is refused, since a cache would keep it for a year."""
    try:
        data = await store.get(Map.IMAGES, name) if IMAGE_NAME.fullmatch(name) else None
    except StoreDamaged as damage:
        raise damaged(f"the image {name}", damage) from None
    if data is None:
        raise Refusal("not_found", "there is no such image")
    if not is_image_intact(name, data):
        raise damaged(f"the image {name}", "its bytes have another hash")
    return data


async def read_images(store: Store, names: Iterable[str]) -> dict[str, bytes | None]:
    return {name: await store.get(Map.IMAGES, name) for name in names}


async def find_missing(store: Store, names: Iterable[str]) -> list[str]:
    return [name for name in names if await store.get(Map.IMAGES, name) is None]


async def save_images(store: Store, images: Mapping[str, bytes | None]) -> None:
    """This also replaces a damaged copy."""
    given = [(name, data) for name, data in images.items() if data is not None]
    for first in range(0, len(given), MAX_SAVED_AT_ONCE):
        await asyncio.gather(*(_save(store, *image) for image in given[first : first + MAX_SAVED_AT_ONCE]))


async def _save(store: Store, name: str, data: bytes) -> None:
    if await store.get(Map.IMAGES, name) != data:
        await store.put(Map.IMAGES, name, data)
    await store.add_member(SortedSet.IMAGES, name)
