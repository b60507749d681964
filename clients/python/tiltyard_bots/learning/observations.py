"""A seat's view as a vector of fixed length, whose features come from the pack."""

from collections.abc import Iterable, Iterator
from itertools import product
from typing import Any
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from tiltyard_bots.learning.actions import (
    OPTION_SLOTS,
    MoveBuilder,
    definition_key_of,
    statuses_on,
)
from tiltyard_bots.learning.slots import ActorSlots
from tiltyard_content.schema.entities import Copies
from tiltyard_engine import Rules
from tiltyard_engine.model.rules import ABILITIES, ENCOUNTER_RULES, OFFERS, RELICS, STATUSES, SUPPORTS
from tiltyard_engine.model.state import ACTORS, STACK, TABLE
from tiltyard_protocol.commands import EXECUTE_ACTION, PLAY_CARD
from tiltyard_protocol.patch import Json
from tiltyard_protocol.views import EntityView, FlowView, View, ZoneView

# A number x is encoded as sign(x) * log(1 + |x|). The engine's largest number, 2^53, gives less than this.
MAX_FEATURE_VALUE = 40.0
HAND_SLOTS = 12
# Whose an entity is, as the seat sees it.
_RELATIONS = ("own", "table", "Ally", "Enemy", "Neutral")
_ACTOR_FEATURES = (
    "present",
    "alive",
    "Ally",
    "Enemy",
    "isPlayer",
    "active",
    "targeted",
    "picked",
    "row",
    "column",
)
# Of every actor, in a mode with units.
_UNIT_FEATURES = ("onField", "hidden", "justArrived", "canAct")
# A text that is an option or a parameter has no list of values to go by, so it shows as bits of its hash.
_TEXT_BITS = 8
_GAME_FEATURES = ("round", "turn", "actionsTaken", "window", "choice", "depth", "map", "offers", "picked")
_ZONES_WITHOUT_CARDS = (ABILITIES, RELICS, STATUSES, ENCOUNTER_RULES, OFFERS, SUPPORTS, "actors", "stack")

_NO_FLOW: FlowView = {"encounterId": "", "round": 0, "turn": 0, "queue": []}
_NO_ZONE: ZoneView = {"count": 0}

Features = Iterator[tuple[str, float]]
"""Names with their values. A name that is not in the layout is ignored, and equal names add up."""


