"""A share of this node's processor time, spent by measuring what each piece of work took."""

from collections.abc import Awaitable, Callable, Generator
from math import ceil
from time import thread_time
from typing import Any, Generic, ParamSpec, TypeVar

from tiltyard_protocol.refusal import Refusal
from tiltyard_server.limits.token_bucket import Allowance
from tiltyard_server.monitoring.meters import CountedLimit, meters

T = TypeVar("T")
P = ParamSpec("P")

# How many seconds' worth can be saved up.
SAVED_SECONDS = 10


class OverLimit(Refusal):
    def __init__(self, limit: CountedLimit, what: str, seconds: float = 1) -> None:
        self.seconds = ceil(seconds)
        super().__init__("busy", f"{what}; try again in {self.seconds} s")
        meters.limits[limit] += 1


class Budget:
    __slots__ = ("_seconds",)

    def __init__(self, share: float | None) -> None:
        """With no `share` it is unlimited, and measures nothing."""
        self._seconds = Allowance(share, share * SAVED_SECONDS) if share else None

    @property
    def is_full(self) -> bool:
        return not self._seconds or self._seconds.is_full

    @property
    def is_spent(self) -> bool:
        return bool(self._seconds and self._seconds.seconds_until(0))

    @property
    def is_overdrawn(self) -> bool:
        """Whether spending has gone on long after it was refused."""
        return bool(self._seconds and self._seconds.seconds_until(0) > SAVED_SECONDS)

    def admit(self) -> None:
        if self._seconds and (wait := self._seconds.seconds_until(0)):
            raise OverLimit("work_milliseconds", "this address has used its share of the server", wait)

    def charge(self, seconds: float) -> None:
        if self._seconds:
            self._seconds.spend(seconds)

    def call(self, work: Callable[..., T], *arguments: Any) -> T:
        began = thread_time()
        try:
            return work(*arguments)
        finally:
            self.charge(thread_time() - began)

    def paying(self, work: Callable[P, Awaitable[T]]) -> Callable[P, Awaitable[T]]:
        """`work`, refused if the budget is in debt when its turn comes, and otherwise charged to it."""
        if not self._seconds:
            return work

        async def paid(*arguments: P.args, **options: P.kwargs) -> T:
            self.admit()
            return await _Paid(work(*arguments, **options), self)

        return paid


class _Paid(Generic[T]):
    """Charges each stretch between two waits, so that nobody pays for what ran meanwhile."""

    def __init__(self, work: Awaitable[T], budget: Budget) -> None:
        self._steps = work.__await__()
        self._budget = budget

    def __await__(self) -> Generator[Any, Any, T]:
        resume: Callable[[Any], Any] = self._steps.send
        given: Any = None
        while True:
            try:
                awaited = self._budget.call(resume, given)
            except StopIteration as done:
                result: T = done.value
                return result
            try:
                resume, given = self._steps.send, (yield awaited)
            except BaseException as error:
                resume, given = self._steps.throw, error


UNLIMITED = Budget(None)
