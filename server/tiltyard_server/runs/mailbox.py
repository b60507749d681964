"""A bounded queue of jobs, done one at a time. It has a task only while it has work."""

import asyncio
from collections.abc import Awaitable, Callable
from time import perf_counter
from typing import Generic, TypeVar

from tiltyard_protocol.refusal import Refusal
from tiltyard_server.monitoring.meters import meters

Job = TypeVar("Job")


class Mailbox(Generic[Job]):
    __slots__ = ("_capacity", "_jobs", "_loop", "_run_job", "_worker")

    def __init__(self, capacity: int, run_job: Callable[[Job], Awaitable[None]]) -> None:
        """`run_job` must not raise."""
        self._capacity = capacity
        self._run_job = run_job
        # Each with the time at which it was posted.
        self._jobs: list[tuple[float, Job]] = []
        self._loop = asyncio.get_running_loop()
        self._worker: asyncio.Task[None] | None = None

    @property
    def is_idle(self) -> bool:
        return self._worker is None

    def post(self, job: Job, *, bounded: bool = True) -> None:
        if bounded and len(self._jobs) >= self._capacity:
            meters.limits["mailbox"] += 1
            raise Refusal("busy", "the run has too many requests waiting; send this one again")
        self._jobs.append((perf_counter(), job))
        if self._worker is None:
            self._worker = self._loop.create_task(self._work())

    async def finish(self) -> None:
        if self._worker:
            await self._worker

    async def _work(self) -> None:
        try:
            while self._jobs:
                posted_at, job = self._jobs.pop(0)
                meters.mailbox.add(perf_counter() - posted_at)
                await self._run_job(job)
        finally:
            self._worker = None
