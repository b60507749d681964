"""Checks a Redis when a node starts: the settings that keep every commit, and the user's permissions."""

from contextlib import closing

from tiltyard_server.settings import CannotStart
from tiltyard_server.stores.redis.connection import Connection
from tiltyard_server.stores.redis.primary import TIMEOUT_SECONDS, Primary
from tiltyard_server.stores.redis.scripts import FIND_DENIED, channel_key, decode_pairs, eval_command, map_key

DURABLE_SETTINGS = {
    "appendonly": "yes",
    "appendfsync": "always",
    "no-appendfsync-on-rewrite": "no",
    "maxmemory-policy": "noeviction",
}

_KEY, _CHANNEL = map_key("any"), channel_key("any")
# A sample of each command that play needs. Opening the store has already tried the others.
SAMPLE_COMMANDS = [
    *(f"{name} {_KEY}" for name in ("HGETALL", "UNLINK")),
    *(f"{name} {_KEY} 0" for name in ("HGET", "HMGET", "HDEL", "ZREM", "ZSCORE")),
    *(f"{name} {_KEY} 0 0" for name in ("HSET", "HSETNX", "ZADD", "ZRANGE", "ZREMRANGEBYSCORE")),
    *(f"SSUBSCRIBE {_CHANNEL}", f"SUNSUBSCRIBE {_CHANNEL}", f"SPUBLISH {_CHANNEL} 0", "PING", "TIME"),
]
SAMPLE_REPLICA_COMMANDS = [f"SET {_KEY} 0", "WAIT 0 0"]


async def require_durability(primary: Primary) -> None:
    alternative = "or accept that commits may be lost with --allow-weak-durability"
    with closing(await Connection(primary.new_connection(), TIMEOUT_SECONDS).open()) as connection:
        (reply,) = await connection.round_trip([("CONFIG", "GET", *DURABLE_SETTINGS)])
    if isinstance(reply, Exception):
        wanted = ", ".join(f"`{name} {value}`" for name, value in DURABLE_SETTINGS.items())
        raise CannotStart(
            f"cannot confirm that Redis has {wanted} ({reply}). Allow CONFIG GET, {alternative}."
        )
    found = decode_pairs(reply)
    if wrong := [
        f"`{name} {value}`" for name, value in DURABLE_SETTINGS.items() if found.get(name) != value.encode()
    ]:
        raise CannotStart(
            f"this Redis may lose commits. Set {', '.join(wrong)} in redis.conf, {alternative}."
        )


async def require_permissions(primary: Primary) -> None:
    """A script has no rollback, so a permission that is found missing halfway would leave half a write."""
    samples = SAMPLE_COMMANDS + ([] if primary.replicas == 0 else SAMPLE_REPLICA_COMMANDS)
    if denied := await primary.non_durable_requests.submit(eval_command(FIND_DENIED, [], *samples)):
        names = ", ".join(sample.split()[0].decode() for sample in denied)
        raise CannotStart(
            f"the Redis user may not run {names} on the keys and channels tiltyard:*. "
            "docs/reference/clustering.md has the ACL rules that it needs."
        )
