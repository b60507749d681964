"""The numbers of the entities that a viewer sees. Its cards and the stack are played in a simulation."""

from collections.abc import Callable

from tiltyard_engine.battle import stack
from tiltyard_engine.battle.moves import bind, new_move_scope, options_and_bounds
from tiltyard_engine.battle.resolution import emit_action_event, schedule_effects, take_from_hand
from tiltyard_engine.live_numbers.amounts import (
    NO_TARGET,
    Measurement,
    add_simulated,
    add_worked_out,
    seen_changes,
)
from tiltyard_engine.live_numbers.simulation import Knowledge, Simulation
from tiltyard_engine.mechanics import costs, zones
from tiltyard_engine.model.references import Key
from tiltyard_engine.model.rows import Entity, PendingAction, Scope
from tiltyard_engine.model.rules import ABILITIES, Action, Definition, EffectAmount, Formula
from tiltyard_engine.model.state import ACTORS, STACK
from tiltyard_engine.model.values import normalize_number
from tiltyard_protocol.commands import PLAY_CARD
from tiltyard_protocol.numbers import LiveNumber


def numbers_of_entities(knowledge: Knowledge) -> dict[str, dict[str, LiveNumber]]:
    """By the entity's id in the view, sorted, since the order of the rows would tell that of a deck."""
    definitions, playable = knowledge.rules.definitions, _playable(knowledge)
    described = [
        (key not in playable, row.handle, key, row)
        for key, row in knowledge.rows.items()
        if type(row) is Entity and row.zone and definitions[row.definition].numbers
    ]
    found = {}
    # The playable ones come first, in case the budget runs out.
    for _, handle, key, row in sorted(described, key=lambda one: one[:2]):
        definition = definitions[row.definition]
        if key in playable:
            numbers = _played_numbers(knowledge, playable[key], key, definition)
            numbers |= formula_numbers(knowledge, key, definition, playable[key])
        elif row.pending:
            numbers = _pending_numbers(knowledge, key, row.pending, definition)
            numbers |= formula_numbers(knowledge, row.pending.scope["self"], definition, row.owner)
        else:
            numbers = formula_numbers(knowledge, key, definition, row.owner)
        if changed := without_base_numbers(definition, numbers):
            found[handle] = changed
    return found


def formula_numbers(
    knowledge: Knowledge, entity: Key, definition: Definition, actor: str
) -> dict[str, LiveNumber]:
    scope = {"self": entity, "source": actor, "target": actor}
    named = definition.numbers.items()
    return {name: _evaluate(knowledge, one.formula, scope) for name, one in named if one.formula}


def without_base_numbers(definition: Definition, numbers: dict[str, LiveNumber]) -> dict[str, LiveNumber]:
    return {name: live for name, live in numbers.items() if live != {"value": definition.numbers[name].base}}


def amounts_of(definition: Definition) -> dict[str, EffectAmount]:
    return {name: number.amount for name, number in definition.numbers.items() if number.amount}


def _evaluate(knowledge: Knowledge, formula: Formula, scope: Scope) -> LiveNumber:
    if knowledge.work_left <= 0:
        return {}
    tx = Simulation(knowledge)
    tx.exact_frames = None
    with knowledge.simulate(tx):
        value = normalize_number(formula(tx, scope))
    return {"value": value} if tx.exact_frames is None else {}


def _playable(knowledge: Knowledge) -> dict[Key, str]:
    """The cards and abilities of the viewer and of its units, each with the actor that would play it."""
    tx, viewer = Simulation(knowledge), knowledge.viewer
    if viewer not in tx.rows[ACTORS].members or not tx.in_battle:
        return {}
    return {
        key: actor
        for actor in reversed([viewer, *tx.rows[viewer].actor.units])
        if actor == viewer or tx.rows[actor].actor.alive
        for zone in (tx.mode.spec.cards.hand, ABILITIES)
        for key in zones.contents(tx, actor, zone)
        if key in tx.rows and tx.rows[key].definition in tx.rules.actions
    }


def _played_numbers(
    knowledge: Knowledge, actor: str, entity: Key, definition: Definition
) -> dict[str, LiveNumber]:
    """As if it were played now and nobody responded, even if it cannot be played now."""
    if not amounts_of(definition):
        return {}
    action = knowledge.rules.actions[definition.key]
    scopes: list[Scope] = []
    if knowledge.work_left > 0:
        with knowledge.simulate(listing := Simulation(knowledge)):
            scopes = _scope_for_each_target(listing, actor, entity, action)
        if not scopes and not listing.has_failed:
            return _untargeted_numbers(knowledge, actor, entity, definition)
    return _measure(knowledge, definition, scopes, lambda tx, scope: _play(tx, action, scope))


