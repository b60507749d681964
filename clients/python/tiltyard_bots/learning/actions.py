"""A fixed, numbered set of actions, in which a move with several parts takes several steps."""

from typing import Any

from tiltyard_bots.moves import YIELDS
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
    """What to do comes first: "card:strike", END_TURN. Then whom, and which of the options."""
    mode = rules.modes[mode_id]
    return [
        *sorted(YIELDS),
        *sorted(rules.actions),
        *[f"node:{node}" for node in mode.nodes],
        *[f"actor:{slot}" for slot in range(mode.spec.max_seats)],
        *[f"option:{slot}" for slot in range(OPTION_SLOTS)],
        DONE,
        MORE,
    ]


def actor_slots(view: View, seat: str) -> list[str]:
    """The seat is always in slot 0. A spawned actor takes the next free one, and moves nobody."""
    return [seat, *[actor for actor in view["zones"]["table/actors"]["ids"] if actor != seat]]


def definition_of(entity: EntityView) -> str:
    return definition_key(entity["kind"], entity["definitionId"], entity.get("upgrade", 0))


def statuses_on(bearer: str, view: View) -> list[EntityView]:
    zone = view["zones"].get(f"{bearer}/{STATUSES}")
    return [view["entities"][status] for status in zone["ids"]] if zone else []


class Draft:
    """A move that is being put together. After its first step, one with a single way on is skipped."""

    def __init__(self, view: View, seat: str, actions: list[LegalAction]) -> None:
        self._view, self._slots = view, actor_slots(view, seat)
        self._candidates = list({self._likeness(action): action for action in actions}.values())
        self._lists: list[list[Any]] = [[]]
        self._values: list[Any] = []
        self._page = 0
        self.verb: str | None = None
        # The payload's field that is being filled.
        self.field: str | None = None
        # The finished move.
        self.move: LegalAction | None = None
        if actions[0]["type"] == CHOOSE and actions[0]["choose"][0]["max"]:
            self.verb = CHOOSE
            self._ask()

    @property
    def picked(self) -> list[Any]:
        return self._lists[-1]

    @property
    def options(self) -> list[Any]:
        """What stands in the option slots. MORE brings the next of a longer list."""
        return self._slotless()[self._page * OPTION_SLOTS :][:OPTION_SLOTS]

    def ways(self) -> dict[str, Any]:
        """The names of the legal actions, each with the value that it picks."""
        if self.verb is None:
            return dict.fromkeys(map(self._verb_of, self._candidates))
        named: Json = {
            f"actor:{slot}": actor for slot, actor in enumerate(self._slots) if actor in self._values
        }
        named |= {f"option:{slot}": option for slot, option in enumerate(self.options)}
        ways = {name: value for name, value in named.items() if value not in self.picked}
        if len(self._slotless()) > OPTION_SLOTS:
            ways[MORE] = None
        if len(self._candidates) == 1 and len(self.picked) >= self._form()["min"]:
            ways[DONE] = None
        return ways

    def take(self, name: str) -> None:
        """`name` must be one of `ways`."""
        value = self.ways()[name]
        if name == MORE:
            self._page = self._page + 1 if len(self._slotless()) > (self._page + 1) * OPTION_SLOTS else 0
            return
        if self.verb is None:
            self.verb = name
            self._candidates = [action for action in self._candidates if self._verb_of(action) == name]
        elif self.field and len(self._candidates) > 1:
            self._candidates = [a for a in self._candidates if _only(a["payload"][self.field]) == value]
        elif name == DONE:
            self._lists.append([])
        else:
            self.picked.append(value)
        self._ask()
        if self.move is None and len(ways := self.ways()) == 1:
            self.take(*ways)

    def _ask(self) -> None:
        """Find the next thing to decide, or finish the move."""
        action, *others = self._candidates
        forms, payload, asked = action.get("choose", []), action["payload"], self.field
        if others:
            self.field = next(
                f for f in payload if any(other["payload"][f] != payload[f] for other in others)
            )
            self._values = list(dict.fromkeys(_only(a["payload"][self.field]) for a in self._candidates))
        else:
            while len(self._lists) <= len(forms) and len(self.picked) == self._form()["max"]:
                self._lists.append([])
            if len(self._lists) > len(forms):
                lists = {form["field"]: picks for form, picks in zip(forms, self._lists, strict=False)}
                self.move = {"type": action["type"], "payload": payload | lists}
                return
            self.field, self._values = self._form()["field"], self._form()["options"]
        if self.field != asked:
            self._page = 0

    def _form(self) -> Choose:
        return self._candidates[0]["choose"][len(self._lists) - 1]

    def _slotless(self) -> list[Any]:
        return [value for value in self._values if value not in self._slots]

    def _likeness(self, action: LegalAction) -> str:
        """The same for two copies of a card."""
        id = action["payload"].get("cardInstanceId", "")
        card = (
            self._view["entities"].get(id),
            [status | {"zone": ""} for status in statuses_on(id, self._view)],
        )
        return repr([action["type"], action["payload"] | {"cardInstanceId": card}])

    def _verb_of(self, action: LegalAction) -> str:
        type, payload = action["type"], action["payload"]
        if type in (PLAY_CARD, TAKE_OFFER):
            return definition_of(self._view["entities"][payload.get("cardInstanceId") or payload["offerId"]])
        if type == EXECUTE_ACTION:
            return definition_key("ability", payload["actionId"])
        if type in (START_ENCOUNTER, ENTER_NODE):
            return f"node:{payload['nodeId']}"
        if type == CHOOSE:
            return DONE
        return str(type) if type in YIELDS else definition_key("action", type)


def _only(value: Any) -> Any:
    """A single target comes as a list of one."""
    return value[0] if isinstance(value, list) else value
