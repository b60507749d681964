"""How well a seat stands: by the mode's `botScore`, or else by what any pack's rules give away."""

from collections.abc import Callable

from tiltyard_engine import Rules
from tiltyard_engine.kernel.queries import living, relation, scope_of, side_of
from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.mechanics.zones import contents
from tiltyard_engine.model.errors import ContentFault
from tiltyard_engine.model.rules import RELICS, SUPPORTS
from tiltyard_engine.model.state import RUN, TABLE, State, zone_key

# In full bars of a vital resource.
_BEING_ALIVE = 0.3
_CARD_IN_HAND = 0.03
_LASTING_GAIN = 0.1
_SHIELD = 0.5
_SIGNS = {"Ally": 1, "Neutral": 0, "Enemy": -1}


def evaluator(rules: Rules, seat: str) -> Callable[[State], float]:
    vital = {
        name: -1 if policy.comparison.startswith("Greater") else 1
        for name, resource in rules.resources.items()
        for policy in resource.threshold_policies
        if policy.consequence == "DefeatOwner"
    }
    shields = {
        binding.resource_id
        for pipeline in rules.pipelines.values()
        for binding in pipeline.bindings
        if binding.scope == "Target" and binding.settlement
    }

    def strength(game: Transaction, actor: str) -> float:
        pools, cards = game.rows[actor].resources, game.mode.spec.cards
        total = _BEING_ALIVE + _CARD_IN_HAND * len(contents(game, actor, cards.hand))
        shield = _SHIELD * sum([pools[name].current for name in shields if name in pools])
        for name, sign in vital.items():
            if (pool := pools.get(name)) and (span := pool.maximum - pool.minimum):
                total += (
                    sign * (pool.current - (pool.minimum if sign > 0 else pool.maximum)) + shield
                ) / span
        return total

    def belongings(game: Transaction) -> float:
        library = game.members(zone_key(seat, game.mode.spec.cards.library))
        upgrades = sum([game.definition(card).upgrade for card in library])
        return upgrades + len(game.members(zone_key(seat, RELICS)) + game.members(zone_key(TABLE, SUPPORTS)))

    def evaluate(state: State) -> float:
        game = Transaction(rules, state)
        if game.mode.bot_score:
            try:
                return float(game.mode.bot_score(game, scope_of(seat)))
            except ContentFault:
                # A formula for battles need not make sense on the map.
                if game.in_battle:
                    raise ValueError(
                        f"the botScore of mode {state[RUN].mode!r} cannot be worked out"
                    ) from None
        side = side_of(game, seat)
        total = sum(
            [_SIGNS[relation(game, side, side_of(game, a))] * strength(game, a) for a in living(game)]
        )
        return total if game.in_battle else total + _LASTING_GAIN * belongings(game)

    return evaluate
