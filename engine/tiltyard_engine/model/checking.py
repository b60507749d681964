"""Checks the names that content or a command refers to, and reports each fault with its path."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Self

from tiltyard_content.faults import Fault, JsonPath, UnknownWords
from tiltyard_engine.model.rules import Rules


class Checker:
    """Collects faults. Names are checked last, so that a definition may refer to a later one."""

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.names: defaultdict[str, set[str]] = defaultdict(set, rules.names)
        self.faults: list[Fault] = []
        self.references: list[tuple[JsonPath, str, str]] = []

    def all_faults(self) -> list[Fault]:
        unknown = UnknownWords()
        dangling = [
            Fault(path, unknown.describe(kind, name, self.names[kind]))
            for path, kind, name in self.references
            # An unknown event is reported once, not for each of its fields.
            if name not in self.names[kind] and (self.names[kind] or not kind.startswith("field of "))
        ]
        return list(dict.fromkeys(self.faults + dangling))


# Never changed, but a frozen one is much slower to make, and each card needs dozens.
@dataclass(slots=True)
class CheckContext:
    """One place in the JSON that is being checked."""

    checker: Checker
    path: JsonPath
    # Reports nothing. For content that the compiler wrote itself from something that it has already checked.
    silent: bool = field(default=False, kw_only=True)

    def at(self, *parts: str | int) -> Self:
        return replace(self, path=self.path + parts)

    def fault(self, message: str) -> None:
        if not self.silent:
            self.checker.faults.append(Fault(self.path, message))

    def declare(self, kind: str, names: Iterable[str]) -> None:
        self.checker.names[kind].update(names)

    def refer(self, kind: str, name: str | None) -> None:
        if name is not None and not self.silent:
            self.checker.references.append((self.path, kind, name))

    def refer_each(self, kind: str, names: Iterable[str]) -> None:
        for index, name in enumerate(names):
            self.at(name if isinstance(names, dict) else index).refer(kind, name)

    def check_unique(self, kind: str, ids: Iterable[str | None]) -> None:
        seen = set()
        for index, name in enumerate(ids):
            if name in seen and name is not None:
                self.at(index).fault(f"duplicate {kind} {name!r}")
            seen.add(name)
