"""The payloads of the engine's commands that a client may send."""

from typing import Any, Literal, Required, TypedDict

from tiltyard_protocol import commands
from tiltyard_protocol.patch import Json


class ActorPayload(TypedDict, total=False):
    """`actorId` is needed only for the action of a unit."""

    actorId: str


class _MovePayload(ActorPayload, total=False):
    targetIds: list[str]
    costOptionId: str


class PlayCardPayload(_MovePayload):
    """A card's parameters are further fields."""

    cardInstanceId: str


class ExecuteActionPayload(_MovePayload):
    """An ability's parameters are further fields."""

    actionId: str


class TakeOfferPayload(_MovePayload):
    """An offer's parameters are further fields."""

    offerId: str


class ChoosePayload(ActorPayload, total=False):
    chosen: list[Any]


class EnterNodePayload(ActorPayload, total=False):
    nodeId: str


class StartEncounterPayload(EnterNodePayload, total=False):
    """A campaign takes only `nodeId`, and any other mode all but that."""

    encounterId: str
    participants: list[Json]
    # By actor and resource.
    initialResourceValues: dict[str, dict[str, float]]


class ChangeRevisionPayload(ActorPayload, total=False):
    revision: Required[str]


class AbsentSeatPayload(ActorPayload, total=False):
    """`seatId` is needed if several seats are absent."""

    seatId: str


class AddCardPayload(ActorPayload, total=False):
    cardId: Required[str]
    upgrade: int
    holderId: str
    zoneId: str


class SetResourcePayload(ActorPayload, total=False):
    resourceId: Required[str]
    value: Required[float]
    entityId: str
    field: Literal["Current", "Maximum"]


PAYLOADS: dict[str, type] = {
    commands.PLAY_CARD: PlayCardPayload,
    commands.EXECUTE_ACTION: ExecuteActionPayload,
    commands.END_TURN: ActorPayload,
    commands.END_PHASE: ActorPayload,
    commands.PASS_PRIORITY: ActorPayload,
    commands.CHOOSE: ChoosePayload,
    commands.TAKE_OFFER: TakeOfferPayload,
    commands.ENTER_NODE: EnterNodePayload,
    commands.LEAVE_NODE: ActorPayload,
    commands.CONCEDE: ActorPayload,
    commands.RESUME_CONTROL: ActorPayload,
    commands.CLAIM_VICTORY: AbsentSeatPayload,
    commands.REPLACE_WITH_AI: AbsentSeatPayload,
    commands.SANDBOX_ADD_CARD: AddCardPayload,
    commands.SANDBOX_SET_RESOURCE: SetResourcePayload,
    commands.START_ENCOUNTER: StartEncounterPayload,
    commands.CHANGE_REVISION: ChangeRevisionPayload,
}
# The pack can add fields to these.
OPEN_PAYLOADS = PlayCardPayload, ExecuteActionPayload, TakeOfferPayload
