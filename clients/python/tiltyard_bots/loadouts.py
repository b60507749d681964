"""Gives the seats of an arena their loadouts."""

from collections.abc import Mapping, Sequence

from tiltyard_bots.loading import Arena
from tiltyard_bots.match import Match
from tiltyard_content.faults import describe_unknown
from tiltyard_engine import Rejection, Rules, allowed_loadouts, loadout_faults
from tiltyard_engine.play.before_deal import describe_faults
from tiltyard_engine.play.payloads import SetLoadout
from tiltyard_protocol.patch import Json


def with_loadouts(arena: Arena, loadouts: Mapping[str, Json]) -> Arena:
    """`loadouts` are by seat. The `ValueError` has every broken rule of every seat."""
    if not loadouts:
        return arena
    seats, faults = Match.start(arena, 0).seats, []
    for seat, given in loadouts.items():
        if seat not in seats:
            raise ValueError(describe_unknown("seat", seat, seats))
        try:
            loadout = SetLoadout.read("loadout", {"loadout": given}).loadout
        except Rejection as rejection:
            raise ValueError(f"{seat}: {rejection.message}") from None
        if loadout and (broken := loadout_faults(arena.rules, arena.mode_id, loadout, arena.options)):
            faults.append(f"{seat}: {describe_faults(broken)}")
    if faults:
        raise ValueError("\n".join(faults))
    return Arena(arena.revision, arena.name, arena.options, loadouts)


def preset_of(rules: Rules, mode_id: str, loadout: Json | None) -> str | None:
    """The preset that a seat brings with this loadout, unless it brings anything of its own."""
    if not loadout:
        allowed = rules.modes[mode_id].loadout
        return allowed.spec.default_preset_id if allowed else None
    return loadout["presetId"] if loadout.keys() == {"presetId"} else None


def check_presets(arena: Arena, ids: Sequence[str]) -> list[str]:
    """`["all"]` stands for every preset that is legal in the mode. Raises `ValueError`."""
    try:
        legal = allowed_loadouts(arena.rules, arena.mode_id, options=arena.options)["presetIds"]
    except Rejection as rejection:
        raise ValueError(rejection.message) from None
    if not legal:
        raise ValueError(f"mode {arena.mode_id!r} has no presets")
    if list(ids) == ["all"]:
        return legal
    for id in ids:
        if id not in legal:
            raise ValueError(describe_unknown("preset", id, legal))
    return list(dict.fromkeys(ids))
