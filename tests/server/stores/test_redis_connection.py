import asyncio
from contextlib import closing

import hiredis
import pytest
from redis.exceptions import ResponseError

from tests.processes import RedisProcess
from tiltyard_server.stores.base import Commit, StoreUnavailable
from tiltyard_server.stores.redis.connection import Connection
from tiltyard_server.stores.redis.primary import Primary
from tiltyard_server.stores.redis.url import RedisUrl

# Redis answers this only after so many seconds.
WAIT_FOR = "BLPOP", "nothing"


def unopened(url, timeout_seconds=60):
    parsed = RedisUrl(url)
    return Connection(parsed.connection(parsed.addresses[0]), timeout_seconds)


async def connect(url, timeout_seconds=60):
    return closing(await unopened(url, timeout_seconds).open())


async def test_replies_come_in_order_with_errors_and_long_values_among_them(redis_url):
    long = bytes(range(256)) * 20_000
    with await connect(redis_url) as connection:
        replies = await connection.round_trip([("SET", "é", long), ("INCR", "é"), ("GET", "é"), ("GET", 7)])
        assert type(replies.pop(1)) is ResponseError
        assert replies == [b"OK", long, None]
        assert await connection.round_trip([("ECHO", "next")]) == [b"next"]


async def test_late_reply_is_never_taken_for_the_next_one(redis_url):
    with await connect(redis_url, timeout_seconds=1) as connection:
        await connection.round_trip([("PING",)])
        await asyncio.sleep(0.05)
        with pytest.raises(StoreUnavailable, match="did not answer in time"):
            await connection.round_trip([(*WAIT_FOR, 30)])
        with pytest.raises(StoreUnavailable, match="closed"):
            await connection.round_trip([("PING",)])


async def test_round_trip_that_is_given_up_keeps_the_connection_until_its_reply_has_come(redis_url):
    with await connect(redis_url) as connection:
        connection.round_trip([(*WAIT_FOR, 0.05)]).cancel()
        assert not connection.is_ready
        while not connection.is_ready:
            await asyncio.sleep(0.01)
        assert await connection.round_trip([("ECHO", "mine")]) == [b"mine"]


async def test_redis_that_dies_fails_the_round_trip_and_an_idle_connection_too(tmp_path):
    with (
        RedisProcess(tmp_path) as process,
        await connect(process.url) as busy,
        await connect(process.url) as idle,
    ):
        waiting = busy.round_trip([(*WAIT_FOR, 30)])
        process.kill()
        with pytest.raises(StoreUnavailable):
            await waiting
        while idle.is_ready:
            await asyncio.sleep(0.01)


async def test_closing_ends_the_wait_for_a_frozen_redis_to_open(tmp_path):
    with RedisProcess(tmp_path) as process:
        process.freeze()
        connection = unopened(process.url, timeout_seconds=3600)
        opening = asyncio.create_task(connection.open())
        await asyncio.sleep(0.02)
        connection.close()
        with pytest.raises(StoreUnavailable):
            await opening
        assert not connection.is_ready


async def test_commit_is_not_confirmed_by_the_replicas_of_another_server():
    """A stand-in plays a cluster's member that is replaced at its address while the mark's slot migrates."""
    connections = []

    async def serve(reader, writer):
        connections.append(writer)
        parser, is_first = hiredis.Reader(), len(connections) == 1
        with closing(writer):
            while data := await reader.read(2**16):
                parser.feed(data)
                while command := parser.gets():
                    if command[0] == b"INFO":
                        writer.write(b"+role:master\r\n")
                    elif command[0] == b"WAIT":
                        writer.write(b":0\r\n" if is_first else b":1\r\n")
                        if is_first:
                            # As trouble on any other connection does.
                            primary._ready.clear()
                    elif command[0] == b"EVALSHA" and command[3].endswith(b":mark") and is_first:
                        writer.write(b"-ASK 1 127.0.0.1:1\r\n")
                    else:
                        writer.write(b"*1\r\n:0\r\n" if command[0] == b"EVALSHA" else b"+OK\r\n")

    async with await asyncio.start_server(serve, "127.0.0.1", 0) as server:
        url = RedisUrl(f"redis://127.0.0.1:{server.sockets[0].getsockname()[1]}")
        primary = Primary(lambda: url.connection(url.addresses[0]), replicas=1)
        primary.hash_tags.extend("ab")
        with pytest.raises(StoreUnavailable, match="is moving"):
            await primary.commits.submit(Commit("run", "owner", 2, b"entry", "receipt"))
        await primary.close()
        await asyncio.gather(*(writer.wait_closed() for writer in connections), return_exceptions=True)
