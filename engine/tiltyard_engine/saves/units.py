"""Checks that a save's units and commanders fit together."""

from collections.abc import Iterator

from tiltyard_engine.model.rules import Rules
from tiltyard_engine.model.state import ACTORS, RUN, TABLE, State


def unit_errors(rules: Rules, state: State) -> Iterator[str]:
    mode = rules.modes[state[RUN].mode].spec
    actors = {key: actor for key in state[ACTORS].members if (actor := state[key].actor)}
    if sum(not actor.commander for actor in actors.values()) > mode.max_seats:
        yield "it has more actors than the mode has seats"
    for key, actor in actors.items():
        own = sorted(unit for unit, other in actors.items() if other.commander == key)
        if sorted(actor.units) != own:
            yield f"the units of {key} are not those that have it as their commander"
        if actor.falling_to and actor.falling_to not in (TABLE, *actors):
            yield f"{key} falls to something that is no actor"
        if actor.commander:
            leader = actors.get(actor.commander)
            if not leader or leader.commander or actor.seat:
                yield f"{key} cannot be a unit of {actor.commander!r}"
            elif (actor.side, actor.automatic) != (leader.side, leader.automatic):
                yield f"{key} does not have the side and the controller of its commander"
        elif actor.is_temporary:
            yield f"{key} is a unit only in part"
