"""What a node asks of a Redis at its start: settings that keep every commit, and its user's permissions."""

from tiltyard_server.settings import CannotStart
from tiltyard_server.stores.redis.primary import TIMEOUT_SECONDS, Primary, evaluation, exchange
from tiltyard_server.stores.redis.scripts import DENIED, channel_key, pairs, shelf_key

DURABLE = {
    "appendonly": "yes",
    "appendfsync": "always",
    "no-appendfsync-on-rewrite": "no",
    "maxmemory-policy": "noeviction",
}

_KEY, _CHANNEL = shelf_key("any"), channel_key("any")
# A sample of each command that play needs. Those that opening the store needs have been tried by then.
COMMANDS = [
    *(f"{name} {_KEY}" for name in ("HGETALL", "UNLINK")),
    *(f"{name} {_KEY} 0" for name in ("HGET", "HMGET", "HDEL", "ZREM", "ZSCORE")),
    *(f"{name} {_KEY} 0 0" for name in ("HSET", "HSETNX", "ZADD", "ZRANGE", "ZREMRANGEBYSCORE")),
    *(f"SSUBSCRIBE {_CHANNEL}", f"SUNSUBSCRIBE {_CHANNEL}", f"SPUBLISH {_CHANNEL} 0", "PING", "TIME"),
]
COMMANDS_FOR_REPLICAS = [f"SET {_KEY} 0", "WAIT 0 0"]


async def require_durability(primary: Primary) -> None:
    way_out = "or accept that commits may be lost with --allow-weak-durability"
    connection = primary.connect()
    (reply,) = await exchange(connection, [("CONFIG", "GET", *DURABLE)], TIMEOUT_SECONDS)
    await connection.disconnect()
    if isinstance(reply, Exception):
        wanted = ", ".join(f"`{name} {value}`" for name, value in DURABLE.items())
        raise CannotStart(f"cannot confirm that Redis has {wanted} ({reply}). Allow CONFIG GET, {way_out}.")
    found = pairs(reply)
    if wrong := [f"`{name} {value}`" for name, value in DURABLE.items() if found.get(name) != value.encode()]:
        raise CannotStart(f"this Redis may lose commits. Set {', '.join(wrong)} in redis.conf, {way_out}.")


async def require_permissions(primary: Primary) -> None:
    """A script has no rollback, so a permission that is found missing halfway would leave half a write."""
    samples = COMMANDS + ([] if primary.replicas == 0 else COMMANDS_FOR_REPLICAS)
    if denied := await primary.signals.submit(evaluation(DENIED, [], *samples)):
        names = ", ".join(sample.split()[0].decode() for sample in denied)
        raise CannotStart(
            f"the Redis user may not run {names} on the keys and channels tiltyard:*. "
            "docs/reference/clustering.md has the ACL rules that it needs."
        )
