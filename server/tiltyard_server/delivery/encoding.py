"""Messages as WebSocket frames. A server's frames are the same on every socket, so each is made once."""

from struct import pack

from zlib_ng import zlib_ng

from tiltyard_protocol.messages import Message, Rejected
from tiltyard_protocol.parts import split
from tiltyard_protocol.refusal import Refusal

# A window this small still spans most messages, and is quick to clear between them.
WINDOW_BITS = 11
_TEXT, _DEFLATED_TEXT = 0x81, 0xC1
_deflater = zlib_ng.compressobj(1, zlib_ng.DEFLATED, -WINDOW_BITS, 3)


class Parcel:
    """Each message is deflated on its own (RFC 7692), so a socket keeps no state for it."""

    __slots__ = ("_deflated", "_plain", "parts")

    def __init__(self, message: Message | None = None) -> None:
        self.parts = split(message) if message else []
        self._plain = self._deflated = b""

    def framed(self, deflated: bool = False) -> bytes:
        if deflated and not self._deflated:
            self._deflated = self._frames(deflated)
        elif not deflated and not self._plain:
            self._plain = self._frames(deflated)
        return self._deflated if deflated else self._plain

    def _frames(self, deflated: bool) -> bytes:
        return b"".join([_deflated_frame(part) if deflated else _frame(_TEXT, part) for part in self.parts])


class Bundle(Parcel):
    """Several messages for one write. It uses their frames, so none is deflated twice."""

    __slots__ = ("_parcels",)

    def __init__(self, parcels: list[Parcel]) -> None:
        super().__init__()
        self.parts = [part for parcel in parcels for part in parcel.parts]
        self._parcels = parcels

    def _frames(self, deflated: bool) -> bytes:
        return b"".join([parcel.framed(deflated) for parcel in self._parcels])


class Rebuff(Parcel):
    """A `rejected`, which the socket that sends it counts."""

    __slots__ = ("rejected",)

    def __init__(self, rejected: Rejected) -> None:
        super().__init__(rejected)
        self.rejected = rejected


def rejection(refusal: Refusal, command_id: str | None = None) -> Parcel:
    return Rebuff(Rejected(refusal.code, refusal.message, command_id))


def _deflated_frame(text: bytes) -> bytes:
    # A full flush forgets the text. The extension leaves out the four bytes that end every flush.
    return _frame(_DEFLATED_TEXT, (_deflater.compress(text) + _deflater.flush(zlib_ng.Z_FULL_FLUSH))[:-4])


def _frame(first_byte: int, data: bytes) -> bytes:
    size = len(data)
    if size < 126:
        return pack("!BB", first_byte, size) + data
    return (
        pack("!BBH", first_byte, 126, size) if size < 65536 else pack("!BBQ", first_byte, 127, size)
    ) + data
