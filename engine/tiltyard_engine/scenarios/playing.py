"""Plays scenarios, and compares what comes out with what they expect."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import isclose

import msgspec

from tiltyard_content.faults import Fault, InvalidPack, describe_unknown
from tiltyard_content.schema.effects import Effect, ModifyResource
from tiltyard_content.schema.scenarios import Expectations, Scenario, Step, ViewerExpectations
from tiltyard_engine.battle.moves import actions_of_type
from tiltyard_engine.kernel.transaction import FaultListener, Transaction
from tiltyard_engine.model.errors import Rejection
from tiltyard_engine.model.references import Ref
from tiltyard_engine.model.rows import Entity
from tiltyard_engine.model.rules import ENTITY_FIELDS, Rules
from tiltyard_engine.model.state import ACTORS, SYSTEM, TABLE, State
from tiltyard_engine.play.commands import step as send
from tiltyard_engine.scenarios.commands import StepCommand, command_of
from tiltyard_engine.scenarios.failure import failure, within
from tiltyard_engine.scenarios.naming import entities_named, names_of, with_names
from tiltyard_engine.scenarios.setups import set_up
from tiltyard_engine.scenarios.staging import evaluate, run_effects
from tiltyard_engine.scenarios.tracing import Tracer
from tiltyard_engine.scenarios.viewers import Viewers
from tiltyard_protocol.commands import STALL

# A fault of content or a malformed command counts as the expected refusal only when it is named.
_ORDINARY_REFUSALS = ("illegal", "forbidden")
_MAX_CAUSES = 3


def run_scenarios(
    rules: Rules, only: str = "", on_fault: FaultListener | None = None
) -> dict[str, list[Fault]]:
    """The faults of each scenario whose id holds `only`: none if it passed. Paths start at the `Pack`."""
    by_id = {scenario.scenario_id: scenario for scenario in rules.pack.scenarios}
    models = {scenario.like for scenario in rules.pack.scenarios}
    results: dict[str, list[Fault]] = {}
    for index, scenario in enumerate(rules.pack.scenarios):
        if only in scenario.scenario_id:
            results[scenario.scenario_id] = _faults_of(
                rules, index, by_id, scenario.scenario_id in models, on_fault
            )
    return results


def _faults_of(
    rules: Rules,
    index: int,
    by_id: dict[str, Scenario],
    is_base_of_another: bool,
    on_fault: FaultListener | None,
) -> list[Fault]:
    scenario = rules.pack.scenarios[index]
    listing_faults: list[str] = []
    try:
        with within("scenarios", index):
            play_scenario(rules, scenario, by_id, listing_faults.append)
            if not _expects_something(scenario) and not is_base_of_another:
                raise failure("this scenario expects nothing")
    except InvalidPack as error:
        # A move that a fault kept off the list is the likeliest cause of whatever went wrong.
        said = " ".join(fault.message for fault in error.faults)
        causes = [cause for cause in dict.fromkeys(listing_faults) if cause not in said][:_MAX_CAUSES]
        note = "".join(f"; a move was not offered, since {cause}" for cause in causes)
        return [Fault(fault.path, fault.message + note) for fault in error.faults]
    if on_fault and not any(step.refused for step in scenario.steps):
        for fault in listing_faults:
            on_fault(fault)
    return []


def _expects_something(scenario: Scenario) -> bool:
    parts: list[Scenario | Step] = [scenario, *scenario.steps]
    of_viewers = any(one != ViewerExpectations() for part in parts for one in part.viewers.values())
    return of_viewers or any(part.expect for part in parts) or any(step.refused for step in scenario.steps)


def play_scenario(
    rules: Rules, scenario: Scenario, by_id: dict[str, Scenario], on_fault: FaultListener
) -> State:
    """Return its last state, or raise `InvalidPack`. A fault in the set-up may be a `Rejection`."""
    tracer = rules.observer if isinstance(rules.observer, Tracer) else None
    if tracer:
        tracer.begin_scenario(scenario.scenario_id)
    rules, state = set_up(rules, scenario, by_id, on_fault)
    has_viewers = scenario.viewers or any(step.viewers for step in scenario.steps)
    game = _Game(rules, state, on_fault, tracer, Viewers(rules, state) if has_viewers else None)
    game.reach(state)
    for index, step in enumerate(scenario.steps):
        with within("steps", index):
            game.take_step(f"steps[{index}]", step)
    game.check(scenario, 0)
    return game.state


@dataclass
class _Game:
    rules: Rules
    state: State
    on_fault: FaultListener
    tracer: Tracer | None
    # Frames are made only for a scenario that expects something of its viewers.
    viewers: Viewers | None

    def take_step(self, label: str, step: Step) -> None:
        first_update = len(self.viewers.updates) if self.viewers else 0
        if step.set:
            self._run_effects(f"{label}.set", list(_settings(self.state, step)))
        if step.effects:
            with within("effects"):
                self._run_effects(f"{label}.effects", step.effects)
        for _ in range(step.times):
            tx = Transaction(self.rules, self.state, on_fault=self.on_fault)
            if command := command_of(tx, step):
                self._send(label, tx, command, step)
        self.check(step, first_update)

    def check(self, expecting: Step | Scenario, first_update: int) -> None:
        _compare(self.rules, self.state, expecting.expect)
        if self.viewers:
            self.viewers.check(Transaction(self.rules, self.state), expecting.viewers, first_update)

    def reach(self, state: State) -> None:
        self.state = state
        if self.tracer:
            self.tracer.end(Transaction(self.rules, state))

    def _begin(self, title: str) -> None:
        if self.tracer:
            self.tracer.begin(title, self.state)

    def _run_effects(self, label: str, effects: Sequence[Effect]) -> None:
        self._begin(label)
        on_frames = self.viewers.advance if self.viewers else None
        self.rules, state = run_effects(self.rules, self.state, effects, self.on_fault, on_frames)
        self.reach(state)

    def _send(self, label: str, tx: Transaction, command: StepCommand, step: Step) -> None:
        what = f"{command.type} by {command.seat.lstrip('$')}"
        try:
            self._apply(f"{label}: {what}", command)
        except Rejection as rejection:
            if self.tracer:
                self.tracer.refused(rejection.detail)
            reason = f"{rejection.detail}{_what_sender_holds(tx, command, step)}"
            if not _is_expected(rejection, reason, step.refused):
                wanted = f", not for {step.refused!r}" if isinstance(step.refused, str) else ""
                raise failure(f"{what} was refused as {rejection.code}: {reason}{wanted}") from None
            if rejection.stalls:
                self._apply(f"{label}: the encounter stalls", StepCommand(SYSTEM, STALL, {}))
        else:
            if step.refused:
                raise failure(f"{what} was accepted", "refused")

    def _apply(self, title: str, command: StepCommand) -> None:
        self._begin(title)
        state, frames = send(self.rules, self.state, *command, self.viewers is not None, self.on_fault)
        if self.viewers:
            self.viewers.advance(frames)
        self.reach(state)


def _settings(state: State, step: Step) -> Iterator[ModifyResource]:
    actors = [*state[ACTORS].members, TABLE]
    for actor, values in step.set.items():
        if actor not in actors:
            raise failure(describe_unknown("actor", actor, actors), "set", actor)
        for name, value in values.items():
            if name not in state[actor].resources:
                raise failure(
                    describe_unknown(f"resource of {actor}", name, state[actor].resources), "set", actor, name
                )
            yield ModifyResource(
                target=f"actor({actor!r})", target_resource=name, amount=value, operation="Set", channel=None
            )


def _what_sender_holds(tx: Transaction, command: StepCommand, step: Step) -> str:
    if command.type not in ENTITY_FIELDS:
        return ""
    actor = command.payload["actorId"] if command.payload.get("actorId") in tx.actors else command.seat
    held = [entity for entity, _ in actions_of_type(tx, actor, command.type)]
    is_elsewhere = step.play is not None and set(held).isdisjoint(entities_named(tx, command.seat, step.play))
    lack = f"; {step.play} is not in {command.seat}'s hand" if is_elsewhere else ""
    return f"{lack} (it has {_text(with_names(tx, held))})"


def _is_expected(rejection: Rejection, reason: str, refused: bool | str) -> bool:
    if refused and isinstance(refused, str):
        said = f"{rejection.message}\n{reason.partition(' (it has ')[0]}"
        return refused == rejection.code or refused.casefold() in said.casefold()
    return bool(refused) and rejection.code in _ORDINARY_REFUSALS


def _compare(rules: Rules, state: State, expectations: Expectations) -> None:
    tx, messages = Transaction(rules, state), []
    for formula, expected in expectations.items():
        try:
            actual = evaluate(rules, state, formula)
        except InvalidPack as error:
            messages += [f"{formula}: {fault.message}" for fault in error.faults]
        except Rejection as rejection:
            messages.append(f"{formula}: {rejection.detail}")
        else:
            if not _matches(tx, actual, expected):
                messages.append(f"{formula} is {_text(with_names(tx, actual))}, expected {_text(expected)}")
    if messages:
        raise InvalidPack([Fault(("expect",), message) for message in messages])


def _matches(tx: Transaction, actual: object, expected: object) -> bool:
    if isinstance(actual, list) and isinstance(expected, list):
        return len(actual) == len(expected) and all(map(_matches, [tx] * len(actual), actual, expected))
    if isinstance(actual, float) and isinstance(expected, int | float):
        return isclose(actual, expected, rel_tol=0, abs_tol=1e-9)
    if isinstance(actual, str | Ref) and isinstance(tx.rows.get(actual), Entity):
        return actual == expected or expected in names_of(tx, actual)
    return actual == expected


def _text(value: object) -> str:
    return msgspec.json.encode(value).decode()
