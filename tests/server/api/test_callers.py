import asyncio
from ipaddress import ip_address
from time import thread_time

import pytest

from tiltyard_server.api import callers
from tiltyard_server.api.callers import Callers
from tiltyard_server.limits import token_bucket
from tiltyard_server.limits.caller import Caller
from tiltyard_server.limits.cpu_budget import CpuBudget, OverLimit
from tiltyard_server.settings import Limits, Settings


@pytest.fixture
def clock(monkeypatch):
    now = [0]
    for module in token_bucket, callers:
        monkeypatch.setattr(module, "monotonic", lambda: now[0])
    return now


async def burn(seconds):
    until = thread_time() + seconds
    while thread_time() < until:
        await asyncio.sleep(0)


def test_limit_on_runs_comes_back_and_is_not_saved_up_for_ever(clock):
    caller = Caller(Limits(runs_per_minute=2))
    for clock[0], allowed in (0, 2), (30, 1), (10_000, 2):
        for _ in range(allowed):
            caller.count_new_run()
        with pytest.raises(OverLimit, match="2 runs a minute; try again in 30 s"):
            caller.count_new_run()


async def test_caller_pays_for_its_own_work_and_not_for_what_ran_meanwhile(clock):
    busy, waiting = CpuBudget(0.001), CpuBudget(0.001)
    work = asyncio.create_task(busy.metered(burn)(0.2))
    await waiting.metered(asyncio.wait)([work])
    waiting.require_unspent()
    with pytest.raises(OverLimit):
        busy.require_unspent()
    clock[0] = 1000
    busy.require_unspent()


async def test_paid_work_can_be_cancelled():
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(CpuBudget(1).metered(asyncio.Event().wait)(), 0.01)


def test_an_address_is_forgotten_only_when_it_owes_nothing(clock):
    known, addresses = Callers(Settings()), [ip_address(f"192.0.2.{n}") for n in range(3)]
    _, connected, indebted = before = [known.for_address(address) for address in addresses]
    connected.add_connection()
    indebted.play_budget.charge(1000)
    clock[0] = 100
    assert [known.for_address(one) is caller for one, caller in zip(addresses, before, strict=True)] == [
        0,
        1,
        1,
    ]
