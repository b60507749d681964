"""A place in a pack while it is compiled, and what a formula can read there."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from keyword import iskeyword
from typing import NamedTuple

from tiltyard_content import schema
from tiltyard_content.faults import Fault, JsonPath, Taker, format_path
from tiltyard_content.schema.base import Formula as Source
from tiltyard_content.schema.base import Spec
from tiltyard_content.schema.modes import DEFAULT_ZONES
from tiltyard_engine.compiler.formula import results, types, vocabulary
from tiltyard_engine.compiler.formula.library import FormulaLibrary
from tiltyard_engine.compiler.formula.noting import NotingTranslator
from tiltyard_engine.compiler.formula.parsing import MAX_FORMULA_LENGTH, BadFormula, listed_texts
from tiltyard_engine.compiler.formula.results import Result
from tiltyard_engine.compiler.formula.running import with_checks
from tiltyard_engine.compiler.formula.translation import Expression, FormulaContext, Translation, Translator
from tiltyard_engine.compiler.formula.types import Type
from tiltyard_engine.model.checking import CheckContext, Checker
from tiltyard_engine.model.rules import OPEN_ZONE, EffectAmount, Formula, Pipeline, Rules, Step
from tiltyard_engine.model.values import MAX_NUMBER, Number

MIN_TO_MAX = "min runs from 0 to max, which is 1 unless it is given"
_DEFAULT_VARIABLES = {"self": types.ENTITY, "source": types.ACTOR, "target": types.ACTOR}
_RESERVED = {
    *_DEFAULT_VARIABLES,
    *vocabulary.NAMES,
    *vocabulary.KEYED_NAMES,
    "event",
    "targets",
    "paid",
    "values",
    "resources",
}
_UNREADABLE = Translation(Expression("0", types.NEVER), [], frozenset())


class CompiledFormula(NamedTuple):
    run: Formula
    # Of its value; for a selector, of its items.
    type: Type
    reads: frozenset[str]
    # What it is translated to, so that equal formulas can be told.
    python: str = ""


class Compiler(Checker):
    def __init__(self, rules: Rules, max_formula_length: int = MAX_FORMULA_LENGTH) -> None:
        super().__init__(rules)
        assert isinstance(rules.formulas, FormulaLibrary)
        self.formulas = rules.formulas
        self.max_formula_length = max_formula_length
        # Wrong types. They stop a publication but not a stored revision, so `all_faults` leaves them out.
        self.type_faults: list[Fault] = []
        # For each stat, the stats that its formulas read, each with one place where they do.
        self.stat_dependencies: dict[str, dict[str, JsonPath]] = {}
        self.traits = {trait.trait_id: trait for trait in rules.pack.traits}
        self.trait_paths = {trait.trait_id: ("traits", index) for index, trait in enumerate(self.pack.traits)}
        # For each trait, the values that it reads from those that take it, each with one place where it does.
        self.values_wanted: defaultdict[str, dict[str, JsonPath]] = defaultdict(dict)
        # For a fault in a trait, the definitions with which it arises.
        self.takers: defaultdict[Fault, list[Taker]] = defaultdict(list)

    @property
    def pack(self) -> schema.Pack:
        return self.rules.pack

    def known_ids(self, kind: str) -> set[str]:
        """Unlike `names`, this is complete from the start."""
        return self.ids_by_kind[kind]

    @cached_property
    def ids_by_kind(self) -> dict[str, set[str]]:
        pack = self.pack
        lists: dict[str, Iterable[Spec]] = {
            "resource": pack.resources,
            "status": pack.statuses,
            "card": pack.cards,
            "relic": pack.relics,
            "ability": pack.abilities,
            "card or ability": pack.cards + pack.abilities,
            "actor": pack.entities,
            "macro": pack.macros,
            "phase": [phase for mode in pack.modes for phase in mode.phases],
            OPEN_ZONE: [*DEFAULT_ZONES, *[zone for mode in pack.modes for zone in mode.zones]],
        }
        return {kind: set(map(schema.id_of, specs)) for kind, specs in lists.items()}

    def with_takers(self, faults: Iterable[Fault]) -> list[Fault]:
        return [one._replace(takers=tuple(self.takers.get(one, ()))) for one in faults]


@lru_cache(maxsize=1024)
def _label_of(parts: JsonPath) -> str:
    return format_path(parts)[1:]


@dataclass(slots=True)
class CompileContext(CheckContext):
    checker: Compiler
    # Names this place in stored states and in errors, as in "card:fireball.effects[0]".
    label: str = ""
    variables: Mapping[str, Type] = field(default_factory=_DEFAULT_VARIABLES.copy)
    values: Mapping[str, Number] = field(default_factory=dict)
    events: tuple[str, ...] = ()
    pool: str | None = None
    default_target: str = "target"
    # Collects the amounts of a definition whose description may name them.
    amounts: list[EffectAmount] | None = None
    # In the part of a trait that is compiled once: the trait's id.
    trait: str = ""
    # In the part that is compiled for each definition that takes it: that definition.
    taken_by: Taker | None = None

    @property
    def compiler(self) -> Compiler:
        return self.checker

    def at(self, *parts: str | int) -> CompileContext:
        return self._changed(self.path + parts, self.label + _label_of(parts), self.variables)

    def _changed(self, path: JsonPath, label: str, variables: Mapping[str, Type]) -> CompileContext:
        """Much quicker than `replace`, and a card needs dozens."""
        others = self.values, self.events, self.pool, self.default_target, self.amounts, self.trait
        return CompileContext(
            self.checker, path, label, variables, *others, self.taken_by, silent=self.silent
        )

    def fault(self, message: str) -> None:
        self._add(self.compiler.faults, message)

    def type_fault(self, message: str) -> None:
        self._add(self.compiler.type_faults, f"wrong type: {message}")

    def _add(self, faults: list[Fault], message: str) -> None:
        if not self.silent:
            faults.append(Fault(self.path, message))
            if self.taken_by:
                self.compiler.takers[faults[-1]].append(self.taken_by)

    def with_variables(self, variables: Mapping[str, Type]) -> CompileContext:
        return self._changed(self.path, self.label, {**self.variables, **variables}) if variables else self

    def refer_to_listed(self, kind: str, source: Source | None) -> None:
        """Check the ids of a formula that is only a list of them."""
        for name in listed_texts(source) if isinstance(source, str) else ():
            self.refer(kind, name)

    def check_within(self, source: Source | None, least: Source, most: Source, message: str) -> None:
        """Report `message` if the constants among these are out of order. Formulas are not checked."""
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

    def check_length(self, source: Source) -> bool:
        if isinstance(source, str) and len(source) > (most := self.compiler.max_formula_length):
            self.fault(f"a formula may be {most} characters long; name its parts in formulas/")
            return False
        return True

    def compile(self, source: Source, result: Result, hint: str = "") -> CompiledFormula:
        if result.is_selector and not isinstance(source, str):
            self.fault("this must be a formula that gives an entity or a list")
        elif result in (results.NUMBER, results.COUNT) and type(source) is int and abs(source) <= MAX_NUMBER:
            return CompiledFormula(lambda tx, scope: source, types.NUMBER, frozenset())
        library = self.compiler.formulas
        try:
            translation = self._translate(source)
            function = library.function(translation.expression.python)
        except BadFormula as error:
            self.fault(str(error))
            translation, function = _UNREADABLE, library.function("0")
        expression = translation.expression
        given = expression.type.selected if result.is_selector else expression.type
        if isinstance(source, str) and not translation.type_errors and not given.fits(result.wanted):
            wanted = types.wanted_noun(result.wanted) + (", or a list of them," if result.is_selector else "")
            holding = (
                "a list that holds " if result.is_selector and expression.type.kinds == types.IS_LIST else ""
            )
            self.type_fault(f"`{source:.60}` gives {holding}{given}, and {wanted} is needed here{hint}")
            given = types.NEVER
        run = with_checks(function, expression.work, result, self.label)
        if observer := self.compiler.rules.observer:
            run = observer.wrap_formula(self.label, source, run)
        return CompiledFormula(run, given, translation.reads, expression.python)

    def can_read(self, source: str) -> bool:
        """Whether the text is a formula here. Nothing is reported."""
        try:
            Translator(self.compiler.formulas).translate(source, self._formula_context())
        except BadFormula:
            return False
        return True

    def _formula_context(self) -> FormulaContext:
        return FormulaContext(self.variables, self.values, self.events, self.pool, bool(self.trait))

    def _translate(self, source: Source) -> Translation:
        if not self.check_length(source):
            return _UNREADABLE
        observer = self.compiler.rules.observer
        translator = (NotingTranslator if observer and observer.notes_reads else Translator)(
            self.compiler.formulas
        )
        translation = translator.translate(source, self._formula_context())
        if translator.values_read:
            self.compiler.rules.reads.own_values.setdefault(self.path[:2], set()).update(
                translator.values_read
            )
        for name in translator.values_read if self.trait else ():
            if name in self.values:
                self.compiler.rules.own_values_read.setdefault(self.trait, set()).add(name)
            else:
                self.compiler.values_wanted[self.trait].setdefault(name, self.path)
        self.report(translator.references, translation)
        self.compiler.rules.words |= translation.reads
        return translation

    def report(self, references: Iterable[tuple[str, str]], translation: Translation) -> None:
        for kind, name in references:
            self.refer(kind, name)
        for message, _ in translation.type_errors[:1]:
            self.type_fault(message)

    @contextmanager
    def collecting_reads(self) -> Iterator[set[str]]:
        """Gives the words that the formulas compiled meanwhile read."""
        rules = self.compiler.rules
        earlier, rules.words = rules.words, set()
        yield rules.words
        earlier |= rules.words
        rules.words = earlier

    def formula(self, source: Source, result: Result = results.NUMBER) -> Formula:
        return self.compile(source, result).run

    def optional(self, source: Source | None, result: Result = results.NUMBER) -> Formula | None:
        return None if source is None else self.formula(source, result)

    def condition(self, source: Source) -> Formula | None:
        return None if source is True else self.formula(source, results.CONDITION)

    def formulas(
        self, sources: Mapping[str, Source], result: Result = results.NUMBER
    ) -> list[tuple[str, Formula]]:
        return [(name, self.at(name).formula(source, result)) for name, source in sorted(sources.items())]

    def note_amount(
        self,
        names: Iterable[str],
        source: Source,
        formula: Formula,
        pipeline: Pipeline | None = None,
        tags: frozenset[str] = frozenset(),
        resource: Formula | None = None,
    ) -> None:
        """Let a description show the amount of the effect at this place."""
        if self.amounts is not None:
            self.amounts.append(
                EffectAmount(self.label, tuple(names), source, formula, pipeline, tags, resource)
            )

    def block(self, steps: Iterable[Step]) -> str:
        if observer := self.compiler.rules.observer:
            steps = [observer.wrap_step(self.label, index, step) for index, step in enumerate(steps)]
        self.compiler.rules.blocks[self.label] = tuple(steps)
        return self.label
