import json
import zlib

import pytest
from websockets.extensions.permessage_deflate import ClientPerMessageDeflateFactory

from tiltyard_protocol.messages import Rejected
from tiltyard_server.delivery.encoding import EncodedMessage


@pytest.mark.parametrize(("length", "header"), [(1, 2), (200, 4), (70_000, 10)])
def test_a_frames_header_grows_with_its_length(length, header):
    message = EncodedMessage(Rejected("illegal", "x" * length))
    assert message.wire_bytes()[header:] == message.parts[0]


def test_a_deflated_message_owes_nothing_to_the_one_before():
    first, second = (EncodedMessage(Rejected("illegal", "the same words again")) for _ in range(2))
    assert first.wire_bytes(deflated=True) == second.wire_bytes(deflated=True)
    inflated = zlib.decompressobj(-15).decompress(second.wire_bytes(deflated=True)[2:] + b"\0\0\xff\xff")
    assert json.loads(inflated)["message"] == "the same words again"


async def test_only_a_socket_that_can_inflate_gets_fewer_bytes(server):
    game = await server.create("spar")
    offers = {
        "none": {"compression": None},
        "usual": {},
        "tiny window": {"extensions": [ClientPerMessageDeflateFactory(server_max_window_bits=9)]},
    }
    received, views = {}, []
    for name, options in offers.items():
        peer = await server.open_socket(game.run_id, **options)
        chunks, read = [], peer.socket.data_received
        peer.socket.data_received = lambda data, chunks=chunks, read=read: (chunks.append(data), read(data))
        await peer.send({"kind": "hello", "token": game.tokens["spectator"]})
        views.append((await peer.receive())["view"])
        received[name] = len(b"".join(chunks))
    assert views[0] == views[1] == views[2]
    assert received["usual"] < 0.7 * received["none"] < received["tiny window"]
