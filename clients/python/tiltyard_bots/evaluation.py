"""Scores a state for one seat: by the mode's `botScore`, or else by a heuristic that fits any pack."""

from collections.abc import Callable

from tiltyard_engine import Rules
from tiltyard_engine.kernel.queries import living, relation, scope_of, side_of
from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.mechanics.zones import contents
from tiltyard_engine.model.errors import ContentFault
from tiltyard_engine.model.rows import Outcome
from tiltyard_engine.model.rules import RELICS, SUPPORTS
from tiltyard_engine.model.state import RUN, TABLE, State, zone_key

# The heuristic's weights. 1 is the worth of a full pool of a resource such as health.
_ALIVE_WEIGHT = 0.3
_CARD_IN_HAND_WEIGHT = 0.03
_PERMANENT_GAIN_WEIGHT = 0.1
_SHIELD_WEIGHT = 0.5
_SIGN_BY_RELATION = {"Ally": 1, "Neutral": 0, "Enemy": -1}


def result_for(side: str, outcome: Outcome | None) -> int:
    """1 if the side has won, -1 if it has lost, and 0 for a draw or no outcome yet."""
    return (side in outcome.winners) - (side in outcome.losers) if outcome else 0


def make_evaluator(rules: Rules, seat: str) -> Callable[[State], float]:
    # The resources that can defeat their owner: 1 if more of it is good, and -1 if it is bad.
    vital_resources = {
        name: -1 if policy.comparison.startswith("Greater") else 1
        for name, resource in rules.resources.items()
        for policy in resource.threshold_policies
        if policy.consequence == "DefeatOwner"
    }
    shield_resources = {
        binding.resource_id
        for pipeline in rules.pipelines.values()
        for binding in pipeline.bindings
        if binding.scope == "Target" and binding.settlement
    }

    def strength(tx: Transaction, actor: str) -> float:
        pools, cards = tx.rows[actor].resources, tx.mode.spec.cards
        total = _ALIVE_WEIGHT + _CARD_IN_HAND_WEIGHT * len(contents(tx, actor, cards.hand))
        shield = _SHIELD_WEIGHT * sum([pools[name].current for name in shield_resources if name in pools])
        for name, sign in vital_resources.items():
            if (pool := pools.get(name)) and (span := pool.maximum - pool.minimum):
                total += (
                    sign * (pool.current - (pool.minimum if sign > 0 else pool.maximum)) + shield
                ) / span
        return total

    def count_permanent_gains(tx: Transaction) -> float:
        library = tx.members(zone_key(seat, tx.mode.spec.cards.library))
        upgrades = sum([tx.definition(card).upgrade for card in library])
        return upgrades + len(tx.members(zone_key(seat, RELICS)) + tx.members(zone_key(TABLE, SUPPORTS)))

    def evaluate(state: State) -> float:
        tx = Transaction(rules, state)
        if tx.mode.bot_score:
            try:
                return float(tx.mode.bot_score(tx, scope_of(seat)))
            except ContentFault:
                # A `botScore` that was written for battles may fail on the map, where the heuristic is used.
                if tx.in_battle:
                    raise ValueError(
                        f"the botScore of mode {state[RUN].mode!r} cannot be worked out"
                    ) from None
        side = side_of(tx, seat)
        total = sum(
            [
                _SIGN_BY_RELATION[relation(tx, side, side_of(tx, actor))] * strength(tx, actor)
                for actor in living(tx)
            ]
        )
        return total if tx.in_battle else total + _PERMANENT_GAIN_WEIGHT * count_permanent_gains(tx)

    return evaluate
