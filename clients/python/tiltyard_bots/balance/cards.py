"""How often each card is played, and what drawing it does to the chance of winning.

Comparing games in which a card was played with the rest would flatter whatever a winner has the time to
play. What a seat draws is chance, though. So the effect is the slope of the battle's result on the copies
drawn beyond the card's usual share of that many draws, among battles of one encounter, seat and bot.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from statistics import fmean

from msgspec import Struct

from tiltyard_bots.balance.estimates import Estimate, slope
from tiltyard_bots.balance.games import Record, Showing
from tiltyard_engine import Rules
from tiltyard_engine.model.rules import definition_key

Groups = list[list[tuple[str, Showing]]]
"""Showings that are alike but for luck, each with its seed."""


class Item(Struct, frozen=True, rename="camel"):
    """A card or a relic."""

    id: str
    name: str
    # The battles in which a seat had it.
    held: int
    # Of those, the share in which the seat played it.
    play_rate: float | None
    plays: int
    effect: Estimate | None


def rank_cards(rules: Rules, records: Sequence[Record]) -> list[Item]:
    """Every card of the pack, the one most surely strong first."""
    groups, plays = _groups(records), Counter[str]()
    for record in records:
        plays.update(record.cards_played)
    items = []
    for card in (spec.card_id for spec in rules.pack.cards):
        held = [s for group in groups for _, s in group if card in s.drawn]
        play_rate = fmean(card in s.played for s in held) if held else None
        effect = _effect(groups, lambda s: (s.drawn[card], s.drawn.total()))  # noqa: B023
        items.append(Item(card, _name(rules, "card", card), len(held), play_rate, plays[card], effect))
    return _ranked(items)


def rank_relics(rules: Rules, records: Sequence[Record]) -> list[Item]:
    """Those that some seats took into a battle and others did not."""
    groups, items = _groups(records), []
    for relic in (spec.relic_id for spec in rules.pack.relics):
        if effect := _effect(groups, lambda s: (relic in s.relics, 1)):  # noqa: B023
            held = sum(relic in s.relics for group in groups for _, s in group)
            items.append(Item(relic, _name(rules, "relic", relic), held, None, 0, effect))
    return _ranked(items)


def _groups(records: Sequence[Record]) -> Groups:
    groups = defaultdict(list)
    for record in records:
        for showing in record.showings:
            if showing.points is not None:
                kind = showing.encounter, showing.seat, record.fixture.bots[showing.seat]
                groups[kind].append((record.fixture.seed, showing))
    return list(groups.values())


def _effect(groups: Groups, exposure: Callable[[Showing], tuple[int, int]]) -> Estimate | None:
    """`exposure` gives how many a seat had, and out of how many chances."""
    points = []
    for group in groups:
        counts = [exposure(showing) for _, showing in group]
        if had := sum(count for count, _ in counts):
            share = had / sum(chances for _, chances in counts)
            usual = fmean(showing.points or 0 for _, showing in group)
            pairs = zip(group, counts, strict=True)
            points.append(
                [(seed, n - share * of, (one.points or 0) - usual) for (seed, one), (n, of) in pairs]
            )
    return slope(points)


def _ranked(items: list[Item]) -> list[Item]:
    """By the interval's low end, so that a lucky rarity does not lead."""
    return sorted(items, key=lambda item: (0, -item.effect.low) if item.effect else (1, -item.plays))


def _name(rules: Rules, kind: str, id: str) -> str:
    return rules.definitions[definition_key(kind, id)].display_name
