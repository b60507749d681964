"""The supervisor's handle on one worker's process."""

import multiprocessing
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess

import anyio

from tiltyard_server.monitoring.logs import log
from tiltyard_server.settings import CannotStart
from tiltyard_server.workers.worker import Serving, Worker, run_worker

# A node takes up to 4 s for its requests, and 3 s for the store.
STOP_SECONDS = 10
# The pause before a restart doubles, until a worker has lived for `STABLE_SECONDS`.
FIRST_PAUSE_SECONDS, MAX_PAUSE_SECONDS, STABLE_SECONDS = 0.1, 5, 10


class WorkerProcess:
    def __init__(self, worker: Worker) -> None:
        self.number = worker.number
        self.url = worker.private_urls[worker.number]
        self.is_serving = False
        self.restarts = 0
        self._worker = worker
        self._running: tuple[BaseProcess, Connection] | None = None
        # Known after its first start. Later starts take these packs from the store, and not from the folders.
        self._pack_ids: tuple[str, ...] = ()

    async def start(self) -> None:
        """Return once it serves. Raises `CannotStart`."""
        # A fork would copy the supervisor's event loop, and its ends of the other workers' pipes.
        context = multiprocessing.get_context("spawn")
        try:
            pipe, its_end = context.Pipe()
            with its_end:
                process = context.Process(target=run_worker, args=(self._worker, self._pack_ids, its_end))
                process.start()
        except OSError as error:
            raise CannotStart(f"cannot start a worker: {error}") from None
        self._running = process, pipe
        if not isinstance(report := await self._read_report(), Serving):
            ending = await self.stop()
            raise CannotStart(report or f"a worker {ending} while it started")
        self._pack_ids, self.is_serving = report.pack_ids, True
        log.info("Worker %d is process %s", self.number, process.pid)

    async def keep_running(self) -> None:
        """Call it after `start`."""
        pause = FIRST_PAUSE_SECONDS
        while True:
            started_at, reason = anyio.current_time(), await self._read_report()
            log.warning("Worker %d %s; restarting it", self.number, await self.stop() + _aside(reason))
            if anyio.current_time() - started_at > STABLE_SECONDS:
                pause = FIRST_PAUSE_SECONDS
            while not self.is_serving:
                await anyio.sleep(pause)
                pause, self.restarts = min(pause * 2, MAX_PAUSE_SECONDS), self.restarts + 1
                try:
                    await self.start()
                except CannotStart as error:
                    log.error(
                        "Worker %d cannot start, and tries again in %g s: %s", self.number, pause, error
                    )

    async def stop(self) -> str:
        """Return how it ended. It is safe to repeat, also after it was cancelled."""
        if not self._running:
            return ""
        (process, pipe), self.is_serving = self._running, False
        pipe.close()
        with anyio.move_on_after(STOP_SECONDS) as waiting:
            await anyio.wait_readable(process.sentinel)
        if waiting.cancelled_caught:
            log.warning("Worker %d did not stop within %d s, and is killed", self.number, STOP_SECONDS)
            process.kill()
        process.join()
        status, self._running = process.exitcode or 0, None
        process.close()
        self._worker.usage.forget_connections(self.number)
        return f"was ended by signal {-status}" if status < 0 else f"exited with status {status}"

    async def _read_report(self) -> Serving | str:
        """An empty text if it has ended without one."""
        assert self._running
        pipe, report = self._running[1], ""
        await anyio.wait_readable(pipe.fileno())
        with suppress(EOFError, OSError):
            report = pipe.recv()
        return report


def _aside(reason: object) -> str:
    return f" ({reason})" if reason else ""
