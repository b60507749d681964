"""Plays scenarios, and compares what comes out with what they expect."""

from collections.abc import Iterator
from math import isclose
from typing import Any

import msgspec

from tiltyard_content.faults import Fault, InvalidPack, unknown
from tiltyard_content.schema.effects import ModifyResource
from tiltyard_content.schema.scenarios import Expectations, Scenario, Step
from tiltyard_engine.commands import step as send
from tiltyard_engine.errors import Rejection
from tiltyard_engine.game import Game
from tiltyard_engine.moves import sources
from tiltyard_engine.rules import ENTITY_FIELDS, Rules
from tiltyard_engine.scenarios.commands import Command, command_of
from tiltyard_engine.scenarios.failure import failure, within
from tiltyard_engine.scenarios.naming import names_of, shown
from tiltyard_engine.scenarios.setups import set_up
from tiltyard_engine.staging import arrange, evaluate
from tiltyard_engine.state import ACTORS, SYSTEM, TABLE, Entity, State

# A fault of content or a malformed command counts as the expected refusal only when it is named.
_ORDINARY_REFUSALS = ("illegal", "forbidden")


def run_scenarios(rules: Rules, only: str = "") -> dict[str, list[Fault]]:
    """The faults of each scenario whose id holds `only`: none if it passed. Paths start at the `Pack`."""
    by_id = {scenario.scenario_id: scenario for scenario in rules.pack.scenarios}
    models = {scenario.like for scenario in rules.pack.scenarios}
    results: dict[str, list[Fault]] = {}
    for index, scenario in enumerate(rules.pack.scenarios):
        if only in scenario.scenario_id:
            results[scenario.scenario_id] = []
            try:
                with within("scenarios", index):
                    _play(*set_up(rules, scenario, by_id), scenario)
                    if not _expects_something(scenario) and scenario.scenario_id not in models:
                        raise failure("this scenario expects nothing")
            except InvalidPack as error:
                results[scenario.scenario_id] = error.faults
    return results


def _expects_something(scenario: Scenario) -> bool:
    return bool(scenario.expect) or any(step.expect or step.refused for step in scenario.steps)


def _play(rules: Rules, state: State, scenario: Scenario) -> None:
    for index, step in enumerate(scenario.steps):
        with within("steps", index):
            if step.set:
                state = arrange(rules, state, list(_settings(state, step)))
            if step.effects:
                with within("effects"):
                    state = arrange(rules, state, step.effects)
            for _ in range(step.times):
                if command := command_of(Game(rules, state), step):
                    state = _send(rules, state, command, step)
            _compare(rules, state, step.expect)
    _compare(rules, state, scenario.expect)


def _settings(state: State, step: Step) -> Iterator[ModifyResource]:
    actors = [*state[ACTORS].members, TABLE]
    for actor, values in step.set.items():
        if actor not in actors:
            raise failure(unknown("actor", actor, actors), "set", actor)
        for name, value in values.items():
            if name not in state[actor].resources:
                raise failure(
                    unknown(f"resource of {actor}", name, state[actor].resources), "set", actor, name
                )
            yield ModifyResource(
                target=repr(actor), target_resource=name, amount=value, operation="Set", channel=None
            )


def _send(rules: Rules, state: State, command: Command, step: Step) -> State:
    what = f"{command.type} by {command.seat.lstrip('$')}"
    try:
        after, _ = send(rules, state, *command, record=False)
    except Rejection as rejection:
        if not _is_expected(rejection, step.refused):
            wanted = f", not for {step.refused!r}" if isinstance(step.refused, str) else ""
            reason = f"{rejection.code}: {rejection.message}{_holdings(Game(rules, state), command)}"
            raise failure(f"{what} was refused as {reason}{wanted}") from None
        return send(rules, state, SYSTEM, "STALL", {}, record=False)[0] if rejection.stalls else state
    if step.refused:
        raise failure(f"{what} was accepted", "refused")
    return after


def _holdings(game: Game, command: Command) -> str:
    if command.type not in ENTITY_FIELDS:
        return ""
    held = [entity for entity, _ in sources(game, command.seat, command.type)]
    return f" (it has {_text(shown(game, held))})"


def _is_expected(rejection: Rejection, refused: bool | str) -> bool:
    if refused and isinstance(refused, str):
        return refused == rejection.code or refused.casefold() in rejection.message.casefold()
    return bool(refused) and rejection.code in _ORDINARY_REFUSALS


def _compare(rules: Rules, state: State, expectations: Expectations) -> None:
    game, messages = Game(rules, state), []
    for formula, expected in expectations.items():
        try:
            actual = evaluate(rules, state, formula)
        except InvalidPack as error:
            messages += [f"{formula}: {fault.message}" for fault in error.faults]
        except Rejection as rejection:
            messages.append(f"{formula}: {rejection.message}")
        else:
            if not _matches(game, actual, expected):
                messages.append(f"{formula} is {_text(shown(game, actual))}, expected {_text(expected)}")
    if messages:
        raise InvalidPack([Fault(("expect",), message) for message in messages])


def _matches(game: Game, actual: Any, expected: Any) -> bool:
    if isinstance(actual, list) and isinstance(expected, list):
        return len(actual) == len(expected) and all(map(_matches, [game] * len(actual), actual, expected))
    if isinstance(actual, float) and isinstance(expected, int | float):
        return isclose(actual, expected, rel_tol=0, abs_tol=1e-9)
    is_entity = isinstance(actual, str) and isinstance(game.rows.get(actual), Entity)
    return bool(actual == expected) or (is_entity and expected in names_of(game, actual))


def _text(value: Any) -> str:
    return msgspec.json.encode(value).decode()
