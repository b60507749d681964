"""Tokens, invites and the admin key. The first two are signatures, so checking one reads no store."""

import hmac
import secrets
from base64 import urlsafe_b64encode
from dataclasses import dataclass, replace
from typing import Self

from tiltyard_protocol.refusal import Refusal
from tiltyard_server.stores.base import Store, get_or_put

SHELF, SECRET, ADMIN_KEY = "server", "secret", "admin-key"


@dataclass(frozen=True, slots=True, repr=False)
class RunKeys:
    """A token's holder is a seat id, `OWNER` or `SPECTATOR`."""

    secret: bytes
    run_id: str

    def token(self, holder: str, generation: int = 0) -> str:
        return self._sign("token", f"{holder} {generation}" if generation else holder)

    def holder(self, token: str) -> str:
        return self.bearer(token)[0]

    def bearer(self, token: str) -> tuple[str, int]:
        """The holder, and the token's generation. Whether that was revoked is for the store to say."""
        if name := self._verify("token", token):
            holder, _, generation = name.partition(" ")
            return holder, int(generation or 0)
        raise Refusal("forbidden", "this is not a token of this run")

    def invite(self, seat: str) -> str:
        return self._sign("invite", seat)

    def invited(self, invite: str) -> str:
        if seat := self._verify("invite", invite):
            return seat
        raise Refusal("forbidden", "this is not an invite to this run")

    def seed_salt(self) -> str:
        """Secret until the seed is published."""
        return hmac.digest(self.secret, f"salt {self.run_id}".encode(), "sha256")[:16].hex()

    def _sign(self, purpose: str, name: str) -> str:
        subject = name.encode().hex()
        signature = hmac.digest(self.secret, f"{purpose} {subject} {self.run_id}".encode(), "sha256")
        return f"{subject}.{urlsafe_b64encode(signature[:24]).decode()}"

    def _verify(self, purpose: str, signed: str) -> str | None:
        try:
            name = bytes.fromhex(signed.partition(".")[0]).decode()
        except ValueError:
            return None
        return name if hmac.compare_digest(signed.encode(), self._sign(purpose, name).encode()) else None


@dataclass(frozen=True, repr=False)
class Keys:
    secret: bytes
    admin_key: str
    # The operator's own admin key is never stored.
    is_admin_key_given: bool = False

    @classmethod
    async def load(cls, store: Store, admin_key: str | None = None) -> Self:
        """Those that the store lacks are generated, and count only once they are `saved`."""
        secret = await store.get(SHELF, SECRET) or secrets.token_bytes(32)
        stored = await store.get(SHELF, ADMIN_KEY)
        return cls(secret, admin_key or (stored or _new_admin_key()).decode(), bool(admin_key))

    async def saved(self, store: Store) -> Self:
        """Store those that are missing, and return the store's: the first node to write them decides."""
        keys = replace(self, secret=await get_or_put(store, SHELF, SECRET, self.secret))
        if self.is_admin_key_given:
            return keys
        stored = await get_or_put(store, SHELF, ADMIN_KEY, self.admin_key.encode())
        return replace(keys, admin_key=stored.decode())

    def of(self, run_id: str) -> RunKeys:
        return RunKeys(self.secret, run_id)

    def is_admin(self, key: str) -> bool:
        return hmac.compare_digest(key.encode(), self.admin_key.encode())


async def stored_admin_key(store: Store) -> str:
    return (await get_or_put(store, SHELF, ADMIN_KEY, _new_admin_key())).decode()


def _new_admin_key() -> bytes:
    return secrets.token_hex(24).encode()
