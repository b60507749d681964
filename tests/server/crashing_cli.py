"""The CLI, but killed at its next commit once a file `die-before` or `die-after` exists."""

import os
import signal
from pathlib import Path

from tiltyard_server.cli import app
from tiltyard_server.stores.redis.store import RedisStore
from tiltyard_server.stores.sqlite.store import SqliteStore


def die_if(marker):
    if marker.exists():
        marker.unlink()
        os.kill(os.getpid(), signal.SIGKILL)


def doomed(commit):
    async def commit_or_die(store, wanted):
        die_if(Path("die-before"))
        verdict = await commit(store, wanted)
        die_if(Path("die-after"))
        return verdict

    return commit_or_die


if __name__ == "__main__":
    for store in RedisStore, SqliteStore:
        store.commit = doomed(store.commit)
    app()
