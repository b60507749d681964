"""Unbiased random numbers as a pure function of a seed, a stream's name and its counter."""

from collections.abc import Sequence
from hashlib import sha256, shake_256
from struct import unpack
from typing import TypeVar

T = TypeVar("T")
_SPAN = 2**64


def draw_below(seed: str, stream: str, counter: int, bounds: Sequence[int]) -> tuple[list[int], int]:
    """Return one number from 0 to below each bound, and the stream's next counter."""
    key = sha256(seed.encode()).digest()
    while True:
        digest = shake_256(key + f"{stream}:{counter}".encode()).digest(8 * len(bounds))
        counter += 1
        words = unpack(f">{len(bounds)}Q", digest)
        # Rejection sampling: a word above the last whole multiple of its bound would cause modulo bias.
        draws = [w % bound for w, bound in zip(words, bounds, strict=True) if w < _SPAN - _SPAN % bound]
        if len(draws) == len(bounds):
            return draws, counter


def pick_by_draws(items: Sequence[T], draws: Sequence[int]) -> list[T]:
    """A Fisher-Yates sample. Each draw must be below the number of items that are left."""
    left = list(items)
    taken = []
    for draw in draws:
        taken.append(left[draw])
        left[draw] = left[-1]
        left.pop()
    return taken
