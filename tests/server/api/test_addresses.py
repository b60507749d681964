from ipaddress import ip_address, ip_network

import pytest

from tiltyard_protocol.refusal import Refusal
from tiltyard_server.api.addresses import client_address, is_local, rate_limit_key, read_address, read_origin
from tiltyard_server.api.addresses import require_allowed_origin as require
from tiltyard_server.settings import LOOPBACK, Settings

PROXIES = (*LOOPBACK, ip_network("10.0.0.0/8"))


@pytest.mark.parametrize(
    ("peer", "forwarded", "client"),
    [
        ("203.0.113.5", "198.51.100.1", "203.0.113.5"),
        ("10.0.0.1", "198.51.100.1", "198.51.100.1"),
        ("10.0.0.1", "127.0.0.1, 198.51.100.1", "198.51.100.1"),
        ("127.0.0.1", "192.0.2.1, 198.51.100.1, 10.0.0.2", "198.51.100.1"),
        ("10.0.0.1", "198.51.100.1:4711", "198.51.100.1"),
        ("10.0.0.1", "[2001:db8::1]:4711", "2001:db8::1"),
        ("::ffff:10.0.0.1", "::ffff:198.51.100.1", "198.51.100.1"),
        ("10.0.0.1", "198.51.100.1, unknown", "10.0.0.1"),
        ("10.0.0.1", "", "10.0.0.1"),
    ],
)
def test_client_is_the_first_stranger_from_the_right(peer, forwarded, client):
    assert client_address(read_address(peer), {"x-forwarded-for": forwarded}, PROXIES) == ip_address(client)


@pytest.mark.parametrize(
    ("peer", "headers", "local"),
    [
        ("127.0.0.1", {"host": "127.0.0.1:8000"}, True),
        ("127.0.0.1", {"host": "0.0.0.0:8000"}, True),
        ("::1", {"host": "[::1]:8000"}, True),
        ("::1", {"host": "localhost:8000"}, True),
        ("127.0.0.1", {"host": "localhost", "x-forwarded-for": "127.0.0.1"}, False),
        ("127.0.0.1", {"host": "localhost", "x-real-ip": "198.51.100.1"}, False),
        ("127.0.0.1", {"host": "game.example"}, False),
        ("198.51.100.1", {"host": "localhost"}, False),
    ],
)
def test_only_a_program_that_speaks_for_itself_is_local(peer, headers, local):
    assert is_local(read_address(peer), headers) is local


def test_an_ipv6_network_counts_as_one_address():
    names = [rate_limit_key(read_address(one)) for one in ("2001:db8::1", "2001:db8::2:1", "2001:db8:0:1::1")]
    assert names[0] == names[1] != names[2]


def test_an_origin_is_read_as_a_browser_would_send_it():
    assert read_origin("HTTPS://Game.Example:443/") == "https://game.example"
    assert read_origin("http://localhost:8080") == "http://localhost:8080"
    for wrong in "game.example", "https://game.example/play", "https://*.example", "http://a:b":
        with pytest.raises(ValueError):
            read_origin(wrong)


def test_own_origin_is_the_host_with_its_port():
    require({"origin": "https://game.example", "host": "Game.Example:443"}, Settings())
    require({"origin": "https://game.example", "host": "n1", "x-forwarded-host": "game.example"}, Settings())
    for origin in "https://game.example:8443", "https://game.example.org", "null", "":
        with pytest.raises(Refusal, match="--allow-origin"):
            require({"origin": origin, "host": "game.example"}, Settings())
