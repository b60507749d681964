"""What the published intents will do, and what ending the turn will cost, if the players do nothing more."""

from collections import defaultdict
from typing import cast

from tiltyard_engine.battle.moves import actions_of_type
from tiltyard_engine.live_numbers.amounts import (
    Change,
    Measurement,
    add_simulated,
    add_worked_out,
    seen_changes,
    seen_frames,
)
from tiltyard_engine.live_numbers.entities import amounts_of, formula_numbers, without_base_numbers
from tiltyard_engine.live_numbers.passive_play import PassivePlay
from tiltyard_engine.live_numbers.simulation import Knowledge, Simulation, SimulationWithoutDefeat
from tiltyard_engine.model.references import Key
from tiltyard_engine.model.rows import Intent
from tiltyard_engine.model.state import STACK, commander_of
from tiltyard_engine.model.values import Number, normalize_number
from tiltyard_engine.play.legality import passing_commands
from tiltyard_protocol.commands import END_TURN, EXECUTE_ACTION
from tiltyard_protocol.frames import ActionTaken, ActorCameOrFell
from tiltyard_protocol.numbers import Hit, IntentForecast, LiveNumber, Numbers, TurnForecast

_ACTIONS = "card.played", "action.taken"
_NOT_EFFECTS = "regeneration", "cost", "refund"


def forecast(knowledge: Knowledge) -> Numbers:
    tx, viewer = SimulationWithoutDefeat(knowledge), knowledge.viewer
    if not tx.in_battle:
        return {}
    intents = {actor: intent for actor in tx.actors if (intent := tx.rows[actor].actor.intent)}
    can_end_turn = _can_end_turn(tx, knowledge)
    if not (intents or can_end_turn):
        return {}
    queue = tx.flow.queue
    play = PassivePlay(tx, tx.flow.active if can_end_turn else None, set(intents))
    with knowledge.simulate(tx):
        play.run()

    numbers: Numbers = {}
    if can_end_turn:
        numbers["endTurn"] = _turn_forecast(tx, viewer, play.frames_until_next_turn)
    turns = play.first_turns()
    coming = [actor for actor in dict.fromkeys(play.later_turns()) if actor in queue]
    if coming != [actor for actor in dict.fromkeys(queue) if actor in coming]:
        numbers["turnOrder"] = coming
    for order, actor in enumerate(dict.fromkeys([*turns, *intents]), 1):
        shown = _intent_forecast(knowledge, tx, actor, intents[actor], turns.get(actor))
        numbers.setdefault("intents", {})[actor] = {"order": order, **shown}
    return numbers


def _can_end_turn(tx: Simulation, knowledge: Knowledge) -> bool:
    flow = tx.flow
    is_own_turn = commander_of(tx.rows, flow.active) == knowledge.viewer and not (
        flow.next_phase or tx.rows[knowledge.viewer].actor.automatic
    )
    return (
        is_own_turn and not (knowledge.is_choosing or tx.members(STACK)) and END_TURN in passing_commands(tx)
    )


def _turn_forecast(tx: Simulation, viewer: str, frame_count: int | None) -> TurnForecast:
    """With no `frame_count`, the seat's next turn was not reached."""
    span = range(len(tx.frames) if frame_count is None else frame_count)
    sums: defaultdict[str, defaultdict[str, Number]] = defaultdict(lambda: defaultdict(int))
    for change in seen_changes(tx, viewer, span):
        frame = change.frame
        if frame["reason"] not in _NOT_EFFECTS and "field" not in frame and change.target_id in tx.actors:
            sums[change.target_id][frame["resourceId"]] += frame["after"] - frame["before"]
    defeats = [frame for _, frame in seen_frames(tx, viewer, span) if frame["type"] == "actor.defeated"]
    defeated = dict.fromkeys(cast(ActorCameOrFell, frame)["actorId"] for frame in defeats)
    changes = {
        actor: {resource: normalize_number(change) for resource, change in by_resource.items() if change}
        for actor, by_resource in sums.items()
        if any(by_resource.values())
    }
    shown: TurnForecast = (
        {"changes": changes, "defeatedIds": list(defeated)} if defeated else {"changes": changes}
    )
    is_exact = tx.exact_frames is None if frame_count is None else tx.is_exact_until(frame_count)
    return shown if is_exact else shown | {"isEstimate": True}


