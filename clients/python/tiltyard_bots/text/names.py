"""What a view's entities are called, and what they do, in the pack's words."""

from tiltyard_client import descriptions
from tiltyard_engine import Rules, sample
from tiltyard_engine.live_numbers import live_numbers
from tiltyard_engine.mechanics.costs import price_of
from tiltyard_engine.model.errors import ContentFault, UnknownToViewer
from tiltyard_engine.model.rows import Entity
from tiltyard_engine.model.rules import Action, Cost, Definition, definition_key
from tiltyard_engine.visibility.knowledge import ViewerTransaction
from tiltyard_protocol.commands import EXECUTE_ACTION, PLAY_CARD
from tiltyard_protocol.patch import Json
from tiltyard_protocol.views import View

_KINDS_BY_COMMAND = {PLAY_CARD: "card", EXECUTE_ACTION: "ability"}


class Names:
    """Without rules, everything goes by its id, and nothing has a description."""

    def __init__(self, view: View, seat: str, rules: Rules | None) -> None:
        self._view, self._rules = view, rules
        if rules:
            # Live numbers and prices read only what the seat knows, so any sample gives them.
            state = sample(rules, view)
            self._numbers = live_numbers(rules, state, seat).get("entities", {})
            self._tx = ViewerTransaction(rules, state, seat)
            self._keys = {row.handle: key for key, row in state.items() if type(row) is Entity}

    def resource(self, id: str) -> str:
        return (self._rules and self._rules.resources[id].display_name) or id

    def action(self, type: str, id: str) -> str:
        """Of the card, ability or action that a command of this type names."""
        definition = self._definition(definition_key(_KINDS_BY_COMMAND.get(type, "action"), id))
        return definition.display_name if definition else id

    def node(self, id: str) -> str:
        if not self._rules:
            return id
        spec = self._rules.modes[self._view["run"]["modeId"]].nodes[id].spec
        return f"{spec.display_name or id} ({spec.kind})"

    def entity(self, id: str) -> str:
        definition, entity = self.definition_of(id), self._view["entities"][id]
        name, level = definition.display_name if definition else entity["definitionId"], entity.get("upgrade")
        return f"{name}+{level}" if level and not name.endswith(("+", f"+{level}")) else name

    def definition_of(self, id: str) -> Definition | None:
        entity = self._view["entities"][id]
        kind = (
            _KINDS_BY_COMMAND.get(entity["pending"]["type"], "action")
            if "pending" in entity
            else entity["kind"]
        )
        return self._definition(definition_key(kind, entity["definitionId"], entity.get("upgrade", 0)))

    def rules_text(self, id: str) -> str:
        """An entity's cost and description, with the numbers that hold now."""
        definition = self.definition_of(id)
        return self._text_of(definition, id, self._numbers.get(id)) if definition else ""

    def action_text(self, type: str, actor: str) -> str:
        """The same for one of the pack's own actions."""
        definition = self._definition(definition_key("action", type))
        return self._text_of(definition, actor, None) if definition else ""

    def _text_of(self, definition: Definition, id: str, numbers: Json | None) -> str:
        template = {
            "description": getattr(definition.spec, "description", ""),
            "baseNumbers": {name: number.base for name, number in definition.numbers.items()},
        }
        text = "".join(part.text for part in descriptions.describe(template, numbers))
        action = self._tx.rules.actions.get(definition.key)
        ways = [self._price(action, cost, id) for cost in action.costs] if action else []
        return f"Costs {' or '.join(way or 'nothing' for way in ways)}. {text}".strip() if any(ways) else text

    def _price(self, action: Action, cost: Cost, id: str) -> str:
        """It is X if it depends on a parameter or on something hidden."""
        owner = self._tx.rows[self._keys[id]].owner
        try:
            price = price_of(
                self._tx, action, cost, {"self": self._keys[id], "source": owner, "target": owner}
            )
            amounts = {name: f"{amount:.15g}" for name, amount in price.amounts.items()}
        except (ContentFault, UnknownToViewer):
            amounts = {name: "X" for name, _ in cost.parts}
        return " and ".join(f"{amount} {self.resource(name)}" for name, amount in amounts.items())

    def _definition(self, key: str) -> Definition | None:
        return self._rules.definitions.get(key) if self._rules else None
