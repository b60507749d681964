"""Turns a step into the command that a client would send."""

from contextlib import suppress
from typing import NamedTuple

from tiltyard_content.faults import describe_unknown
from tiltyard_content.schema.scenarios import Name, Names, Step
from tiltyard_content.shapes import normalize_word
from tiltyard_engine.battle.moves import actions_of_type, bind, options_of
from tiltyard_engine.kernel.queries import present_entities
from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.model.errors import ContentFault
from tiltyard_engine.model.rules import ENTITY_FIELDS
from tiltyard_engine.model.state import SYSTEM, TABLE, commander_of
from tiltyard_engine.play.commands import COMMANDS, Sender
from tiltyard_engine.play.payloads import Payload
from tiltyard_engine.play.runs import awaited_seats, legal_actions, seats
from tiltyard_engine.scenarios.failure import failure
from tiltyard_engine.scenarios.naming import all_names, entities_named
from tiltyard_engine.visibility.knowledge import to_wire_value
from tiltyard_protocol.commands import (
    CHOOSE,
    ENTER_NODE,
    EXECUTE_ACTION,
    PLAY_CARD,
    START_ENCOUNTER,
    TAKE_OFFER,
)
from tiltyard_protocol.patch import Json
from tiltyard_protocol.prompts import LegalAction

_ALWAYS_ENTITIES = {"targetIds", *ENTITY_FIELDS.values()}
_ALWAYS_LISTS = ("targetIds", "chosen")

# For each field of a payload and each name given for it, the values that the name may mean.
Meanings = dict[str, list[list[object]]]


class StepCommand(NamedTuple):
    seat: str
    type: str
    payload: Json


def command_of(tx: Transaction, step: Step) -> StepCommand | None:
    """The first legal action that fits the step; or else the step as it stands, for the engine to judge."""
    type, fields = _read(tx, step)
    if type is None:
        return None
    unit = _unit_named(tx, step.by)
    by = commander_of(tx.rows, unit) if unit else step.by
    seat = SYSTEM if type in COMMANDS and COMMANDS[type].sender == Sender.SERVER else _sender(tx, by)
    if unit:
        fields |= {"actorId": unit}
    meanings = {
        field: [_meanings(tx, seat, field, name) for name in _listed(names)]
        for field, names in fields.items()
    }
    cost = {} if step.cost is None else {"costOptionId": step.cost}
    for action in legal_actions(tx.rules, tx.rows, seat, tx.on_fault):
        has_wanted_cost = step.cost in (None, action["payload"].get("costOptionId", step.cost))
        if action["type"] == type and has_wanted_cost and (payload := _fit(action, meanings)):
            return StepCommand(seat, type, payload | cost)
    payload = {
        field: picks if isinstance(fields[field], tuple) or field in _ALWAYS_LISTS else picks[0]
        for field, each in meanings.items()
        for picks in [_first_meanings(each)]
    }
    return StepCommand(seat, type, _completed(tx, seat, type, payload) | cost)


def _read(tx: Transaction, step: Step) -> tuple[str | None, dict[str, Names]]:
    node = tx.mode.nodes.get(step.enter or "")
    if step.enter is not None and node is None:
        raise failure(describe_unknown("node", step.enter, tx.mode.nodes), "enter")
    shorthands = [
        (PLAY_CARD, ENTITY_FIELDS[PLAY_CARD], step.play),
        (EXECUTE_ACTION, ENTITY_FIELDS[EXECUTE_ACTION], step.use),
        (TAKE_OFFER, ENTITY_FIELDS[TAKE_OFFER], step.take),
        (CHOOSE, "chosen", step.choose),
        (START_ENCOUNTER if node and "" in node.battles else ENTER_NODE, "nodeId", step.enter),
    ]
    given = [(type, {field: names}) for type, field, names in shorthands if names is not None]
    if step.do is not None:
        given.append((_type_named(tx, step.do), {}))
    if len(given) > 1:
        raise failure("a step has one of play, use, choose, take, enter and do")
    if not given:
        if (
            step != Step(set=step.set, effects=step.effects, expect=step.expect, viewers=step.viewers)
            or step == Step()
        ):
            raise failure("this step needs a command: play, use, choose, take, enter or do")
        return None, {}
    type, fields = given[0]
    fields |= step.payload | ({} if step.target is None else {"targetIds": step.target})
    if type in COMMANDS and COMMANDS[type].payload is Payload and fields:
        raise failure(f"{type} has no field {min(fields)!r}")
    return type, fields