class ObservationEncoder:
    def __init__(self, rules: Rules, mode_id: str) -> None:
        self._rules, self._mode = rules, rules.modes[mode_id]
        self._slots = ActorSlots(rules, mode_id)
        self.names = list(dict.fromkeys(self._feature_names()))
        self._indexes = {name: index for index, name in enumerate(self.names)}

    def encode(self, view: View, seat: str, builder: MoveBuilder | None) -> NDArray[np.float32]:
        vector = np.zeros(len(self.names), np.float32)
        for name, value in self._features(view, seat, builder):
            if (index := self._indexes.get(name)) is not None:
                vector[index] += value
        return np.sign(vector) * np.log1p(np.abs(vector))

    def _definition_keys(self, *kinds: str) -> list[str]:
        return sorted(key for key, one in self._rules.definitions.items() if one.kind in kinds)

    def _feature_names(self) -> Iterator[str]:
        rules, mode = self._rules, self._mode
        entity_features = [
            *self._attribute_names(),
            *[f"{r}.{f}" for r in sorted(rules.resources) for f in ("current", "maximum")],
            *self._stat_names("actor", "mode"),
        ]
        actions, held_keys = sorted(rules.actions), list(self._held_names())
        fields = sorted(
            {parameter.field for action in rules.actions.values() for parameter in action.parameters}
        )
        card_zones = [
            zone
            for zone, spec in mode.zones.items()
            if spec.owner != "Count" and zone not in _ZONES_WITHOUT_CARDS
        ]
        yield from _GAME_FEATURES
        yield from (f"phase/{phase}" for phase in mode.phases)
        yield from (f"node/{node}" for node in mode.nodes)
        yield from (f"verb/{key}" for key in actions)
        yield from (f"field/{field}" for field in ("cardInstanceId", "costOptionId", "chosen", *fields))
        if self._slots.unit_names:
            yield "field/actorId"
        parameters = [
            parameter.field
            for key, action in sorted(rules.actions.items())
            for parameter in action.parameters
            if not (parameter.is_target or key.startswith("action:"))
        ]
        value_features = ["value", *[f"text:{bit}" for bit in range(_TEXT_BITS if parameters else 0)]]
        yield from (f"settled/{field}/{name}" for field, name in product(parameters, value_features))
        yield from (f"pending/{key}" for key in actions)
        yield from (f"pending/{relation}" for relation in _RELATIONS)
        yield from (f"offer/{key}" for key in self._definition_keys("reward", "ware", "choice"))
        zone_sizes = [f"{zone}.count" for zone in mode.zones]
        yield from (f"table/{name}" for name in (*entity_features, *zone_sizes, *held_keys))
        intents = [f"intent.{rules.actions[key].id}" for key in actions] if rules.has_intents else []
        actor_features = (
            *_ACTOR_FEATURES,
            *entity_features,
            *zone_sizes,
            *held_keys,
            *self._definition_keys("actor"),
            *intents,
            *(_UNIT_FEATURES if self._slots.unit_names else ()),
            *(("committing", "committed") if mode.is_simultaneous else ()),
        )
        yield from (f"{slot}/{name}" for slot, name in product(self._slots.names, actor_features))
        if mode.is_simultaneous:
            own = [slot for slot in self._slots.names if slot.split(":")[1] == "0"]
            yield from (f"{slot}/commit.{key}" for slot, key in product(own, actions))
        for zone in card_zones:
            spec = mode.zones[zone]
            relations = ["own"] + ["table"] * (spec.shared_by != "Nobody")
            relations += ["Ally", "Enemy"] * (spec.others != "Count" and mode.spec.max_seats > 1)
            yield from (
                f"{relation}/{zone}/{card}"
                for relation, card in product(relations, self._definition_keys("card"))
            )
        card_features = [*self._attribute_names("card"), *self._card_status_keys(), *self._stat_names("card")]
        yield from (f"hand:{slot}/{name}" for slot, name in product(range(HAND_SLOTS), card_features))
        option_features = (
            "present",
            "picked",
            "own",
            *value_features,
            *card_features,
            *self._definition_keys("card", "relic", "status"),
        )
        yield from (f"option:{slot}/{name}" for slot, name in product(range(OPTION_SLOTS), option_features))

    def _held_names(self) -> Iterator[str]:
        """What an actor can hold beside cards. A relic or an ability has its pools and its statuses too."""
        yield from self._definition_keys("status", "relic", "ability", "support")
        for key in self._definition_keys("relic", "ability"):
            yield from (f"{key}/{name}.current" for name in sorted(self._rules.definitions[key].pools))
            yield from (f"{key}/{status}" for status in self._card_status_keys())

    def _card_status_keys(self) -> list[str]:
        return [f"status:{id}" for id in sorted(self._rules.card_statuses)]

    def _stat_names(self, *kinds: str) -> list[str]:
        definitions = [self._rules.definitions[key] for key in self._definition_keys(*kinds)]
        return sorted({f"stats.{name}" for one in definitions for name in one.stats})

    def _attribute_names(self, kind: str | None = None) -> list[str]:
        """A feature for each attribute. A text attribute is one-hot: it has a feature for each value."""
        pack = self._rules.pack
        lists = [*[entity.deck for entity in pack.entities], *[zone.cards for zone in self._mode.spec.zones]]
        attribute_sets = [entry.attributes for cards in lists for entry in cards if isinstance(entry, Copies)]
        attribute_sets += [
            one.attributes for one in self._rules.definitions.values() if kind in (None, one.kind)
        ]
        names = {name for attributes in attribute_sets for name, _ in _encode_attributes(attributes)}
        return sorted(names if kind else names.union(self._rules.names.get("attribute", ())))

    def _features(self, view: View, seat: str, builder: MoveBuilder | None) -> Features:
        run, flow, entities = view["run"], view.get("flow", _NO_FLOW), view["entities"]
        slots = self._slots.assign(view, seat)
        relations = {actor: self._relation(view, seat, actor) for actor in view["zones"][ACTORS]["ids"]}
        relations[TABLE] = "table"
        prefixes = slots | {TABLE: "table"}
        yield from (
            ("round", flow["round"]),
            ("turn", flow["turn"]),
            ("actionsTaken", flow.get("actionsTaken", 0)),
        )
        yield from (("window", "window" in flow), ("choice", "choice" in view), (run.get("stage", ""), 1))
        yield f"phase/{flow.get('phase')}", 1
        yield "depth", len(run.get("path", ()))
        yield from ((f"node/{node}", 1) for node in run.get("path", ())[-1:])
        yield from _encode_entity("table", entities[TABLE])
        for actor, slot in slots.items():
            if actor in entities:
                yield from _encode_actor(slot, entities[actor], relations[actor], flow)
            else:
                yield from ((f"{slot}/{name}", 1) for name in ("present", "alive", "hidden"))
        yield from _encode_turns(view, flow, slots)
        for key, shown in view["zones"].items():
            holder, _, zone = key.partition("/")
            if holder in prefixes:
                yield f"{prefixes[holder]}/{zone}.count", shown["count"]
        for id, entity in entities.items():
            holder, _, zone = entity["zone"].partition("/")
            if entity["kind"] == "card":
                yield f"{relations[holder]}/{zone}/{definition_key_of(entity)}", 1
            elif zone == OFFERS:
                yield f"offer/{definition_key_of(entity)}", holder == seat
            elif holder in prefixes and "sideId" not in entity:
                stacks = entity.get("resources", {}).get("stacks", {"current": 1})["current"]
                yield (prefix := f"{prefixes[holder]}/{definition_key_of(entity)}"), stacks
                yield from _encode_entity(prefix, entity)
                yield from _encode_statuses(prefix, id, view)
        hand = view["zones"].get(f"{seat}/{self._mode.spec.cards.hand}", _NO_ZONE)
        for index, card in enumerate(hand.get("ids") or hand.get("unorderedIds", ())):
            yield from _encode_entity(f"hand:{index}", entities[card])
            yield from _encode_statuses(f"hand:{index}", card, view)
        if stack := view["zones"].get(STACK, _NO_ZONE).get("ids"):
            yield from _encode_pending_action(entities[stack[-1]], relations, slots)
        if builder:
            yield from _encode_unfinished_move(builder, view, slots, relations)

    def _relation(self, view: View, seat: str, actor: str) -> str:
        sides = view["entities"][seat]["sideId"], view["entities"][actor]["sideId"]
        if sides[0] == sides[1]:
            return "own" if seat in (actor, view["entities"][actor].get("commanderId")) else "Ally"
        holder = self._rules.battles[view["flow"]["encounterId"]] if "flow" in view else self._mode
        return holder.relations.get(sides, "Enemy")


