"""Tokens, invites and the admin key. The first two are signatures, so checking one reads no store."""

import hmac
import secrets
from base64 import urlsafe_b64encode
from dataclasses import dataclass
from typing import Self

from tiltyard_protocol.refusal import Refusal
from tiltyard_server.stores.base import Store, get_or_put
from tiltyard_server.stores.contents import GENERATED_ADMIN_KEY, TOKEN_SECRET_KEY, Map


@dataclass(frozen=True, slots=True, repr=False)
class RunKeys:
    """Signs and checks one run's tokens and invites. A token's holder is a seat, `OWNER` or `SPECTATOR`."""

    secret: bytes
    run_id: str

    def token(self, holder: str, generation: int = 0) -> str:
        return self._sign("token", f"{holder} {generation}" if generation else holder)

    def read_token(self, token: str) -> tuple[str, int]:
        """Return the holder and the token's generation. The caller must check that it is not revoked."""
        if name := self._verify("token", token):
            holder, _, generation = name.partition(" ")
            return holder, int(generation or 0)
        raise Refusal("forbidden", "this is not a token of this run")

    def invite(self, seat: str) -> str:
        return self._sign("invite", seat)

    def read_invite(self, invite: str) -> str:
        """Return its seat."""
        if seat := self._verify("invite", invite):
            return seat
        raise Refusal("forbidden", "this is not an invite to this run")

    def seed_salt(self) -> str:
        """The salt of the seed's commitment. It is secret until the seed is published."""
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


@dataclass(repr=False)
class Keys:
    """The secrets that all nodes of a store share."""

    secret: bytes
    admin_key: str
    # An admin key that the operator gives is never stored.
    is_admin_key_given: bool = False

    @classmethod
    async def load(cls, store: Store, admin_key: str | None = None) -> Self:
        """The keys that the store lacks are generated. Call `save` before signing anything with them."""
        secret = await store.get(Map.SERVER, TOKEN_SECRET_KEY) or secrets.token_bytes(32)
        stored = await store.get(Map.SERVER, GENERATED_ADMIN_KEY)
        return cls(secret, admin_key or (stored or _new_admin_key()).decode(), bool(admin_key))

    async def save(self, store: Store) -> None:
        """Store the keys that are missing. If another node has stored its own first, take those."""
        self.secret = await get_or_put(store, Map.SERVER, TOKEN_SECRET_KEY, self.secret)
        if not self.is_admin_key_given:
            stored = await get_or_put(store, Map.SERVER, GENERATED_ADMIN_KEY, self.admin_key.encode())
            self.admin_key = stored.decode()

    def for_run(self, run_id: str) -> RunKeys:
        return RunKeys(self.secret, run_id)

    def is_admin(self, key: str) -> bool:
        return hmac.compare_digest(key.encode(), self.admin_key.encode())


async def stored_admin_key(store: Store) -> str:
    return (await get_or_put(store, Map.SERVER, GENERATED_ADMIN_KEY, _new_admin_key())).decode()


def _new_admin_key() -> bytes:
    return secrets.token_hex(24).encode()
