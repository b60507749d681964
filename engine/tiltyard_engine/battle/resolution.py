"""An action's effects, and where its card goes afterwards."""

from tiltyard_engine.kernel.events import emit
from tiltyard_engine.kernel.queries import action_tags, pending_of
from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.mechanics import zones
from tiltyard_engine.model.rows import Scope, Task
from tiltyard_engine.model.rules import Action, Step
from tiltyard_engine.model.state import STACK, zone_key
from tiltyard_protocol.commands import PLAY_CARD
from tiltyard_protocol.frames import MoveType


def emit_action_event(tx: Transaction, name: str, action: Action, scope: Scope, **fields: object) -> None:
    if name in tx.listeners:
        tags, targets = sorted(action_tags(tx, action, scope["self"])), scope.get("targets", [])
        emit(
            tx,
            name,
            scope["source"],
            scope["self"],
            actionId=action.id,
            tags=tags,
            targets=targets,
            **fields,
        )


def take_from_hand(tx: Transaction, action: Action, scope: Scope) -> None:
    """Move a played card to the play zone, even if that is full, since the card stays only briefly."""
    cards = tx.mode.spec.cards
    if cards.play is None:
        _send_card(tx, scope, action.destination or cards.discard)
    else:
        event: MoveType | None = "card.exhausted" if cards.play == cards.exhaust else None
        zones.move(tx, [scope["self"]], scope["source"], cards.play, event=event, ignores_capacity=True)


def put_card_away(tx: Transaction, action: Action, scope: Scope, zone: str | None = None) -> None:
    """Move a resolved card out of the play zone, unless its own effects have moved it already."""
    cards, card, actor = tx.mode.spec.cards, scope["self"], scope["source"]
    if action.type != PLAY_CARD or cards.play is None or card not in tx.rows:
        return
    if tx.rows[card].zone == zone_key(zones.holder_of(tx, actor, cards.play), cards.play):
        _send_card(tx, scope, zone or action.destination or cards.discard)


def put_unresolved_cards_away(tx: Transaction, agenda: list[Task]) -> None:
    """When a battle ends: the cards whose effects were under way, and those that wait on the stack."""
    actions, discard = tx.rules.actions, tx.mode.spec.cards.discard
    under_way = {action.block: action for action in actions.values()} if agenda else {}
    for block, _, scope in agenda:
        if block in under_way:
            put_card_away(tx, under_way[block], scope)
    for pending in [pending_of(tx.rows[entity]) for entity in tx.members(STACK)]:
        put_card_away(tx, actions[pending.action], pending.scope, discard)


def _send_card(tx: Transaction, scope: Scope, destination: str) -> None:
    """A card that fits in neither its destination nor the discard zone leaves the game."""
    cards, card, actor = tx.mode.spec.cards, scope["self"], scope["source"]
    origin = tx.rows[card].zone
    for zone in (destination, cards.discard):
        holder = zones.holder_of(tx, actor, zone)
        if origin == zone_key(holder, zone) and zones.is_over_capacity(tx, holder, zone):
            # Its destination is the play zone, which took it without room.
            if (overflow := tx.mode.zones[zone].overflow_to) and zones.move(tx, [card], actor, overflow):
                return
            continue
        event: MoveType | None = "card.exhausted" if zone == cards.exhaust else None
        if zones.move(tx, [card], actor, zone, event=event) or tx.rows[card].zone != origin:
            return
    zones.destroy(tx, card)


def last_step(key: str) -> Step:
    """Ends the block of the action with this key."""

    def finish(tx: Transaction, scope: Scope) -> None:
        action = tx.rules.actions[key]
        put_card_away(tx, action, scope)
        emit_action_event(tx, "action.resolved", action, scope)

    return finish
