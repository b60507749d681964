"""How often each card is played, and how drawing it changes the chance of winning.

Winners have time to play more cards, so the win rate of games in which a card was played is too high.
Draws are random, so the effect is measured on them. It is the slope of a regression of the battle's result
on the number of copies drawn, minus the number expected in that many draws. Only battles with the same
encounter, seat, bot and preset are compared.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from statistics import fmean

from msgspec import Struct

from tiltyard_bots.balance.estimates import Estimate, estimate_slope
from tiltyard_bots.balance.records import BattleRecord, GameRecord
from tiltyard_engine import Rules
from tiltyard_engine.model.rules import definition_key

BattleGroups = list[list[tuple[str, BattleRecord]]]
"""Each group holds the battles of one encounter, seat, bot and preset, each with its seed."""


class ItemStats(Struct, frozen=True, rename="camel"):
    """The figures of one card, ability or relic."""

    id: str
    name: str
    # The battles in which a seat had it.
    held: int
    # The share of those battles in which the seat played it.
    play_rate: float | None
    plays: int
    effect: Estimate | None


def rank_cards(rules: Rules, records: Sequence[GameRecord]) -> list[ItemStats]:
    """Every card of the pack, sorted by the low end of its effect's interval."""
    groups, plays = _group_battles(records), Counter[str]()
    for record in records:
        plays.update(record.cards_played)
    items = []
    for card in (spec.card_id for spec in rules.pack.cards):
        held = [battle for group in groups for _, battle in group if card in battle.drawn]
        play_rate = fmean(card in battle.played for battle in held) if held else None
        effect = _estimate_effect(groups, lambda battle: (battle.drawn[card], battle.drawn.total()))  # noqa: B023
        items.append(
            ItemStats(card, _display_name(rules, "card", card), len(held), play_rate, plays[card], effect)
        )
    return _sort_by_effect(items)


def rank_abilities(rules: Rules, records: Sequence[GameRecord]) -> list[ItemStats]:
    """Those that can be used, the most used first. They are not dealt at random, so they get no effect."""
    battles, items = [battle for group in _group_battles(records) for _, battle in group], []
    for id in [spec.ability_id for spec in rules.pack.abilities]:
        if definition_key("ability", id) in rules.actions:
            held = [id in battle.abilities_used for battle in battles if id in battle.abilities]
            uses, name = (
                sum(record.abilities_used[id] for record in records),
                _display_name(rules, "ability", id),
            )
            items.append(ItemStats(id, name, len(held), fmean(held) if held else None, uses, None))
    return _sort_by_effect(items)


def rank_relics(rules: Rules, records: Sequence[GameRecord]) -> list[ItemStats]:
    """The relics that a seat had in some battles and not in others."""
    groups, items = _group_battles(records), []
    for relic in (spec.relic_id for spec in rules.pack.relics):
        if effect := _estimate_effect(groups, lambda battle: (relic in battle.relics, 1)):  # noqa: B023
            held = sum(relic in battle.relics for group in groups for _, battle in group)
            items.append(ItemStats(relic, _display_name(rules, "relic", relic), held, None, 0, effect))
    return _sort_by_effect(items)


def _group_battles(records: Sequence[GameRecord]) -> BattleGroups:
    groups = defaultdict(list)
    for record in records:
        for battle in record.battles:
            if battle.points is not None:
                key = (
                    battle.encounter,
                    battle.seat,
                    record.game.bots[battle.seat],
                    record.presets.get(battle.seat),
                )
                groups[key].append((record.game.seed, battle))
    return list(groups.values())


def _estimate_effect(
    groups: BattleGroups, exposure: Callable[[BattleRecord], tuple[int, int]]
) -> Estimate | None:
    """`exposure` gives the copies that a seat had in a battle, and its number of chances to get one."""
    points = []
    for group in groups:
        counts = [exposure(battle) for _, battle in group]
        if copies := sum(count for count, _ in counts):
            share = copies / sum(chances for _, chances in counts)
            mean_points = fmean(battle.points or 0 for _, battle in group)
            pairs = zip(group, counts, strict=True)
            points.append(
                [
                    (seed, count - share * chances, (battle.points or 0) - mean_points)
                    for (seed, battle), (count, chances) in pairs
                ]
            )
    return estimate_slope(points)


def _sort_by_effect(items: list[ItemStats]) -> list[ItemStats]:
    """Sort by the interval's low end, so that a rare card with a few lucky wins is not first."""
    return sorted(items, key=lambda item: (0, -item.effect.low) if item.effect else (1, -item.plays))


def _display_name(rules: Rules, kind: str, id: str) -> str:
    return rules.definitions[definition_key(kind, id)].display_name
