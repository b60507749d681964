"""The score of a position in a mode that has no `botScore`. It fits any pack."""

from collections.abc import Iterable, Mapping
from math import sqrt
from statistics import median

from tiltyard_content.schema.effects import Cancel, Damage, Heal
from tiltyard_engine import Rules
from tiltyard_engine.kernel.queries import living, relation
from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.mechanics.zones import holder_of
from tiltyard_engine.model.rows import Entity, Pool
from tiltyard_engine.model.rules import ABILITIES, RELICS, STATUSES, SUPPORTS, Definition, before_key
from tiltyard_engine.model.state import ACTORS, TABLE, State, zone_key

# 1 is the worth of a full pool of a resource such as health.
_ALIVE_WEIGHT = 0.3
_CARD_IN_HAND_WEIGHT = 0.03
_CARD_IN_FORCE_WEIGHT = 0.08
_PERMANENT_GAIN_WEIGHT = 0.1
_SHIELD_WEIGHT = 0.5
_STATS_WEIGHT = 0.2
_STATUS_WEIGHT = 0.08
# A unit acts again and again, so a point of its health is worth this many of its commander's.
_UNIT_WEIGHT = 1.5
_SIGN_BY_RELATION = {"Ally": 1, "Neutral": 0, "Enemy": -1}


class Heuristic:
    """`state` is any state of the game. With the pack, it tells what numbers are typical of an actor."""

    def __init__(self, rules: Rules, state: State) -> None:
        # The resources that can defeat their owner: 1 if more of it is good, and -1 if it is bad.
        self._vital_resources = {
            name: -1 if policy.comparison.startswith("Greater") else 1
            for name, resource in rules.resources.items()
            for policy in resource.threshold_policies
            if policy.consequence == "DefeatOwner"
        }
        self._shield_resources = {
            binding.resource_id
            for pipeline in rules.pipelines.values()
            for binding in pipeline.bindings
            if binding.scope == "Target" and binding.settlement
        }
        self._maximum_stats = {resource.maximum_stat for resource in rules.resources.values()}
        self._status_signs = {
            key: _sign_of_status(one) for key, one in rules.definitions.items() if one.kind == "status"
        }
        examples = [(state[actor].resources, state[actor].stats) for actor in state[ACTORS].members]
        examples += [
            (one.pools, {name: stat.constant or 0 for name, stat in one.stats.items()})
            for one in rules.definitions.values()
            if one.kind == "actor"
        ]
        self._typical_power = _typical(self._power(stats) for _, stats in examples)
        self._typical_span = _typical(
            stats.get(rules.resources[name].maximum_stat or "", pool.maximum) - pool.minimum
            for pools, stats in examples
            for name, pool in pools.items()
            if name in self._vital_resources
        )

    def score(self, tx: Transaction, seat: str) -> float:
        rows, total = tx.rows, 0.0
        for actor in living(tx):
            row = rows[actor]
            worth = self._unit_worth(tx, actor) if row.actor.commander else self._own_worth(tx, actor)
            sign = _SIGN_BY_RELATION[relation(tx, rows[seat].actor.side, row.actor.side)]
            total += sign * (worth + _worth_of_cards(tx, actor))
        return total if tx.in_battle else total + _PERMANENT_GAIN_WEIGHT * _count_permanent_gains(tx, seat)

    def _own_worth(self, tx: Transaction, actor: str) -> float:
        """Of an actor that is no unit. Off the field it falls with its units, whatever pools it has."""
        row = tx.rows[actor]
        health = sum([left / span for left, span in self._vitals(row)]) if row.actor.on_field else 0
        stats = _STATS_WEIGHT * self._power(row.stats) / self._typical_power
        return _ALIVE_WEIGHT + health + stats + _STATUS_WEIGHT * self._status_balance(tx, actor)

    def _unit_worth(self, tx: Transaction, unit: str) -> float:
        """On the field or on the bench. Its stats count for less the sooner it will fall."""
        row = tx.rows[unit]
        vitals, commander = self._vitals(row), tx.rows[row.actor.commander]
        health = sum([left for left, _ in vitals]) / self._typical_span if vitals else 1
        worth = _ALIVE_WEIGHT + health + sqrt(max(health, 0)) * self._power(row.stats) / self._typical_power
        worth *= 1 + _STATUS_WEIGHT * self._status_balance(tx, unit)
        spans = [span for _, span in self._vitals(commander)] if commander.actor.on_field else []
        return worth * min(1, _UNIT_WEIGHT * self._typical_span / max(spans)) if spans else worth

    def _vitals(self, row: Entity) -> list[tuple[float, float]]:
        """For each pool that can defeat it: how far it is from that, with its shields, and its span."""
        pools = row.resources
        shield = _SHIELD_WEIGHT * sum(
            [pools[name].current for name in self._shield_resources if name in pools]
        )
        return [
            (_distance_to_defeat(pool, sign) + shield, pool.maximum - pool.minimum)
            for name, sign in self._vital_resources.items()
            if (pool := pools.get(name)) and pool.maximum > pool.minimum
        ]

    def _power(self, stats: Mapping[str, float]) -> float:
        """More of a stat is taken to be better. One that is a maximum already counts through its pool."""
        return sum([value for name, value in stats.items() if name not in self._maximum_stats])

    def _status_balance(self, tx: Transaction, actor: str) -> int:
        statuses = tx.members(zone_key(actor, STATUSES))
        return sum([self._status_signs[tx.rows[status].definition] for status in statuses])


def _typical(values: Iterable[float]) -> float:
    return median([value for value in values if value > 0] or [1])


def _distance_to_defeat(pool: Pool, sign: int) -> float:
    return pool.current - pool.minimum if sign > 0 else pool.maximum - pool.current


def _sign_of_status(status: Definition) -> int:
    """1 if it seems to help its bearer, -1 if it seems to harm it, and else 0. Stats count by themselves."""
    balance = -len(status.constraints) - status.status.suppresses
    for event, triggers in status.triggers.items():
        for effect in [effect for trigger in triggers for effect in trigger.spec.effects]:
            if isinstance(effect, Damage | Heal):
                is_on_bearer = effect.target in (None, "source", "owner", "self.bearer")
                balance += 1 if isinstance(effect, Heal) == is_on_bearer else -1
            elif isinstance(effect, Cancel):
                balance += (event == before_key("damage.taken")) - (event == before_key("action.resolved"))
    return (balance > 0) - (balance < 0)


def _worth_of_cards(tx: Transaction, actor: str) -> float:
    """Those in its hand, and those whose rules are in force, such as traps."""
    hand = tx.mode.spec.cards.hand
    in_force = [zone for zone in tx.mode.active_zones if zone not in (hand, ABILITIES, RELICS, STATUSES)]
    holder = holder_of(tx, actor, hand) if tx.rows[actor].actor.seat else actor
    held = _CARD_IN_HAND_WEIGHT * len(tx.members(zone_key(holder, hand)))
    return held + _CARD_IN_FORCE_WEIGHT * sum([len(tx.members(zone_key(actor, zone))) for zone in in_force])


def _count_permanent_gains(tx: Transaction, seat: str) -> int:
    count = len(tx.members(zone_key(TABLE, SUPPORTS)))
    for actor in (seat, *tx.rows[seat].actor.units):
        library = tx.members(zone_key(actor, tx.mode.spec.cards.library))
        count += sum([tx.definition(card).upgrade for card in library])
        count += len(tx.members(zone_key(actor, RELICS)))
    return count
