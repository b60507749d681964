"""Raises starting resources, so that weak bots can reach the end of a campaign."""

from collections.abc import Mapping
from math import isfinite
from typing import TypeVar

from msgspec.structs import replace

from tiltyard_bots.loading import Arena
from tiltyard_bots.match import Match
from tiltyard_content.faults import InvalidPack, describe_unknown
from tiltyard_content.revisions import encode_pack
from tiltyard_content.schema.effects import ModifyResource
from tiltyard_content.schema.entities import Limit, Passive, Rule
from tiltyard_content.schema.modes import Participant
from tiltyard_content.schema.resources import PoolValues
from tiltyard_engine.model.state import ACTORS, TABLE, loadout_key

P = TypeVar("P", bound=Passive)
Amounts = dict[tuple[str, str], float]
"""By holder and resource."""


def apply_boosts(arena: Arena, boosts: Mapping[str, float]) -> Arena:
    """Set starting resources. A key is "actor.resource", or "resource" for every seat. For a seat that lacks
    the resource, its units get it.

    A pool's bounds widen to fit the amount. The result is a new revision, so its games can be replayed.
    """
    if not boosts:
        return arena
    start, pack = Match.start(arena, 0), arena.rules.pack
    amounts, values = _read_boosts(start, boosts), dict[str, dict[str, PoolValues]]()
    for (holder, name), amount in amounts.items():
        if holder in start.state:
            pool = start.state[holder].resources[name]
            bounds = min(pool.minimum, amount), max(pool.maximum, amount)
            values.setdefault(holder, {})[name] = PoolValues(amount, *bounds)

    def boost(participants: tuple[Participant, ...]) -> tuple[Participant, ...]:
        return tuple(replace(p, resources=p.resources | values.get(p.instance_id, {})) for p in participants)

    def raise_stats(definition: P) -> P:
        stats = dict(definition.stats)
        for (holder, name), amount in amounts.items():
            if (stat := arena.rules.resources[name].maximum_stat) and stat in stats:
                stats[stat] = f"max({stats[stat]}, {amount} if self == '{holder}' else 0)"
        return replace(definition, stats=stats)

    modes = [
        replace(
            mode,
            party=boost(mode.party),
            resources=mode.resources | values.get(TABLE, {}),
            rules=mode.rules + _rules_for_teams(start, amounts),
        )
        if mode.mode_id == arena.mode_id
        else mode
        for mode in pack.modes
    ]
    boosted = replace(
        pack,
        modes=tuple(modes),
        encounters=tuple(replace(one, participants=boost(one.participants)) for one in pack.encounters),
        entities=tuple(map(raise_stats, pack.entities)),
        traits=tuple(map(raise_stats, pack.traits)),
    )
    try:
        return Arena(encode_pack(boosted), arena.name, arena.options, arena.loadouts)
    except InvalidPack as error:
        raise ValueError(f"a boost is out of range: {error.faults[0].message}") from None


def _read_boosts(start: Match, boosts: Mapping[str, float]) -> Amounts:
    state, spec = start.state, start.rules.modes[start.arena.mode_id].spec
    casts = spec.party, *[encounter.participants for encounter in start.rules.pack.encounters]
    declared = {one.instance_id for cast in casts for one in cast}.union(_team_ids(start))
    holders = [TABLE, *[actor for actor in state[ACTORS].members if actor in declared]]
    pools = {f"{holder}.{name}": [(holder, name)] for holder in holders for name in state[holder].resources}
    for seat in start.seats:
        units = [unit for unit in state[seat].actor.units if unit in declared]
        for name in dict.fromkeys([name for unit in units for name in state[unit].resources]):
            # Another preset may bring a larger team.
            absent = [id for id in _team_ids(start) if id not in state and id.rpartition("_")[0] == seat]
            having = [unit for unit in units if name in state[unit].resources]
            pools.setdefault(f"{seat}.{name}", [(unit, name) for unit in having + absent])
        for name in start.rules.resources:
            if own := pools.get(f"{seat}.{name}"):
                pools.setdefault(name, []).extend(own)
    amounts = Amounts()
    for key, amount in boosts.items():
        if key not in pools:
            raise ValueError(describe_unknown("resource to boost", key, pools))
        if not isfinite(amount):
            raise ValueError(f"the boost of {key} must be a number")
        amounts |= dict.fromkeys(pools[key], amount)
    return amounts


def _team_ids(start: Match) -> list[str]:
    """The ids that the units of the seats' loadouts can have."""
    numbers = range(1, start.rules.modes[start.arena.mode_id].spec.max_units + 1)
    seats = [seat for seat in start.seats if (one := start.state.get(loadout_key(seat))) and one.team]
    return [f"{seat}_{number}" for seat in seats for number in numbers]


def _rules_for_teams(start: Match, amounts: Amounts) -> tuple[Rule, ...]:
    """The units of a loadout are no participants of the pack, so a rule sets their pools."""
    effects, team_ids = [], _team_ids(start)
    for (unit, name), amount in amounts.items():
        if unit in team_ids:
            stat, pool = start.rules.resources[name].maximum_stat, f"target.resources['{name}']"
            change = ModifyResource(
                target=f"actor('{unit}')", target_resource=name, amount=amount, operation="Set", channel=None
            )
            is_too_low = f"{pool}.maximum < {amount}" + (f" and not target.stats['{stat}']" if stat else "")
            effects += [replace(change, field="Maximum", condition=is_too_low), change]
    return (Rule(tuple(effects), on="encounter.started", limit=Limit(per="Run")),) if effects else ()
