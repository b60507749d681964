"""Taking an action: at once, or through the stack and its priority windows."""

from typing import Literal

from tiltyard_content.schema.modes import Priority
from tiltyard_engine.battle.moves import Move, bind, options_of
from tiltyard_engine.battle.resolution import (
    aimed_at,
    emit_action_event,
    put_card_away,
    schedule_effects,
    take_from_hand,
)
from tiltyard_engine.kernel import use_limits
from tiltyard_engine.kernel.queries import (
    action_tags,
    is_on_field,
    is_present,
    pending_of,
    picks_of,
    related,
    turn_owner,
)
from tiltyard_engine.kernel.recording import NamedEntities
from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.mechanics import costs, zones
from tiltyard_engine.mechanics.revealing import show_used
from tiltyard_engine.model.budget import SCAN_WORK
from tiltyard_engine.model.references import Key, Ref
from tiltyard_engine.model.rows import Entity, PendingAction, Scope, replace
from tiltyard_engine.model.rules import ENTITY_FIELDS, Action, Parameter
from tiltyard_engine.model.state import EVERYONE, FLOW, STACK, TABLE, WINDOW_REOPENS, commander_of
from tiltyard_engine.visibility.audiences import can_see, zone_audience
from tiltyard_engine.visibility.knowledge import to_wire_value
from tiltyard_protocol.commands import PLAY_CARD
from tiltyard_protocol.patch import Json

# Marks a response to a pending action, which does not count against the action budget.
_IS_RESPONSE = "$answer"
# The targets that were defeated already when they were chosen.
FALLEN_TARGETS = "$fallen"


def take_action(tx: Transaction, move: Move) -> None:
    action, scope = move.action, dict(move.scope)
    entity, actor, mode, flow = scope["self"], scope["source"], tx.mode, tx.rows[FLOW]
    if tx.rules.observer:
        tx.rules.observer.action_taken(tx, action.key, scope, move.price.option)
    policy = mode.spec.priority
    if policy and not (
        not action.is_face_down
        and mode.phases[flow.phase].spec.allows_priority
        and not (policy.open_tags and action_tags(tx, action, entity).isdisjoint(policy.open_tags))
    ):
        policy = None
    if flow.window:
        scope[_IS_RESPONSE] = True
    _count_use(tx, action, scope)
    is_secret = action.is_face_down and _hides_destination(tx, action, actor)
    if tx.rows[actor].actor.automatic:
        tx.put_actor(actor, replace(tx.rows[actor].actor, last_action="" if is_secret else action.id))
    if mode.spec.hides_units:
        show_used(tx, entity)
    if tx.recording is not None:
        _add_action_frame(tx, action, scope, is_secret)
    if policy is None or policy.cost_timing == "Proposal":
        costs.pay(tx, move.price, scope)
    if action.type == PLAY_CARD:
        take_from_hand(tx, action, scope)
    emit_action_event(tx, "action.played", action, scope)
    if policy:
        _propose(tx, action, scope, move.price.option)
    else:
        if flow.window:
            tx.flow = replace(tx.flow, window=WINDOW_REOPENS)
        schedule_effects(tx, action, scope)


def _hides_destination(tx: Transaction, action: Action, actor: str) -> bool:
    zone = action.destination or tx.mode.spec.cards.discard
    return zone_audience(tx.mode, tx.rows, zones.holder_of(tx, actor, zone), zone) != EVERYONE


def _add_action_frame(tx: Transaction, action: Action, scope: Scope, is_secret: bool) -> None:
    actor, row = scope["source"], tx.rows[scope["self"]]
    targets = [tx.rows[target] for target in scope.get("targets", ()) if target in tx.rows]
    if is_secret:
        tx.add_frame({"type": "card.played", "actorId": actor, "faceDown": True})
        facts: Json = {"definitionId": action.id, "entityId": row.handle}
        aimed = {"targetIds": [target.handle for target in targets]} if targets else {}
        tx.add_secret_facts(commander_of(tx.rows, actor), facts | aimed)
        return
    named: NamedEntities = {"entityId": row} if action.type in ENTITY_FIELDS else {}
    if targets:
        named["targetIds"] = targets
    if picked := _picked_entities(tx, action, scope):
        named["pickedIds"] = picked
    type: Literal["card.played", "action.taken"] = (
        "card.played" if action.type == PLAY_CARD else "action.taken"
    )
    tx.add_frame({"type": type, "actorId": actor, "definitionId": action.id}, named)


