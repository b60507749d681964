"""Turns a replay's action into a command and back, from a view and a prompt alone.

An action names a card by its position in its zone, or as "p1/hand[2]" where a bare position could mean two.
"""

from collections.abc import Iterable
from contextlib import suppress
from itertools import product
from typing import Any

from tiltyard_protocol.patch import Json
from tiltyard_protocol.prompts import LegalAction, Prompt
from tiltyard_protocol.refusal import Refusal
from tiltyard_protocol.views import View

# The keys of an action that are not fields of its payload.
RESERVED_KEYS = frozenset({"t", "seat", "payload", "hash", "stateHash"})


def payload_for(action: Json, view: View, prompt: Prompt | None) -> Json:
    """The payload to send with the type `action["t"]`. Raises an `illegal` refusal."""
    if "payload" in action:
        return dict(action["payload"])
    fields = {field: value for field, value in action.items() if field not in RESERVED_KEYS}
    candidates = [
        legal for legal in (prompt["legalActions"] if prompt else ()) if legal["type"] == action["t"]
    ]
    if not candidates:
        return fields
    for field, given in fields.items():
        fitting = [legal for legal in candidates if _resolve_field(legal, field, given, view) is not None]
        if not fitting:
            offered = dict.fromkeys(
                str(_option_forms(option, view)[0])
                for legal in candidates
                for option in _options(legal, field)
            )
            raise Refusal("illegal", f"{field} cannot be {given!r:.80}; it can be of: {', '.join(offered)}")
        candidates = fitting
    first = candidates[0]["payload"]
    for other in candidates[1:]:
        for field in sorted(first.keys() - {"costOptionId"}):
            if other["payload"].get(field) != first[field]:
                raise Refusal("illegal", f"say which {field} is meant; a card can be named as 'p1/hand[2]'")
    unfilled: Json = {form["field"]: [] for form in candidates[0].get("choose", ())}
    return {
        **first,
        **unfilled,
        **{f: _resolve_field(candidates[0], f, given, view) for f, given in fields.items()},
    }


def action_for(type: str, payload: Json, view: View, prompt: Prompt | None) -> Json:
    """The shortest action that `payload_for` turns back into this command."""
    without_actor = {field: value for field, value in payload.items() if field != "actorId"}
    if RESERVED_KEYS.isdisjoint(payload):
        # The actor is named only if another of the seat's could make the same move.
        for fields, form in product((without_actor, payload), (0, 1)):
            action = {"t": type} | {f: _spell_value(v, view, form) for f, v in fields.items() if v != []}
            with suppress(Refusal):
                resolved = payload_for(action, view, prompt)
                if all(
                    resolved.get(field, [] if prompt else None) == value for field, value in fields.items()
                ):
                    return action
    return {"t": type, "payload": payload}


def _spell_value(value: Any, view: View, form: int) -> Any:
    if isinstance(value, list):
        return [_spell_value(item, view, form) for item in value]
    names = _option_forms(value, view)
    return names[form] if len(names) > 1 else value


def _option_forms(value: Any, view: View) -> list[Any]:
    """The ways to write an option, the shortest first. An actor, like any plain value, has only itself."""
    entity = view["entities"].get(value) if isinstance(value, str) and "@" in value else None
    if entity:
        zone = view["zones"][entity["zone"]]
        # A card that a choice reveals in a hidden zone has no position.
        if value in (ids := zone.get("ids") or zone.get("unorderedIds", [])):
            return [ids.index(value), f"{entity['zone']}[{ids.index(value)}]", value]
    return [value]


def _options(legal: LegalAction, field: str) -> list[Any]:
    for form in legal.get("choose", ()):
        if form["field"] == field:
            return list(form["options"])
    value = legal["payload"].get(field, [])
    return value if isinstance(value, list) else [value]


def _resolve_field(legal: LegalAction, field: str, given: Any, view: View) -> Any:
    """The value that `given` names in this legal action, or None. A field that the action lacks is kept."""
    is_choice = any(form["field"] == field for form in legal.get("choose", ()))
    if not is_choice and field not in legal["payload"]:
        return given
    is_list = is_choice or isinstance(legal["payload"][field], list)
    options = _options(legal, field)
    picks = [
        _resolve_option(name, options, view)
        for name in (given if is_list and type(given) is list else [given])
    ]
    if None in picks or (not is_choice and picks != options):
        return None
    return picks if is_list else picks[0]


def _resolve_option(name: Any, options: Iterable[Any], view: View) -> Any:
    fitting = [
        option
        for option in options
        if any(
            item == name and (type(item) is bool) == (type(name) is bool)
            for item in _option_forms(option, view)
        )
    ]
    if len(fitting) > 1:
        raise Refusal("illegal", f"{name!r} could mean several options; name a card as 'p1/hand[2]'")
    return fitting[0] if fitting else None
