"""What a node holds out to a hero: rewards, wares and choices. Each is an entity with an action."""

from collections.abc import Iterable

from tiltyard_content.schema.campaigns import Reward
from tiltyard_engine import supports, zones
from tiltyard_engine.game import Game
from tiltyard_engine.roster import scope_of
from tiltyard_engine.rules import OFFERS, RELICS, Step, definition_key
from tiltyard_engine.state import Entity, Scope


def held(game: Game, hero: str) -> tuple[str, ...]:
    return game.members(f"{hero}/{OFFERS}")


def drawn_from(game: Game, hero: str, pools: Iterable[str], for_sale: bool) -> list[Entity]:
    """From each pool, different rewards by weight among those that the hero can have."""
    blanks: list[Entity] = []
    for pool_id in pools:
        pool = game.rules.reward_pools[pool_id]
        keys = [definition_key("ware" if for_sale else "reward", id) for id in dict.fromkeys(pool.rewards)]
        left = [key for key in keys if _is_open_to(game, hero, key)]
        attributes = {"poolId": pool_id} if for_sale else {"poolId": pool_id, "picks": pool.picks}
        for _ in range(min(pool.offers, len(left))):
            weights = [game.rules.definitions[key].spec.weight for key in left]
            (ticket,) = game.draw_below("shops" if for_sale else "rewards", [sum(weights)])
            index = 0
            while (ticket := ticket - weights[index]) >= 0:
                index += 1
            blanks.append(zones.blank(game, left.pop(index), attributes=attributes))
    return blanks


def _is_open_to(game: Game, hero: str, key: str) -> bool:
    reward: Reward = game.rules.definitions[key].spec
    relics = [game.definition(relic).id for relic in game.members(f"{hero}/{RELICS}")]
    condition = game.rules.actions[key].condition
    return reward.relic_id not in relics and (not condition or bool(condition(game, scope_of(hero))))


def hold_out(game: Game, hero: str, blanks: list[Entity]) -> None:
    if blanks:
        made = zones.create(game, blanks, hero, OFFERS)
        game.tell("offers.made", {"actorId": hero}, {"ids": [game.rows[offer] for offer in made]})


def withdraw(game: Game, offers: Iterable[str]) -> None:
    for offer in list(offers):
        zones.take_away(game, offer)


def use_up(game: Game, hero: str, offer: str) -> None:
    """Take an offer away, and with its pool's last pick the rest of that pool."""
    attributes = game.rows[offer].attributes
    withdraw(game, [offer])
    if "picks" in attributes:
        rivals = [other for other in held(game, hero) if game.rows[other].attributes == attributes]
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