def _picked_entities(tx: Transaction, action: Action, scope: Scope) -> list[Entity]:
    """Those in its parameters."""
    picks = [pick for one in action.parameters if not one.is_target for pick in picks_of(one, scope)]
    return [row for pick in picks if pick != TABLE and type(row := tx.rows.get(pick)) is Entity]


def _count_use(tx: Transaction, action: Action, scope: Scope, times: int = 1) -> None:
    budget = tx.mode.spec.action_budget
    if budget and budget.kind == "Count" and not scope.get(_IS_RESPONSE):
        tx.flow = replace(tx.flow, actions_taken=max(0, tx.flow.actions_taken + times))
    if action.limit:
        use_limits.count_use(tx, scope["self"], action.id, action.limit, times)


def _propose(tx: Transaction, action: Action, scope: Scope, cost_option: str) -> None:
    actor = scope["source"]
    admits_fallen = any(parameter.admits_fallen for parameter in action.parameters)
    if admits_fallen and (fallen := [target for target in scope["targets"] if not is_present(tx, target)]):
        scope[FALLEN_TARGETS] = fallen
    tags = tuple(sorted(action_tags(tx, action, scope["self"])))
    pending = PendingAction(
        action.type, action.key, scope, cost_option, shown_form(tx, action, scope, cost_option)
    )
    (entity,) = zones.create(
        tx,
        [replace(zones.new_entity(tx, action.key), resources={}, tags=tags, pending=pending)],
        TABLE,
        "stack",
    )
    tx.put(entity, replace(tx.rows[entity], owner=actor))
    open_window(tx, entity)
    row = tx.rows[entity]
    tx.add_frame(
        {"type": "combat.reaction.proposed", "actorId": actor, "definitionId": action.id}, {"pendingId": row}
    )


def shown_form(
    tx: Transaction, action: Action, scope: Scope, cost_option: str, viewer: str = EVERYONE
) -> Json:
    """The action as the viewer sees it: whatever it names that is hidden from it is left out."""

    def is_seen(value: object) -> bool:
        row = tx.rows.get(value)
        return can_see(viewer, row.seen_by) if type(row) is Entity else type(value) is not Ref

    shown = {"type": action.type, "actorId": scope["source"], "costOptionId": cost_option}
    if is_seen(scope["self"]):
        shown["entityId"] = tx.rows[scope["self"]].handle
    for parameter in action.parameters:
        shown[parameter.field] = [
            to_wire_value(tx, one) for one in picks_of(parameter, scope) if is_seen(one)
        ]
    return shown | ({"paid": scope["paid"]} if "paid" in scope else {})


def _priority_spec(tx: Transaction) -> Priority:
    assert tx.mode.spec.priority is not None
    return tx.mode.spec.priority


def _next_to_resolve(tx: Transaction) -> Key:
    return tx.members(STACK)[-1 if _priority_spec(tx).order == "LastInFirstOut" else 0]


def open_window(tx: Transaction, entity: Key) -> None:
    """Priority goes round the table, starting after the one whose action it is."""
    row, eligible = tx.rows[entity], _priority_spec(tx).eligible
    seats = tx.actors
    after = seats.index(turn_owner(tx, row.owner)) + 1
    order = [actor for actor in seats[after:] + seats[:after] if _can_hold_priority(tx, actor)]
    if eligible == "Opponents":
        allowed = related(tx, row.owner, "Enemy")
    elif eligible == "Targets":
        targets = pending_of(row).scope.get("targets", ())
        allowed = [turn_owner(tx, tx.rows[target].owner) for target in targets if target in tx.rows]
    else:
        allowed = order
    tx.charge(2 * SCAN_WORK * (len(seats) + len(allowed)))
    eligible_actors = set(allowed)
    tx.flow = replace(tx.flow, window=tuple([actor for actor in order if actor in eligible_actors]))


def _can_hold_priority(tx: Transaction, actor: str) -> bool:
    """A unit with no turns of its own responds when its commander holds priority."""
    return is_on_field(tx, actor) and turn_owner(tx, actor) == actor


def pass_priority(tx: Transaction) -> None:
    holder, *rest = tx.flow.window
    tx.flow = replace(tx.flow, window=tuple(rest))
    tx.add_frame({"type": "combat.priority.passed", "actorId": holder})


def advance(tx: Transaction) -> bool:
    """With an action pending, do what needs no decision. Return False if a holder must decide."""
    flow = tx.flow
    if flow.window == WINDOW_REOPENS:
        open_window(tx, _next_to_resolve(tx))
        tx.add_frame({"type": "combat.priority.opened"}, {"pendingId": tx.rows[_next_to_resolve(tx)]})
    elif not flow.window:
        resolve(tx, _next_to_resolve(tx))
    elif not _can_hold_priority(tx, flow.window[0]):
        tx.flow = replace(tx.flow, window=flow.window[1:])
    else:
        return False
    return True


