"""Which cards can be in the places that a viewer does not see."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.mechanics import loadouts, zones
from tiltyard_engine.model.errors import ContentFault
from tiltyard_engine.model.references import Key
from tiltyard_engine.model.rows import Entity
from tiltyard_engine.model.state import FLOW, TABLE, loadout_key, zone_key

# For a mode with no limit on copies. More would hardly change the odds of a guess.
MAX_GUESSED_COPIES = 8


class HiddenDeck(NamedTuple):
    """A deck, and the hidden slots that are filled from it."""

    slots: list[Key]
    out_of_sight: list[Entity]
    # Drawn from when there are more slots than that.
    spares: list[Entity]


def hidden_decks(tx: Transaction, hidden_slots: list[Key]) -> dict[str, HiddenDeck]:
    """By the deck's holder."""
    rows, cards = tx.rows, tx.mode.spec.cards
    slots: dict[str, list[Key]] = {}
    for slot in hidden_slots:
        slots.setdefault(zones.holder_of(tx, rows[slot].owner, cards.deck), []).append(slot)
    in_sight: dict[str, list[Entity]] = {}
    for row in rows.values():
        if type(row) is not Entity or not row.definition.startswith("card:") or row.pending:
            continue
        if row.zone and not (tx.in_battle and row.zone.endswith(f"/{cards.library}")):
            in_sight.setdefault(zones.holder_of(tx, row.owner, cards.deck), []).append(row)
    decks = {}
    for holder, own_slots in slots.items():
        deck = _deck_of(tx, holder)
        anything = deck or [
            zones.new_entity(tx, key) for key in tx.rules.definitions if key.startswith("card:")
        ]
        decks[holder] = HiddenDeck(
            own_slots, _without(tx, deck, in_sight.get(holder, [])), anything or [rows[TABLE]]
        )
    return decks


def _deck_of(tx: Transaction, holder: str) -> list[Entity]:
    """The cards that the pack, or a hero's library, says that a holder began the battle with.
    For another player's own deck, all the cards that the mode allows."""
    spec, rows = tx.mode.spec, tx.rows
    if holder == TABLE:
        return [card for zone in spec.zones for card in zones.new_cards(tx, zone.cards)]
    library = [rows[card] for card in tx.members(zone_key(holder, spec.cards.library))]
    if library and all(card.definition for card in library):
        return library
    participants = tx.rules.battles[rows[FLOW].encounter].spec.participants if FLOW in rows else ()
    for participant in (*spec.party, *participants):
        if participant.instance_id == holder and participant.zones is not None:
            return [card for listed in participant.zones.values() for card in zones.new_cards(tx, listed)]
    if rows[holder].actor.seat and loadout_key(holder) not in rows:
        # The mode's formulas were written for the moment before the deal, and may fail now.
        with suppress(ContentFault):
            if legal := loadouts.legal_cards(Transaction(tx.rules, rows), holder, MAX_GUESSED_COPIES):
                return zones.new_cards(tx, legal)
    return zones.new_cards(tx, loadouts.deck_of(tx, holder))


def _without(tx: Transaction, deck: list[Entity], seen: list[Entity]) -> list[Entity]:
    """Take out a copy for each card in sight: the very same, or failing that one that was altered since."""

    def exactly(card: Entity) -> str:
        usual = tx.rules.definitions[card.definition].attributes
        return f"{card.definition}{sorted((usual | card.attributes).items())}"

    def roughly(card: Entity) -> str:
        return tx.rules.definitions[card.definition].id

    for match_key in (exactly, roughly):
        deck, seen = _surplus(deck, seen, match_key), _surplus(seen, deck, match_key)
    return deck


def _surplus(cards: list[Entity], others: list[Entity], match_key: Callable[[Entity], str]) -> list[Entity]:
    matches, left = Counter(map(match_key, others)), []
    for card in cards:
        matches[like := match_key(card)] -= 1
        if matches[like] < 0:
            left.append(card)
    return left
