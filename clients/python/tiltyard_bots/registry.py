"""Finds a bot by its name: a shipped one, or a user's `module:Class`."""

from collections.abc import Callable
from functools import partial
from pkgutil import resolve_name

from tiltyard_bots.greedy import Greedy
from tiltyard_bots.policy import Policy, RandomPolicy
from tiltyard_bots.search import Search
from tiltyard_content.faults import describe_unknown
from tiltyard_engine import Rules

PolicyFactory = Callable[[Rules, str, int | str | None], Policy]
SHIPPED_POLICIES: dict[str, PolicyFactory] = {"random": RandomPolicy, "greedy": Greedy, "search": Search}


def find_policy(name: str) -> PolicyFactory:
    """`search:2000` is `search` with that budget. Raises `ValueError`."""
    prefix, colon, suffix = name.partition(":")
    if prefix == "search" and suffix.isdecimal():
        return partial(Search, budget=int(suffix))
    if not colon:
        if name not in SHIPPED_POLICIES:
            hint = f"use {', '.join(SHIPPED_POLICIES)} or module:Class"
            raise ValueError(f"{describe_unknown('bot', name, SHIPPED_POLICIES)} ({hint})")
        return SHIPPED_POLICIES[name]
    try:
        found = resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise ValueError(f"cannot load the bot {name!r}: {error}") from error
    if not (isinstance(found, type) and issubclass(found, Policy)):
        raise ValueError(f"the bot {name!r} is not a subclass of tiltyard_bots.Policy")
    return found
