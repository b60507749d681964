"""Whole Redis deployments, as real processes on loopback."""

import time
from contextlib import ExitStack, suppress

import redis
from redis.crc import key_slot

from tests.processes import RedisProcess, free_port
from tests.tcp_proxy import TcpProxy

NO_SYNC_DELAY = "--repl-diskless-sync-delay", "0"
SLOTS = 16384


def redis_command(process, *command):
    """The reply as Redis sent it."""
    with redis.Redis(port=process.port, host="127.0.0.1", protocol=2, decode_responses=True) as client:
        client.response_callbacks.clear()
        return client.execute_command(*command)


def wait_until(holds):
    deadline = time.monotonic() + 60
    while time.monotonic() < deadline:
        with suppress(redis.RedisError):
            if holds():
                return
        time.sleep(0.05)
    raise AssertionError("Redis did not get ready")


def wait_for_replicas(primary, count):
    """A replica that is online gets no writes until its first acknowledgement."""
    with redis.Redis.from_url(primary.url, single_connection_client=True) as client:
        wait_until(
            lambda: client.eval("redis.call('PUBLISH', 'x', '')", 0) or client.wait(count, 200) >= count
        )


def replica_of(primary, folder):
    return RedisProcess(folder, *NO_SYNC_DELAY, "--replicaof", "127.0.0.1", primary.port)


class SingleRedis(ExitStack):
    def __init__(self, folder, failover_milliseconds=2500):
        """A primary that is silent for `failover_milliseconds` is replaced."""
        super().__init__()
        self.failover_milliseconds = failover_milliseconds
        self.folder = folder

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.close()
            raise
        return self

    def start(self):
        self.members = [self.enter_context(RedisProcess(self.folder))]
        self.url = self.members[0].url

    def primaries(self):
        return [member for member in self.members if redis_command(member, "ROLE")[0] == "master"]

    def settle(self):
        """Wait until every replica follows its primary, and has its own copy on disk."""

        def is_settled(member):
            info = redis_command(member, "INFO", "replication", "persistence")
            is_linked = "master_link_status:up" in info or "state=online" in info
            return is_linked and "aof_rewrite_in_progress:0" in info and "aof_rewrite_scheduled:0" in info

        wait_until(lambda: all(map(is_settled, self.members)))

    def empty(self):
        for primary in self.primaries():
            redis_command(primary, "FLUSHALL")

    def fail_over(self, run_id):
        """Kill the primary that holds the run, and return once there is one again."""
        self.members[0].kill()
        self.members[0].start()


class ManagedRedis(SingleRedis):
    """A primary and a replica behind one address, which sends new connections to the primary."""

    def start(self):
        primary = self.enter_context(RedisProcess(self.folder / "0", *NO_SYNC_DELAY))
        self.members = [primary, self.enter_context(replica_of(primary, self.folder / "1"))]
        self.settle()
        self.url = self.new_proxy().url

    def new_proxy(self):
        return self.enter_context(TcpProxy(lambda: self.members[0].port))

    def demote(self, primary):
        """Swap the roles, and leave the old connections open."""
        replica = self.members[1]
        redis_command(replica, "REPLICAOF", "NO", "ONE")
        redis_command(primary, "REPLICAOF", "127.0.0.1", replica.port)
        replica.arguments = [*NO_SYNC_DELAY]
        primary.arguments = [*NO_SYNC_DELAY, "--replicaof", "127.0.0.1", str(replica.port)]
        self.members.reverse()


class SentinelProcess(RedisProcess):
    def argv(self):
        configuration = self.folder / "sentinel.conf"
        configuration.write_text("\n".join(self.arguments) + "\n")
        return ["redis-server", configuration, "--sentinel", "--bind", "127.0.0.1", "--port", str(self.port)]


class SentinelRedis(SingleRedis):
    """A primary, two replicas and a sentinel. The URL also names a sentinel that is not running."""

    def start(self):
        primary = self.enter_context(RedisProcess(self.folder / "0", *NO_SYNC_DELAY))
        self.members = [primary, *(self.enter_context(replica_of(primary, self.folder / n)) for n in "12")]
        wait_for_replicas(primary, 2)
        lines = (
            f"sentinel monitor games 127.0.0.1 {primary.port} 1",
            f"sentinel down-after-milliseconds games {self.failover_milliseconds}",
        )
        self.sentinel = self.enter_context(SentinelProcess(self.folder / "sentinel", *lines))
        self.absent = SentinelProcess(self.folder / "absent")
        self.url = f"redis+sentinel://127.0.0.1:{self.absent.port},127.0.0.1:{self.sentinel.port}/games"

    def fail_over(self, run_id):
        wait_until(
            lambda: str(redis_command(self.sentinel, "SENTINEL", "REPLICAS", "games")).count("'ok'") == 2
        )
        primary = self.members.pop(0)
        primary.kill()
        wait_until(self.primaries)


