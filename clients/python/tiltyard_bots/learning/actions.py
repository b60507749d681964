"""A fixed action space for any pack. A move with several parts takes several steps."""

from typing import Any

from tiltyard_bots.learning.slots import ActorSlots
from tiltyard_bots.moves import PASSING_COMMANDS
from tiltyard_engine import Rules
from tiltyard_engine.model.rules import STATUSES, definition_key
from tiltyard_protocol.commands import (
    CHOOSE,
    ENTER_NODE,
    EXECUTE_ACTION,
    PLAY_CARD,
    START_ENCOUNTER,
    TAKE_OFFER,
)
from tiltyard_protocol.patch import Json
from tiltyard_protocol.prompts import Choose, LegalAction
from tiltyard_protocol.views import EntityView, View

OPTION_SLOTS = 16
DONE, MORE = "DONE", "MORE"


def action_names(rules: Rules, mode_id: str) -> list[str]:
    """First the verbs, such as "card:strike" and END_TURN. Then the slots that pick an actor or an option."""
    mode = rules.modes[mode_id]
    return [
        *sorted(PASSING_COMMANDS),
        *sorted(rules.actions),
        *[f"node:{node}" for node in mode.nodes],
        *ActorSlots(rules, mode_id).names,
        *[f"option:{slot}" for slot in range(OPTION_SLOTS)],
        DONE,
        MORE,
    ]


def definition_key_of(entity: EntityView) -> str:
    return definition_key(entity["kind"], entity["definitionId"], entity.get("upgrade", 0))


def statuses_on(bearer: str, view: View) -> list[EntityView]:
    zone = view["zones"].get(f"{bearer}/{STATUSES}")
    return [view["entities"][status] for status in zone["ids"]] if zone else []


class MoveBuilder:
    """Builds a move step by step. After the first step, a step with only one legal choice is automatic."""

    def __init__(self, view: View, slots: dict[str, str], actions: list[LegalAction]) -> None:
        """`slots` are the actors', from `ActorSlots.assign`."""
        self._view, self._slots = view, slots
        self._candidates = list({self._action_key(action): action for action in actions}.values())
        # The picks for each of the action's `choose` lists. The last is being filled.
        self._pick_lists: list[list[Any]] = [[]]
        # All that `field` may hold.
        self._values: list[Any] = []
        self._page = 0
        self.verb: str | None = None
        # The payload's field that is being filled.
        self.field: str | None = None
        # The finished move.
        self.move: LegalAction | None = None
        if actions[0]["type"] == CHOOSE and actions[0]["choose"][0]["max"]:
            self.verb = CHOOSE
            self._advance()

    @property
    def picked(self) -> list[Any]:
        return self._pick_lists[-1]

    @property
    def possible_actors(self) -> set[str]:
        """Those that have a move which fits the steps so far."""
        return {action["payload"]["actorId"] for action in self._candidates}

    @property
    def settled(self) -> Json:
        """The payload's fields that the steps so far have decided."""
        first, *others = [action["payload"] for action in self._candidates]
        same = [field for field in first if self.verb and all(one[field] == first[field] for one in others)]
        return {field: _unwrap(first[field]) for field in same}

    @property
    def options(self) -> list[Any]:
        """The values in the option slots. MORE shows the next page of a longer list."""
        return self._non_actor_values()[self._page * OPTION_SLOTS :][:OPTION_SLOTS]

    def legal_steps(self) -> dict[str, Any]:
        """The names of the legal actions, each with the value that it picks."""
        if self.verb is None:
            return dict.fromkeys(map(self._verb_of, self._candidates))
        named: Json = {slot: actor for actor, slot in self._slots.items() if actor in self._values}
        named |= {f"option:{slot}": option for slot, option in enumerate(self.options)}
        steps = {name: value for name, value in named.items() if value not in self.picked}
        if len(self._non_actor_values()) > OPTION_SLOTS:
            steps[MORE] = None
        if len(self._candidates) == 1 and len(self.picked) >= self._current_choice()["min"]:
            steps[DONE] = None
        return steps

    def take_step(self, name: str) -> None:
        """`name` must be one of `legal_steps`."""
        value = self.legal_steps()[name]
        if name == MORE:
            self._page = (
                self._page + 1 if len(self._non_actor_values()) > (self._page + 1) * OPTION_SLOTS else 0
            )
            return
        if self.verb is None:
            self.verb = name
            self._candidates = [action for action in self._candidates if self._verb_of(action) == name]
        elif self.field and len(self._candidates) > 1:
            self._candidates = [
                action for action in self._candidates if _unwrap(action["payload"][self.field]) == value
            ]
        elif name == DONE:
            self._pick_lists.append([])
        else:
            self.picked.append(value)
        self._advance()
        if self.move is None and len(steps := self.legal_steps()) == 1:
            self.take_step(*steps)

    def _advance(self) -> None:
        """Find the next thing to decide, or finish the move."""
        action, *others = self._candidates
        choices, payload, previous_field = action.get("choose", []), action["payload"], self.field
        if others:
            self.field = next(
                field
                for field in payload
                if any(other["payload"][field] != payload[field] for other in others)
            )
            self._values = list(
                dict.fromkeys(_unwrap(action["payload"][self.field]) for action in self._candidates)
            )
        else:
            while len(self._pick_lists) <= len(choices) and len(self.picked) == self._current_choice()["max"]:
                self._pick_lists.append([])
            if len(self._pick_lists) > len(choices):
                lists = {
                    choice["field"]: picks for choice, picks in zip(choices, self._pick_lists, strict=False)
                }
                self.move = {"type": action["type"], "payload": payload | lists}
                return
            self.field, self._values = self._current_choice()["field"], self._current_choice()["options"]
        if self.field != previous_field:
            self._page = 0

    def _current_choice(self) -> Choose:
        return self._candidates[0]["choose"][len(self._pick_lists) - 1]

    def _non_actor_values(self) -> list[Any]:
        return [value for value in self._values if value not in self._slots]

    def _action_key(self, action: LegalAction) -> str:
        """A key that is equal for actions that differ only in which of two equal cards they play."""
        id = action["payload"].get("cardInstanceId", "")
        card = (
            self._view["entities"].get(id),
            [status | {"zone": ""} for status in statuses_on(id, self._view)],
        )
        return repr([action["type"], action["payload"] | {"cardInstanceId": card}])

    def _verb_of(self, action: LegalAction) -> str:
        type, payload = action["type"], action["payload"]
        if type in (PLAY_CARD, TAKE_OFFER):
            return definition_key_of(
                self._view["entities"][payload.get("cardInstanceId") or payload["offerId"]]
            )
        if type == EXECUTE_ACTION:
            return definition_key("ability", payload["actionId"])
        if type in (START_ENCOUNTER, ENTER_NODE):
            return f"node:{payload['nodeId']}"
        if type == CHOOSE:
            return DONE
        return str(type) if type in PASSING_COMMANDS else definition_key("action", type)


def _unwrap(value: Any) -> Any:
    """A single target comes as a list of one."""
    return value[0] if isinstance(value, list) else value
