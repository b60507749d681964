"""What a node offers to a hero: rewards, wares and choices. Each is an entity with an action."""

from collections.abc import Iterable

from tiltyard_content.schema.campaigns import Reward
from tiltyard_engine.battle import supports
from tiltyard_engine.kernel.queries import scope_of
from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.mechanics import costs, zones
from tiltyard_engine.model.budget import SCAN_WORK, STEP_WORK
from tiltyard_engine.model.errors import ContentFault, OverBudget
from tiltyard_engine.model.references import Key
from tiltyard_engine.model.rows import Entity, Scope, replace
from tiltyard_engine.model.rules import OFFERS, RELICS, Formula, Step, definition_key
from tiltyard_engine.model.state import zone_key
from tiltyard_engine.visibility.fault_messages import report_fault
from tiltyard_protocol.patch import Json


def has_valid_counts(kind: str, attributes: Json) -> bool:
    """Whether the attributes that the engine does arithmetic on are numbers. A pack can alter them."""
    if kind == "support":
        return type(attributes.get("battles")) in (int, float)
    counts = [attributes.get("lot", 0), attributes.get("picks", None if attributes.get("lot") else 0)]
    return kind not in ("reward", "ware", "choice") or all(type(count) in (int, float) for count in counts)


def offers_of(tx: Transaction, hero: str) -> tuple[Key, ...]:
    offers = tx.members(zone_key(hero, OFFERS))
    tx.charge(2 * SCAN_WORK * len(offers))
    return offers


def draw_rewards(tx: Transaction, hero: str, pools: Iterable[str], for_sale: bool) -> list[Entity]:
    """From each pool, different rewards by weight among those that the hero can have."""
    unplaced: list[Entity] = []
    # The offers of one draw share a `lot` number and a count of `picks`, even if two draws use one pool.
    last_lot = max([tx.rows[offer].attributes.get("lot", 0) for offer in offers_of(tx, hero)], default=0)
    for lot, pool_id in enumerate(pools, last_lot + 1):
        pool = tx.rules.reward_pools[pool_id]
        keys = [definition_key("ware" if for_sale else "reward", id) for id in dict.fromkeys(pool.rewards)]
        tx.charge(STEP_WORK * len(pool.rewards))
        left = [key for key in keys if _is_open_to(tx, hero, key)]
        attributes = {"poolId": pool_id} if for_sale else {"poolId": pool_id, "lot": lot, "picks": pool.picks}
        for _ in range(min(pool.offers, len(left))):
            tx.charge(2 * SCAN_WORK * len(left))
            weights = [tx.rules.definitions[key].reward.weight for key in left]
            (ticket,) = tx.draw_below("shops" if for_sale else "rewards", [sum(weights)])
            index = 0
            while (ticket := ticket - weights[index]) >= 0:
                index += 1
            unplaced.append(replace(zones.new_entity(tx, left.pop(index)), attributes=attributes))
    return unplaced


def _is_open_to(tx: Transaction, hero: str, key: str) -> bool:
    condition = tx.rules.actions[key].condition
    return not condition or bool(condition(tx, scope_of(hero)))


def reward_condition(relic_id: str | None, condition: Formula | None) -> Formula | None:
    """A reward's condition, and that the hero lacks its relic: two pools may offer the same one."""

    def holds(tx: Transaction, scope: Scope) -> bool:
        tx.charge(SCAN_WORK * len(tx.members(zone_key(scope["source"], RELICS))))
        relics = [tx.definition(relic).id for relic in tx.members(zone_key(scope["source"], RELICS))]
        return relic_id not in relics and (not condition or bool(condition(tx, scope)))

    return holds if relic_id else condition


def make_offers(tx: Transaction, hero: str, unplaced: list[Entity]) -> None:
    if unplaced:
        made = zones.create(tx, unplaced, hero, OFFERS)
        tx.add_frame({"type": "offers.made", "actorId": hero}, {"ids": [tx.rows[offer] for offer in made]})


def show_prices(tx: Transaction, hero: str) -> None:
    """A client has no rules, so each offer carries what it costs now. A faulty price keeps it off the list
    of legal actions, and must not end the run from here."""
    for offer in offers_of(tx, hero):
        row = tx.rows[offer]
        action = tx.rules.actions[row.definition]
        try:
            price = costs.price_of(tx, action, action.costs[0], scope_of(hero) | {"self": offer}).amounts
        except OverBudget:
            raise
        except ContentFault as fault:
            report_fault(tx, fault)
            continue
        if price != row.attributes.get("price", {}):
            tx.put(offer, replace(tx.rows[offer], attributes=row.attributes | {"price": price}))


def withdraw(tx: Transaction, offers: Iterable[Key]) -> None:
    for offer in list(offers):
        zones.remove_silently(tx, offer)


def consume(tx: Transaction, hero: str, offer: Key) -> None:
    """Take an offer away, and with its lot's last pick the rest of that lot."""
    attributes = tx.rows[offer].attributes
    withdraw(tx, [offer])
    if lot := attributes.get("lot"):
        same_lot = [other for other in offers_of(tx, hero) if tx.rows[other].attributes.get("lot") == lot]
        for rival in same_lot:
            tx.put(rival, replace(tx.rows[rival], attributes=attributes | {"picks": attributes["picks"] - 1}))
        withdraw(tx, same_lot if attributes["picks"] == 1 else ())


def grant_step(reward: Reward) -> Step:
    def grant(tx: Transaction, scope: Scope) -> None:
        for kind, id in [("card", reward.card_id), ("relic", reward.relic_id)]:
            if id:
                zones.give(
                    tx,
                    [replace(zones.new_entity(tx, definition_key(kind, id)), lasts_the_run=True)],
                    scope["source"],
                )
        if reward.support:
            supports.grant(tx, reward.reward_id)

    return grant