def _intent_forecast(
    knowledge: Knowledge, tx: Simulation, actor: str, intent: Intent, turn: range | None
) -> IntentForecast:
    """`turn` has the positions of the frames of the actor's next turn, if that was reached."""
    is_exact = tx.is_exact_until(turn.stop) if turn else tx.exact_frames is None
    shown: IntentForecast = {} if is_exact else {"isEstimate": True}
    if not (turn and (taken := _find_action(tx, knowledge.viewer, turn, actor, intent))):
        has_lost_turn = turn or not tx.in_battle or actor not in tx.rows or not tx.rows[actor].actor.alive
        # A card in a hidden hand is blank in the simulation, so there it is never played.
        may_be_card = not (is_exact or _ability_of(knowledge, actor, intent))
        return shown | {"isSkipped": True} if has_lost_turn and not may_be_card else {"isEstimate": True}
    start, action = taken
    shown["targetIds"] = action.get("targetIds", [])
    changes = list(seen_changes(tx, knowledge.viewer, range(start, turn.stop)))
    if hits := [_hit(change) for change in changes if _is_hit_of(action, change)]:
        shown["hits"] = hits
    if numbers := _intent_numbers(knowledge, actor, intent, shown, changes):
        shown["numbers"] = numbers
    return shown


def _find_action(
    tx: Simulation, viewer: str, turn: range, actor: str, intent: Intent
) -> tuple[int, ActionTaken] | None:
    for position, frame in seen_frames(tx, viewer, turn):
        action = cast(ActionTaken, frame)
        if frame["type"] in _ACTIONS and (action.get("actorId"), action.get("definitionId")) == (
            actor,
            intent.action_id,
        ):
            return position, action
    return None


def _is_hit_of(action: ActionTaken, change: Change) -> bool:
    """A pack's own action has no entity, and its frames have no cause."""
    frame = change.frame
    is_own = frame.get("sourceId", change.target_id) == action["actorId"] and frame.get(
        "causeId"
    ) == action.get("entityId")
    return is_own and frame["reason"] == "damage"


def _hit(change: Change) -> Hit:
    hit: Hit = {
        "targetId": change.target_id,
        "resourceId": change.frame["resourceId"],
        "amount": change.amount,
    }
    return hit | {"absorbed": change.absorbed} if change.absorbed else hit


def _ability_of(knowledge: Knowledge, actor: str, intent: Intent) -> Key | None:
    abilities = actions_of_type(Simulation(knowledge), actor, EXECUTE_ACTION)
    return next((entity for entity, action in abilities if action.id == intent.action_id), None)


def _intent_numbers(
    knowledge: Knowledge, actor: str, intent: Intent, shown: IntentForecast, changes: list[Change]
) -> dict[str, LiveNumber]:
    if not (ability := _ability_of(knowledge, actor, intent)):
        return {}
    definition = knowledge.rules.definitions[knowledge.rows[ability].definition]
    targets = [id for id in shown["targetIds"] if id in knowledge.rows]
    scope = {"self": ability, "source": actor, "target": (*targets, actor)[0], "targets": targets}
    numbers = formula_numbers(knowledge, ability, definition, actor)
    for name, amount in amounts_of(definition).items():
        measurement = Measurement()
        measurement.is_estimate = "isEstimate" in shown and amount.pipeline is not None
        if not add_simulated(measurement, changes, amount):
            add_worked_out(measurement, knowledge, amount, scope)
        numbers[name] = measurement.to_wire()
    return without_base_numbers(definition, numbers)
