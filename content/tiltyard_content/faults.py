"""Mistakes in a pack, as the loader and the compiler report them."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from typing import NamedTuple
from unicodedata import normalize

JsonPath = tuple[str | int, ...]

MAX_SUGGESTIONS = 20
# How like a known name a word must be to count as a slip of it, where any other word is allowed.
SLIP_LIKENESS = 0.8


class Taker(NamedTuple):
    """A definition that has a trait, such as "card:jab" at ("cards", 3)."""

    name: str
    path: JsonPath


class Fault(NamedTuple):
    """`path` starts at the `Pack`, as in ("cards", 3, "effects", 0, "amount")."""

    path: JsonPath
    message: str
    # For a fault in a trait: the definitions with which it arises.
    takers: tuple[Taker, ...] = ()

    def __str__(self) -> str:
        note = f" (taken by {name_first([one.name for one in self.takers])})" if self.takers else ""
        return f"{format_path(self.path)}: {self.message}{note}"


class InvalidPack(Exception):
    def __init__(self, faults: list[Fault]) -> None:
        super().__init__("\n".join(map(str, faults)))
        self.faults = faults


def format_path(path: JsonPath) -> str:
    return "$" + "".join(f".{part}" if str(part).isidentifier() else f"[{part!r}]" for part in path)


def closest_match(word: str, known: Iterable[str], likeness: float = 0.6) -> str | None:
    by_plain_form = {_plain_form(name): name for name in sorted(known)}
    matches = get_close_matches(_plain_form(word), by_plain_form, n=1, cutoff=likeness)
    return by_plain_form[matches[0]] if matches else None


def _plain_form(word: str) -> str:
    """In lower case, and with usual letters for the full-width ones of East Asian keyboards."""
    return normalize("NFKC", word).lower()


def describe_unknown(what: str, word: str, known: Iterable[str]) -> str:
    """The message for a word that is not among `known`, with the closest one as a suggestion."""
    suggestion = closest_match(word, known)
    hint = f"; did you mean {suggestion!r}?" if suggestion else ""
    return f"unknown {what} {word!r}{hint}"


class UnknownWords:
    """Describes many of them. A suggestion reads all known words, so only the first few words get one."""

    def __init__(self) -> None:
        self._messages: dict[tuple[str, str], str] = {}

    def describe(self, what: str, word: str, known: Iterable[str]) -> str:
        if (what, word) not in self._messages:
            is_early = len(self._messages) < MAX_SUGGESTIONS
            self._messages[what, word] = describe_unknown(what, word, known if is_early else ())
        return self._messages[what, word]


def name_first(names: Sequence[str]) -> str:
    """As in "jab and 2 more"."""
    first, *others = dict.fromkeys(names)
    return f"{first} and {len(others)} more" if others else first
