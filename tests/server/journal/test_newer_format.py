"""A node of a newer release has committed an entry that this one cannot decode."""

import zlib

import pytest
from msgspec import msgpack

from tests.server.harness import serving
from tiltyard_server.cluster.messages import HostMessage, encode_message
from tiltyard_server.stores.base import FORMAT, Commit

NEEDS_NEWER = 503, {"code": "unavailable", "message": "this run needs a newer release of the server"}


async def commit_newer_entry(server, run_id):
    """It keeps only what every format must: its number first, and its checksum last."""
    covered = msgpack.encode([FORMAT + 1, {"another": "layout"}, bytes(4)])[:-4]
    entry = covered + zlib.crc32(run_id.encode() + covered).to_bytes(4)
    head = await server.node.store.head(run_id)
    await server.node.store.commit(Commit(run_id, head.owner, head.sequence + 1, entry, "newer"))
    return entry


async def test_every_read_is_refused_cleanly_and_the_run_is_listed(tmp_path, store_settings, caplog):
    async with serving(tmp_path, **store_settings) as server:
        game = await server.create_and_join("spar")
        await commit_newer_entry(server, game.run_id)
        await game.p1.send(game.p1.command("END_TURN"))
        assert [await socket.close_code() for socket in (game.p1, game.spectator)] == [1012] * 2
        for method, route in ("GET", ""), ("GET", "/history"), ("GET", "/timeline"), ("POST", "/verify"):
            path = f"runs/{game.run_id}{route}"
            assert await server.request(method, path, token=game.tokens["p1"]) == NEEDS_NEWER
        (listed,) = (await server.ok("GET", "runs", token=server.admin_key))["runs"]
        assert (listed["sequence"], "damaged" in listed) == (3, False)
    assert [record for record in caplog.records if record.levelname == "ERROR"] == []


@pytest.mark.parametrize("has_entry", [True, False])
async def test_a_relay_closes_its_sockets_so_that_they_find_a_newer_node(tmp_path, redis_url, has_entry):
    async with serving(tmp_path, redis=redis_url) as host, serving(tmp_path, redis=redis_url) as relay:
        game = await host.create("spar")
        spectator = await relay.join(game.run_id, game.tokens["spectator"])
        entry = await commit_newer_entry(host, game.run_id)
        message = HostMessage(host.node.membership.node_id, 3, entry if has_entry else b"")
        await host.node.store.bus.publish(game.run_id, encode_message(message))
        assert await spectator.close_code() == 1012
