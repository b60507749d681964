"""Raises starting resources, so that weak bots can reach the end of a campaign."""

from collections.abc import Mapping
from math import isfinite

from msgspec.structs import replace

from tiltyard_bots.loading import Arena
from tiltyard_bots.match import Match
from tiltyard_content.faults import InvalidPack, describe_unknown
from tiltyard_content.revisions import encode_pack
from tiltyard_content.schema.modes import Participant
from tiltyard_content.schema.resources import PoolValues
from tiltyard_engine.model.state import ACTORS, TABLE


def apply_boosts(arena: Arena, boosts: Mapping[str, float]) -> Arena:
    """Set starting resources. A key is "actor.resource", or "resource" for every seat.

    A pool's bounds widen to fit the amount. The result is a new revision, so its games can be replayed.
    """
    if not boosts:
        return arena
    values = _boosted_pools(Match.start(arena, 0), boosts)

    def boost(participants: tuple[Participant, ...]) -> tuple[Participant, ...]:
        return tuple(replace(p, resources=p.resources | values.get(p.instance_id, {})) for p in participants)

    pack = arena.rules.pack
    modes = [
        replace(mode, party=boost(mode.party), resources=mode.resources | values.get(TABLE, {}))
        if mode.mode_id == arena.mode_id
        else mode
        for mode in pack.modes
    ]
    encounters = [replace(one, participants=boost(one.participants)) for one in pack.encounters]
    revision = encode_pack(replace(pack, modes=tuple(modes), encounters=tuple(encounters)))
    try:
        return Arena(revision, arena.name, arena.options, arena.loadouts)
    except InvalidPack as error:
        raise ValueError(f"a boost is out of range: {error.faults[0].message}") from None


def _boosted_pools(start: Match, boosts: Mapping[str, float]) -> dict[str, dict[str, PoolValues]]:
    spec, pack = start.rules.modes[start.arena.mode_id].spec, start.rules.pack
    declared_actors = {
        p.instance_id
        for participants in (spec.party, *[e.participants for e in pack.encounters])
        for p in participants
    }
    holders = [TABLE, *[actor for actor in start.state[ACTORS].members if actor in declared_actors]]
    pools_by_key = {
        f"{holder}.{name}": [(holder, name)] for holder in holders for name in start.state[holder].resources
    }
    for seat in start.seats:
        for name in start.state[seat].resources:
            pools_by_key.setdefault(name, []).append((seat, name))
    values: dict[str, dict[str, PoolValues]] = {}
    for key, amount in boosts.items():
        if key not in pools_by_key:
            raise ValueError(describe_unknown("resource to boost", key, pools_by_key))
        if not isfinite(amount):
            raise ValueError(f"the boost of {key} must be a number")
        for holder, name in pools_by_key[key]:
            pool = start.state[holder].resources[name]
            bounds = min(pool.minimum, amount), max(pool.maximum, amount)
            values.setdefault(holder, {})[name] = PoolValues(amount, *bounds)
    return values
