"""Lets a designer's tools watch a game from the inside. It sees every secret, so no served game has one."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from tiltyard_engine.model.references import Key
from tiltyard_engine.model.rows import Calculation, Scope
from tiltyard_engine.model.values import Number

T = TypeVar("T")
# A compiled step or formula. Its first argument, like each `tx` here, is the `Transaction`.
Compiled = Callable[[Any, Scope], Any]
StatInput = tuple[int, str, Number, str]
"""An influence on a stat: its negated priority, its definition, its value and its bucket."""


class Observer:
    """Give one to `compile_pack`. Steps and formulas are wrapped as they are compiled, so rules that have no
    observer run the plain ones. An observer must change nothing, and charge no work."""

    # Whether formulas are compiled to call `note_read`.
    notes_reads = False

    def wrap_step(self, block: str, index: int, step: Compiled) -> Compiled:
        return step

    def wrap_formula(self, label: str, source: object, formula: Compiled) -> Compiled:
        return formula

    def note_read(self, text: str, value: T) -> T:
        """A part of the running formula has this value, which must be returned."""
        return value

    def event_raised(
        self, tx: Any, key: str, event: Scope, listening: Sequence[tuple[Key, str]], is_addressed: bool
    ) -> None:
        """`listening` has the holder and the block of each rule that hears it. For rules with `before`, one
        event comes again after each that has fired."""

    def action_taken(self, tx: Any, action_key: str, scope: Scope, cost_option: str) -> None:
        """Nothing has been paid yet."""

    def calculated(
        self, tx: Any, channel: str, calculation: Calculation, tags: frozenset[str], scope: Scope
    ) -> None:
        """Costs are calculated whenever moves are listed, too."""

    def stat_derived(self, stat: str, inputs: dict[Key, list[StatInput]]) -> None:
        """`inputs` has every entity whose stat is under an influence."""