class ClusterRedis(SingleRedis):
    """Three shards, each a primary and a replica."""

    def start(self):
        self.members, options = (
            [],
            (
                *NO_SYNC_DELAY,
                "--cluster-enabled",
                "yes",
                "--cluster-node-timeout",
                self.failover_milliseconds,
            ),
        )
        for number in range(6):
            bus = free_port()
            member = self.enter_context(
                RedisProcess(self.folder / str(number), *options, "--cluster-port", bus)
            )
            if number < 3:
                redis_command(
                    member, "CLUSTER", "ADDSLOTSRANGE", number * SLOTS // 3, (number + 1) * SLOTS // 3 - 1
                )
            redis_command(member, "CLUSTER", "SET-CONFIG-EPOCH", number + 1)
            for earlier in self.members:
                redis_command(earlier, "CLUSTER", "MEET", "127.0.0.1", member.port, bus)
            self.members.append(member)
        pairs = list(zip(self.members[:3], self.members[3:], strict=True))
        for primary, replica in pairs:
            wait_until(
                lambda p=primary, r=replica: redis_command(
                    r, "CLUSTER", "REPLICATE", redis_command(p, "CLUSTER", "MYID")
                )
            )
        for member in self.members:
            wait_until(lambda member=member: "cluster_state:ok" in redis_command(member, "CLUSTER", "INFO"))
            wait_until(lambda member=member: redis_command(member, "CLUSTER", "NODES").count("slave") == 3)
        for primary, _ in pairs:
            wait_until(
                lambda primary=primary: "state=online" in redis_command(primary, "INFO", "replication")
            )
        time.sleep(1)
        self.url = self.members[0].url

    def fail_over(self, run_id):
        shard = next(n for n in range(3) if key_slot(run_id.encode()) < (n + 1) * SLOTS // 3)
        self.members[shard].kill()
        wait_until(lambda: redis_command(self.members[shard + 3], "ROLE")[0] == "master")
        # It comes back as the replica, without which the new primary's commits are not acknowledged.
        self.members[shard].start()

    def owner(self, slot):
        ranges = redis_command(self.primaries()[0], "CLUSTER", "SLOTS")
        port = next(primary[1] for first, last, primary, *_ in ranges if first <= slot <= last)
        return next(member for member in self.members if member.port == port)

    def demote(self, primary):
        (replica,) = (
            one
            for one in self.members
            if redis_command(one, "ROLE")[:3] == ["slave", "127.0.0.1", primary.port]
        )
        wait_until(
            lambda: (
                redis_command(replica, "ROLE")[0] == "master"
                or (redis_command(replica, "CLUSTER", "FAILOVER") and time.sleep(1))
            )
        )
        wait_until(lambda: redis_command(primary, "ROLE")[0] == "slave")

    def migration(self, tag):
        """Move the tag's slot as `redis-cli --cluster reshard` does. Pause before and after its keys move."""
        slot = key_slot(tag.encode())
        source = self.owner(slot)
        target = next(primary for primary in self.primaries() if primary is not source)
        source_id, target_id = (redis_command(member, "CLUSTER", "MYID") for member in (source, target))
        wait_until(lambda: redis_command(target, "CLUSTER", "SETSLOT", slot, "IMPORTING", source_id))
        wait_until(lambda: redis_command(source, "CLUSTER", "SETSLOT", slot, "MIGRATING", target_id))
        yield "begun"
        while keys := redis_command(source, "CLUSTER", "GETKEYSINSLOT", slot, 100):
            redis_command(
                source, "MIGRATE", "127.0.0.1", target.port, "", 0, 30_000, "REPLACE", "KEYS", *keys
            )
        yield "keys moved"
        for primary in dict.fromkeys([target, source, *self.primaries()]):
            redis_command(primary, "CLUSTER", "SETSLOT", slot, "NODE", target_id)
        yield "done"
