"""The observer that turns what the engine does into the lines of a trace."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from tiltyard_content.schema import Pack
from tiltyard_engine.compiler.packs import compile_pack
from tiltyard_engine.kernel.attempts import RESUME_BLOCK
from tiltyard_engine.kernel.events import listening_rules
from tiltyard_engine.kernel.transaction import ENGINE_BLOCKS, Transaction
from tiltyard_engine.mechanics.costs import price_of
from tiltyard_engine.model.errors import ContentFault
from tiltyard_engine.model.observer import Compiled, Observer, StatInput
from tiltyard_engine.model.references import Key
from tiltyard_engine.model.rows import Calculation, Entity, Interruption, Scope
from tiltyard_engine.model.rules import before_key
from tiltyard_engine.model.state import PENDING_EFFECTS, State
from tiltyard_engine.scenarios.tracing import wording
from tiltyard_engine.scenarios.tracing.changes import describe_changes

T = TypeVar("T")
_OBVIOUS_FORMULAS = ("self", "source", "target", "targets")


class Tracer(Observer):
    """Run scenarios on its `rules`, and then read its `lines`."""

    notes_reads = True

    def __init__(self, pack: Pack) -> None:
        self.lines: list[str] = []
        # The rows whose changes have been written.
        self._rows: State | None = None
        # The transaction whose formulas and calculations are written. The AI and the listing of moves run
        # many that have no effect, so there is one only while a step runs.
        self._running: Transaction | None = None
        self._is_muted = False
        self._reads: dict[str, object] = {}
        # The formulas that have run since the last line, but in no step. They explain a refusal.
        self._checks: list[str] = []
        self._announced: list[Scope] = []
        # The rules that have heard an event and wait for their turn, each as holder, block and event.
        self._waiting: dict[tuple[Key, str, str], list[str]] = {}
        self._stat_inputs: dict[str, dict[Key, list[StatInput]]] = {}
        self.rules = compile_pack(pack, observer=self)
        for block, steps in ENGINE_BLOCKS.items():
            self.rules.blocks[block] = tuple(self.wrap_step(block, *pair) for pair in enumerate(steps))
        triggers = [one.triggers.values() for one in self.rules.definitions.values()]
        self._rule_blocks = {trigger.block for each in triggers for listed in each for trigger in listed}

    def begin_scenario(self, scenario_id: str) -> None:
        self.lines.append(f"Scenario {scenario_id}")
        self._waiting.clear()
        self.begin("set-up", None)

    def begin(self, title: str, state: State | None) -> None:
        """A command, or a list of a scenario's own effects."""
        self.lines.append(f"  {title}")
        self._rows, self._checks, self._announced = state, [], []

    def end(self, tx: Transaction) -> None:
        """`tx` holds the state that was reached."""
        self._write(tx)
        if PENDING_EFFECTS not in tx.rows:
            untried = [rule for rules in self._waiting.values() for rule in rules]
            self._write(tx, *_counted(f"{rule} is not tried: the encounter ended first" for rule in untried))
            self._waiting.clear()

    def refused(self, reason: str) -> None:
        self.lines += [f"    {line}" for line in (*dict.fromkeys(self._checks), f"refused: {reason}")]
        self._waiting.clear()

    def wrap_step(self, block: str, index: int, step: Compiled) -> Compiled:
        shows_formulas = block not in ENGINE_BLOCKS or block == RESUME_BLOCK

        def traced(tx: Transaction, scope: Scope) -> Any:
            self._write(tx)
            interrupted = tx.interruptions[:]
            with self._showing(tx if shows_formulas else None):
                result = step(tx, scope)
            if index == 0 and block in self._rule_blocks:
                self._rule_tried(tx, block, scope, result)
            elif interrupted and len(tx.interruptions) == len(interrupted) and block not in ENGINE_BLOCKS:
                self._write(tx, *self._describe_interference(tx, interrupted[-1], tx.interruptions[-1]))
            self._write(tx)
            return result

        return traced

    def wrap_formula(self, label: str, source: object, formula: Compiled) -> Compiled:
        if not isinstance(source, str) or source in _OBVIOUS_FORMULAS:
            return formula

        def traced(tx: Transaction, scope: Scope) -> Any:
            outer, self._reads = self._reads, {}
            try:
                value = formula(tx, scope)
            except ContentFault:
                self._formula_ran(tx, label, source, None)
                raise
            else:
                self._formula_ran(tx, label, source, value)
                return value
            finally:
                self._reads = outer

        return traced

    def note_read(self, text: str, value: T) -> T:
        self._reads[text] = value
        return value

    def event_raised(
        self,
        tx: Transaction,
        key: str,
        event: Scope,
        listening: Sequence[tuple[Key, str]],
        is_addressed: bool,
    ) -> None:
        if self._is_muted or any(event is earlier for earlier in self._announced):
            return
        self._announced.append(event)
        running = {outer.acted[-1] for outer in tx.interruptions} if key != event["name"] else set()
        verdicts = []
        for holder, row in tx.rows.items():
            is_there = type(row) is Entity and (row.zone or holder == event["entity"])
            for trigger in tx.definition(holder).triggers.get(key, ()) if is_there else ():
                rule = wording.describe_rule(tx, holder, trigger.block)
                if (holder, trigger.block) not in listening:
                    why = wording.why_not_listening(tx, holder, trigger.spec, event)
                    verdicts.append(
                        f"{rule} is not listening: {'it is not in `to`' if is_addressed else why}"
                    )
                elif (holder, trigger.block) in running:
                    verdicts.append(f"{rule} is not tried: its own effects caused this")
                elif key == event["name"]:
                    self._waiting.setdefault((holder, trigger.block, key), []).append(rule)
        if verdicts or listening:
            self._write(
                tx, wording.describe_event(tx, key, event), *[f"  {one}" for one in _counted(verdicts)]
            )

    def action_taken(self, tx: Transaction, action_key: str, scope: Scope, cost_option: str) -> None:
        action, aim = tx.rules.actions[action_key], wording.describe_aim(tx, scope)
        self._write(
            tx, f"{scope['source']} {'plays' if action_key.startswith('card:') else 'uses'} {action_key}{aim}"
        )
        # The price was worked out among those of other moves, so it is worked out again to be shown.
        for cost in action.costs:
            if cost.id == cost_option:
                with self._showing(copy := _scratch_copy(tx)):
                    price_of(copy, action, cost, scope)

    def calculated(
        self, tx: Transaction, channel: str, calculation: Calculation, tags: frozenset[str], scope: Scope
    ) -> None:
        if tx is self._running:
            self._write(
                tx, *wording.describe_calculation(_scratch_copy(tx), channel, calculation, tags, scope)
            )

    def stat_derived(self, stat: str, inputs: dict[Key, list[StatInput]]) -> None:
        self._stat_inputs[stat] = inputs

    @contextmanager
    def _showing(self, tx: Transaction | None) -> Iterator[None]:
        outer, self._running = self._running, tx
        try:
            yield
        finally:
            self._running = outer

    def _write(self, tx: Transaction, *lines: str) -> None:
        """What has changed since the last line comes first."""
        changes = describe_changes(tx, self._rows, self._stat_inputs) if self._rows else ()
        self.lines += [f"    {line}" for line in (*changes, *lines)]
        self._rows, self._checks = tx.rows.copy(), []

    def _formula_ran(self, tx: Transaction, label: str, source: str, value: object) -> None:
        """`value` is None if it failed."""
        # The AI, and the formula of a stat, may have only some of the rows.
        if type(tx.rows) is not dict or not tx.has_all_rows:
            return
        text = f"`{' '.join(source.split())}`"
        reads = {read.strip("`"): one for read, one in self._reads.items() if read != text}
        outcome = "fails" if value is None else f"is {wording.describe_value(tx, value)}"
        line = f"{label}: {text} {outcome}" + (
            f", where {wording.describe_fields(tx, reads)}" if reads else ""
        )
        if tx is self._running:
            self._write(tx, line)
        else:
            self._checks.append(line)

    def _rule_tried(self, tx: Transaction, block: str, scope: Scope, why_skipped: str) -> None:
        holder, name = scope["self"], scope["event"]["name"]
        if waiting := self._waiting.get((holder, block, name)):
            waiting.pop()
        is_early = any(one.block == block for one in tx.definition(holder).triggers.get(before_key(name), ()))
        rule, when = wording.describe_rule(tx, holder, block), f"{'before' if is_early else 'on'} {name}"
        self._write(
            tx, f"{rule} does not fire {when}: {why_skipped}" if why_skipped else f"{rule} fires {when}"
        )

    def _describe_interference(self, tx: Transaction, old: Interruption, new: Interruption) -> Iterator[str]:
        """What a step of a rule with `before` has cancelled or amended."""
        before, event = old.attempt.event, new.attempt.event
        if changed := {name: value for name, value in event.items() if value != before.get(name)}:
            yield f"{event['name']} is amended: {wording.describe_fields(tx, changed)}"
        if new.is_cancelled and not old.is_cancelled:
            yield f"{event['name']} is cancelled"
            self._is_muted = True
            listening = listening_rules(_scratch_copy(tx), before_key(event["name"]), event)
            self._is_muted = False
            for trigger, holder in listening:
                if (holder, trigger.block) not in (*new.acted, *new.passed):
                    yield f"  {wording.describe_rule(tx, holder, trigger.block)} is not tried"


def _scratch_copy(tx: Transaction) -> Transaction:
    """For the trace's own questions, whose work the command must not pay for."""
    copy = Transaction(tx.rules, tx.rows)
    copy.lift_limits()
    return copy


def _counted(lines: Iterable[str]) -> list[str]:
    return [line if count == 1 else f"{line} ({count} times)" for line, count in Counter(lines).items()]
