"""Encodes messages as WebSocket frames. A server's frames are not masked, so all sockets share the bytes."""

from struct import pack

from zlib_ng import zlib_ng

from tiltyard_protocol.messages import Message, Rejected
from tiltyard_protocol.parts import split
from tiltyard_protocol.refusal import Refusal

# A deflate window this small still spans most messages, and is quick to clear between them.
WINDOW_BITS = 11
# The first byte of a final text frame, without and with the bit that means "compressed".
_TEXT, _DEFLATED_TEXT = 0x81, 0xC1
_deflater = zlib_ng.compressobj(1, zlib_ng.DEFLATED, -WINDOW_BITS, 3)


class EncodedMessage:
    """Each message is deflated on its own (RFC 7692), so no socket needs a compressor of its own."""

    __slots__ = ("_deflated", "_plain", "parts")

    def __init__(self, message: Message | None = None) -> None:
        # The JSON of each WebSocket message. Only a long snapshot or resolution has several.
        self.parts = split(message) if message else []
        self._plain = self._deflated = b""

    def wire_bytes(self, deflated: bool = False) -> bytes:
        if deflated:
            self._deflated = self._deflated or self._encode(deflated)
            return self._deflated
        self._plain = self._plain or self._encode(deflated)
        return self._plain

    def _encode(self, deflated: bool) -> bytes:
        return b"".join(map(_deflated_frame if deflated else _frame, self.parts))


class EncodedBatch(EncodedMessage):
    """Several messages for one write. It reuses their bytes, so none is deflated twice."""

    __slots__ = ("_messages",)

    def __init__(self, messages: list[EncodedMessage]) -> None:
        super().__init__()
        self.parts = [part for message in messages for part in message.parts]
        self._messages = messages

    def _encode(self, deflated: bool) -> bytes:
        return b"".join([message.wire_bytes(deflated) for message in self._messages])


class EncodedRejection(EncodedMessage):
    """A `rejected` message. It has its own type so that a connection can count those that it sends."""

    __slots__ = ("rejected",)

    def __init__(self, refusal: Refusal, command_id: str | None = None, *, signal: bool = False) -> None:
        self.rejected = Rejected(refusal.code, refusal.message, command_id, signal)
        super().__init__(self.rejected)


def _deflated_frame(text: bytes) -> bytes:
    # A full flush resets the compressor. RFC 7692 leaves out the four bytes that end every flush.
    return _frame((_deflater.compress(text) + _deflater.flush(zlib_ng.Z_FULL_FLUSH))[:-4], _DEFLATED_TEXT)


def _frame(data: bytes, first_byte: int = _TEXT) -> bytes:
    size = len(data)
    if size < 126:
        return pack("!BB", first_byte, size) + data
    if size < 65536:
        return pack("!BBH", first_byte, 126, size) + data
    return pack("!BBQ", first_byte, 127, size) + data
