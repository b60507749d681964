"""A share of this node's CPU time. Each piece of work is measured, and charged to a budget."""

from collections.abc import Awaitable, Callable, Generator
from math import ceil
from time import thread_time
from typing import Any, Generic, ParamSpec, TypeVar

from tiltyard_protocol.refusal import Refusal
from tiltyard_server.limits.token_bucket import TokenBucket
from tiltyard_server.monitoring.meters import CountedLimit, meters

T = TypeVar("T")
P = ParamSpec("P")

# A budget can save up its share for this many seconds.
BURST_SECONDS = 10
SHARE_USED_UP = "this address has used its share of the server"


class OverLimit(Refusal):
    """A `busy` refusal that says when to try again. Making one counts a hit of the limit."""

    def __init__(self, limit: CountedLimit, reason: str, retry_seconds: float = 1) -> None:
        self.retry_seconds = ceil(retry_seconds)
        super().__init__("busy", f"{reason}; try again in {self.retry_seconds} s")
        meters.limits[limit] += 1


class CpuBudget:
    __slots__ = ("_seconds",)

    def __init__(self, share: float | None) -> None:
        """`share` is a fraction of one core. None is unlimited."""
        self._seconds = TokenBucket(share, share * BURST_SECONDS) if share else None

    @property
    def is_full(self) -> bool:
        return not self._seconds or self._seconds.is_full

    @property
    def is_spent(self) -> bool:
        return bool(self._seconds and self._seconds.seconds_until(0))

    @property
    def is_overdrawn(self) -> bool:
        """Whether the debt is as large as a whole burst: the client keeps sending though it is refused."""
        return bool(self._seconds and self._seconds.seconds_until(0) > BURST_SECONDS)

    def require_unspent(self) -> None:
        if self._seconds and (wait := self._seconds.seconds_until(0)):
            raise OverLimit("work_milliseconds", SHARE_USED_UP, wait)

    def charge(self, seconds: float) -> None:
        if self._seconds:
            self._seconds.spend(seconds)

    def call(self, work: Callable[..., T], *arguments: Any) -> T:
        """Call `work`, and charge the CPU time that it takes."""
        began = thread_time()
        try:
            return work(*arguments)
        finally:
            self.charge(thread_time() - began)

    def metered(self, work: Callable[P, Awaitable[T]]) -> Callable[P, Awaitable[T]]:
        """Wrap `work` so that it is charged to this budget, or refused if that is spent when it starts."""
        if not self._seconds:
            return work

        async def metered_work(*arguments: P.args, **options: P.kwargs) -> T:
            self.require_unspent()
            return await _MeteredAwaitable(work(*arguments, **options), self)

        return metered_work


class _MeteredAwaitable(Generic[T]):
    """Charges each step between two suspensions, so that other tasks' time is not counted."""

    def __init__(self, work: Awaitable[T], budget: CpuBudget) -> None:
        self._steps = work.__await__()
        self._budget = budget

    def __await__(self) -> Generator[Any, Any, T]:
        resume: Callable[[Any], Any] = self._steps.send
        sent: Any = None
        while True:
            try:
                awaited = self._budget.call(resume, sent)
            except StopIteration as done:
                result: T = done.value
                return result
            try:
                resume, sent = self._steps.send, (yield awaited)
            except BaseException as error:
                resume, sent = self._steps.throw, error


UNLIMITED = CpuBudget(None)
