"""Taking an action: at once, or through the stack and its priority windows."""

from typing import Any

from msgspec.structs import replace

from tiltyard_content.schema.modes import Priority
from tiltyard_engine.battle.moves import Move, bind, options_of
from tiltyard_engine.battle.resolution import put_card_away, raise_event, take_from_hand
from tiltyard_engine.kernel import use_limits
from tiltyard_engine.kernel.queries import action_tags, is_present, related
from tiltyard_engine.kernel.transaction import Game
from tiltyard_engine.mechanics import costs, zones
from tiltyard_engine.model.budget import SCAN
from tiltyard_engine.model.references import Key, Ref
from tiltyard_engine.model.rules import ENTITY_FIELDS, PLAY_CARD, Action, Parameter
from tiltyard_engine.model.state import (
    ACTORS,
    EVERYONE,
    FLOW,
    REOPENING,
    STACK,
    TABLE,
    Entity,
    Pending,
    Scope,
)
from tiltyard_engine.visibility.knowledge import on_the_wire

# An answer takes nothing from the action budget.
_IS_ANSWER = "$answer"


def perform(game: Game, move: Move) -> None:
    action, scope = move.action, dict(move.scope)
    entity, actor, mode, flow = scope["self"], scope["source"], game.mode, game.rows[FLOW]
    policy = mode.spec.priority
    if policy and not (
        mode.phases[flow.phase].spec.allows_priority
        and not (policy.open_tags and action_tags(game, action, entity).isdisjoint(policy.open_tags))
    ):
        policy = None
    if flow.window:
        scope[_IS_ANSWER] = True
    _count(game, action, scope)
    if game.rows[actor].actor.automatic:
        game.update_actor(actor, last_action=action.id)
    if game.recording is not None:
        facts = {"actorId": actor, "definitionId": action.id}
        named: dict[str, Any] = {"entityId": game.rows[entity]} if action.type in ENTITY_FIELDS else {}
        if "targets" in scope:
            named["targetIds"] = [game.rows[target] for target in scope["targets"] if target in game.rows]
        game.tell("card.played" if action.type == PLAY_CARD else "action.taken", facts, named)
    if policy is None or policy.cost_timing == "Proposal":
        costs.pay(game, move.price, scope)
    if action.type == PLAY_CARD:
        take_from_hand(game, action, scope)
    raise_event(game, "action.played", action, scope)
    if policy:
        _propose(game, action, scope, move.price.option)
    else:
        if flow.window:
            game.update(FLOW, window=REOPENING)
        game.then(action.block, scope)


def _count(game: Game, action: Action, scope: Scope, times: int = 1) -> None:
    budget = game.mode.spec.action_budget
    if budget and budget.kind == "Count" and not scope.get(_IS_ANSWER):
        game.update(FLOW, actions_taken=max(0, game.rows[FLOW].actions_taken + times))
    if action.limit:
        use_limits.use(game, scope["self"], action.id, action.limit, times)


def _propose(game: Game, action: Action, scope: Scope, cost_option: str) -> None:
    actor = scope["source"]
    tags = tuple(sorted(action_tags(game, action, scope["self"])))
    pending = Pending(action.type, action.key, scope, cost_option, _shown(game, action, scope, cost_option))
    (entity,) = zones.create(
        game, [zones.blank(game, action.key, resources={}, tags=tags, pending=pending)], TABLE, "stack"
    )
    game.update(entity, owner=actor)
    open_window(game, entity)
    row = game.rows[entity]
    game.tell("combat.reaction.proposed", {"actorId": actor, "definitionId": action.id}, {"pendingId": row})


def _shown(game: Game, action: Action, scope: Scope, cost_option: str) -> dict[str, Any]:
    """The action as everyone sees it: whatever it names that is hidden from anyone is left out."""

    def public(values: list[Any]) -> list[Any]:
        known = [
            v for v in values if type(v) is not Ref or (v in game.rows and game.rows[v].seen_by == EVERYONE)
        ]
        return [on_the_wire(game, value) for value in known]

    shown = {"type": action.type, "actorId": scope["source"], "costOptionId": cost_option}
    if scope["self"] in game.rows and game.rows[scope["self"]].seen_by == EVERYONE:
        shown["entityId"] = game.rows[scope["self"]].handle
    for parameter in action.parameters:
        value = scope["targets" if parameter.is_target else parameter.field]
        shown[parameter.field] = public(value if isinstance(value, list) else [value])
    return shown | ({"paid": scope["paid"]} if "paid" in scope else {})


def _policy(game: Game) -> Priority:
    assert game.mode.spec.priority is not None
    return game.mode.spec.priority


def _next_to_resolve(game: Game) -> Key:
    pending: tuple[Key, ...] = game.members(STACK)
    return pending[-1 if _policy(game).order == "LastInFirstOut" else 0]


