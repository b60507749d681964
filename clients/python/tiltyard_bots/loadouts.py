"""Gives the seats of an arena their loadouts."""

from collections.abc import Mapping

from tiltyard_bots.loading import Arena
from tiltyard_bots.match import Match
from tiltyard_content.faults import describe_unknown
from tiltyard_engine import Rejection, loadout_faults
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
