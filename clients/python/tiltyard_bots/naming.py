"""Bots by name: a shipped one, or a user's `module:Class`."""

from collections.abc import Callable
from functools import partial
from pkgutil import resolve_name

from tiltyard_bots.greedy import Greedy
from tiltyard_bots.policy import Policy, RandomPolicy
from tiltyard_bots.search import Search
from tiltyard_content.faults import unknown
from tiltyard_engine import Rules

PolicyMaker = Callable[[Rules, str, int | str | None], Policy]
SHIPPED: dict[str, PolicyMaker] = {"random": RandomPolicy, "greedy": Greedy, "search": Search}


def find_policy(name: str) -> PolicyMaker:
    """`search:2000` is `search` with that budget. Raises `ValueError`."""
    head, colon, tail = name.partition(":")
    if head == "search" and tail.isdecimal():
        return partial(Search, budget=int(tail))
    if not colon:
        if name not in SHIPPED:
            raise ValueError(f"{unknown('bot', name, SHIPPED)} (use {', '.join(SHIPPED)} or module:Class)")
        return SHIPPED[name]
    try:
        found = resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise ValueError(f"cannot load the bot {name!r}: {error}") from error
    if not (isinstance(found, type) and issubclass(found, Policy)):
        raise ValueError(f"the bot {name!r} is not a subclass of tiltyard_bots.Policy")
    return found
