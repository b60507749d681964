"""Choices in the middle of an effect."""

from typing import Any

from msgspec.structs import replace

from tiltyard_engine.kernel.queries import with_statuses
from tiltyard_engine.kernel.transaction import Game
from tiltyard_engine.mechanics import zones
from tiltyard_engine.model.budget import OPTION
from tiltyard_engine.model.errors import illegal, malformed
from tiltyard_engine.model.references import Key, Ref, holds_reference
from tiltyard_engine.model.state import EVERYONE, NOBODY, Choice
from tiltyard_engine.visibility.knowledge import on_the_wire, presentable
from tiltyard_engine.visibility.projection import audience, sees
from tiltyard_protocol.canonical import canonical_json


def reveal(game: Game, chooser: str, options: list[Any]) -> None:
    """Let a chooser see its options. What another actor alone could see is shown to everyone."""
    hidden = [
        option
        for option in dict.fromkeys(options)
        if _can_be_revealed(game, option) and not sees(chooser, game.rows[option].seen_by)
    ]
    # New ids in the zone's order would give that order away.
    hidden.sort(key=lambda entity: _appearance(game, entity))
    unseen = [entity for entity in hidden if game.rows[entity].seen_by == NOBODY]
    private = [entity for entity in hidden if game.rows[entity].seen_by != NOBODY]
    for entities, seen_by in [(unseen, chooser), (private, EVERYONE)]:
        if entities:
            zones.show_to(game, entities, seen_by)


def _can_be_revealed(game: Game, option: Any) -> bool:
    """A status is seen only with the card that it is on."""
    if type(option) is not Ref or game.is_gone(option):
        return False
    return bool(game.rows[option].zone) and not game.rows[option].bearer


def _appearance(game: Game, entity: Key) -> bytes:
    """All that a view would show of an entity, in an order that is the same for equal ones."""
    shown = []
    for row in [game.rows[one] for one in with_statuses(game, [entity])]:
        attributes = {name: value for name, value in row.attributes.items() if not holds_reference(value)}
        shown.append(
            [row.definition, attributes, row.resources, row.tags, row.uses, row.stacks, row.duration]
        )
    appearance = canonical_json([shown, game.rows[entity].lasts_the_run, game.rows[entity].zone])
    game.charge(len(appearance))
    return appearance


def charge_for_options(game: Game, options: list[Any], work_each: int = 0) -> None:
    work = (OPTION + work_each) * len(options)
    for option in options:
        if type(option) is str:
            work += len(option)
    game.charge(work)


def ask(game: Game, chooser: str, text: str, options: list[Any], minimum: int, maximum: int) -> None:
    """A choice with only one possible answer still waits, since going on would tell the others so."""
    options = presentable(game, chooser, options)
    maximum = max(0, min(maximum, len(options)))
    game.choices[chooser] = Choice(text, tuple(options), max(0, min(minimum, maximum)), maximum)


def answer(game: Game, chooser: str, chosen: list[Any]) -> None:
    game.choices[chooser] = replace(game.choices[chooser], answer=tuple(chosen))


def answer_by_default(game: Game, chooser: str) -> None:
    choice = game.choices.get(chooser)
    if choice and choice.answer is None:
        answer(game, chooser, list(choice.options[: choice.minimum]))


def drop_lost_options(game: Game) -> None:
    """For a test that has moved or destroyed entities while a choice of them is open."""
    for chooser, choice in game.choices.items():
        if choice.answer is None:
            ask(game, chooser, choice.text, list(choice.options), choice.minimum, choice.maximum)


def collect(game: Game) -> dict[str, list[Any]]:
    """Close the choices, hide again what they revealed, and return the answers."""
    choices, game.choices = game.choices, {}
    for choice in choices.values():
        for entity in [option for option in choice.options if _can_be_revealed(game, option)]:
            row = game.rows[entity]
            holder, _, zone = row.zone.partition("/")
            if row.seen_by != (seen_by := audience(game.mode.zones[zone], holder)):
                zones.show_to(game, [entity], seen_by)
    return {chooser: list(choice.answer or ()) for chooser, choice in choices.items()}


def wire_form(game: Game, field: str, options: list[Any], minimum: int, maximum: int) -> dict[str, Any]:
    return {
        "field": field,
        "options": [on_the_wire(game, o) for o in options],
        "min": minimum,
        "max": maximum,
    }


def read_picks(
    game: Game, field: str, picks: Any, options: list[Any], minimum: int, maximum: int
) -> list[Any]:
    """Turn a payload's list into the options that it names."""
    if not isinstance(picks, list):
        raise malformed(f"{field} must be a list")
    if not minimum <= len(picks) <= maximum:
        wanted = minimum if minimum == maximum else f"{minimum} to {maximum}"
        raise illegal(f"{field} must hold {wanted} of the options")
    offered = {on_the_wire(game, option): option for option in options}
    try:
        return [offered.pop(pick) for pick in picks]
    except (KeyError, TypeError):
        raise illegal(f"{field} must hold distinct values that are among the options") from None
