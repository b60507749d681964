"""Tiltyard's server. `Tiltyard` is the server as an ASGI app."""

from typing import TYPE_CHECKING

__all__ = ["Tiltyard"]

if TYPE_CHECKING:
    from tiltyard_server.embedding import Tiltyard
else:

    def __getattr__(name: str) -> object:
        """Imports late, since every command of the CLI imports this package."""
        if name != "Tiltyard":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from tiltyard_server.embedding import Tiltyard

        return Tiltyard
