"""An action's effects, and where its card goes afterwards."""

from tiltyard_engine.kernel import attempts
from tiltyard_engine.kernel.events import emit
from tiltyard_engine.kernel.queries import action_tags, pending_of
from tiltyard_engine.kernel.transaction import Transaction, engine_block
from tiltyard_engine.mechanics import moving, zones
from tiltyard_engine.model.references import Key
from tiltyard_engine.model.rows import ACTION, Attempt, Interruption, Scope, Task, replace
from tiltyard_engine.model.rules import Action, AttemptHandler, Step, before_key
from tiltyard_engine.model.state import STACK, zone_key
from tiltyard_protocol.commands import PLAY_CARD
from tiltyard_protocol.frames import MoveType
from tiltyard_protocol.patch import Json

# In an action's event: its parameters and `paid`, for PERFORM.
BOUND = "$bound"
# Marks the scope of effects that PERFORM runs.
PERFORMED = "$performed"
_BEFORE_RESOLVING = before_key("action.resolved")


def emit_action_event(tx: Transaction, name: str, action: Action, scope: Scope, reason: str = "") -> None:
    if name in tx.listeners:
        fields = {"reason": reason} if reason else {}
        emit(tx, name, scope["source"], scope["self"], **_event_fields(tx, action, scope), **fields)


def _event_fields(tx: Transaction, action: Action, scope: Scope) -> Json:
    tags, targets = sorted(action_tags(tx, action, scope["self"])), scope.get("targets", [])
    fields = {"actionId": action.id, "tags": tags, "targets": targets}
    return (
        fields | {ACTION: action.key, BOUND: bound_values(action, scope)}
        if "PERFORM" in tx.rules.words
        else fields
    )


def bound_values(action: Action, scope: Scope) -> Scope:
    """What the player picked, and paid."""
    names = ["paid", *["targets" if one.is_target else one.field for one in action.parameters]]
    return {name: scope[name] for name in names if name in scope}


def aimed_at(scope: Scope, targets: list[Key]) -> Scope:
    return {**scope, "targets": targets, "target": targets[0] if targets else scope["source"]}


def schedule_effects(tx: Transaction, action: Action, scope: Scope) -> None:
    if _BEFORE_RESOLVING in tx.listeners:
        tx.schedule(_ANNOUNCE, {**scope, ACTION: action.key})
    else:
        tx.schedule(action.block, scope)


def _with_action_event(tx: Transaction, attempt: Attempt) -> Attempt:
    scope = attempt.scope
    fields = _event_fields(tx, tx.rules.actions[scope[ACTION]], scope)
    event = {"name": "action.resolved", "actor": scope["source"], "entity": scope["self"], **fields}
    return replace(attempt, event=event)


def _run_effects(tx: Transaction, attempt: Attempt) -> None:
    scope = dict(attempt.scope)
    action = tx.rules.actions[scope.pop(ACTION)]
    if "targets" in scope and attempt.event["targets"] != scope["targets"]:
        scope = aimed_at(scope, attempt.event["targets"])
    tx.schedule(action.block, scope)


def _counter(tx: Transaction, attempt: Attempt) -> None:
    scope, discard = attempt.scope, tx.mode.spec.cards.discard
    action = tx.rules.actions[scope[ACTION]]
    tx.add_frame({"type": "action.fizzled", "actorId": scope["source"], "reason": "countered"})
    if action.is_face_down and tx.rows[scope["self"]].zone:
        _send_card(tx, action, scope, discard)
    else:
        put_card_away(tx, action, scope, discard)
    emit_action_event(tx, "action.fizzled", action, scope, reason="countered")


def take_from_hand(tx: Transaction, action: Action, scope: Scope) -> None:
    """Move a played card to the play zone, even if that is full, since the card stays only briefly."""
    cards = tx.mode.spec.cards
    if cards.play is None or action.is_face_down:
        _send_card(tx, action, scope, action.destination or cards.discard)
    else:
        event: MoveType | None = "card.exhausted" if cards.play == cards.exhaust else None
        moving.move_now(tx, [scope["self"]], scope["source"], cards.play, event=event, ignores_capacity=True)


