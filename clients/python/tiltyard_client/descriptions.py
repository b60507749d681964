"""Fills a description with its live numbers."""

from collections.abc import Mapping

from msgspec import Struct

from tiltyard_protocol.numbers import PLACEHOLDER, UNKNOWN, LiveNumber
from tiltyard_protocol.patch import Json


class DescriptionPart(Struct, frozen=True):
    """Plain words have only `text`."""

    # A number is written as "7", as a range if targets differ, or as "X" if it is unknown.
    text: str
    name: str | None = None
    # None if it depends on the game.
    base: float | None = None
    # The least and the most for any target. None if the number is unknown.
    min: float | None = None
    max: float | None = None
    # It is known, and differs from its base.
    is_changed: bool = False
    is_estimate: bool = False


def describe(
    definition: Json,
    numbers: Mapping[str, LiveNumber] | None = None,
    *,
    upgrade: int = 0,
    target_id: str | None = None,
) -> list[DescriptionPart]:
    """`numbers` are those of one entity or intent, and the others are the base ones.

    `upgrade` is the card's level, and `target_id` whom it is aimed at.
    """
    # A level with no description has that of the level below.
    upgrades = reversed(definition.get("upgrades", [])[:upgrade])
    level = next((one for one in upgrades if one.get("description") is not None), definition)
    template = level.get("descriptionTemplate") or level.get("description") or ""
    bases, parts, end = level.get("baseNumbers", {}), [], 0
    for found in PLACEHOLDER.finditer(template):
        if (name := found[1]) in bases:
            number = _number_part(name, bases[name], (numbers or {}).get(name), target_id)
            parts += [DescriptionPart(template[end : found.start()]), number]
            end = found.end()
    return [part for part in (*parts, DescriptionPart(template[end:])) if part.text]


def _number_part(
    name: str, base: float | None, live: LiveNumber | None, target_id: str | None
) -> DescriptionPart:
    if live is None:
        live = {} if base is None else {"value": base}
    by_target, is_estimate = live.get("byTarget", {}), "isEstimate" in live
    exact = live.get("value", by_target.get(target_id or ""))
    values = list(by_target.values()) if exact is None else [exact]
    if not values:
        return DescriptionPart(UNKNOWN, name, base, is_estimate=is_estimate)
    least, most = min(values), max(values)
    text = _text(least) if least == most else f"{_text(least)}–{_text(most)}"
    is_changed = base is not None and not least == base == most
    return DescriptionPart(text, name, base, least, most, is_changed, is_estimate)


def _text(number: float) -> str:
    return str(number).removesuffix(".0")
