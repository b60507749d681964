"""What a node holds out to a hero: rewards, wares and choices. Each is an entity with an action."""

from collections.abc import Iterable

from tiltyard_content.schema.campaigns import Reward
from tiltyard_engine.battle import supports
from tiltyard_engine.kernel.queries import scope_of
from tiltyard_engine.kernel.transaction import Game
from tiltyard_engine.mechanics import costs, zones
from tiltyard_engine.model.budget import SCAN, STEP
from tiltyard_engine.model.errors import ContentFault, OverBudget
from tiltyard_engine.model.references import Key
from tiltyard_engine.model.rules import OFFERS, RELICS, Formula, Step, definition_key
from tiltyard_engine.model.state import Entity, Scope
from tiltyard_engine.visibility.fault_messages import pass_over


def held(game: Game, hero: str) -> tuple[Key, ...]:
    offers = game.members(f"{hero}/{OFFERS}")
    game.charge(2 * SCAN * len(offers))
    return offers


def drawn_from(game: Game, hero: str, pools: Iterable[str], for_sale: bool) -> list[Entity]:
    """From each pool, different rewards by weight among those that the hero can have."""
    blanks: list[Entity] = []
    # Each draw is a lot with picks of its own, even two from one pool.
    last_lot = max([game.rows[offer].attributes.get("lot", 0) for offer in held(game, hero)], default=0)
    for lot, pool_id in enumerate(pools, last_lot + 1):
        pool = game.rules.reward_pools[pool_id]
        keys = [definition_key("ware" if for_sale else "reward", id) for id in dict.fromkeys(pool.rewards)]
        game.charge(STEP * len(pool.rewards))
        left = [key for key in keys if _is_open_to(game, hero, key)]
        attributes = {"poolId": pool_id} if for_sale else {"poolId": pool_id, "lot": lot, "picks": pool.picks}
        for _ in range(min(pool.offers, len(left))):
            game.charge(2 * SCAN * len(left))
            weights = [game.rules.definitions[key].spec.weight for key in left]
            (ticket,) = game.draw_below("shops" if for_sale else "rewards", [sum(weights)])
            index = 0
            while (ticket := ticket - weights[index]) >= 0:
                index += 1
            blanks.append(zones.blank(game, left.pop(index), attributes=attributes))
    return blanks


def _is_open_to(game: Game, hero: str, key: str) -> bool:
    condition = game.rules.actions[key].condition
    return not condition or bool(condition(game, scope_of(hero)))


def unless_held(relic_id: str | None, condition: Formula | None) -> Formula | None:
    """A reward's condition, and that the hero lacks its relic: two pools may hold out the same one."""

    def holds(game: Game, scope: Scope) -> bool:
        game.charge(SCAN * len(game.members(f"{scope['source']}/{RELICS}")))
        relics = [game.definition(relic).id for relic in game.members(f"{scope['source']}/{RELICS}")]
        return relic_id not in relics and (not condition or bool(condition(game, scope)))

    return holds if relic_id else condition


def hold_out(game: Game, hero: str, blanks: list[Entity]) -> None:
    if blanks:
        made = zones.create(game, blanks, hero, OFFERS)
        game.tell("offers.made", {"actorId": hero}, {"ids": [game.rows[offer] for offer in made]})


def show_prices(game: Game, hero: str) -> None:
    """A client has no rules, so each offer carries what it costs now. A faulty price keeps it off the list
    of legal actions, and must not end the run from here."""
    for offer in held(game, hero):
        row = game.rows[offer]
        action = game.rules.actions[row.definition]
        try:
            price = costs.quote(game, action, action.costs[0], scope_of(hero) | {"self": offer}).amounts
        except OverBudget:
            raise
        except ContentFault as fault:
            pass_over(game, fault)
            continue
        if price != row.attributes.get("price", {}):
            game.update(offer, attributes=row.attributes | {"price": price})


def withdraw(game: Game, offers: Iterable[Key]) -> None:
    for offer in list(offers):
        zones.take_away(game, offer)


def use_up(game: Game, hero: str, offer: Key) -> None:
    """Take an offer away, and with its lot's last pick the rest of that lot."""
    attributes = game.rows[offer].attributes
    withdraw(game, [offer])
    if lot := attributes.get("lot"):
        rivals = [other for other in held(game, hero) if game.rows[other].attributes.get("lot") == lot]
        for rival in rivals:
            game.update(rival, attributes=attributes | {"picks": attributes["picks"] - 1})
        withdraw(game, rivals if attributes["picks"] == 1 else ())


def granting(reward: Reward) -> Step:
    def grant(game: Game, scope: Scope) -> None:
        for kind, id in [("card", reward.card_id), ("relic", reward.relic_id)]:
            if id:
                zones.give(
                    game, [zones.blank(game, definition_key(kind, id), lasts_the_run=True)], scope["source"]
                )
        if reward.support:
            supports.grant(game, reward.reward_id)

    return grant
