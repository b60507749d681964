"""The fields of a view: all that one viewer may know of a run."""

from typing import Any, Literal, NotRequired, Required, TypedDict

from tiltyard_protocol.patch import Json

Controller = Literal["Player", "AI"]


class PoolView(TypedDict):
    current: float
    minimum: float
    maximum: float


class IntentView(TypedDict):
    actionId: str
    targetIds: list[str]


class EntityView(TypedDict, total=False):
    kind: Required[str]
    definitionId: Required[str]
    zone: Required[str]
    resources: dict[str, PoolView]
    attributes: Json
    stats: dict[str, float]
    upgrade: int
    tags: list[str]
    lifetime: Literal["Run"]
    # For each limited rule or action: the period, and the times that it was used in it.
    uses: dict[str, list[Any]]
    # Of an actor.
    sideId: str
    controller: Controller
    alive: bool
    row: int
    column: int
    intent: IntentView
    onField: Literal[False]
    # Only where it is not the default: true for a unit, or false for any other actor.
    takesTurns: bool
    # Of a commander, in order. An id that has no entity is a unit that the viewer has not seen.
    unitIds: list[str]
    # Of a unit.
    commanderId: str
    cardId: str
    arrivedTurn: int
    # It leaves the state once it is defeated.
    isTemporary: Literal[True]
    # Only its commander sees it.
    isHidden: Literal[True]
    # The side that it was on before it became a unit.
    formerSideId: str
    # Of a status, if the pack's formulas read it.
    appliedBy: str
    # Of an actor that the AI plays.
    policyId: str
    seat: bool
    lastAction: str
    # Of an action on the stack. Its keys include the pack's parameters.
    pending: Json


class ZoneView(TypedDict):
    """`ids` are in the zone's order, and `unorderedIds` in an order that reveals nothing."""

    count: int
    ids: NotRequired[list[str]]
    unorderedIds: NotRequired[list[str]]


class Outcome(TypedDict):
    winners: list[str]
    losers: list[str]
    reason: str


class FlowView(TypedDict, total=False):
    encounterId: Required[str]
    round: Required[int]
    turn: Required[int]
    queue: Required[list[str]]
    activeId: str
    phase: str
    window: list[str]
    windowReopens: bool
    nextPhase: str
    actionsTaken: int
    scores: dict[str, float]
    gauges: dict[str, float]
    ties: list[str]
    activation: int
    extraTurns: list[str]
    isExtraTurn: bool
    # With simultaneous turns: who has yet to commit, and whose commit has yet to be played.
    committing: list[str]
    committed: list[str]
    outcome: Outcome


class RunView(TypedDict, total=False):
    modeId: Required[str]
    options: dict[str, str]
    onlyEncounterId: str
    encounters: int
    stage: Literal["map", "battle", "offers"]
    path: list[str]
    choiceId: str
    lingering: list[str]
    statistics: dict[str, int]
    # Before the cards are dealt: the seats whose loadouts have not come yet.
    awaitingLoadouts: list[str]
    outcome: Outcome


class ChooserView(TypedDict):
    answered: bool


class ChoiceView(TypedDict):
    actorId: str
    text: str
    options: list[Any]
    min: int
    max: int
    # The effects that follow, each as its block, its index and its variables.
    then: list[list[Any]]


class DeckItemView(TypedDict):
    cardId: str
    count: int
    upgrade: NotRequired[int]


class TeamMemberView(TypedDict):
    definitionId: str
    abilities: list[str]
    relics: list[str]


class LoadoutView(TypedDict):
    """What the viewer's own seat has brought. A part that is absent is as its definition has it."""

    actorId: str
    deck: NotRequired[list[DeckItemView]]
    heroId: NotRequired[str]
    relics: NotRequired[list[str]]
    team: NotRequired[list[TeamMemberView]]


class View(TypedDict):
    """In a message that comes in parts, this is the merge of their views."""

    run: RunView
    entities: dict[str, EntityView]
    zones: dict[str, ZoneView]
    flow: NotRequired[FlowView]
    choosers: NotRequired[dict[str, ChooserView]]
    choice: NotRequired[ChoiceView]
    loadout: NotRequired[LoadoutView]
    # By actor: what the viewer's own have committed, in the form of an entity's `pending`.
    commits: NotRequired[dict[str, Json]]
