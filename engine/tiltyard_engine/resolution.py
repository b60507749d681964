"""An action's effects, and where its card goes afterwards."""

from typing import Any

from tiltyard_engine import zones
from tiltyard_engine.events import emit
from tiltyard_engine.game import Game
from tiltyard_engine.roster import action_tags
from tiltyard_engine.rules import PLAY_CARD, Action, Step
from tiltyard_engine.state import Scope


def raise_event(game: Game, name: str, action: Action, scope: Scope, **fields: Any) -> None:
    if name in game.listeners:
        tags, targets = sorted(action_tags(game, action, scope["self"])), scope.get("targets", [])
        emit(
            game,
            name,
            scope["source"],
            scope["self"],
            actionId=action.id,
            tags=tags,
            targets=targets,
            **fields,
        )


def put_card_away(game: Game, action: Action, scope: Scope, zone: str | None = None) -> None:
    """A card that its own effects have moved stays where they put it."""
    cards, card, actor = game.mode.spec.cards, scope["self"], scope["source"]
    if action.type != PLAY_CARD or cards.play is None:
        return
    if game.rows[card].zone == f"{zones.holder_of(game, actor, cards.play)}/{cards.play}":
        send_card(game, action, scope, zone)


def send_card(game: Game, action: Action, scope: Scope, zone: str | None = None) -> None:
    cards = game.mode.spec.cards
    zone = zone or action.destination or cards.discard
    event = "card.exhausted" if zone == cards.exhaust else ""
    zones.move(game, [scope["self"]], scope["source"], zone, event=event)


def last_step(key: str) -> Step:
    """Ends the block of the action with this key."""

    def finish(game: Game, scope: Scope) -> None:
        action = game.rules.actions[key]
        put_card_away(game, action, scope)
        raise_event(game, "action.resolved", action, scope)

    return finish