def open_window(game: Game, entity: Key) -> None:
    """Priority goes round the table, starting after the one whose action it is."""
    row, eligible = game.rows[entity], _policy(game).eligible
    seats = game.members(ACTORS)
    after = seats.index(row.owner) + 1
    order = [actor for actor in seats[after:] + seats[:after] if game.rows[actor].actor.alive]
    if eligible == "Opponents":
        allowed = related(game, row.owner, "Enemy")
    elif eligible == "Targets":
        targets = row.pending.scope.get("targets", ())
        allowed = [game.rows[target].owner for target in targets if target in game.rows]
    else:
        allowed = order
    game.charge(2 * SCAN * (len(seats) + len(allowed)))
    eligible_actors = set(allowed)
    game.update(FLOW, window=tuple([actor for actor in order if actor in eligible_actors]))


def pass_priority(game: Game) -> None:
    holder, *rest = game.rows[FLOW].window
    game.update(FLOW, window=tuple(rest))
    game.tell("combat.priority.passed", {"actorId": holder})


def tend(game: Game) -> bool:
    """With an action pending, do what needs no decision. Return False if a holder must decide."""
    flow = game.rows[FLOW]
    if flow.window == REOPENING:
        open_window(game, _next_to_resolve(game))
        game.tell("combat.priority.opened", {}, {"pendingId": game.rows[_next_to_resolve(game)]})
    elif not flow.window:
        _resolve(game, _next_to_resolve(game))
    elif not game.rows[flow.window[0]].actor.alive:
        game.update(FLOW, window=flow.window[1:])
    else:
        return False
    return True


def _take_off(game: Game, entity: Key) -> tuple[Entity, Action, Scope]:
    row = game.rows[entity]
    zones.take_away(game, entity)
    game.update(FLOW, window=REOPENING if game.members(STACK) else ())
    return row, game.rules.actions[row.pending.action], dict(row.pending.scope)


def _resolve(game: Game, entity: Key) -> None:
    pending = game.rows[entity].pending
    action, scope, policy = game.rules.actions[pending.action], dict(pending.scope), _policy(game)
    game.task = action.block, 0, scope
    failure = _recheck(game, action, scope)
    price = None
    if failure is None and policy.cost_timing == "Resolution":
        cost = next(cost for cost in action.costs if cost.id == pending.cost_option)
        price = costs.quote(game, action, cost, scope, budgeted=not scope.get(_IS_ANSWER))
        failure = "unaffordable" if costs.why_unaffordable(game, price, scope["source"]) else None
    if failure:
        fizzle(game, entity, failure, policy.on_failure)
        return
    row, _, _ = _take_off(game, entity)
    game.tell(
        "combat.reaction.resolved", {"actorId": row.owner, "definitionId": action.id}, {"pendingId": row}
    )
    if price:
        costs.pay(game, price, scope)
    game.then(action.block, scope)


def _recheck(game: Game, action: Action, scope: Scope) -> str | None:
    """Narrow what the action names to what still stands, or return why it fails."""
    if not is_present(game, scope["source"]):
        return "actor_defeated"
    if scope["self"] not in game.rows:
        return "card_gone"
    for parameter in action.parameters:
        value = scope["targets" if parameter.is_target else parameter.field]
        if picks := value if isinstance(value, list) else [value]:
            standing = [pick for pick in picks if _still_stands(game, parameter, pick)]
            if _policy(game).targets == "Rechecked":
                options = set(options_of(game, parameter, {**scope, "target": scope["source"]}))
                standing = [pick for pick in standing if pick in options]
            if not standing:
                return "no_target"
            bind(scope, parameter, standing)
    return None


def _still_stands(game: Game, parameter: Parameter, pick: Any) -> bool:
    is_entity = type(pick) is Ref or (parameter.is_target and not parameter.admits_fallen)
    return not is_entity or (pick in game.rows and is_present(game, pick))


def fizzle(game: Game, entity: Key, reason: str, policy: str = "Fizzle") -> None:
    row, action, scope = _take_off(game, entity)
    game.tell(
        "combat.reaction.fizzled",
        {"actorId": row.owner, "definitionId": action.id, "reason": reason},
        {"pendingId": row},
    )
    if scope["self"] not in game.rows:
        return
    if policy != "Fizzle" and "paid" in scope and is_present(game, row.owner):
        costs.refund(game, scope)
    if policy == "Reject":
        _count(game, action, scope, -1)
    cards = game.mode.spec.cards
    put_card_away(game, action, scope, cards.hand if policy == "Reject" else cards.discard)
    raise_event(game, "action.fizzled", action, scope, reason=reason)


def spare(game: Game, entity: Key, spared: list[Key]) -> None:
    """Take targets off a pending action. With none left it is countered."""
    pending = game.rows[entity].pending
    left_out = set(spared)
    targets = [target for target in pending.scope.get("targets", ()) if target not in left_out]
    if not targets:
        fizzle(game, entity, "countered")
        return
    scope = {**pending.scope, "targets": targets, "target": targets[0]}
    shown = _shown(game, game.rules.actions[pending.action], scope, pending.cost_option)
    game.update(entity, pending=replace(pending, scope=scope, shown=shown))
    game.tell("combat.reaction.narrowed", {}, {"pendingId": game.rows[entity]})
