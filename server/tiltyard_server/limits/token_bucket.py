"""A token bucket."""

from time import monotonic


class Allowance:
    """Starts with `most`, and regains `rate` a second. Spending may run it into debt."""

    __slots__ = ("_counted_at", "_left", "_most", "_rate")

    def __init__(self, rate: float, most: float) -> None:
        self._rate = rate
        self._most = self._left = most
        self._counted_at = monotonic()

    @property
    def is_full(self) -> bool:
        return not self.seconds_until(self._most)

    def take(self) -> bool:
        """Spend one, if there is one."""
        self._refill()
        if self._left < 1:
            return False
        self._left -= 1
        return True

    def spend(self, amount: float) -> None:
        self._refill()
        self._left -= amount

    def seconds_until(self, amount: float) -> float:
        self._refill()
        return max(0, amount - self._left) / self._rate

    def _refill(self) -> None:
        now = monotonic()
        self._left = min(self._most, self._left + (now - self._counted_at) * self._rate)
        self._counted_at = now