def _type_named(tx: Transaction, word: str) -> str:
    own = [action.action_id for action in tx.rules.pack.actions]
    type = (
        word
        if word in own
        else next((t for t in COMMANDS if normalize_word(t) == normalize_word(word)), None)
    )
    if type is None:
        of_seats = [name for name, command in COMMANDS.items() if command.sender is not Sender.SERVER]
        raise failure(describe_unknown("command", word, [*own, *of_seats]), "do")
    return type


def _unit_named(tx: Transaction, name: str | None) -> str | None:
    """By its id, or by its definition's. A living one comes first."""
    named = [key for key in entities_named(tx, TABLE, name) if type(key) is str] if name else []
    units = [key for key in named if commander_of(tx.rows, key) != key]
    return next(iter(present_entities(tx, units) or units), None)


def _sender(tx: Transaction, by: str | None) -> str:
    players = [*awaited_seats(tx.rows), *seats(tx.rows)]
    if by in players or (by is None and players):
        return by or players[0]
    if by is None or by in tx.rows:
        raise failure(f"the AI plays {by or 'everyone'}; under actors, give it the controller Player", "by")
    raise failure(describe_unknown("seat", by, players), "by")


def _listed(names: Names) -> tuple[Name, ...]:
    return names if isinstance(names, tuple) else (names,)


def _meanings(tx: Transaction, seat: str, field: str, name: Name) -> list[object]:
    entities = entities_named(tx, seat, name)
    word = str(name).rpartition(":")[2].partition("+")[0]
    # A misspelt name must not pass for the refusal that a scenario expects.
    if field in _ALWAYS_ENTITIES and not entities and word not in all_names(tx):
        raise failure(describe_unknown("name", word, all_names(tx)))
    if field == ENTITY_FIELDS[EXECUTE_ACTION]:
        return [*(tx.definition(entity).id for entity in entities), name]
    # A card that nobody sees has no id.
    return [*filter(None, [to_wire_value(tx, entity) for entity in entities]), name]


def _fit(action: LegalAction, meanings: Meanings) -> Json | None:
    """The payload of a legal action, if it can be read as the step."""
    payload, lists = dict(action["payload"]), {form["field"]: form for form in action.get("choose", ())}
    for field, form in lists.items():
        payload[field] = form["options"][: form["min"]]
    for field, each in meanings.items():
        options = lists[field]["options"] if field in lists else payload.get(field, [])
        picks = _pick(each, options if isinstance(options, list) else [options])
        if picks is None or (field not in lists and len(picks) != (field in payload)):
            return None
        if field in lists:
            payload[field] = picks
    return payload


def _pick(each: list[list[object]], options: list[object]) -> list[object] | None:
    """A different option for each name. Those with the fewest meanings choose first."""
    left, picks = list(options), {}
    for index in sorted(range(len(each)), key=lambda index: len(each[index])):
        possible = [meaning for meaning in each[index] if meaning in left]
        if not possible:
            return None
        picks[index] = left.pop(left.index(possible[0]))
    return [picks[index] for index in range(len(each))]


def _first_meanings(each: list[list[object]]) -> list[object]:
    everything = list(dict.fromkeys(meaning for meanings in each for meaning in meanings))
    return _pick(each, everything) or [meanings[0] for meanings in each]


def _completed(tx: Transaction, seat: str, type: str, payload: Json) -> Json:
    """Fills in what the step left out, so that the refusal gives the real reason."""
    field = ENTITY_FIELDS.get(type)
    actor = payload["actorId"] if payload.get("actorId") in tx.actors else seat
    for entity, action in actions_of_type(tx, actor, type) if seat != SYSTEM else ():
        if field and payload.get(field) not in (action.id, tx.rows[entity].handle):
            continue
        scope = {"self": entity, "source": actor, "target": actor}
        with suppress(ContentFault):
            for parameter in action.parameters:
                given = payload.get(parameter.field)
                if not parameter.is_target and not parameter.bounds and isinstance(given, int | str):
                    bind(scope, parameter, [given])
                    continue
                if not (picks := options_of(tx, parameter, scope)[:1]) and not parameter.bounds:
                    break
                value = payload.get(parameter.field, [to_wire_value(tx, pick) for pick in picks])
                values = value if isinstance(value, list) else [value]
                payload[parameter.field] = values if parameter.bounds or parameter.is_target else values[0]
                bind(scope, parameter, picks)
    return payload
