"""Loadouts: what a player brings to a game, and a mode's rules for that."""

from typing import Annotated

from msgspec import Meta, field

from tiltyard_content.schema.base import Count, Described, Formula, Id, Spec


class DeckItem(Spec, frozen=True):
    """Copies of one card in a loadout's deck."""

    card_id: Id
    """The card."""

    count: Count = 1
    """How many. Two items for one card add up."""

    upgrade: Count = 0
    """Their upgrade level, if the mode's `maxUpgrade` allows it."""


Deck = Annotated[tuple[Id | DeckItem, ...], Meta(max_length=1000)]
Relics = Annotated[tuple[Id, ...], Meta(max_length=100)]


class TeamMember(Spec, frozen=True):
    """One unit of a loadout's team."""

    definition_id: Id
    """Its definition."""
    abilities: Annotated[tuple[Id, ...], Meta(max_length=100)] = ()
    """Abilities beside its definition's."""
    relics: Relics = ()
    """Relics beside its definition's."""


Team = Annotated[tuple[Id | TeamMember, ...], Meta(max_length=256)]


class Loadout(Spec, frozen=True):
    """What a player brings. A part that is left out comes from the preset."""

    preset_id: Id | None = None
    """A preset of the pack. By default the mode's default one, of which a loadout with a `deck` takes only
    the team."""

    deck: Deck | None = None
    """Card ids, or items with a count."""

    hero_id: Id | None = None
    """The actor to play as."""

    relics: Relics | None = None
    """Relic ids."""
    team: Team | None = None
    """The seat's units in order: ids of definitions, or members."""


class Preset(Described, frozen=True):
    """A ready-made loadout."""

    preset_id: Id
    """The preset's id."""

    mode_id: Id | None = None
    """The one mode that offers it. By default, any in which it is legal."""

    deck: Deck | None = None
    """Card ids, or items with a count."""

    hero_id: Id | None = None
    """The actor to play as."""

    relics: Relics | None = None
    """Relic ids."""
    team: Team | None = None
    """The seat's units in order: ids of definitions, or members."""


class DeckRules(Spec, frozen=True):
    """The decks that players may bring. These formulas can read the chosen `hero`."""

    options: Formula = field(name="from")
    """Formula: the ids of the allowed cards."""

    min: Formula = 1
    """Formula: the fewest cards."""

    max: Formula = 1000
    """Formula: the most cards, up to 1,000."""

    copies: Formula | None = None
    """Formula: the most copies of the card whose id is `option`. By default there is no limit."""

    max_upgrade: Formula = 0
    """Formula: the highest upgrade level of the card `option`."""


class HeroRules(Spec, frozen=True):
    """The actors that players may play as."""

    options: Formula = field(name="from")
    """Formula: their ids."""


class RelicRules(Spec, frozen=True):
    """The relics that players may bring, one of each."""

    options: Formula = field(name="from")
    """Formula: their ids."""

    min: Formula = 0
    """Formula: the fewest."""

    max: Formula = 1
    """Formula: the most."""


class MemberRules(Spec, frozen=True):
    """What one unit of a team may be given, one of each. Formulas read its definition's id as `unit`."""

    options: Formula = field(name="from")
    """Formula: the allowed ids."""
    min: Formula = 0
    """Formula: the fewest."""
    max: Formula = 1
    """Formula: the most."""


class TeamRules(Spec, frozen=True):
    """The units that players may bring. They replace the units that the encounter gives that seat."""

    options: Formula = field(name="from")
    """Formula: the ids of the allowed definitions."""
    min: Formula = 1
    """Formula: the fewest units."""
    max: Formula = 256
    """Formula: the most units, up to the mode's `maxUnits`."""
    copies: Formula = 1
    """Formula: the most units of the definition whose id is `option`."""
    abilities: MemberRules | None = None
    """Allows a choice of each unit's abilities. Its formulas read its definition's id as `unit`."""
    relics: MemberRules | None = None
    """Allows a choice of each unit's relics, likewise."""
    on_field: Count | None = None
    """How many of the first units start on the field. By default all."""
    takes_turns: bool = False
    """Whether the units have turns of their own."""


class LoadoutRule(Spec, frozen=True):
    """A further rule for a whole loadout."""

    condition: Formula
    """Formula that must hold. It reads `hero`, and the lists of ids `deck`, `relics`, `team`,
    `teamAbilities` and `teamRelics`."""

    message: str
    """What a player is told if it does not."""


class LoadoutRules(Spec, frozen=True):
    """What players may bring. A part that is not listed here is refused."""

    deck: DeckRules | None = None
    """Allows a deck."""

    hero: HeroRules | None = None
    """Allows a choice of hero."""

    relics: RelicRules | None = None
    """Allows relics."""
    team: TeamRules | None = None
    """Allows a team of units."""

    rules: tuple[LoadoutRule, ...] = ()
    """Further rules."""

    default_preset_id: Id | None = None
    """For a seat that brings nothing. Without it, that seat has its definition's deck."""
