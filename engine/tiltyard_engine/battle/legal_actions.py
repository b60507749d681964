"""Writes listed moves as the legal actions that go on the wire."""

from collections.abc import Iterable

from tiltyard_engine.battle.listing import ActionMoves, MoveGroup
from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.mechanics.choices import choose_field
from tiltyard_engine.model.references import Ref
from tiltyard_engine.model.rules import ENTITY_FIELDS
from tiltyard_engine.visibility.knowledge import to_wire_value
from tiltyard_protocol.commands import EXECUTE_ACTION
from tiltyard_protocol.patch import Json
from tiltyard_protocol.prompts import LegalAction


def to_legal_actions(tx: Transaction, listings: Iterable[ActionMoves]) -> list[LegalAction]:
    found: list[LegalAction] = []
    for listed in listings:
        for group in listed.groups:
            type, payloads = listed.action.type, _payloads(tx, listed, group)
            if group.unfilled_lists:
                forms = [choose_field(tx, one.parameter.field, *one[1:]) for one in group.unfilled_lists]
                found += [{"type": type, "payload": payload, "choose": forms} for payload in payloads]
            else:
                for payload in payloads:
                    found.append({"type": type, "payload": payload})
    return found


def _payloads(tx: Transaction, listed: ActionMoves, group: MoveGroup) -> list[Json]:
    action, rows = listed.action, tx.rows
    payload: Json = {"actorId": listed.actor}
    if field := ENTITY_FIELDS.get(action.type):
        payload[field] = action.id if action.type == EXECUTE_ACTION else rows[listed.entity].handle
    for parameter in action.parameters:
        if (value := group.scope.get("targets" if parameter.is_target else parameter.field)) is not None:
            payload[parameter.field] = (
                [to_wire_value(tx, value[0])] if parameter.is_target else to_wire_value(tx, value)
            )
    if group.last_options is None:
        payloads = [payload]
    else:
        payloads, last = [], action.parameters[-1]
        for option in group.last_options:
            id = rows[option].handle if type(option) is Ref else option
            payloads.append({**payload, last.field: [id] if last.is_target else id})
    if len(action.costs) > 1:
        return [{**one, "costOptionId": price.option} for one in payloads for price in group.prices]
    return payloads
