import asyncio

import pytest

from tiltyard_server.limits import long_jobs
from tiltyard_server.limits.long_jobs import SLICE_SECONDS, LongJobs


class Work:
    """Each step takes a quarter of a slice, and nothing else takes any time."""

    def __init__(self, monkeypatch):
        self.jobs, self.steps = LongJobs(), []
        monkeypatch.setattr(long_jobs, "perf_counter", lambda: len(self.steps) * SLICE_SECONDS / 4)
        monkeypatch.setattr(long_jobs, "PAUSE_SECONDS", 0)

    async def job(self, group, steps):
        for _ in range(steps):
            await self.jobs.yield_to_games(group)
            self.steps.append(group)


async def test_any_number_of_jobs_take_one_slice_of_a_turn_together(monkeypatch):
    work = Work(monkeypatch)
    crowd, most = asyncio.gather(*(work.job(number % 50, 5) for number in range(300))), 0
    while not crowd.done():
        before = len(work.steps)
        await asyncio.sleep(0)
        most = max(most, len(work.steps) - before)
    assert (len(work.steps), 4 <= most <= 10) == (1500, True)


async def test_a_crowd_does_not_hold_up_the_job_of_another_group(monkeypatch):
    work = Work(monkeypatch)
    await asyncio.gather(*(work.job("crowd", 10) for _ in range(300)), work.job("other", 10))
    assert "other" not in work.steps[100:]


async def test_callers_share_a_result_or_a_failure_and_a_later_one_starts_anew():
    jobs, outcomes = LongJobs(), iter(["first", ValueError("second")])

    async def work():
        await asyncio.sleep(0)
        if isinstance(outcome := next(outcomes), Exception):
            raise outcome
        return outcome

    for expected in "first", "second":
        found = await asyncio.gather(
            *(jobs.run_shared("key", work) for _ in range(9)), return_exceptions=True
        )
        assert list(map(str, found)) == [expected] * 9


async def test_the_next_caller_does_the_work_of_one_that_is_cancelled():
    jobs = LongJobs()
    first = asyncio.create_task(jobs.run_shared("key", asyncio.Event().wait))
    second = asyncio.create_task(jobs.run_shared("key", lambda: asyncio.sleep(0, "done")))
    await asyncio.sleep(0)
    first.cancel()
    assert await second == "done"
    with pytest.raises(asyncio.CancelledError):
        await first
