"""The fixed places that actors have in an action space and in an observation."""

from tiltyard_engine import Rules
from tiltyard_engine.model.state import ACTORS
from tiltyard_protocol.views import View


class ActorSlots:
    """`actor:1` is an actor that is no unit, and `unit:1:0` the first in its line."""

    def __init__(self, rules: Rules, mode_id: str) -> None:
        mode = rules.modes[mode_id]
        casts = [mode.spec.party] + [
            mode.spec.party + battle.spec.participants
            for battle in rules.battles.values()
            if battle.spec.mode_id == mode_id
        ]
        has_teams = bool(mode.loadout and mode.loadout.team)
        has_units = rules.has_units or has_teams or any(one.commander for cast in casts for one in cast)
        # `maxSeats` is often far more than a game needs, and a line of slots for each would be wasted.
        commanders = max(sum(not one.commander for one in cast) for cast in casts) if has_units else 0
        self.unit_names = [
            f"unit:{slot}:{index}" for slot in range(commanders) for index in range(mode.spec.max_units)
        ]
        self.names = [f"actor:{slot}" for slot in range(mode.spec.max_seats)] + self.unit_names

    def assign(self, view: View, seat: str) -> dict[str, str]:
        """Each actor's slot. The seat is `actor:0`. A spawned actor takes the next free slot, so no other
        changes. A unit that finds no slot is left out, and is picked as an option."""
        entities = view["entities"]
        others = [
            id for id in view["zones"][ACTORS]["ids"] if id != seat and "commanderId" not in entities[id]
        ]
        slots = {}
        for slot, actor in enumerate([seat, *others]):
            slots[actor] = f"actor:{slot}"
            line = entities[actor].get("unitIds", ())
            slots |= {unit: f"unit:{slot}:{index}" for index, unit in enumerate(line)}
        return {actor: name for actor, name in slots.items() if name in self.names}
