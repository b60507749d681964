"""Revoked tokens. A token names its generation, and a revocation raises the holder's current one."""

from hashlib import sha256

from tiltyard_protocol.refusal import Refusal
from tiltyard_server.refusals import damaged
from tiltyard_server.stores.base import Head, Store
from tiltyard_server.stores.contents import GENERATION_NOTE, REVOCATION_NOTE


def read_generations(notes: dict[str, bytes]) -> dict[str, int]:
    """By holder. One whose token was never revoked is absent, and has generation 0."""
    return {
        name.removeprefix(GENERATION_NOTE): int(note)
        for name, note in notes.items()
        if name.startswith(GENERATION_NOTE)
    }


def request_digest(bearer: str, request_id: str | None) -> str:
    """Identifies a revocation, so that only its sender can repeat it. It is empty without a `request_id`."""
    return sha256(f"{bearer} {request_id}".encode()).hexdigest() if request_id else ""


def revocation_notes(holder: str, generation: int, digest: str) -> dict[str, bytes]:
    """Write them in this order, so that a revocation which has taken effect can always be repeated."""
    return {
        REVOCATION_NOTE + holder: _revocation_record(generation, digest),
        GENERATION_NOTE + holder: b"%d" % generation,
    }


def generation_made_by(notes: dict[str, bytes], holder: str, digest: str) -> int | None:
    """The holder's generation, if the request with this digest was the last to raise it."""
    generation = read_generations(notes).get(holder, 0)
    is_repeat = digest and notes.get(REVOCATION_NOTE + holder) == _revocation_record(generation, digest)
    return generation if is_repeat else None


def token_revoked() -> Refusal:
    return Refusal("forbidden", "this token was revoked")


async def require_unrevoked(store: Store, run_id: str, holder: str, generation: int) -> None:
    require_current_generation(await store.head(run_id), run_id, holder, generation)


def require_current_generation(head: Head | None, run_id: str, holder: str, generation: int) -> None:
    try:
        current = read_generations(head.notes).get(holder, 0) if head else 0
    except ValueError:
        raise damaged(f"the run {run_id}", "its revocations cannot be read") from None
    if generation < current:
        raise token_revoked()


def _revocation_record(generation: int, digest: str) -> bytes:
    return f"{generation} {digest}".encode()
