"""Better starts, so that weak bots reach the end of a campaign."""

from collections.abc import Mapping
from math import isfinite

from msgspec.structs import replace

from tiltyard_bots.arenas import Arena
from tiltyard_bots.match import Match
from tiltyard_content.faults import InvalidPack, unknown
from tiltyard_content.revisions import encode_pack
from tiltyard_content.schema.modes import Participant
from tiltyard_content.schema.resources import PoolValues
from tiltyard_engine.model.state import ACTORS, TABLE


def boosted(arena: Arena, boosts: Mapping[str, float]) -> Arena:
    """Set starting resources, named "actor.resource" or, for every seat, "resource". A maximum that is
    in the way rises. The result is a revision of its own, so its games replay like any other."""
    if not boosts:
        return arena
    values = _values(Match.start(arena, 0), boosts)

    def raised(cast: tuple[Participant, ...]) -> tuple[Participant, ...]:
        return tuple(replace(p, resources=p.resources | values.get(p.instance_id, {})) for p in cast)

    pack = arena.rules.pack
    modes = [
        replace(mode, party=raised(mode.party), resources=mode.resources | values.get(TABLE, {}))
        if mode.mode_id == arena.mode_id
        else mode
        for mode in pack.modes
    ]
    encounters = [replace(one, participants=raised(one.participants)) for one in pack.encounters]
    revision = encode_pack(replace(pack, modes=tuple(modes), encounters=tuple(encounters)))
    try:
        return Arena(revision, arena.name, arena.options)
    except InvalidPack as error:
        raise ValueError(f"a boost is out of range: {error.faults[0].message}") from None


def _values(start: Match, boosts: Mapping[str, float]) -> dict[str, dict[str, PoolValues]]:
    spec, pack = start.rules.modes[start.arena.mode_id].spec, start.rules.pack
    written = {
        p.instance_id for cast in (spec.party, *[e.participants for e in pack.encounters]) for p in cast
    }
    holders = [TABLE, *[actor for actor in start.state[ACTORS].members if actor in written]]
    names = {f"{h}.{name}": [(h, name)] for h in holders for name in start.state[h].resources}
    for seat in start.seats:
        for name in start.state[seat].resources:
            names.setdefault(name, []).append((seat, name))
    values: dict[str, dict[str, PoolValues]] = {}
    for wanted, amount in boosts.items():
        if wanted not in names:
            raise ValueError(unknown("resource to boost", wanted, names))
        if not isfinite(amount):
            raise ValueError(f"the boost of {wanted} must be a number")
        for holder, name in names[wanted]:
            pool = start.state[holder].resources[name]
            bounds = min(pool.minimum, amount), max(pool.maximum, amount)
            values.setdefault(holder, {})[name] = PoolValues(amount, *bounds)
    return values
