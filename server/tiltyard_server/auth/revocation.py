"""A token names its generation. Revoking raises the holder's, which is a note of the run."""

from hashlib import sha256

from tiltyard_protocol.refusal import Refusal
from tiltyard_server.auth.keys import RunKeys
from tiltyard_server.damage import damaged
from tiltyard_server.stores.base import Store

NOTE = "generation "
# With a holder: its generation, a space, and the `request_digest` of the revocation that made it.
REQUEST_NOTE = "revocation "


def generations_in(notes: dict[str, bytes]) -> dict[str, int]:
    return {name.removeprefix(NOTE): int(note) for name, note in notes.items() if name.startswith(NOTE)}


def request_digest(bearer: str, request_id: str | None) -> str:
    """Only the sender can make it again. It is empty if the request cannot be repeated."""
    return sha256(f"{bearer} {request_id}".encode()).hexdigest() if request_id else ""


def request_note(generation: int, digest: str) -> bytes:
    return f"{generation} {digest}".encode()


def generation_made_by(notes: dict[str, bytes], holder: str, digest: str) -> int | None:
    """The holder's generation, if that request was the last to raise it."""
    generation = generations_in(notes).get(holder, 0)
    return (
        generation
        if digest and notes.get(REQUEST_NOTE + holder) == request_note(generation, digest)
        else None
    )


def revoked() -> Refusal:
    return Refusal("forbidden", "this token was revoked")


async def unrevoked_holder(store: Store, keys: RunKeys, token: str) -> str:
    holder, generation = keys.bearer(token)
    await require_unrevoked(store, keys.run_id, holder, generation)
    return holder


async def require_unrevoked(store: Store, run_id: str, holder: str, generation: int) -> None:
    head = await store.head(run_id)
    try:
        current = generations_in(head.notes).get(holder, 0) if head else 0
    except ValueError:
        raise damaged(f"the run {run_id}", "its revocations cannot be read") from None
    if generation < current:
        raise revoked()