def put_card_away(tx: Transaction, action: Action, scope: Scope, zone: str | None = None) -> None:
    """Move a resolved card out of the play zone, unless its own effects have moved it already."""
    cards, card, actor = tx.mode.spec.cards, scope["self"], scope["source"]
    if action.type != PLAY_CARD or cards.play is None or card not in tx.rows or PERFORMED in scope:
        return
    if tx.rows[card].zone == zone_key(zones.holder_of(tx, actor, cards.play), cards.play):
        _send_card(tx, action, scope, zone or action.destination or cards.discard)


def put_unresolved_cards_away(tx: Transaction, agenda: list[Task], interruptions: list[Interruption]) -> None:
    """When a battle ends: the cards whose effects were under way, and those that wait on the stack."""
    actions, discard, listeners = tx.rules.actions, tx.mode.spec.cards.discard, tx.listeners
    # No rule can act first any more.
    tx.listeners = {key: places for key, places in listeners.items() if key != moving.BEFORE_MOVE}
    under_way = {action.block: action for action in actions.values()} if agenda else {}
    waiting = [("", 0, attempt.scope) for attempt in attempts.waiting_attempts(interruptions)]
    for block, _, scope in [*agenda, *waiting]:
        if action := under_way.get(block) or actions.get(scope.get(ACTION, "")):
            put_card_away(tx, action, scope)
    for pending in [pending_of(tx.rows[entity]) for entity in tx.members(STACK)]:
        put_card_away(tx, actions[pending.action], pending.scope, discard)
    tx.listeners = listeners


def _send_card(tx: Transaction, action: Action, scope: Scope, destination: str) -> None:
    card, actor = scope["self"], scope["source"]
    if moving.BEFORE_MOVE in tx.listeners and (zone := _zone_with_room(tx, card, actor, destination)):
        where = {"self": card, "source": actor, "from": tx.rows[card].zone, "zone": zone}
        attempts.start(tx, _PUT_AWAY, {**where, ACTION: action.key})
    else:
        _send_card_now(tx, card, actor, destination)


def _finish_putting_away(tx: Transaction, attempt: Attempt) -> None:
    scope = attempt.scope
    if tx.rows[scope["self"]].zone == scope["from"]:
        _send_card_now(tx, scope["self"], scope["source"], moving.destination_of(attempt))


def _send_card_now(tx: Transaction, card: Key, actor: str, destination: str) -> None:
    """A card that fits in neither its destination nor the discard zone leaves the game."""
    cards = tx.mode.spec.cards
    if zone := _zone_with_room(tx, card, actor, destination):
        is_exhausted = zone == cards.exhaust and zone in (destination, cards.discard)
        event: MoveType | None = "card.exhausted" if is_exhausted else None
        moving.move_now(tx, [card], actor, zone, event=event, ignores_capacity=True)
    else:
        zones.destroy(tx, card)


def _zone_with_room(tx: Transaction, card: Key, actor: str, destination: str) -> str | None:
    if destination in tx.mode.zones and destination not in tx.mode.capacities:
        return destination
    for zone in destination, tx.mode.spec.cards.discard:
        if moving.has_room(tx, card, actor, zone):
            return zone
        if (overflow := tx.mode.zones[zone].overflow_to) and moving.has_room(tx, card, actor, overflow):
            return overflow
    return None


def last_step(key: str) -> Step:
    """Ends the block of the action with this key."""

    def finish(tx: Transaction, scope: Scope) -> None:
        if PERFORMED not in scope:
            action = tx.rules.actions[key]
            put_card_away(tx, action, scope)
            emit_action_event(tx, "action.resolved", action, scope)

    return finish


_RESOLVE = attempts.engine_handler(
    "$resolve", AttemptHandler(_run_effects, _with_action_event, _counter, event="action.resolved")
)
_PUT_AWAY = attempts.engine_handler(
    "$put_away",
    AttemptHandler(
        _finish_putting_away, moving.with_move_event, can_be_cancelled=False, event="entity.moved"
    ),
)
# The attempt starts in a task, after the rules that hear the action being played.
_ANNOUNCE = engine_block("$resolving", lambda tx, scope: attempts.start(tx, _RESOLVE, dict(scope)))
