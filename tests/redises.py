"""Whole Redis deployments, as real processes on loopback."""

import time
from contextlib import ExitStack, suppress

import redis
from redis.crc import key_slot

from tests.processes import RedisProcess, free_port

PROMPT = "--repl-diskless-sync-delay", "0"
SLOTS = 16384


def ask(process, *command):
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
    return RedisProcess(folder, *PROMPT, "--replicaof", "127.0.0.1", primary.port)


class Single(ExitStack):
    def __init__(self, folder, patience=2500):
        """A primary that is silent for `patience` milliseconds is replaced."""
        super().__init__()
        self.patience = patience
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
        return [member for member in self.members if ask(member, "ROLE")[0] == "master"]

    def empty(self):
        for primary in self.primaries():
            ask(primary, "FLUSHALL")

    def fail_over(self, run_id):
        """Kill the primary that holds the run, and return once there is one again."""
        self.members[0].kill()
        self.members[0].start()


class SentinelProcess(RedisProcess):
    def argv(self):
        configuration = self.folder / "sentinel.conf"
        configuration.write_text("\n".join(self.arguments) + "\n")
        return ["redis-server", configuration, "--sentinel", "--bind", "127.0.0.1", "--port", str(self.port)]


class Sentinels(Single):
    """A primary, two replicas and a sentinel. The URL also names a sentinel that is not running."""

    def start(self):
        primary = self.enter_context(RedisProcess(self.folder / "0", *PROMPT))
        self.members = [primary, *(self.enter_context(replica_of(primary, self.folder / n)) for n in "12")]
        wait_for_replicas(primary, 2)
        lines = (
            f"sentinel monitor games 127.0.0.1 {primary.port} 1",
            f"sentinel down-after-milliseconds games {self.patience}",
        )
        self.sentinel = self.enter_context(SentinelProcess(self.folder / "sentinel", *lines))
        self.absent = SentinelProcess(self.folder / "absent")
        self.url = f"redis+sentinel://127.0.0.1:{self.absent.port},127.0.0.1:{self.sentinel.port}/games"

    def fail_over(self, run_id):
        wait_until(lambda: str(ask(self.sentinel, "SENTINEL", "REPLICAS", "games")).count("'ok'") == 2)
        primary = self.members.pop(0)
        primary.kill()
        wait_until(self.primaries)


class Cluster(Single):
    """Three shards, each a primary and a replica."""

    def start(self):
        self.members, options = (
            [],
            (*PROMPT, "--cluster-enabled", "yes", "--cluster-node-timeout", self.patience),
        )
        for number in range(6):
            bus = free_port()
            member = self.enter_context(
                RedisProcess(self.folder / str(number), *options, "--cluster-port", bus)
            )
            if number < 3:
                ask(member, "CLUSTER", "ADDSLOTSRANGE", number * SLOTS // 3, (number + 1) * SLOTS // 3 - 1)
            ask(member, "CLUSTER", "SET-CONFIG-EPOCH", number + 1)
            for earlier in self.members:
                ask(earlier, "CLUSTER", "MEET", "127.0.0.1", member.port, bus)
            self.members.append(member)
        pairs = list(zip(self.members[:3], self.members[3:], strict=True))
        for primary, replica in pairs:
            wait_until(lambda p=primary, r=replica: ask(r, "CLUSTER", "REPLICATE", ask(p, "CLUSTER", "MYID")))
        for member in self.members:
            wait_until(lambda member=member: "cluster_state:ok" in ask(member, "CLUSTER", "INFO"))
            wait_until(lambda member=member: ask(member, "CLUSTER", "NODES").count("slave") == 3)
        for primary, _ in pairs:
            wait_until(lambda primary=primary: "state=online" in ask(primary, "INFO", "replication"))
        time.sleep(1)
        self.url = self.members[0].url

    def fail_over(self, run_id):
        shard = next(n for n in range(3) if key_slot(run_id.encode()) < (n + 1) * SLOTS // 3)
        self.members[shard].kill()
        wait_until(lambda: ask(self.members[shard + 3], "ROLE")[0] == "master")
        # It comes back as the replica, without which the new primary's commits are not acknowledged.
        self.members[shard].start()
