"""A pack's own tests: a set-up, commands, and the values expected."""

from typing import Any, Literal

from msgspec import field

from tiltyard_content.schema.base import Attribute, Id, Number, Positive, Spec
from tiltyard_content.schema.effects import Effect
from tiltyard_content.schema.entities import Cards
from tiltyard_content.schema.modes import Participant
from tiltyard_content.schema.resources import PoolValues

# An actor's id, a definition id, a place such as "hand[0]" or "p2:discard[-1]", or a plain value.
Name = bool | int | float | str
Names = Name | tuple[Name, ...]
# Formulas, and the value that each must have.
Expectations = dict[str, Any]


class ActorChanges(Spec, frozen=True):
    """Changes to one participant. With `hand` or `zones` it has exactly those cards and no others."""

    definition_id: Id | None = None
    side_id: Id | None = None
    controller: Literal["Player", "AI"] | None = None
    row: int | None = None
    column: int | None = None
    hand: Cards | None = None
    zones: dict[Id, Cards] | None = None
    # A bare number is the current value.
    resources: dict[Id, Number | PoolValues] = {}
    attributes: dict[Id, Attribute] = {}
    statuses: dict[Id, Positive] = {}
    relics: tuple[Id, ...] = ()
    abilities: tuple[Id, ...] = ()


class Step(Spec, frozen=True):
    """Does `set` and `effects`, then one command (`play` to `do`), then checks `expect`."""

    # Current values, by actor and resource.
    set: dict[Id, dict[Id, Number]] = {}
    effects: tuple[Effect, ...] = ()
    # By default the seat that the game waits for.
    by: Id | None = None
    play: Name | None = None
    use: Name | None = None
    choose: Names | None = None
    take: Name | None = None
    enter: Id | None = None
    do: Id | None = None
    target: Names | None = None
    cost: str | None = None
    payload: dict[str, Names] = field(default_factory=dict, name="with")
    times: Positive = 1
    # True, or some words of the refusal.
    refused: bool | str = False
    expect: Expectations = {}


class Scenario(Spec, frozen=True):
    """A test that `tiltyard check` runs. With `like` it starts from another scenario's set-up."""

    scenario_id: Id
    description: str = ""
    like: Id | None = None
    mode_id: Id | None = None
    encounter_id: Id | None = None
    seed: str | int | None = None
    options: dict[Id, Id] = {}
    participants: tuple[Participant, ...] = ()
    actors: dict[Id, ActorChanges] = {}
    effects: tuple[Effect, ...] = ()
    steps: tuple[Step, ...] = ()
    expect: Expectations = {}
