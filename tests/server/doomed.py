"""The CLI, but killed at its next commit once a file `die-before` or `die-after` exists."""

import os
import signal
from pathlib import Path

from tiltyard_server.cli import app
from tiltyard_server.stores.base import Commit
from tiltyard_server.stores.batching import Batcher

submit = Batcher.submit


def die_if(marker):
    if marker.exists():
        marker.unlink()
        os.kill(os.getpid(), signal.SIGKILL)


def submit_or_die(batcher, request):
    return commit_or_die(batcher, request) if isinstance(request, Commit) else submit(batcher, request)


async def commit_or_die(batcher, commit):
    die_if(Path("die-before"))
    verdict = await submit(batcher, commit)
    die_if(Path("die-after"))
    return verdict


if __name__ == "__main__":
    Batcher.submit = submit_or_die
    app()
