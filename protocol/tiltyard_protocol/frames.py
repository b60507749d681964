"""The fields of each type of frame. A fact that names an entity is left out for those who cannot see it."""

from typing import Literal, NotRequired, TypedDict

from tiltyard_protocol.patch import Json
from tiltyard_protocol.views import Controller, Outcome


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


class _Common(TypedDict, total=False):
    # A JSON merge patch on the view.
    patch: Json
    # Those of the effect that made the frame.
    tags: list[str]
    effectSteps: list[str]
    calculations: list[CalculationTrace]
    applications: list[MutationTrace]


class Frame(_Common):
    """Any frame. It has further fields by its type, and a pack can announce types of its own."""

    type: str


# `from` is a keyword, so a class cannot declare it.
_FromZone = TypedDict("_FromZone", {"from": str})
MoveType = Literal["card.drawn", "card.discarded", "card.exhausted", "entity.moved"]


class EntitiesMoved(_Common, _FromZone):
    type: MoveType
    to: str
    count: int
    ids: NotRequired[list[str]]
    previousIds: NotRequired[list[str]]


class EntityDestroyed(_Common, _FromZone):
    type: Literal["entity.destroyed"]
    entityId: NotRequired[str]


class Ended(_Common, Outcome):
    type: Literal["combat.ended", "run.ended"]


class RunStarted(_Common):
    type: Literal["run.started"]
    modeId: str


class CombatStarted(_Common):
    type: Literal["combat.started"]
    encounterId: str


class RoundStarted(_Common):
    type: Literal["round.started"]
    round: int


class PhaseStarted(_Common):
    type: Literal["phase.started"]
    phaseId: str


class ActorEvent(_Common):
    type: Literal[
        "turn.started",
        "turn.granted",
        "choice.opened",
        "choice.made",
        "combat.priority.passed",
        "seat.conceded",
        "node.left",
    ]
    actorId: str


class ActionTaken(_Common):
    type: Literal["card.played", "action.taken"]
    actorId: str
    definitionId: str
    entityId: NotRequired[str]
    targetIds: NotRequired[list[str]]


class ResourceChanged(_Common):
    type: Literal["resource.changed"]
    resourceId: str
    before: float
    after: float
    reason: str
    targetId: NotRequired[str]
    field: NotRequired[str]
    sourceId: NotRequired[str]
    causeId: NotRequired[str]


class StatusChanged(_Common):
    type: Literal["status.applied", "status.changed", "status.removed"]
    statusId: str
    before: int
    after: int
    targetId: NotRequired[str]
    entityId: NotRequired[str]
    sourceId: NotRequired[str]


class EntitiesCreated(_Common):
    type: Literal["entity.created"]
    to: str
    count: int
    ids: NotRequired[list[str]]


class EntityAltered(_Common):
    type: Literal["entity.altered"]
    targetId: NotRequired[str]


class ZoneShuffled(_Common):
    type: Literal["zone.shuffled"]
    zone: str


class RuleTriggered(_Common):
    type: Literal["rule.triggered"]
    entityId: NotRequired[str]
    ruleId: NotRequired[str]
    name: NotRequired[str]


class IntentPublished(_Common):
    type: Literal["intent.published"]
    actorId: str
    actionId: str


class ActorArrivedOrFell(_Common):
    type: Literal["actor.spawned", "actor.defeated"]
    actorId: str
    sourceId: str


class PendingActionChanged(_Common):
    type: Literal["combat.reaction.proposed", "combat.reaction.resolved", "combat.reaction.fizzled"]
    actorId: str
    definitionId: str
    pendingId: NotRequired[str]
    reason: NotRequired[str]


class PendingActionNamed(_Common):
    type: Literal["combat.reaction.narrowed", "combat.priority.opened"]
    pendingId: NotRequired[str]


class SeatExpired(_Common):
    type: Literal["seat.expired"]
    actorId: str
    action: str


class ControllerChanged(_Common):
    type: Literal["seat.controller_changed"]
    actorId: str
    controller: Controller


class NodeReached(_Common):
    type: Literal["node.entered", "node.completed"]
    nodeId: str
    kind: NotRequired[str]


class OffersMade(_Common):
    type: Literal["offers.made"]
    actorId: str
    ids: NotRequired[list[str]]


class OfferTaken(_Common):
    type: Literal["offer.taken"]
    actorId: str
    definitionId: str
    entityId: NotRequired[str]


class SupportChanged(_Common):
    type: Literal["support.gained", "support.spent", "support.benched"]
    definitionId: str
    entityId: NotRequired[str]
    battles: NotRequired[int]


class NoFacts(_Common):
    type: Literal["combat.settled", "revision.changed", "engine.changed", "state.changed"]


EngineFrame = (
    EntitiesMoved
    | EntityDestroyed
    | Ended
    | RunStarted
    | CombatStarted
    | RoundStarted
    | PhaseStarted
    | ActorEvent
    | ActionTaken
    | ResourceChanged
    | StatusChanged
    | EntitiesCreated
    | EntityAltered
    | ZoneShuffled
    | RuleTriggered
    | IntentPublished
    | ActorArrivedOrFell
    | PendingActionChanged
    | PendingActionNamed
    | SeatExpired
    | ControllerChanged
    | NodeReached
    | OffersMade
    | OfferTaken
    | SupportChanged
    | NoFacts
)
"""A frame of one of the engine's own types."""