def _encode_attributes(attributes: dict[str, Any]) -> Features:
    for name, value in attributes.items():
        if isinstance(value, str):
            yield f"{name}={value}", 1
        else:
            yield name, value if isinstance(value, int | float) else len(value)


def _encode_entity(prefix: str, entity: EntityView) -> Features:
    for name, value in _encode_attributes(entity.get("attributes", {})):
        yield f"{prefix}/{name}", value
    for name, pool in entity.get("resources", {}).items():
        yield f"{prefix}/{name}.current", pool["current"]
        yield f"{prefix}/{name}.maximum", pool["maximum"]
    for name, value in entity.get("stats", {}).items():
        yield f"{prefix}/stats.{name}", value


def _encode_statuses(prefix: str, card: str, view: View) -> Features:
    for status in statuses_on(card, view):
        yield f"{prefix}/{definition_key_of(status)}", status["resources"]["stacks"]["current"]


def _encode_actor(slot: str, actor: EntityView, relation: str, flow: FlowView) -> Features:
    yield from _encode_entity(slot, actor)
    yield from ((f"{slot}/{name}", 1) for name in ("present", relation, definition_key_of(actor)))
    yield from ((f"{slot}/{name}", actor[name]) for name in ("alive", "row", "column"))
    yield f"{slot}/isPlayer", actor["controller"] == "Player"
    yield f"{slot}/onField", actor.get("onField", True)
    yield f"{slot}/hidden", "isHidden" in actor
    yield f"{slot}/justArrived", actor.get("arrivedTurn") == flow["turn"]
    if intent := actor.get("intent"):
        yield f"{slot}/intent.{intent['actionId']}", 1


