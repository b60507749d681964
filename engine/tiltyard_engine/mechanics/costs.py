"""Prices: all the parts of a cost option are checked together and paid together."""

from tiltyard_engine.kernel.queries import action_tags
from tiltyard_engine.kernel.transaction import Game
from tiltyard_engine.mechanics import pools
from tiltyard_engine.mechanics.calculation import COST_CHANNEL, Settlements, calculate, settle
from tiltyard_engine.model.budget import STEP
from tiltyard_engine.model.resources import multiplied, shortfall
from tiltyard_engine.model.rules import Action, Cost, Price
from tiltyard_engine.model.state import FLOW, Mutation, Scope
from tiltyard_engine.model.values import Number


def quote(game: Game, action: Action, cost: Cost, scope: Scope, budgeted: bool = True) -> Price:
    if cost.fixed:
        return cost.fixed
    game.charge(2 * STEP * (1 + len(cost.parts) + len(cost.unnamed)))
    amounts: dict[str, Number] = {}
    settlements: Settlements = []
    for resource, formula in cost.parts:
        amounts[resource] = amounts.get(resource, 0) + formula(game, scope)
    if game.mode.budget and budgeted and game.in_battle and not game.rows[FLOW].window:
        budget = game.mode.spec.action_budget
        if budget and budget.resource_id:
            amounts[budget.resource_id] = amounts.get(budget.resource_id, 0) + game.mode.budget(game, scope)
    pipeline = game.rules.pipelines.get(COST_CHANNEL)
    pools = game.rows[scope["source"]].resources
    unnamed = {name: tag for name, tag in cost.unnamed.items() if name in pools and name not in amounts}
    for resource in [*amounts, *unnamed]:
        amount = amounts.get(resource, 0)
        if pipeline:
            tags = action_tags(game, action, scope["self"]) | {f"resource.{resource}"}
            calculation, spent = calculate(game, pipeline, amount, tags, scope, unnamed.get(resource, ""))
            if resource in unnamed and not (calculation.contributions and calculation.value > 0):
                continue
            amount = calculation.value
            settlements += spent
        amounts[resource] = multiplied(game.rules.resources[resource], amount)
    return Price(cost.id, amounts, settlements)


def why_unaffordable(game: Game, price: Price, actor: str) -> str | None:
    resource = shortfall(game.rows[actor].resources, price.amounts)
    if resource is None:
        return None
    name = game.rules.resources[resource].display_name or resource
    return f"not enough {name}: it costs {price.amounts[resource]}"


def pay(game: Game, price: Price, scope: Scope) -> None:
    scope["paid"] = price.amounts
    if price.settlements:
        settle(game, price.settlements, scope)
    _transfer(game, scope, "Subtract", "cost")


def refund(game: Game, scope: Scope) -> None:
    _transfer(game, scope, "Add", "refund")


def _transfer(game: Game, scope: Scope, operation: str, reason: str) -> None:
    actor = scope["source"]
    batch = []
    for name, amount in sorted(scope["paid"].items()):
        if amount:
            batch.append(Mutation(reason, name, "Current", operation, amount))
    if batch:
        pools.check_thresholds(game, actor, pools.change(game, actor, batch, reason, scope), actor)
