"""The CLI, changed to kill itself at its next commit once a file `die-before` or `die-after` exists."""

import os
import signal
from pathlib import Path

from tiltyard_server.cli import app
from tiltyard_server.stores.redis.store import RedisStore
from tiltyard_server.stores.sqlite.store import SqliteStore


def crash_if(marker):
    if marker.exists():
        marker.unlink()
        os.kill(os.getpid(), signal.SIGKILL)


def crashing(commit):
    async def commit_or_crash(store, new_commit):
        crash_if(Path("die-before"))
        result = await commit(store, new_commit)
        crash_if(Path("die-after"))
        return result

    return commit_or_crash


if __name__ == "__main__":
    for store in RedisStore, SqliteStore:
        store.commit = crashing(store.commit)
    app()
