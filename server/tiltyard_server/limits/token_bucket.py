"""A token bucket, the usual rate limiter."""

from time import monotonic


class TokenBucket:
    """Starts with `capacity` tokens, and regains `rate` a second."""

    __slots__ = ("_capacity", "_rate", "_refilled_at", "_tokens")

    def __init__(self, rate: float, capacity: float) -> None:
        self._rate = rate
        self._capacity = self._tokens = capacity
        self._refilled_at = monotonic()

    @property
    def is_full(self) -> bool:
        return not self.seconds_until(self._capacity)

    def take(self) -> bool:
        """Take one token, or return False if there is none."""
        self._refill()
        if self._tokens < 1:
            return False
        self._tokens -= 1
        return True

    def spend(self, tokens: float) -> None:
        """Take them even if that leaves the bucket in debt."""
        self._refill()
        self._tokens -= tokens

    def seconds_until(self, tokens: float) -> float:
        self._refill()
        return max(0, tokens - self._tokens) / self._rate

    def _refill(self) -> None:
        now = monotonic()
        self._tokens = min(self._capacity, self._tokens + (now - self._refilled_at) * self._rate)
        self._refilled_at = now
