"""Turns a command into the step that sends it, with entities under the names that a designer would use."""

from keyword import iskeyword

from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.model.references import Key, Ref
from tiltyard_engine.model.rows import Entity
from tiltyard_engine.model.rules import ENTITY_FIELDS
from tiltyard_engine.model.state import OWNER, SYSTEM
from tiltyard_engine.play.commands import is_pack_action
from tiltyard_engine.play.payloads import AddCard, SetResource
from tiltyard_engine.play.runs import seats
from tiltyard_engine.scenarios.naming import entities_named, with_names
from tiltyard_protocol.commands import (
    CHOOSE,
    ENTER_NODE,
    EXECUTE_ACTION,
    PLAY_CARD,
    SANDBOX_ADD_CARD,
    SANDBOX_SET_RESOURCE,
    START_ENCOUNTER,
    TAKE_OFFER,
)
from tiltyard_protocol.patch import Json

# For each type of command that has a shorthand: that, and the field of the payload that it stands for.
_SHORTHANDS = {
    PLAY_CARD: ("play", ENTITY_FIELDS[PLAY_CARD]),
    EXECUTE_ACTION: ("use", ENTITY_FIELDS[EXECUTE_ACTION]),
    TAKE_OFFER: ("take", ENTITY_FIELDS[TAKE_OFFER]),
    CHOOSE: ("choose", "chosen"),
    ENTER_NODE: ("enter", "nodeId"),
    START_ENCOUNTER: ("enter", "nodeId"),
}


def step_for(tx: Transaction, seat: str, type: str, payload: Json) -> Json:
    """`tx` is the game before the command. An edit becomes effects, so that the step needs no sandbox."""
    keys = {row.handle: key for key, row in tx.rows.items() if isinstance(row, Entity) and row.handle}
    if type == SANDBOX_ADD_CARD and not is_pack_action(tx.rules, type):
        return _adding(seat, AddCard.read(type, payload))
    if type == SANDBOX_SET_RESOURCE and not is_pack_action(tx.rules, type):
        edit = SetResource.read(type, payload)
        return _setting(tx, keys[edit.entity_id or seat], edit)

    def name(value: object) -> object:
        if isinstance(value, list):
            return [name(item) for item in value]
        return _name_of(tx, seat, keys[value]) if isinstance(value, str) and value in keys else value

    fields = {field: name(value) for field, value in payload.items() if value not in (None, [])}
    actor = fields.pop("actorId", seat)
    is_obvious = seat in (OWNER, SYSTEM) or seats(tx.rows) == [actor]
    step: Json = {} if is_obvious else {"by": actor}
    shorthand, field = _SHORTHANDS.get(type, ("", ""))
    step |= {shorthand: fields.pop(field, [])} if field in fields or type == CHOOSE else {"do": type}
    if isinstance(targets := fields.pop("targetIds", None), list):
        step["target"] = targets[0] if len(targets) == 1 else targets
    if "costOptionId" in fields:
        step["cost"] = fields.pop("costOptionId")
    return step | ({"with": fields} if fields else {})


def actor_formula(actor: str) -> str:
    return actor if actor.isidentifier() and not iskeyword(actor) else f"actor({actor!r})"


def member_formula(id: str) -> str:
    """What follows `zones` or `resources` to read this one."""
    return f".{id}" if id.isidentifier() else f"[{id!r}]"


def _name_of(tx: Transaction, seat: str, entity: Key) -> object:
    """Its definition if that is the first that the name means, and otherwise its place."""
    if type(entity) is not Ref:
        return entity
    row, name = tx.rows[entity], str(with_names(tx, entity))
    holder, _, zone = row.zone.partition("/")
    for candidate in name, f"{row.owner}:{name}":
        if entities_named(tx, seat, candidate)[:1] == [entity] or row.bearer:
            return candidate
    return f"{'' if holder == seat else f'{holder}:'}{zone}[{tx.members(row.zone).index(entity)}]"


def _adding(seat: str, edit: AddCard) -> Json:
    effect: Json = {"type": "CREATE", "id": edit.card_id, "target": actor_formula(edit.holder_id or seat)}
    if edit.zone_id:
        effect["zone"] = edit.zone_id
    if edit.upgrade:
        effect["children"] = [{"type": "ALTER", "target": "result", "upgrade": edit.upgrade}]
    return {"effects": [effect]}


def _setting(tx: Transaction, entity: Key, edit: SetResource) -> Json:
    if type(entity) is str and edit.field == "Current":
        return {"set": {entity: {edit.resource_id: edit.value}}}
    effect: Json = {
        "type": "MODIFY_RESOURCE",
        "target": _selector(tx, entity),
        "targetResource": edit.resource_id,
    }
    return {
        "effects": [effect | {"field": edit.field, "operation": "Set", "amount": edit.value, "channel": None}]
    }


def _selector(tx: Transaction, entity: Key) -> str:
    if type(entity) is str:
        return actor_formula(entity)
    row = tx.rows[entity]
    zone, members = row.zone.partition("/")[2], tx.members(row.zone)
    if row.bearer:
        members = tuple([one for one in members if tx.rows[one].bearer == row.bearer])
    return f"{_selector(tx, row.bearer or row.owner)}.zones{member_formula(zone)}[{members.index(entity)}]"
