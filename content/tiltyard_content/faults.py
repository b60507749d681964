"""Mistakes in a pack, as the loader and the compiler report them."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from typing import NamedTuple

JsonPath = tuple[str | int, ...]


class Fault(NamedTuple):
    """`path` starts at the `Pack`, as in ("cards", 3, "effects", 0, "amount")."""

    path: JsonPath
    message: str

    def __str__(self) -> str:
        return f"{format_path(self.path)}: {self.message}"


class InvalidPack(Exception):
    def __init__(self, faults: list[Fault]) -> None:
        super().__init__("\n".join(map(str, faults)))
        self.faults = faults


def format_path(path: JsonPath) -> str:
    return "$" + "".join(f".{part}" if str(part).isidentifier() else f"[{part!r}]" for part in path)


def closest_match(word: str, known: Iterable[str]) -> str | None:
    by_lower_case = {name.lower(): name for name in sorted(known)}
    matches = get_close_matches(word.lower(), by_lower_case, n=1)
    return by_lower_case[matches[0]] if matches else None


def describe_unknown(what: str, word: str, known: Iterable[str]) -> str:
    """The message for a word that is not among `known`, with the closest one as a suggestion."""
    suggestion = closest_match(word, known)
    hint = f"; did you mean {suggestion!r}?" if suggestion else ""
    return f"unknown {what} {word!r}{hint}"


def name_first(names: Sequence[str]) -> str:
    """As in "jab and 2 more"."""
    first, *others = dict.fromkeys(names)
    return f"{first} and {len(others)} more" if others else first