def _untargeted_numbers(
    knowledge: Knowledge, actor: str, entity: Key, definition: Definition
) -> dict[str, LiveNumber]:
    """Of an action that has no target now. An amount that depends on its target keeps its base number."""
    action = knowledge.rules.actions[definition.key]
    if not all(parameter.is_target for parameter in action.parameters):
        return {}
    scope: Scope = {"self": entity, "source": actor, "target": NO_TARGET, "targets": [NO_TARGET]}
    with knowledge.simulate(tx := Simulation(knowledge)):
        scope["paid"] = costs.price_of(tx, action, action.costs[0], scope | {"target": actor}).amounts
    numbers = {}
    for name, amount in () if tx.has_failed else amounts_of(definition).items():
        add_worked_out(measurement := Measurement(), knowledge, amount, scope)
        if number := measurement.to_wire():
            numbers[name] = number
    return numbers


def _pending_numbers(
    knowledge: Knowledge, entity: Key, pending: PendingAction, definition: Definition
) -> dict[str, LiveNumber]:
    """As if it resolved now. Another pending action may resolve first, and change it."""
    if not amounts_of(definition):
        return {}

    def resolve(tx: Simulation, scope: Scope) -> None:
        if len(tx.members(STACK)) > 1:
            tx.note_guess()
        stack.resolve(tx, entity)
        tx.run_tasks()

    return _measure(knowledge, definition, [pending.scope], resolve)


def _measure(
    knowledge: Knowledge,
    definition: Definition,
    scopes: list[Scope],
    run: Callable[[Simulation, Scope], None],
) -> dict[str, LiveNumber]:
    """The definition's amounts, from one simulation for each scope."""
    amounts = amounts_of(definition)
    measurements = {name: Measurement() for name in amounts}
    may_differ = any(not one.is_target for one in knowledge.rules.actions[definition.key].parameters)
    for scope in scopes:
        if knowledge.work_left <= 0:
            return dict.fromkeys(amounts, LiveNumber())
        with knowledge.simulate(tx := Simulation(knowledge)):
            run(tx, scope)
        exact = range(len(tx.frames) if tx.exact_frames is None else tx.exact_frames)
        changes = list(seen_changes(tx, knowledge.viewer, exact))
        for name, amount in amounts.items():
            measurement = Measurement()
            if not add_simulated(measurement, changes, amount):
                add_worked_out(measurement, knowledge, amount, scope)
                # Only a pipeline's result depends on what happens on the way, such as a rule that triggers.
                was_guessed = tx.exact_frames is not None or tx.choices
                measurement.is_estimate |= bool(
                    was_guessed and amount.pipeline and not amount.is_left_to_chance
                )
            measurements[name].add(measurement, may_differ)
    return {name: measurement.to_wire() for name, measurement in measurements.items()}


def _scope_for_each_target(tx: Simulation, actor: str, entity: Key, action: Action) -> list[Scope]:
    """An action that needs several targets gets the first of the others beside each. Any other parameter is
    tried with its first option and its last, which shows whether a number depends on it."""
    scopes = [new_move_scope(tx, actor, entity)]
    for parameter in action.parameters:
        so_far, scopes = scopes, []
        for scope in so_far:
            _, options, minimum, _ = options_and_bounds(tx, parameter, scope)
            if not options and parameter.bounds and not minimum:
                bind(scope, parameter, [])
                scopes.append(scope)
            for option in options if parameter.is_target else dict.fromkeys(options[:1] + options[-1:]):
                tx.charge(len(options))
                others = [other for other in options if other != option]
                bind(bound := dict(scope), parameter, [option, *others[: max(minimum - 1, 0)]])
                scopes.append(bound)
    return scopes


def _play(tx: Simulation, action: Action, scope: Scope) -> None:
    """It leaves `paid` in the scope."""
    prices = [costs.price_of(tx, action, cost, scope) for cost in action.costs]
    affordable = [price for price in prices if not costs.why_unaffordable(tx, price, scope["source"])]
    scope["paid"] = prices[0].amounts
    if affordable:
        costs.pay(tx, affordable[0], scope)
    if action.type == PLAY_CARD:
        take_from_hand(tx, action, scope)
    emit_action_event(tx, "action.played", action, scope)
    schedule_effects(tx, action, dict(scope))
    tx.run_tasks()
