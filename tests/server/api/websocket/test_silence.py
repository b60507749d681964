"""A peer that vanishes without a FIN is noticed, and one that is only quiet is left alone."""

import asyncio
import ctypes
import socket
import struct
import sys

import pytest

from tests.server.harness import serving
from tiltyard_server.monitoring.meters import meters
from tiltyard_server.settings import Limits, Settings

SO_ATTACH_FILTER = 26
# The classic BPF instruction "return 0", which keeps no byte of a packet.
DROP_ALL = struct.pack("HBBI", 0x06, 0, 0, 0)
PROXIED = {"x-forwarded-for": "203.0.113.1"}
QUICK = {"heartbeat_seconds": 0.1, "limits": Limits(silence_seconds=1)}

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs socket filters and TCP_USER_TIMEOUT")


def vanish(peer):
    """From now on the kernel drops every packet to this socket, unacknowledged."""
    program = ctypes.create_string_buffer(DROP_ALL)
    link = peer.socket.transport.get_extra_info("socket")
    link.setsockopt(socket.SOL_SOCKET, SO_ATTACH_FILTER, struct.pack("HP", 1, ctypes.addressof(program)))


async def seated(server, headers=None):
    game = await server.create("spar")
    p1 = await server.join(game.run_id, game.tokens["p1"])
    p2 = await server.open_socket(game.run_id, additional_headers=headers, ping_interval=None)
    await p2.send({"kind": "hello", "token": game.tokens["p2"]})
    await until_present(p1, ["p1", "p2"])
    return p1, p2


async def until_present(peer, seats):
    async with asyncio.timeout(30):
        while (await peer.receive(presence=True)).get("seats") != seats:
            pass


def test_defaults_notice_a_vanished_peer_well_within_a_minute():
    assert Settings.heartbeat_seconds + Limits.silence_seconds <= 45


@linux_only
@pytest.mark.parametrize("headers", [None, PROXIED])
async def test_seat_whose_packets_are_all_dropped_is_away(tmp_path, headers):
    async with serving(tmp_path, **QUICK) as server:
        p1, p2 = await seated(server, headers)
        hits = meters.limits["silence_seconds"]
        vanish(p2)
        await until_present(p1, ["p1"])
        assert meters.limits["silence_seconds"] == hits + 1


async def test_seat_that_vanishes_behind_a_proxy_is_away_though_its_packets_are_acknowledged(tmp_path):
    async with serving(tmp_path, **QUICK) as server:
        p1, p2 = await seated(server, PROXIED)
        p2.socket.transport.pause_reading()
        await until_present(p1, ["p1"])


@linux_only
@pytest.mark.parametrize(("headers", "is_paused"), [(None, True), (PROXIED, False)])
async def test_seat_that_sends_no_message_stays(tmp_path, headers, is_paused):
    async with serving(tmp_path, **QUICK) as server:
        p1, p2 = await seated(server, headers)
        if is_paused:
            p2.socket.transport.pause_reading()
        for _ in range(20):
            assert (await p1.receive(presence=True))["kind"] == "heartbeat"
