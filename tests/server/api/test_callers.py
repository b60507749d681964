import asyncio
from ipaddress import ip_address
from time import thread_time

import pytest

from tiltyard_server.api import callers
from tiltyard_server.api.callers import Caller, Callers
from tiltyard_server.limits import token_bucket
from tiltyard_server.limits.cpu_budget import Budget, OverLimit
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


def test_allowance_of_runs_comes_back_and_is_not_saved_up_for_ever(clock):
    caller = Caller(Limits(runs_per_minute=2))
    for clock[0], allowed in (0, 2), (30, 1), (10_000, 2):
        for _ in range(allowed):
            caller.admit_creation()
        with pytest.raises(OverLimit, match="2 runs a minute; try again in 30 s"):
            caller.admit_creation()


async def test_caller_pays_for_its_own_work_and_not_for_what_ran_meanwhile(clock):
    busy, waiting = Budget(0.001), Budget(0.001)
    work = asyncio.create_task(busy.paying(burn)(0.2))
    await waiting.paying(asyncio.wait)([work])
    waiting.admit()
    with pytest.raises(OverLimit):
        busy.admit()
    clock[0] = 1000
    busy.admit()


async def test_paid_work_can_be_cancelled():
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(Budget(1).paying(asyncio.Event().wait)(), 0.01)


def test_an_address_is_forgotten_only_when_it_owes_nothing(clock):
    known, addresses = Callers(Settings()), [ip_address(f"192.0.2.{n}") for n in range(3)]
    _, connected, indebted = before = [known.at(address) for address in addresses]
    connected.connect()
    indebted.play.charge(1000)
    clock[0] = 100
    assert [known.at(one) is caller for one, caller in zip(addresses, before, strict=True)] == [0, 1, 1]
