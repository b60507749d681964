"""A pack's own tests: a set-up, commands, and the values expected."""

from typing import Any, Literal

from msgspec import field

from tiltyard_content.schema.base import Attribute, Id, Number, Positive, Spec
from tiltyard_content.schema.effects import Effect
from tiltyard_content.schema.entities import Cards
from tiltyard_content.schema.loadouts import Loadout
from tiltyard_content.schema.modes import Participant
from tiltyard_content.schema.resources import PoolValues

# An actor's id, a definition id, a place such as "hand[0]" or "p2:discard[-1]", or a plain value.
Name = bool | int | float | str
Names = Name | tuple[Name, ...]
# Formulas, and the value that each must have.
Expectations = dict[str, Any]


class ActorChanges(Spec, frozen=True):
    """Changes to one participant of a scenario."""

    definition_id: Id | None = None
    """Replaces its definition."""

    side_id: Id | None = None
    """Replaces its side."""

    controller: Literal["Player", "AI"] | None = None
    """Who plays it: `Player` or `AI`."""

    row: int | None = None
    """Replaces its row."""

    column: int | None = None
    """Replaces its column."""

    hand: Cards | None = None
    """Short for `zones: {hand: [...]}`."""

    zones: dict[Id, Cards] | None = None
    """Its exact cards, by zone and top first. It draws no opening hand. Cards for a shared zone replace the
    mode's."""

    resources: dict[Id, Number | PoolValues] = {}
    """Overrides its pools. A plain number is the current value."""

    attributes: dict[Id, Attribute] = {}
    """Overrides its attributes."""

    statuses: dict[Id, Positive] = {}
    """Stacks, by status."""

    relics: tuple[Id, ...] = ()
    """Extra relics."""

    abilities: tuple[Id, ...] = ()
    """Extra abilities."""


class ViewerExpectations(Spec, frozen=True):
    """What one viewer gets from the server, and what it does not."""

    sees: tuple[str, ...] = ()
    """Entities that are in its view, or that a frame has revealed to it."""

    does_not_see: tuple[str, ...] = ()
    """Entities that are in the game, but neither in its view nor revealed to it."""

    view: dict[str, Any] = {}
    """A part of its view. `null` stands for a field that is absent."""

    frames: tuple[dict[str, Any], ...] = ()
    """Parts of frames that it has got, in this order."""

    no_frames: tuple[dict[str, Any], ...] = ()
    """Parts of frames, which none that it has got may match."""


class Step(Spec, frozen=True):
    """Applies `set` and `effects`, sends at most one command, and then checks `expect`."""

    set: dict[Id, dict[Id, Number]] = {}
    """Current values, by actor and resource. Bounds, thresholds and rules apply."""

    effects: tuple[Effect, ...] = ()
    """Any effects. `source` is the first seat."""

    by: Id | None = None
    """The sender, or the unit that it acts with. By default the first seat that the game waits for."""

    play: Name | None = None
    """Sends `PLAY_CARD` with this card."""

    use: Name | None = None
    """Sends `EXECUTE_ACTION` with this ability."""

    choose: Names | None = None
    """Sends `CHOOSE` with this option, or list of options."""

    take: Name | None = None
    """Sends `TAKE_OFFER` with this reward, ware or choice."""

    enter: Id | None = None
    """Enters this node of the map."""

    do: Id | None = None
    """Sends any other command, such as `END_TURN` or a pack's action. `ADVANCE` plays one turn when no player
    is left."""

    target: Names | None = None
    """A target, or a list of targets."""

    cost: str | None = None
    """The `costOptionId`. By default the first affordable one."""

    payload: dict[str, Names] = field(default_factory=dict, name="with")
    """Other fields of the payload: `{cards: ["ace", "hand[2]"]}`."""

    times: Positive = 1
    """How often to send the command."""

    refused: bool | str = False
    """Expects a refusal: `true` (illegal or forbidden), an error code, or words of its message."""

    expect: Expectations = {}
    """Formulas, each with its expected value."""

    viewers: dict[Id, ViewerExpectations] = {}
    """What each seat, or `spectator`, sees after this step. Only this step's frames count."""


class Scenario(Spec, frozen=True):
    """A test that `tiltyard check` runs."""

    scenario_id: Id
    """The scenario's id."""

    description: str = ""
    """A note for designers."""

    like: Id | None = None
    """Starts from that scenario's set-up, without its steps. `actors` (by zone and resource), `loadouts` and
    `options` merge, `effects` add up, and other fields replace."""

    mode_id: Id | None = None
    """The mode, if the pack has several. Without an encounter or `participants`, a run of it starts."""

    encounter_id: Id | None = None
    """The encounter to start."""

    seed: str | int | None = None
    """The run's seed. The default is fixed, so results repeat."""

    options: dict[Id, Id] = {}
    """The run's options."""

    participants: tuple[Participant, ...] = ()
    """Replace the encounter's own. The party stays, except members with the same id."""

    loadouts: dict[Id, Loadout] = {}
    """What each seat brings, in a mode with loadouts. By default the mode's default."""

    actors: dict[Id, ActorChanges] = {}
    """Changes to participants, heroes and the units of teams, by id. No loadout rule binds them."""

    effects: tuple[Effect, ...] = ()
    """Effects that run once the encounter has started. Actors' ids are variables."""

    steps: tuple[Step, ...] = ()
    """The steps, in order."""

    expect: Expectations = {}
    """Formulas, each with its expected value at the end."""

    viewers: dict[Id, ViewerExpectations] = {}
    """What each seat, or `spectator`, sees at the end. The frames of all steps count."""
