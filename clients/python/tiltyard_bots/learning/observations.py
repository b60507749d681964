"""A seat's view as a vector of fixed length, whose features come from the pack."""

from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tiltyard_bots.learning.actions import OPTION_SLOTS, Draft, actor_slots, definition_of, statuses_on
from tiltyard_content.schema.entities import Copies
from tiltyard_engine import Rules
from tiltyard_protocol.commands import EXECUTE_ACTION, PLAY_CARD
from tiltyard_protocol.views import EntityView, FlowView, View, ZoneView

# A number x is given as sign(x) * log(1 + |x|), and the engine's largest is 2^53.
BOUND = 40.0
HAND_SLOTS = 12
_CAMPS = ("own", "table", "Ally", "Enemy", "Neutral")
_ACTOR_FLAGS = (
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
_GAME_NUMBERS = ("round", "turn", "actionsTaken", "window", "choice", "depth", "map", "offers", "picked")

_NO_FLOW: FlowView = {"encounterId": "", "round": 0, "turn": 0, "queue": []}
_NO_ZONE: ZoneView = {"count": 0}

Features = Iterator[tuple[str, float]]


class Encoder:
    def __init__(self, rules: Rules, mode_id: str) -> None:
        self._rules, self._mode = rules, rules.modes[mode_id]
        self.names = list(dict.fromkeys(self._layout()))
        self._places = {name: place for place, name in enumerate(self.names)}

    def encode(self, view: View, seat: str, draft: Draft | None) -> NDArray[np.float32]:
        vector = np.zeros(len(self.names), np.float32)
        for name, value in self._features(view, seat, draft):
            if (place := self._places.get(name)) is not None:
                vector[place] += value
        return np.sign(vector) * np.log1p(np.abs(vector))

    def _keys(self, *kinds: str) -> list[str]:
        return sorted(key for key, one in self._rules.definitions.items() if one.kind in kinds)

    def _layout(self) -> Iterator[str]:
        rules, mode = self._rules, self._mode
        marks = [
            *self._attribute_names(),
            *[f"{r}.{f}" for r in sorted(rules.resources) for f in ("current", "maximum")],
        ]
        actions, holdings = sorted(rules.actions), self._keys("status", "relic", "ability", "support")
        fields = sorted(
            {parameter.field for action in rules.actions.values() for parameter in action.parameters}
        )
        card_zones = [
            zone for zone, spec in mode.zones.items() if spec.owner != "Count" and zone not in _OWN_ZONES
        ]
        yield from _GAME_NUMBERS
        yield from (f"phase/{phase}" for phase in mode.phases)
        yield from (f"node/{node}" for node in mode.nodes)
        yield from (f"verb/{key}" for key in actions)
        yield from (f"field/{field}" for field in ("cardInstanceId", "costOptionId", "chosen", *fields))
        yield from (f"pending/{key}" for key in actions)
        yield from (f"pending/{camp}" for camp in _CAMPS)
        yield from (f"offer/{key}" for key in self._keys("reward", "ware", "choice"))
        sizes = [f"{zone}.count" for zone in mode.zones]
        yield from (f"table/{name}" for name in (*marks, *sizes, *holdings))
        intents = [f"intent.{rules.actions[key].id}" for key in actions] if rules.has_intents else []
        of_actor = (*_ACTOR_FLAGS, *marks, *sizes, *holdings, *self._keys("actor"), *intents)
        yield from (f"actor:{slot}/{name}" for slot, name in product(range(mode.spec.max_seats), of_actor))
        for zone in card_zones:
            spec = mode.zones[zone]
            camps = ["own"] + ["table"] * (spec.shared_by != "Nobody")
            camps += ["Ally", "Enemy"] * (spec.others != "Count" and mode.spec.max_seats > 1)
            yield from (f"{camp}/{zone}/{card}" for camp, card in product(camps, self._keys("card")))
        of_card = self._attribute_names("card") + [f"status:{id}" for id in sorted(rules.card_statuses)]
        yield from (f"hand:{slot}/{name}" for slot, name in product(range(HAND_SLOTS), of_card))
        of_option = ("present", "picked", "own", "value", *of_card, *self._keys("card", "relic", "status"))
        yield from (f"option:{slot}/{name}" for slot, name in product(range(OPTION_SLOTS), of_option))

    def _attribute_names(self, kind: str | None = None) -> list[str]:
        """One for each attribute, and one for each text that the pack gives it."""
        pack = self._rules.pack
        lists = [*[entity.deck for entity in pack.entities], *[zone.cards for zone in self._mode.spec.zones]]
        given = [entry.attributes for cards in lists for entry in cards if isinstance(entry, Copies)]
        given += [one.attributes for one in self._rules.definitions.values() if kind in (None, one.kind)]
        names = {name for attributes in given for name, _ in _attributes(attributes)}
        return sorted(names if kind else names.union(self._rules.names.get("attribute", ())))

    def _features(self, view: View, seat: str, draft: Draft | None) -> Features:
        run, flow, entities = view["run"], view.get("flow", _NO_FLOW), view["entities"]
        slots = {actor: f"actor:{slot}" for slot, actor in enumerate(actor_slots(view, seat))}
        camps = {actor: self._camp(view, seat, actor) for actor in slots} | {"table": "table"}
        places = slots | {"table": "table"}
        yield from (
            ("round", flow["round"]),
            ("turn", flow["turn"]),
            ("actionsTaken", flow.get("actionsTaken", 0)),
        )
        yield from (("window", "window" in flow), ("choice", "choice" in view), (run.get("stage", ""), 1))
        yield f"phase/{flow.get('phase')}", 1
        yield "depth", len(run.get("path", ()))
        yield from ((f"node/{node}", 1) for node in run.get("path", ())[-1:])
        yield from _marks("table", entities["table"])
        for actor, slot in slots.items():
            yield from _actor(slot, entities[actor], camps[actor], flow.get("activeId") == actor)
        for key, shown in view["zones"].items():
            holder, _, zone = key.partition("/")
            if holder in places:
                yield f"{places[holder]}/{zone}.count", shown["count"]
        for entity in entities.values():
            holder, _, zone = entity["zone"].partition("/")
            if entity["kind"] == "card":
                yield f"{camps[holder]}/{zone}/{definition_of(entity)}", 1
            elif zone == "offers":
                yield f"offer/{definition_of(entity)}", holder == seat
            elif holder in places and "sideId" not in entity:
                stacks = entity.get("resources", {}).get("stacks", {"current": 1})["current"]
                yield f"{places[holder]}/{definition_of(entity)}", stacks
        hand = view["zones"].get(f"{seat}/{self._mode.spec.cards.hand}", _NO_ZONE)
        for place, card in enumerate(hand.get("ids") or hand.get("unorderedIds", ())):
            yield from _marks(f"hand:{place}", entities[card])
            yield from _statuses_on(f"hand:{place}", card, view)
        if stack := view["zones"].get("table/stack", _NO_ZONE).get("ids"):
            yield from _pending(entities[stack[-1]], camps, slots)
        if draft:
            yield from _drafted(draft, view, slots, seat)

    def _camp(self, view: View, seat: str, actor: str) -> str:
        sides = view["entities"][seat]["sideId"], view["entities"][actor]["sideId"]
        if sides[0] == sides[1]:
            return "own" if actor == seat else "Ally"
        holder = self._rules.battles[view["flow"]["encounterId"]] if "flow" in view else self._mode
        return holder.relations.get(sides, "Enemy")


# The engine's zones, which hold no cards.
_OWN_ZONES = ("abilities", "relics", "statuses", "rules", "offers", "supports", "actors", "stack")


def _attributes(attributes: dict[str, Any]) -> Features:
    for name, value in attributes.items():
        if isinstance(value, str):
            yield f"{name}={value}", 1
        else:
            yield name, value if isinstance(value, int | float) else len(value)


def _marks(place: str, entity: EntityView) -> Features:
    for name, value in _attributes(entity.get("attributes", {})):
        yield f"{place}/{name}", value
    for name, pool in entity.get("resources", {}).items():
        yield f"{place}/{name}.current", pool["current"]
        yield f"{place}/{name}.maximum", pool["maximum"]


def _statuses_on(place: str, card: str, view: View) -> Features:
    for status in statuses_on(card, view):
        yield f"{place}/{definition_of(status)}", status["resources"]["stacks"]["current"]


def _actor(slot: str, actor: EntityView, camp: str, is_active: bool) -> Features:
    yield from _marks(slot, actor)
    yield from ((f"{slot}/{name}", 1) for name in ("present", camp, definition_of(actor)))
    yield from ((f"{slot}/{name}", actor[name]) for name in ("alive", "row", "column"))
    yield f"{slot}/isPlayer", actor["controller"] == "Player"
    yield f"{slot}/active", is_active
    if intent := actor.get("intent"):
        yield f"{slot}/intent.{intent['actionId']}", 1


def _pending(entity: EntityView, camps: dict[str, str], slots: dict[str, str]) -> Features:
    pending = entity["pending"]
    kind = {PLAY_CARD: "card", EXECUTE_ACTION: "ability"}.get(pending["type"], "action")
    yield f"pending/{definition_of(entity | {'kind': kind})}", 1
    yield f"pending/{camps[pending['actorId']]}", 1
    yield from (
        (f"{slots[target]}/targeted", 1) for target in pending.get("targetIds", ()) if target in slots
    )


def _drafted(draft: Draft, view: View, slots: dict[str, str], seat: str) -> Features:
    yield from ((f"verb/{draft.verb}", 1), (f"field/{draft.field}", 1), ("picked", len(draft.picked)))
    yield from ((f"{slots[actor]}/picked", 1) for actor in draft.picked if actor in slots)
    for slot, option in enumerate(draft.options):
        place = f"option:{slot}"
        yield from ((f"{place}/present", 1), (f"{place}/picked", option in draft.picked))
        if entity := view["entities"].get(option):
            yield from _marks(place, entity)
            yield from _statuses_on(place, option, view)
            yield f"{place}/{definition_of(entity)}", 1
            yield f"{place}/own", entity["zone"].startswith(f"{seat}/")
        elif not isinstance(option, str):
            yield f"{place}/value", option
