"""What a mode lets a player bring, with its formulas worked out for one hero."""

from typing import NotRequired, TypedDict


class AllowedCard(TypedDict):
    cardId: str
    # The most that one deck may hold.
    copies: int
    maxUpgrade: int


class AllowedDeck(TypedDict):
    cards: list[AllowedCard]
    min: int
    max: int


class AllowedRelics(TypedDict):
    relicIds: list[str]
    min: int
    max: int


class AllowedPicks(TypedDict):
    ids: list[str]
    min: int
    max: int


class AllowedUnit(TypedDict):
    definitionId: str
    # The most that one team may hold.
    copies: int
    abilities: NotRequired[AllowedPicks]
    relics: NotRequired[AllowedPicks]


class AllowedTeam(TypedDict):
    units: list[AllowedUnit]
    min: int
    max: int


class AllowedLoadouts(TypedDict):
    """A part that the mode does not allow is left out."""

    # The presets that are legal in the mode.
    presetIds: list[str]
    deck: NotRequired[AllowedDeck]
    heroIds: NotRequired[list[str]]
    relics: NotRequired[AllowedRelics]
    team: NotRequired[AllowedTeam]
