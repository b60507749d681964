"""A position as compact text, with numbered actions."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from tiltyard_bots.text.names import Names
from tiltyard_content.schema.modes import CardFlow
from tiltyard_engine import Rules
from tiltyard_engine.model.rules import ENCOUNTER_RULES, ENTITY_FIELDS
from tiltyard_engine.model.state import ACTORS, SPECTATOR, STACK, TABLE
from tiltyard_engine.model.values import MAX_NUMBER
from tiltyard_engine.sampling.view_reader import viewer_of
from tiltyard_protocol.commands import EXECUTE_ACTION, PLAY_CARD, TAKE_OFFER
from tiltyard_protocol.patch import Json
from tiltyard_protocol.prompts import Choose, LegalAction
from tiltyard_protocol.views import PoolView, View

_VERBS = {PLAY_CARD: "Play", EXECUTE_ACTION: "Use", TAKE_OFFER: "Take"}
# The fields that an action's first words already tell, and those that only repeat others.
_TOLD_FIELDS = ("actorId", "type", "entityId", "definitionId", "paid", *ENTITY_FIELDS.values())


def describe(view: View, actions: list[LegalAction], rules: Rules | None = None) -> str:
    """With `rules` the text has the pack's names, costs and descriptions. Without them it has only ids."""
    return Position(view, actions, rules).text


