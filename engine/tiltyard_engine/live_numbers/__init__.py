"""Live numbers: what cards and intents will really do, worked out by the rules on what a viewer knows."""

from tiltyard_engine.live_numbers.entities import numbers_of_entities
from tiltyard_engine.live_numbers.forecast import forecast
from tiltyard_engine.live_numbers.simulation import Knowledge
from tiltyard_engine.model.rules import Rules
from tiltyard_engine.model.state import RUN, State
from tiltyard_protocol.numbers import Numbers


def live_numbers(rules: Rules, state: State, viewer: str) -> Numbers:
    """What does not fit the budget is marked as unknown. The forecast matters most, so it comes first."""
    if state[RUN].awaiting_loadouts:
        return {}
    knowledge = Knowledge(rules, state, viewer)
    numbers = forecast(knowledge)
    if entities := numbers_of_entities(knowledge):
        numbers["entities"] = entities
    return numbers
