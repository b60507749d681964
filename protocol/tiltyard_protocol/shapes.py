"""The shapes of what the server builds as plain JSON, for the schemas that it publishes."""

from typing import Any, Literal

from tiltyard_protocol.messages import Wire
from tiltyard_protocol.patch import Json


class Pool(Wire):
    current: float
    minimum: float
    maximum: float


class EntityView(Wire):
    """It has further fields by its kind."""

    kind: str
    definition_id: str
    zone: str
    resources: dict[str, Pool] = {}
    attributes: Json = {}


class ZoneView(Wire):
    """`ids` are in the zone's order, and `unorderedIds` in one that tells nothing."""

    count: int
    ids: list[str] = []
    unordered_ids: list[str] = []


class View(Wire):
    """In a message that comes in parts, this is the merge of their views."""

    run: Json
    entities: dict[str, EntityView]
    zones: dict[str, ZoneView]
    flow: Json = {}
    choosers: Json = {}
    choice: Json = {}


class Frame(Wire):
    """It has further fields by its type. `patch` is a JSON merge patch on the view."""

    type: str
    patch: Json = {}
    effect_steps: list[str] = []
    calculations: list[Json] = []
    applications: list[Json] = []


class Outcome(Wire):
    winners: list[str]
    losers: list[str]
    reason: str


class Choose(Wire):
    """Set `payload[field]` to a list of `min` to `max` distinct options."""

    field: str
    options: list[Any]
    min: int
    max: int


class Preview(Wire):
    frames: list[Frame]
    complete: bool
    stopped_at: str = ""
    message: str = ""


class LegalAction(Wire):
    type: str
    payload: Json
    choose: list[Choose] = []
    preview: Preview | None = None


class Prompt(Wire):
    legal_actions: list[LegalAction]
    text: str = ""
    clock: Json = {}


class Part(Wire):
    """A piece of a long message. Validate the message once its parts are joined."""

    kind: Literal["snapshot", "resolution"]
    sequence: int
    more: Literal[True]
    view: Json = {}
    frames: list[Frame] = []
    prompt: Prompt | None = None


class Stamped(Wire):
    sequence: int
    step: int


class LegalActions(Stamped):
    legal_actions: list[LegalAction]


class Previewed(Stamped):
    preview: Preview


class Evaluation(Wire):
    card_instance_id: str
    definition_id: str
    costs: dict[str, dict[str, float]]
    playable: bool
    actions: list[LegalAction]
    reason: str = ""


class Evaluations(Stamped):
    cards: list[Evaluation]


class StampedEvaluation(Evaluation, kw_only=True):
    sequence: int
    step: int


class Definitions(Wire):
    items: list[Json]