class Position:
    def __init__(self, view: View, actions: list[LegalAction], rules: Rules | None) -> None:
        self._view, self._entities, self._rules = view, view["entities"], rules
        actor = actions[0]["payload"]["actorId"] if actions else viewer_of(view)
        self._seat = self._entities[actor].get("commanderId", actor) if actor else ""
        self._names = Names(view, self._seat or SPECTATOR, rules)
        self._card_flow = rules.modes[view["run"]["modeId"]].spec.cards if rules else CardFlow()
        # By name: what the entities of that name do, each text with the first holder of one.
        self._glossary: dict[str, dict[str, str]] = {}
        state = [*self._heading(), *self._holders(), *self._decision()]
        distinct = {self._action_key(action): action for action in actions}
        # Each with its label, in the order of their numbers.
        self.actions = [(_one_line(self._label(action)), action) for action in distinct.values()]
        lines = [*state, *self._glossary_lines(), *self._action_lines()]
        self.text = "\n".join(map(_one_line, lines))

    def _action_key(self, action: LegalAction) -> str:
        """The same for the moves of two equal cards."""
        card = action["payload"].get("cardInstanceId")
        alike = card and (self._entities[card], self._item(card))
        return repr([action["type"], action["payload"] | {"cardInstanceId": alike}])

    def _heading(self) -> Iterator[str]:
        run, flow = self._view["run"], self._view.get("flow")
        yield f"Game: {self._mention(TABLE)}." + (f" You are {self._seat}." if self._seat else "")
        if path := run.get("path"):
            yield f"On the map at: {self._names.node(path[-1])}"
        if outcome := run.get("outcome"):
            yield f"The game is over ({outcome['reason']}). Winners: {_join(outcome['winners']) or 'none'}"
        elif flow and "outcome" not in flow:
            whose = f", turn of {flow['activeId']}" if "activeId" in flow else ""
            yield f"Round {flow['round']}{whose}" + (f", phase {flow['phase']}" if "phase" in flow else "")
            if "committing" in flow:
                done = _join(flow.get("committed", ())) or "nobody"
                yield f"All choose in secret. Committed: {done}. To commit: {_join(flow['committing'])}"
            elif flow["queue"]:
                yield f"Next to act: {_join(flow['queue'])}"

    def _holders(self) -> Iterator[str]:
        if table := [*self._facts(TABLE), *self._zones(TABLE)]:
            yield f"Table: {'; '.join(table)}"
        for id in self._view["zones"][ACTORS]["ids"]:
            if "commanderId" not in self._entities[id]:
                yield self._actor_line(id)
                yield from (f"  {zone}" for zone in self._zones(id))
                for unit in self._entities[id].get("unitIds", ()):
                    if unit in self._entities:
                        yield f"  unit {'; '.join([self._actor_line(unit), *self._zones(unit)])}"
                    else:
                        yield f"  unit {unit}: unseen"

    def _actor_line(self, id: str) -> str:
        actor = self._entities[id]
        notes = ["you"] * (id == self._seat) + [f"side {actor['sideId']}"] * ("commanderId" not in actor)
        if not actor["alive"]:
            return f"{id} {self._names.entity(id)}: defeated"
        notes += ["off the field"] * ("onField" in actor) + [f"row {actor['row']}"] * bool(actor["row"])
        facts = self._facts(id)
        if intent := actor.get("intent"):
            facts.append(f"intends {self._intent(intent['actionId'])}{self._aim(intent['targetIds'])}")
        name = f"{id} {self._mention(id)}" + (f" ({_join(notes)})" if notes else "")
        return f"{name}: {_join(facts)}" if facts else name

    def _intent(self, action_id: str) -> str:
        is_ability = self._rules and f"ability:{action_id}" in self._rules.actions
        return self._names.action(EXECUTE_ACTION if is_ability else PLAY_CARD, action_id)

    def _zones(self, holder: str) -> Iterator[str]:
        cards = self._card_flow
        for key, zone in sorted(self._view["zones"].items()):
            owner, _, name = key.partition("/")
            if owner != holder or not zone["count"] or key in (ACTORS, STACK):
                continue
            ids = zone.get("ids") or zone.get("unorderedIds")
            if ids is None:
                yield f"{name}: {zone['count']} unseen"
            elif name in (cards.deck, cards.discard, cards.exhaust, cards.library):
                # These are many and out of play, so they are only named.
                yield f"{name}: {_counted(sorted(map(self._names.entity, ids)))}"
            else:
                yield f"{'encounter' if name == ENCOUNTER_RULES else name}: {_counted(map(self._item, ids))}"

    def _decision(self) -> Iterator[str]:
        stack = self._view["zones"].get(STACK)
        for id in reversed(stack["ids"] if stack else []):
            pending = self._entities[id]["pending"]
            yield f"Pending {id}: {pending['actorId']}'s {self._mention(id)}{self._fields(pending)}"
        for actor, commit in self._view.get("commits", {}).items():
            name = self._names.action(commit["type"], commit.get("definitionId", "a pass"))
            yield f"{actor} has committed {name}{self._fields(commit)}"
        if (choice := self._view.get("choice")) and choice["text"]:
            yield f"Question: {choice['text']}"

    def _mention(self, id: str) -> str:
        """An entity's name. What it does goes in the glossary."""
        name, entity = self._names.entity(id), self._entities[id]
        if text := self._names.rules_text(id):
            holder = entity["pending"]["actorId"] if "pending" in entity else entity["zone"]
            self._glossary.setdefault(name, {}).setdefault(text, id if "sideId" in entity else holder)
        return name

    def _item(self, id: str) -> str:
        name, facts = self._mention(id), self._facts(id)
        return f"{name} ({_join(facts)})" if facts else name

    def _facts(self, id: str) -> list[str]:
        """An actor has all its numbers. Any other entity has those that differ from its definition's."""
        entity, definition = self._entities[id], self._names.definition_of(id)
        pools, is_actor = dict(entity.get("resources", {})), "sideId" in entity
        facts = _status_facts(pools) if entity["kind"] == "status" else []
        usual_pools = definition.pools if definition and not is_actor else {}
        for name, pool in pools.items():
            if name not in usual_pools or usual_pools[name].current != pool["current"]:
                limit = f"/{_text(pool['maximum'])}" if pool["maximum"] < MAX_NUMBER else ""
                facts.append(f"{self._names.resource(name)} {_text(pool['current'])}{limit}")
        maximums = [self._rules.resources[name].maximum_stat for name in pools] if self._rules else []
        stats = entity.get("stats", {})
        facts += [f"{name} {_text(value)}" for name, value in stats.items() if name not in maximums]
        usual = definition.attributes if definition and not is_actor else {}
        for name, value in entity.get("attributes", {}).items():
            if value != usual[name] if name in usual else value:
                facts.append(f"{name} {_text(value)}")
        if tags := entity.get("tags", sorted(definition.tags) if definition and is_actor else ()):
            facts.append(f"tags {' '.join(tags)}")
        return facts if is_actor or id == TABLE else [*facts, *self._zones(id)]

    def _label(self, action: LegalAction) -> str:
        type, payload = action["type"], action["payload"]
        actor = "" if payload["actorId"] == self._seat else f"{payload['actorId']}: "
        if type == EXECUTE_ACTION:
            words = f"Use {self._names.action(type, payload['actionId'])}"
        elif type in _VERBS:
            words = f"{_VERBS[type]} {self._item(payload[ENTITY_FIELDS[type]])}"
        elif "nodeId" in payload:
            return f"Go to {self._names.node(payload['nodeId'])}"
        elif text := self._names.action_text(type, payload["actorId"]):
            words = self._names.action(type, type)
            self._glossary.setdefault(words, {}).setdefault(text, "action")
        else:
            words = type.replace("_", " ").capitalize() if type.isupper() else self._names.action(type, type)
        lists, first = [], 1
        for choice in action.get("choose", ()):
            lists.append(self._list(choice, first))
            first += len(choice["options"])
        return f"{actor}{words}{self._fields(payload)}{''.join(lists)}"

    def _list(self, choice: Choose, first: int) -> str:
        """The options of all an action's lists are numbered through."""
        options = [f"[{number}] {self._value(one)}" for number, one in enumerate(choice["options"], first)]
        count = choice["min"] if choice["min"] == choice["max"] else f"{choice['min']} to {choice['max']}"
        return f"; pick {count} for {choice['field']}: {' '.join(options)}" if choice["max"] else ""

    def _fields(self, payload: Json) -> str:
        others = [
            f", {'paying' if field == 'costOptionId' else field} {self._value(value)}"
            for field, value in payload.items()
            if field not in (*_TOLD_FIELDS, "targetIds")
            and not (field == "costOptionId" and "type" in payload)
        ]
        return self._aim(payload.get("targetIds", ())) + "".join(others)

    def _aim(self, targets: Iterable[str]) -> str:
        return f" at {_join(map(self._value, targets))}" if targets else ""

    def _value(self, value: Any) -> str:
        if isinstance(value, list):
            return " and ".join(map(self._value, value))
        if value not in self._entities:
            return _text(value)
        entity = self._entities[value]
        if "sideId" in entity or value == TABLE:
            return str(value)
        if "pending" in entity:
            # Two pending actions may have the same name.
            return f"{self._mention(value)} (pending {value})"
        is_in_hand = entity["zone"] == f"{self._seat}/{self._card_flow.hand}"
        return self._item(value) + ("" if is_in_hand else f" in {entity['zone']}")

    def _glossary_lines(self) -> Iterator[str]:
        yield from ("", "What things do:") if self._glossary else ()
        for name, texts in self._glossary.items():
            for text, holder in texts.items():
                yield f"{name} ({holder}): {text}" if len(texts) > 1 else f"{name}: {text}"

    def _action_lines(self) -> Iterator[str]:
        yield from ("", "Actions:") if self.actions else ()
        yield from (f"{number}. {label}" for number, (label, _) in enumerate(self.actions, 1))


def _status_facts(pools: dict[str, PoolView]) -> list[str]:
    """Takes a status's stacks and duration out of its pools."""
    stacks, duration = pools.pop("stacks")["current"], pools.pop("duration", None)
    return [f"{_text(stacks)} stacks"] * (stacks > 1) + ([f"lasts {duration['current']}"] if duration else [])


def _text(value: Any) -> str:
    if isinstance(value, list):
        return " ".join(map(_text, value))
    return str(round(value, 2)).removesuffix(".0") if isinstance(value, float) else str(value)


def _join(items: Iterable[str]) -> str:
    return ", ".join(items)


def _counted(items: Iterable[str]) -> str:
    return _join(item if count == 1 else f"{count} × {item}" for item, count in Counter(items).items())


def _one_line(line: str) -> str:
    """A line break in a pack's text must not pass for a line of the position."""
    return re.sub(r"(?<=\S)\s+", " ", line).rstrip()
