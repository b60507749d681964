"""An action's effects, and where its card goes afterwards."""

from typing import Any

from tiltyard_engine.kernel.events import emit
from tiltyard_engine.kernel.queries import action_tags
from tiltyard_engine.kernel.transaction import Game
from tiltyard_engine.mechanics import zones
from tiltyard_engine.model.rules import PLAY_CARD, Action, Step
from tiltyard_engine.model.state import STACK, Scope, Task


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


def take_from_hand(game: Game, action: Action, scope: Scope) -> None:
    """The play zone holds a card only while it resolves, so it always has room."""
    cards = game.mode.spec.cards
    if cards.play is None:
        _send_card(game, scope, action.destination or cards.discard)
    else:
        event = "card.exhausted" if cards.play == cards.exhaust else ""
        zones.move(game, [scope["self"]], scope["source"], cards.play, event=event, ignores_capacity=True)


def put_card_away(game: Game, action: Action, scope: Scope, zone: str | None = None) -> None:
    """A card that its own effects have moved stays where they put it."""
    cards, card, actor = game.mode.spec.cards, scope["self"], scope["source"]
    if action.type != PLAY_CARD or cards.play is None or card not in game.rows:
        return
    if game.rows[card].zone == f"{zones.holder_of(game, actor, cards.play)}/{cards.play}":
        _send_card(game, scope, zone or action.destination or cards.discard)


def put_unresolved_cards_away(game: Game, agenda: list[Task]) -> None:
    """When a battle ends: the cards whose effects were under way, and those that wait on the stack."""
    actions, discard = game.rules.actions, game.mode.spec.cards.discard
    under_way = {action.block: action for action in actions.values()} if agenda else {}
    for block, _, scope in agenda:
        if block in under_way:
            put_card_away(game, under_way[block], scope)
    for pending in [game.rows[entity].pending for entity in game.members(STACK)]:
        put_card_away(game, actions[pending.action], pending.scope, discard)


def _send_card(game: Game, scope: Scope, destination: str) -> None:
    """A card that fits in neither its destination nor the discard zone leaves the game."""
    cards, card, actor = game.mode.spec.cards, scope["self"], scope["source"]
    origin = game.rows[card].zone
    for zone in (destination, cards.discard):
        holder = zones.holder_of(game, actor, zone)
        if origin == f"{holder}/{zone}" and zones.is_over_capacity(game, holder, zone):
            # Its destination is the play zone, which took it without room.
            if (overflow := game.mode.zones[zone].overflow_to) and zones.move(game, [card], actor, overflow):
                return
            continue
        event = "card.exhausted" if zone == cards.exhaust else ""
        if zones.move(game, [card], actor, zone, event=event) or game.rows[card].zone != origin:
            return
    zones.destroy(game, card)


def last_step(key: str) -> Step:
    """Ends the block of the action with this key."""

    def finish(game: Game, scope: Scope) -> None:
        action = game.rules.actions[key]
        put_card_away(game, action, scope)
        raise_event(game, "action.resolved", action, scope)

    return finish
