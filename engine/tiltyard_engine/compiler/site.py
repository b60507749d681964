"""A place in a pack while it is compiled: where faults are reported, and what formulas can read."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from keyword import iskeyword
from types import CodeType, FunctionType
from typing import Any

from tiltyard_content import schema
from tiltyard_content.faults import Fault, JsonPath, path_text, unknown
from tiltyard_content.schema.base import Formula as Source
from tiltyard_engine.formula import vocabulary
from tiltyard_engine.formula.runtime import NAMESPACE
from tiltyard_engine.formula.translation import (
    LONGEST_FORMULA,
    BadFormula,
    Context,
    constant,
    listed_texts,
    translate,
)
from tiltyard_engine.numbers import Number
from tiltyard_engine.rules import FORMULA_NAME, Formula, Rules, Step

MIN_TO_MAX = "min runs from 0 to max, which is 1 unless it is given"
DEEPEST_FORMULA_CALLS = 12
MOST_FORMULA_CALLS = 1000
_ALWAYS_THERE = frozenset({"self", "source", "target"})
_RESERVED = {
    *_ALWAYS_THERE,
    *vocabulary.NAMES,
    *vocabulary.KEYED_NAMES,
    "event",
    "targets",
    "paid",
    "values",
    "resources",
}


class Compiler:
    """Names are checked last, so that a definition may refer to a later one."""

    def __init__(self, rules: Rules, longest_formula: int = LONGEST_FORMULA) -> None:
        self.rules = rules
        self.longest_formula = longest_formula
        self.names: defaultdict[str, set[str]] = defaultdict(set, rules.names)
        self.faults: list[Fault] = []
        self.references: list[tuple[JsonPath, str, str]] = []
        self._namespace = NAMESPACE | {"tables": {table.table_id: table.rows for table in rules.pack.tables}}
        self._code: dict[str, CodeType] = {}
        self._named = {named.formula_id: index for index, named in enumerate(rules.pack.formulas)}
        self.formula_names = frozenset(self._named)
        # How deep the calls of each named formula go; None while it is being translated.
        self._depths: dict[str, int | None] = {}
        self._deepest_call = 0
        # How many calls each named formula unfolds to, and the one being translated so far.
        self._sizes: dict[str, int] = {}
        self._calls = 0

    @property
    def pack(self) -> schema.Pack:
        return self.rules.pack

    def all_faults(self) -> list[Fault]:
        dangling = [
            Fault(path, unknown(kind, name, self.names[kind]))
            for path, kind, name in self.references
            # An unknown event is reported once, not for each of its fields.
            if name not in self.names[kind] and (self.names[kind] or not kind.startswith("field of "))
        ]
        return list(dict.fromkeys(self.faults + dangling))

    def function(self, python: str, label: str) -> Formula:
        """The label goes where a traceback shows a file, so that a failure can name its content."""
        if python not in self._code:
            self._code[python] = eval(f"lambda g, s: {python}", self._namespace).__code__
        code = self._code[python].replace(co_name=FORMULA_NAME, co_filename=label)
        return FunctionType(code, self._namespace)

    def named_formula(self, name: str) -> tuple[str, int] | None:
        if name not in self._named:
            return None
        index = self._named[name]
        spec = self.pack.formulas[index]
        if name not in self._depths:
            self._depths[name], outer = None, self._deepest_call
            outer_calls, self._calls, self._deepest_call = self._calls, 0, 0
            site = Site(self, ("formulas", index), name, variables=frozenset({"source"}))
            parameters = [p for p in spec.parameters if site.at("parameters").check_variable(p)]
            python = site.at("formula").python(spec.formula, frozenset(parameters))
            signature = ", ".join(f"v_{parameter}" for parameter in dict.fromkeys(parameters))
            self._namespace[f"named_{index}"] = eval(f"lambda g, s, {signature}: {python}", self._namespace)
            self._depths[name], self._deepest_call = self._deepest_call + 1, outer
            self._sizes[name], self._calls = self._calls + 1, outer_calls
        depth = self._depths[name]
        if depth is None:
            raise BadFormula(f"{name} calls itself, and a formula cannot recurse")
        if depth > DEEPEST_FORMULA_CALLS:
            raise BadFormula(f"formulas may call one another {DEEPEST_FORMULA_CALLS} deep")
        if self._sizes[name] > MOST_FORMULA_CALLS:
            raise BadFormula(f"{name} unfolds to more than {MOST_FORMULA_CALLS} calls of formulas")
        self._calls += self._sizes[name]
        self._deepest_call = max(self._deepest_call, depth)
        return f"named_{index}", len(spec.parameters)


@dataclass(frozen=True, slots=True)
class Site:
    compiler: Compiler
    path: JsonPath
    # Names this place in stored states and in errors, as in "card:fireball.effects[0]".
    label: str
    variables: frozenset[str] = _ALWAYS_THERE
    values: Mapping[str, Number] = field(default_factory=dict)
    events: tuple[str, ...] = ()
    pool: str | None = None
    default_target: str = "target"
    # For content that the compiler wrote itself from something that it has already checked.
    silent: bool = False

    def at(self, *parts: str | int) -> Site:
        label = self.label + path_text(parts)[1:]
        fields = self.variables, self.values, self.events, self.pool, self.default_target, self.silent
        return Site(self.compiler, self.path + parts, label, *fields)

    def knowing(self, *variables: str) -> Site:
        return replace(self, variables=self.variables.union(variables))

    def fault(self, message: str) -> None:
        if not self.silent:
            self.compiler.faults.append(Fault(self.path, message))

    def declare(self, kind: str, names: Iterable[str]) -> None:
        self.compiler.names[kind].update(names)

    def refer(self, kind: str, name: str | None) -> None:
        if name is not None and not self.silent:
            self.compiler.references.append((self.path, kind, name))

    def refer_each(self, kind: str, names: Iterable[str]) -> None:
        for index, name in enumerate(names):
            self.at(name if isinstance(names, dict) else index).refer(kind, name)

    def refer_to_listed(self, kind: str, source: Source | None) -> None:
        """Check the ids of a formula that is only a list of them."""
        for name in listed_texts(source) if isinstance(source, str) else ():
            self.refer(kind, name)

    def check_unique(self, kind: str, ids: Iterable[str | None]) -> None:
        seen = set()
        for index, name in enumerate(ids):
            if name in seen and name is not None:
                self.at(index).fault(f"duplicate {kind} {name!r}")
            seen.add(name)

    def check_within(self, source: Source | None, least: Source, most: Source, message: str) -> None:
        """What only a formula gives cannot be known until it is played."""
        known = [value for value in (least, source, most) if isinstance(value, int | float)]
        if known != sorted(known):
            self.fault(message)

    def check_variable(self, name: str) -> bool:
        if name in _RESERVED or not name.isidentifier() or iskeyword(name):
            self.fault(
                f"{name!r} cannot name a variable: it is a word of the formula language, or not one word"
            )
            return False
        return True

    def python(self, source: Source, local_names: frozenset[str] = frozenset()) -> str:
        compiler = self.compiler
        known = self.variables, self.values, self.events, self.pool, local_names, compiler.formula_names
        try:
            if not isinstance(source, str):
                return constant(source)
            if len(source) > (most := compiler.longest_formula):
                raise BadFormula(f"a formula may be {most} characters long; name its parts in formulas/")
            return translate(source, Context(self.refer, compiler.named_formula, *known))
        except BadFormula as error:
            self.fault(str(error))
            return "0"

    def formula(self, source: Source, wrapper: str = "{}") -> Formula:
        try:
            return self.compiler.function(wrapper.format(self.python(source)), self.label)
        except (SyntaxError, RecursionError, MemoryError):
            self.fault("the formula is nested too deeply")
            return self.formula(0)

    def optional(self, source: Source | None) -> Formula | None:
        return None if source is None else self.formula(source)

    def condition(self, source: Source) -> Formula | None:
        return None if source is True else self.formula(source)

    def selector(self, source: Source) -> Formula:
        """A formula whose result is a list, be it of one."""
        if not isinstance(source, str):
            self.fault("this must be a formula that gives an entity or a list")
        return self.formula(source, "as_list({})")

    def formulas(self, sources: Mapping[str, Any]) -> list[tuple[str, Formula]]:
        return [(name, self.at(name).formula(source)) for name, source in sorted(sources.items())]

    def block(self, steps: Iterable[Step]) -> str:
        self.compiler.rules.blocks[self.label] = tuple(steps)
        return self.label
