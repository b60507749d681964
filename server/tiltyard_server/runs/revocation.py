"""A token names its generation. Revoking raises the holder's, which is a note of the run."""

from tiltyard_protocol.refusal import Refusal
from tiltyard_server.keys import RunKeys
from tiltyard_server.stores.base import Store

NOTE = "generation "


def generations_in(notes: dict[str, bytes]) -> dict[str, int]:
    return {name.removeprefix(NOTE): int(note) for name, note in notes.items() if name.startswith(NOTE)}


def revoked() -> Refusal:
    return Refusal("forbidden", "this token was revoked")


async def unrevoked_holder(store: Store, keys: RunKeys, token: str) -> str:
    holder, generation = keys.bearer(token)
    await require_unrevoked(store, keys.run_id, holder, generation)
    return holder


async def require_unrevoked(store: Store, run_id: str, holder: str, generation: int) -> None:
    head = await store.head(run_id)
    if head and generation < generations_in(head.notes).get(holder, 0):
        raise revoked()