def _remove_from_stack(tx: Transaction, entity: Key) -> tuple[Entity, Action, Scope]:
    row = tx.rows[entity]
    zones.remove_silently(tx, entity)
    # A defeated unit that it names could not leave the state until now.
    tx.must_check_defeats |= tx.rules.has_units
    tx.flow = replace(tx.flow, window=WINDOW_REOPENS if tx.members(STACK) else ())
    return row, tx.rules.actions[pending_of(row).action], dict(pending_of(row).scope)


def resolve(tx: Transaction, entity: Key) -> None:
    pending = pending_of(tx.rows[entity])
    action, scope, policy = tx.rules.actions[pending.action], dict(pending.scope), _priority_spec(tx)
    tx.task = action.block, 0, scope
    failure = _recheck(tx, action, scope)
    price = None
    if failure is None and policy.cost_timing == "Resolution":
        cost = next(cost for cost in action.costs if cost.id == pending.cost_option)
        price = costs.price_of(tx, action, cost, scope, budgeted=not scope.get(_IS_RESPONSE))
        failure = "unaffordable" if costs.why_unaffordable(tx, price, scope["source"]) else None
    if failure:
        fizzle(tx, entity, failure, policy.on_failure)
        return
    row, _, _ = _remove_from_stack(tx, entity)
    tx.add_frame(
        {"type": "combat.reaction.resolved", "actorId": row.owner, "definitionId": action.id},
        {"pendingId": row},
    )
    if price:
        costs.pay(tx, price, scope)
    schedule_effects(tx, action, scope)


def _recheck(tx: Transaction, action: Action, scope: Scope) -> str | None:
    """Drop the picks that are no longer valid. Return why the action fails, if it does."""
    if not is_present(tx, scope["source"]):
        return "actor_defeated"
    if scope["self"] not in tx.rows:
        return "card_gone"
    for parameter in action.parameters:
        picks = picks_of(parameter, scope)
        # What a card's player picked stands, such as an X that it has paid for by now.
        is_final = action.type in ENTITY_FIELDS and not any(type(tx.rows.get(one)) is Entity for one in picks)
        if picks and (parameter.is_target or type(picks[0]) is Ref or not is_final):
            standing = [pick for pick in picks if _is_still_valid(tx, parameter, pick, scope)]
            if _priority_spec(tx).targets == "Rechecked":
                options = set(options_of(tx, parameter, {**scope, "target": scope["source"]}))
                standing = [pick for pick in standing if pick in options]
            if not standing:
                return "no_target"
            bind(scope, parameter, standing)
    return None


def _is_still_valid(tx: Transaction, parameter: Parameter, pick: object, scope: Scope) -> bool:
    is_entity = type(pick) is Ref or (parameter.is_target and pick not in scope.get(FALLEN_TARGETS, ()))
    return not is_entity or (pick in tx.rows and is_present(tx, pick))


def fizzle(tx: Transaction, entity: Key, reason: str, policy: str = "Fizzle") -> None:
    row, action, scope = _remove_from_stack(tx, entity)
    tx.add_frame(
        {
            "type": "combat.reaction.fizzled",
            "actorId": row.owner,
            "definitionId": action.id,
            "reason": reason,
        },
        {"pendingId": row},
    )
    if scope["self"] not in tx.rows:
        return
    if policy != "Fizzle" and "paid" in scope and is_present(tx, row.owner):
        costs.refund(tx, scope)
    if policy == "Reject":
        _count_use(tx, action, scope, -1)
    cards = tx.mode.spec.cards
    put_card_away(tx, action, scope, cards.hand if policy == "Reject" else cards.discard)
    emit_action_event(tx, "action.fizzled", action, scope, reason=reason)


def remove_targets(tx: Transaction, entity: Key, spared: list[Key]) -> None:
    """Take targets off a pending action. With none left it is countered."""
    pending = pending_of(tx.rows[entity])
    left_out = set(spared)
    targets = [target for target in pending.scope.get("targets", ()) if target not in left_out]
    if not targets:
        fizzle(tx, entity, "countered")
        return
    scope = aimed_at(pending.scope, targets)
    shown = shown_form(tx, tx.rules.actions[pending.action], scope, pending.cost_option)
    tx.put(entity, replace(tx.rows[entity], pending=replace(pending, scope=scope, shown=shown)))
    tx.add_frame({"type": "combat.reaction.narrowed"}, {"pendingId": tx.rows[entity]})
