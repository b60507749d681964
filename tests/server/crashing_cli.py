"""The CLI, changed to kill itself at its next commit once a file `die-before` or `die-after` exists.

The files `die-before-rewrite` and `die-after-rewrite` do the same at the next rewrite of a journal.
"""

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


def crashing(write, suffix=""):
    async def write_or_crash(*arguments):
        crash_if(Path(f"die-before{suffix}"))
        result = await write(*arguments)
        crash_if(Path(f"die-after{suffix}"))
        return result

    return write_or_crash


if __name__ == "__main__":
    for store in RedisStore, SqliteStore:
        store.commit, store.rewrite = crashing(store.commit), crashing(store.rewrite, "-rewrite")
    app()