def _encode_turns(view: View, flow: FlowView, slots: dict[str, str]) -> Features:
    """Whose turn it is, who has committed, and what the seat's own actors have."""
    for actor, slot in slots.items():
        yield f"{slot}/active", actor == flow.get("activeId")
        yield f"{slot}/committing", actor in flow.get("committing", ())
        yield f"{slot}/committed", actor in flow.get("committed", ())
        if (commit := view.get("commits", {}).get(actor)) and "definitionId" in commit:
            yield f"{slot}/commit.{_kind_of(commit)}:{commit['definitionId']}", 1
            yield from _encode_targets(commit.get("targetIds", ()), slots)


def _kind_of(pending: Json) -> str:
    return {PLAY_CARD: "card", EXECUTE_ACTION: "ability"}.get(pending["type"], "action")


def _encode_targets(targets: Iterable[str], slots: dict[str, str]) -> Features:
    return ((f"{slots[target]}/targeted", 1) for target in targets if target in slots)


def _encode_pending_action(entity: EntityView, relations: dict[str, str], slots: dict[str, str]) -> Features:
    pending = entity["pending"]
    yield f"pending/{definition_key_of(entity | {'kind': _kind_of(pending)})}", 1
    yield f"pending/{relations[pending['actorId']]}", 1
    yield from _encode_targets(pending.get("targetIds", ()), slots)


def _encode_value(prefix: str, value: Any) -> Features:
    if isinstance(value, str):
        yield from ((f"{prefix}/text:{bit}", crc32(value.encode()) >> bit & 1) for bit in range(_TEXT_BITS))
    else:
        yield f"{prefix}/value", value


def _encode_unfinished_move(
    builder: MoveBuilder, view: View, slots: dict[str, str], relations: dict[str, str]
) -> Features:
    yield from ((f"verb/{builder.verb}", 1), (f"field/{builder.field}", 1), ("picked", len(builder.picked)))
    yield from ((f"{slots[actor]}/picked", 1) for actor in builder.picked if actor in slots)
    yield from ((f"{slots[actor]}/canAct", 1) for actor in builder.possible_actors if actor in slots)
    for field, value in builder.settled.items():
        yield from _encode_value(f"settled/{field}", slots.get(value, value))
    for slot, option in enumerate(builder.options):
        prefix = f"option:{slot}"
        yield from ((f"{prefix}/present", 1), (f"{prefix}/picked", option in builder.picked))
        if entity := view["entities"].get(option):
            yield from _encode_entity(prefix, entity)
            yield from _encode_statuses(prefix, option, view)
            yield f"{prefix}/{definition_key_of(entity)}", 1
            yield f"{prefix}/own", relations.get(entity["zone"].partition("/")[0]) == "own"
        else:
            yield from _encode_value(prefix, option)
