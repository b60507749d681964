import asyncio
from contextlib import closing

import pytest
from redis.exceptions import ResponseError

from tests.processes import RedisProcess
from tiltyard_server.stores.base import StoreUnavailable
from tiltyard_server.stores.redis.connection import Connection
from tiltyard_server.stores.redis.url import RedisUrl

# Redis answers this only after so many seconds.
WAIT_FOR = "BLPOP", "nothing"


async def connect(url, timeout_seconds=60):
    parsed = RedisUrl(url)
    return closing(await Connection.open(parsed.connection(parsed.addresses[0]), timeout_seconds))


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
