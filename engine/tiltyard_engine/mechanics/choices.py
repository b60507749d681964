"""Choices in the middle of an effect."""

from collections.abc import Sequence

from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.mechanics import zones
from tiltyard_engine.mechanics.revealing import appearance_of
from tiltyard_engine.model.budget import OPTION_WORK
from tiltyard_engine.model.errors import illegal, malformed
from tiltyard_engine.model.references import Key, Ref
from tiltyard_engine.model.rows import Choice, replace
from tiltyard_engine.model.state import EVERYONE, NOBODY, commander_of
from tiltyard_engine.visibility.audiences import can_see, has_due_audience, zone_audience
from tiltyard_engine.visibility.knowledge import to_wire_value, visible_options
from tiltyard_protocol.prompts import Choose


def reveal(tx: Transaction, chooser: str, options: Sequence[object]) -> None:
    """Let a chooser see its options. What another actor alone could see is shown to everyone."""
    viewer = commander_of(tx.rows, chooser)
    hidden: list[Key] = [
        option
        for option in dict.fromkeys(options)
        if type(option) is Ref
        and _can_be_revealed(tx, option)
        and not can_see(viewer, tx.rows[option].seen_by)
    ]
    # New ids in the zone's order would give that order away.
    hidden.sort(key=lambda entity: appearance_of(tx, entity))
    unseen = [entity for entity in hidden if tx.rows[entity].seen_by == NOBODY]
    private = [entity for entity in hidden if tx.rows[entity].seen_by != NOBODY]
    for entities, seen_by in [(unseen, viewer), (private, EVERYONE)]:
        if entities:
            zones.change_audience(tx, entities, seen_by)


def _can_be_revealed(tx: Transaction, option: Ref) -> bool:
    """A status is seen only with the card that it is on, and what a hidden unit holds only with the unit."""
    if tx.is_gone(option):
        return False
    row = tx.rows[option]
    return bool(row.zone) and not row.bearer and tx.rows[row.owner].seen_by == EVERYONE


def charge_for_options(tx: Transaction, options: Sequence[object], work_each: int = 0) -> None:
    work = (OPTION_WORK + work_each) * len(options)
    for option in options:
        if type(option) is str:
            work += len(option)
    tx.charge(work)


def open_choice(
    tx: Transaction, chooser: str, text: str, options: Sequence[object], minimum: int, maximum: int
) -> None:
    """A choice with only one possible answer still waits, since going on would tell the others so."""
    options = visible_options(tx, chooser, options)
    maximum = max(0, min(maximum, len(options)))
    tx.choices[chooser] = Choice(text, tuple(options), max(0, min(minimum, maximum)), maximum)


def answer(tx: Transaction, chooser: str, chosen: list[object]) -> None:
    tx.choices[chooser] = replace(tx.choices[chooser], answer=tuple(chosen))


def answer_by_default(tx: Transaction, seat: str) -> None:
    """For the seat and for its units."""
    for chooser, choice in tx.choices.items():
        if choice.answer is None and commander_of(tx.rows, chooser) == seat:
            answer(tx, chooser, list(choice.options[: choice.minimum]))


def drop_lost_options(tx: Transaction) -> None:
    """For a test that has moved or destroyed entities while a choice of them is open."""
    for chooser, choice in tx.choices.items():
        if choice.answer is None:
            open_choice(tx, chooser, choice.text, list(choice.options), choice.minimum, choice.maximum)


def close_choices(tx: Transaction) -> dict[str, list[object]]:
    """Close the choices, hide again what they revealed, and return the answers."""
    choices, tx.choices = tx.choices, {}
    for choice in choices.values():
        for entity in [
            option for option in choice.options if type(option) is Ref and _can_be_revealed(tx, option)
        ]:
            row = tx.rows[entity]
            holder, _, zone = row.zone.partition("/")
            if not has_due_audience(tx.mode, tx.rows, row):
                zones.change_audience(tx, [entity], zone_audience(tx.mode, tx.rows, holder, zone))
    return {chooser: list(choice.answer or ()) for chooser, choice in choices.items()}


def choose_field(
    tx: Transaction, field: str, options: Sequence[object], minimum: int, maximum: int
) -> Choose:
    return {
        "field": field,
        "options": [to_wire_value(tx, o) for o in options],
        "min": minimum,
        "max": maximum,
    }


def read_picks(
    tx: Transaction, field: str, picks: object, options: Sequence[object], minimum: int, maximum: int
) -> list[object]:
    """Turn a payload's list into the options that it names."""
    if not isinstance(picks, list):
        raise malformed(f"{field} must be a list")
    if not minimum <= len(picks) <= maximum:
        wanted = minimum if minimum == maximum else f"{minimum} to {maximum}"
        raise illegal(f"{field} must hold {wanted} of the options")
    offered = {to_wire_value(tx, option): option for option in options}
    try:
        return [offered.pop(pick) for pick in picks]
    except (KeyError, TypeError):
        raise illegal(f"{field} must hold distinct values that are among the options") from None
