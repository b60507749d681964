"""Prices: all the parts of a cost option are checked together and paid together."""

from tiltyard_engine.kernel.queries import action_tags
from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.mechanics import defeats, pools
from tiltyard_engine.mechanics.calculation import COST_CHANNEL, Settlements, apply_settlements, calculate
from tiltyard_engine.model.budget import STEP_WORK
from tiltyard_engine.model.resources import apply_cost_multiplier, first_unaffordable
from tiltyard_engine.model.rows import Mutation, Scope
from tiltyard_engine.model.rules import Action, Cost, Price
from tiltyard_engine.model.values import Number


def price_of(tx: Transaction, action: Action, cost: Cost, scope: Scope, budgeted: bool = True) -> Price:
    if cost.fixed:
        return cost.fixed
    tx.charge(2 * STEP_WORK * (1 + len(cost.parts) + len(cost.unnamed)))
    amounts: dict[str, Number] = {}
    settlements: Settlements = []
    for resource, formula in cost.parts:
        amounts[resource] = amounts.get(resource, 0) + formula(tx, scope)
    if tx.mode.budget and budgeted and tx.in_battle and not tx.flow.window:
        budget = tx.mode.spec.action_budget
        if budget and budget.resource_id:
            amounts[budget.resource_id] = amounts.get(budget.resource_id, 0) + tx.mode.budget(tx, scope)
    pipeline = tx.rules.pipelines.get(COST_CHANNEL)
    pools = tx.rows[scope["source"]].resources
    unnamed = cost.unnamed and {
        name: tag for name, tag in cost.unnamed.items() if name in pools and name not in amounts
    }
    for resource in [*amounts, *unnamed]:
        amount = amounts.get(resource, 0)
        if pipeline:
            tags = action_tags(tx, action, scope["self"]) | {f"resource.{resource}"}
            calculation, spent = calculate(tx, pipeline, amount, tags, scope, unnamed.get(resource, ""))
            if resource in unnamed and not (calculation.contributions and calculation.value > 0):
                continue
            amount = calculation.value
            settlements += spent
        amounts[resource] = apply_cost_multiplier(tx.rules.resources[resource], amount)
    return Price(cost.id, amounts, settlements)


def why_unaffordable(tx: Transaction, price: Price, actor: str) -> str | None:
    resource = first_unaffordable(tx.rows[actor].resources, price.amounts)
    if resource is None:
        return None
    name = tx.rules.resources[resource].display_name or resource
    return f"not enough {name}: it costs {price.amounts[resource]}"


def pay(tx: Transaction, price: Price, scope: Scope) -> None:
    scope["paid"] = price.amounts
    if price.settlements:
        apply_settlements(tx, price.settlements, scope)
    _transfer(tx, scope, "Subtract", "cost")


def refund(tx: Transaction, scope: Scope) -> None:
    _transfer(tx, scope, "Add", "refund")


def _transfer(tx: Transaction, scope: Scope, operation: str, reason: str) -> None:
    actor = scope["source"]
    batch = []
    for name, amount in sorted(scope["paid"].items()):
        if amount:
            batch.append(Mutation(reason, name, "Current", operation, amount))
    if batch:
        defeats.check_thresholds(tx, actor, pools.change_pools(tx, actor, batch, reason, scope), actor)
