"""Tokens, invites and the admin key. The first two are signatures, so checking one reads no store."""

import hmac
import re
import secrets
import uuid
from base64 import urlsafe_b64encode
from dataclasses import dataclass
from typing import Self

from msgspec import msgpack

from tiltyard_protocol.refusal import Refusal
from tiltyard_server.settings import CannotStart
from tiltyard_server.stores.base import Store, StoreDamaged, get_or_put
from tiltyard_server.stores.contents import GENERATED_ADMIN_KEY, TOKEN_SECRET_KEY, Map

SECRET_BYTES = 32
ADMIN_KEY_BYTES = 24
# What a stored key must look like. One that is cut short would be easy to guess.
KEY_PATTERNS = {
    TOKEN_SECRET_KEY: re.compile(b".{%d}" % SECRET_BYTES, re.DOTALL),
    GENERATED_ADMIN_KEY: re.compile(b"[0-9a-f]{%d}" % (2 * ADMIN_KEY_BYTES)),
}
KEY_NAMES = {TOKEN_SECRET_KEY: "token secret", GENERATED_ADMIN_KEY: "admin key"}
MALFORMED_KEY = "it is cut short or changed"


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
        """The keys that a new store lacks are generated. Call `save` before signing anything with them."""
        for key, fault in (await find_damaged_keys(store)).items():
            if not (key == GENERATED_ADMIN_KEY and admin_key):
                raise CannotStart(
                    f"the store's {KEY_NAMES[key]} is damaged: {fault}. Restore a backup that `tiltyard "
                    "doctor` passes. Or keep the runs with a new key: run `tiltyard backup`, and then "
                    "`tiltyard restore` into an empty store."
                )
        secret = await store.get(Map.SERVER, TOKEN_SECRET_KEY) or new_secret()
        stored = await store.get(Map.SERVER, GENERATED_ADMIN_KEY)
        return cls(secret, admin_key or (stored or _new_admin_key()).decode(), bool(admin_key))

    async def save(self, store: Store) -> None:
        """Store the keys that are missing. If another node has stored its own first, take those."""
        self.secret = await _get_or_put_key(store, TOKEN_SECRET_KEY, self.secret)
        if not self.is_admin_key_given:
            stored = await _get_or_put_key(store, GENERATED_ADMIN_KEY, self.admin_key.encode())
            self.admin_key = stored.decode()

    def for_run(self, run_id: str) -> RunKeys:
        return RunKeys(self.secret, run_id)

    def derive_id(self, *subject: str) -> str:
        """A UUID that every node works out alike for one subject, and that nobody else can."""
        digest = hmac.digest(self.secret, msgpack.encode(("id", *subject)), "sha256")
        return str(uuid.UUID(bytes=digest[:16], version=4))

    def is_admin(self, key: str) -> bool:
        return hmac.compare_digest(key.encode(), self.admin_key.encode())


async def read_generated_admin_key(store: Store) -> str:
    """It never makes one, since the running nodes would not accept it."""
    stored = await store.get(Map.SERVER, GENERATED_ADMIN_KEY)
    if stored is None:
        raise CannotStart(
            "no server has generated an admin key in that store: none has started on it yet, or each was "
            "given its own with --admin-key or TILTYARD_ADMIN_KEY"
        )
    return _require_sound(GENERATED_ADMIN_KEY, stored).decode()


async def find_damaged_keys(store: Store) -> dict[str, str]:
    """The fault of each damaged key of `Map.SERVER`."""
    stored = {key: await store.get(Map.SERVER, key) for key in KEY_PATTERNS}
    faults = {
        key: MALFORMED_KEY for key, value in stored.items() if value is not None and not _is_sound(key, value)
    }
    # The secret is read again, since another node may have stored it and made a run just now.
    lacks_secret = stored[TOKEN_SECRET_KEY] is None and await store.run_ids("", 1)
    if lacks_secret and await store.get(Map.SERVER, TOKEN_SECRET_KEY) is None:
        faults[TOKEN_SECRET_KEY] = "it is missing, though the store has runs"
    return faults


def new_secret() -> bytes:
    return secrets.token_bytes(SECRET_BYTES)


def _new_admin_key() -> bytes:
    return secrets.token_hex(ADMIN_KEY_BYTES).encode()


async def _get_or_put_key(store: Store, key: str, value: bytes) -> bytes:
    return _require_sound(key, await get_or_put(store, Map.SERVER, key, value))


def _require_sound(key: str, stored: bytes) -> bytes:
    if not _is_sound(key, stored):
        raise StoreDamaged(f"its {KEY_NAMES[key]} is cut short or changed")
    return stored


def _is_sound(key: str, value: bytes) -> bool:
    return isinstance(value, bytes) and bool(KEY_PATTERNS[key].fullmatch(value))
