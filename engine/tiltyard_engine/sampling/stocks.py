"""Which cards can lie where a viewer does not see."""

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from tiltyard_engine.kernel.transaction import Game
from tiltyard_engine.mechanics import zones
from tiltyard_engine.model.references import Key
from tiltyard_engine.model.state import FLOW, TABLE, Entity


class Stock(NamedTuple):
    """A deck, and the blind spots that are filled from it."""

    spots: list[Key]
    out_of_sight: list[Entity]
    # Drawn from when there are more spots than that.
    spares: list[Entity]


def stocks_of(game: Game, blind_spots: list[Key]) -> dict[str, Stock]:
    """By the deck's holder."""
    rows, cards = game.rows, game.mode.spec.cards
    spots: dict[str, list[Key]] = {}
    for spot in blind_spots:
        spots.setdefault(zones.holder_of(game, rows[spot].owner, cards.deck), []).append(spot)
    in_sight: dict[str, list[Entity]] = {}
    for row in rows.values():
        is_card = type(row) is Entity and row.definition.startswith("card:") and not row.pending
        if is_card and row.zone and not (game.in_battle and row.zone.endswith(f"/{cards.library}")):
            in_sight.setdefault(zones.holder_of(game, row.owner, cards.deck), []).append(row)
    stocks = {}
    for holder, own_spots in spots.items():
        deck = _deck_of(game, holder)
        anything = deck or [
            zones.blank(game, key) for key in game.rules.definitions if key.startswith("card:")
        ]
        stocks[holder] = Stock(
            own_spots, _without(game, deck, in_sight.get(holder, [])), anything or [rows[TABLE]]
        )
    return stocks


def _deck_of(game: Game, holder: str) -> list[Entity]:
    """The cards that the pack, or a hero's library, says that a holder began the battle with."""
    spec, rows = game.mode.spec, game.rows
    if holder == TABLE:
        return [card for zone in spec.zones for card in zones.blank_cards(game, zone.cards)]
    library = [rows[card] for card in game.members(f"{holder}/{spec.cards.library}")]
    if library and all(card.definition for card in library):
        return library
    cast = game.rules.battles[rows[FLOW].encounter].spec.participants if FLOW in rows else ()
    for participant in (*spec.party, *cast):
        if participant.instance_id == holder and participant.zones is not None:
            return [card for listed in participant.zones.values() for card in zones.blank_cards(game, listed)]
    return zones.blank_cards(game, game.definition(holder).spec.deck)


def _without(game: Game, deck: list[Entity], seen: list[Entity]) -> list[Entity]:
    """Take out a copy for each card in sight: the very same, or failing that one that was altered since."""

    def exactly(card: Entity) -> str:
        usual = game.rules.definitions[card.definition].attributes
        return f"{card.definition}{sorted((usual | card.attributes).items())}"

    def roughly(card: Entity) -> str:
        return game.rules.definitions[card.definition].id

    for likeness in (exactly, roughly):
        deck, seen = _surplus(deck, seen, likeness), _surplus(seen, deck, likeness)
    return deck


def _surplus(cards: list[Entity], others: list[Entity], likeness: Callable[[Entity], str]) -> list[Entity]:
    matches, left = Counter(map(likeness, others)), []
    for card in cards:
        matches[like := likeness(card)] -= 1
        if matches[like] < 0:
            left.append(card)
    return left
