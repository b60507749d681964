"""Checks the names in a part of a view or a frame. A misspelt one is always absent, so a test that it is
absent would always pass."""

import re
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property
from itertools import chain
from typing import Any, Literal, get_args, get_origin, get_type_hints, is_typeddict

from tiltyard_content.faults import describe_unknown
from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.model.rows import Entity
from tiltyard_engine.model.state import TABLE
from tiltyard_engine.scenarios.failure import failure, within
from tiltyard_protocol.frames import EngineFrame, Frame
from tiltyard_protocol.patch import Json
from tiltyard_protocol.views import View

_FIELDS_BY_FRAME_TYPE = {
    type: fields | {"patch": View}
    for fields in map(get_type_hints, get_args(EngineFrame))
    for type in get_args(fields["type"])
}
# The fields that hold each kind of name, or whose items or keys are such names.
_FIELDS_BY_KIND = {
    "actor": "actorId commanderId activeId choosers commits queue window committing committed",
    "name": "entities entityId targetId sourceId causeId pendingId ids targetIds pickedIds previousIds"
    " unorderedIds unitIds",
    "definition": "definitionId",
    "zone": "zones zone from to",
    "resource": "resources resourceId",
    "attribute": "attributes",
    "status": "statusId",
    "stat": "stats statId",
    "phase": "phase phaseId",
    "action": "actionId",
    "rule": "ruleId",
    "mode": "modeId",
}
_KIND_BY_FIELD = {field: kind for kind, fields in _FIELDS_BY_KIND.items() for field in fields.split()}
# A definition with an upgrade's level, or with the number of an actor that the engine brings in.
_NUMBERED = re.compile(r"(.+)[+_]\d+")


class Spelling:
    """A name passes if the pack or the game has it, since what is absent may never have come."""

    def __init__(self, tx: Transaction, rows_by_id: Mapping[str, Entity]) -> None:
        """`rows_by_id` has every id that an entity has had on the wire."""
        self._tx, self._rows_by_id = tx, rows_by_id

    def check_view(self, part: Json) -> None:
        self._check(part, View)

    def check_frame(self, part: Json) -> None:
        by_type = _FIELDS_BY_FRAME_TYPE | {
            one: self._fields_of_event(one) for one in self._tx.rules.own_events
        }
        if "type" not in part:
            self._check_fields(part, "field", {key: Any for one in by_type.values() for key in one})
        elif (type := str(part["type"])) in by_type:
            self._check_fields(part, f"field of {type}", by_type[type] | {"type": str})
        else:
            raise failure(describe_unknown("type of frame", type, by_type), "type")

    def _fields_of_event(self, event: str) -> dict[str, Any]:
        """Its own values, which have no annotation, may mean anything."""
        own = dict.fromkeys(self._tx.rules.names[f"field of {event}"])
        common = get_type_hints(Frame) | {"patch": View, "targetId": str}
        return _FIELDS_BY_FRAME_TYPE.get(event, {}) | common | own

    def _check_fields(self, part: Json, what: str, fields: Mapping[str, Any]) -> None:
        for key, inner in part.items():
            if key not in fields:
                raise failure(describe_unknown(what, key, fields), key)
            with within(key):
                self._check(inner, fields[key], _KIND_BY_FIELD.get(key, "") if fields[key] else "")

    def _check(self, part: object, annotation: Any, kind: str = "") -> None:
        item = get_args(annotation)[-1] if get_origin(annotation) in (dict, list) else Any
        if isinstance(part, dict) and is_typeddict(annotation):
            # The parts of a calculation use the same words for other things.
            if not annotation.__name__.endswith("Trace"):
                self._check_fields(part, "field", get_type_hints(annotation))
        elif isinstance(part, dict):
            for key, inner in part.items():
                with within(key):
                    self._check_name(kind, key)
                    self._check(inner, item)
        elif isinstance(part, list):
            for index, inner in enumerate(part):
                with within(index):
                    self._check(inner, item, kind)
        elif isinstance(part, str) and get_origin(annotation) is Literal:
            _require("word", part, list(map(str, get_args(annotation))))
        elif isinstance(part, str):
            self._check_name(kind, part)

    def _check_name(self, kind: str, name: str) -> None:
        if kind == "zone" and "/" in name:
            holder, _, name = name.rpartition("/")
            self._check_name("name", holder)
        if not (kind and name):
            return
        known = self._known.get(kind) or self._tx.rules.names.get(kind, set())
        numbered = _NUMBERED.fullmatch(name) if kind in ("actor", "name") else None
        if not (numbered and numbered[1] in self._known["definition"]):
            _require(kind, name, known)

    @cached_property
    def _known(self) -> dict[str, set[str]]:
        tx, rules, rows = self._tx, self._tx.rules, self._rows_by_id.values()
        definitions = rules.definitions.values()
        actors = {TABLE, *tx.actors, *(id for id, row in self._rows_by_id.items() if "@" not in id)}
        actors |= {one.instance_id for battle in rules.battles.values() for one in battle.spec.participants}
        actors |= rules.names.get("instance", set())

        def declared(kind: str, more: Iterable[str]) -> set[str]:
            return {*rules.names.get(kind, ()), *more}

        attributes = [row.attributes for row in rows] + [one.attributes for one in definitions]
        triggers = [trigger for one in definitions for some in one.triggers.values() for trigger in some]
        return {
            "actor": actors,
            "name": {*actors, *self._rows_by_id, *(one.id for one in definitions if one.kind != "actor")},
            "definition": {one.id for one in definitions},
            "zone": declared("zone", [TABLE]),
            "resource": declared("resource", ["stacks", "duration"]),
            "attribute": declared("attribute", chain(*attributes)),
            "rule": {trigger.spec.rule_id for trigger in triggers if trigger.spec.rule_id},
        }


def _require(what: str, word: str, known: Collection[str]) -> None:
    if word not in known:
        raise failure(describe_unknown(what, word, known))
