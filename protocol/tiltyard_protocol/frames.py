"""The fields of each type of frame. A fact that names an entity is left out for those who cannot see it."""

from typing import Literal, NotRequired, TypedDict

from tiltyard_protocol.patch import Json
from tiltyard_protocol.views import Controller, EntityView, Outcome


class ContributionTrace(TypedDict):
    bucket: str
    sourceKind: str
    sourceId: str
    entityId: str
    value: float
    effectiveValue: float


class BucketTrace(TypedDict):
    bucket: str
    operation: str
    value: float


class CalculationTrace(TypedDict):
    pipelineId: str
    base: float
    value: float
    contributions: list[ContributionTrace]
    buckets: list[BucketTrace]


class MutationTrace(TypedDict):
    mutationId: str
    resourceId: str
    field: str
    operation: str
    value: float
    before: float
    after: float


class _CommonFields(TypedDict, total=False):
    # A JSON merge patch on the view.
    patch: Json
    # The tags of the effect that made the frame.
    tags: list[str]
    effectSteps: list[str]
    calculations: list[CalculationTrace]
    applications: list[MutationTrace]


class Frame(_CommonFields):
    """Any frame. It has further fields by its type, and a pack can announce types of its own."""

    type: str


# `from` is a keyword, so a class cannot declare it.
_FromZone = TypedDict("_FromZone", {"from": str})
MoveType = Literal["card.drawn", "card.discarded", "card.exhausted", "entity.moved"]


class EntitiesMoved(_CommonFields, _FromZone):
    type: MoveType
    to: str
    count: int
    ids: NotRequired[list[str]]
    previousIds: NotRequired[list[str]]


class EntityDestroyed(_CommonFields, _FromZone):
    type: Literal["entity.destroyed"]
    entityId: NotRequired[str]


class CombatOrRunEnded(_CommonFields, Outcome):
    type: Literal["combat.ended", "run.ended"]


class RunStarted(_CommonFields):
    type: Literal["run.started"]
    modeId: str


class CombatStarted(_CommonFields):
    type: Literal["combat.started"]
    encounterId: str


class RoundStarted(_CommonFields):
    type: Literal["round.started"]
    round: int


class PhaseStarted(_CommonFields):
    type: Literal["phase.started"]
    phaseId: str


class ActorEvent(_CommonFields):
    type: Literal[
        "turn.started",
        "turn.granted",
        "choice.opened",
        "choice.made",
        "combat.priority.passed",
        "seat.conceded",
        "seat.ready",
        "sandbox.edited",
        "node.left",
        "action.committed",
        "actor.dismissed",
        "actor.removed",
        "field.entered",
        "field.left",
    ]
    actorId: str


class ActionTaken(_CommonFields):
    """Of a card that is played face down, others get only `actorId` and `faceDown`."""

    type: Literal["card.played", "action.taken", "action.performed"]
    actorId: str
    definitionId: NotRequired[str]
    entityId: NotRequired[str]
    targetIds: NotRequired[list[str]]
    pickedIds: NotRequired[list[str]]
    faceDown: NotRequired[Literal[True]]


class ActionFizzled(_CommonFields):
    type: Literal["action.fizzled"]
    actorId: str
    reason: str


class StatChanged(_CommonFields):
    type: Literal["stat.changed"]
    statId: str
    before: float
    after: float
    targetId: NotRequired[str]


class CardsRevealed(_CommonFields):
    type: Literal["card.revealed"]
    cards: list[EntityView]
    ids: NotRequired[list[str]]


class CommanderChanged(_CommonFields):
    type: Literal["actor.commander_changed"]
    actorId: str
    commanderId: str


class ResourceChanged(_CommonFields):
    type: Literal["resource.changed"]
    resourceId: str
    before: float
    after: float
    reason: str
    targetId: NotRequired[str]
    field: NotRequired[str]
    sourceId: NotRequired[str]
    causeId: NotRequired[str]


class StatusChanged(_CommonFields):
    type: Literal["status.applied", "status.changed", "status.removed"]
    statusId: str
    before: int
    after: int
    targetId: NotRequired[str]
    entityId: NotRequired[str]
    sourceId: NotRequired[str]
    causeId: NotRequired[str]


class EntitiesCreated(_CommonFields):
    type: Literal["entity.created"]
    to: str
    count: int
    ids: NotRequired[list[str]]


class EntityAltered(_CommonFields):
    type: Literal["entity.altered"]
    targetId: NotRequired[str]


class ZoneShuffled(_CommonFields):
    type: Literal["zone.shuffled"]
    zone: str


class RuleTriggered(_CommonFields):
    type: Literal["rule.triggered"]
    entityId: NotRequired[str]
    ruleId: NotRequired[str]
    name: NotRequired[str]


class IntentPublished(_CommonFields):
    type: Literal["intent.published"]
    actorId: str
    actionId: str


class ActorCameOrFell(_CommonFields):
    type: Literal["actor.spawned", "actor.defeated", "actor.revived"]
    actorId: str
    sourceId: str


class PendingActionChanged(_CommonFields):
    type: Literal["combat.reaction.proposed", "combat.reaction.resolved", "combat.reaction.fizzled"]
    actorId: str
    definitionId: str
    pendingId: NotRequired[str]
    reason: NotRequired[str]


class PendingActionEvent(_CommonFields):
    type: Literal["combat.reaction.narrowed", "combat.priority.opened"]
    pendingId: NotRequired[str]


class SeatExpired(_CommonFields):
    type: Literal["seat.expired"]
    actorId: str
    action: str
    # Missing in the frames that an earlier release has stored.
    reason: NotRequired[str]


class ControllerChanged(_CommonFields):
    type: Literal["seat.controller_changed"]
    actorId: str
    controller: Controller


class NodeReached(_CommonFields):
    type: Literal["node.entered", "node.completed"]
    nodeId: str
    kind: NotRequired[str]


class OffersMade(_CommonFields):
    type: Literal["offers.made"]
    actorId: str
    ids: NotRequired[list[str]]


class OfferTaken(_CommonFields):
    type: Literal["offer.taken"]
    actorId: str
    definitionId: str
    entityId: NotRequired[str]


class SupportChanged(_CommonFields):
    type: Literal["support.gained", "support.spent", "support.benched"]
    definitionId: str
    entityId: NotRequired[str]
    battles: NotRequired[int]


class MarkerFrame(_CommonFields):
    type: Literal["combat.settled", "revision.changed", "engine.changed", "state.changed", "commits.opened"]


EngineFrame = (
    EntitiesMoved
    | EntityDestroyed
    | CombatOrRunEnded
    | RunStarted
    | CombatStarted
    | RoundStarted
    | PhaseStarted
    | ActorEvent
    | ActionTaken
    | ActionFizzled
    | StatChanged
    | CardsRevealed
    | CommanderChanged
    | ResourceChanged
    | StatusChanged
    | EntitiesCreated
    | EntityAltered
    | ZoneShuffled
    | RuleTriggered
    | IntentPublished
    | ActorCameOrFell
    | PendingActionChanged
    | PendingActionEvent
    | SeatExpired
    | ControllerChanged
    | NodeReached
    | OffersMade
    | OfferTaken
    | SupportChanged
    | MarkerFrame
)
"""A frame of one of the engine's own types."""
