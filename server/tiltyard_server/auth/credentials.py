"""Which of the server's keys came with a request."""

from typing import NamedTuple

from tiltyard_protocol.refusal import Refusal


class Credentials(NamedTuple):
    # Whether it has the creator key or the admin key.
    has_key: bool = False
    is_admin: bool = False
    # Whether it has any token or key at all, even a wrong one.
    is_sent: bool = False

    def require_key(self, subject: str) -> None:
        if not self.has_key:
            raise self._refusal(f"{subject} needs the creator key or the admin key")

    def require_admin(self, subject: str = "this") -> None:
        if not self.is_admin:
            raise self._refusal(f"{subject} needs the admin key, which `tiltyard admin-key` prints")

    def _refusal(self, message: str) -> Refusal:
        return Refusal("forbidden" if self.is_sent else "unauthorized", message)
