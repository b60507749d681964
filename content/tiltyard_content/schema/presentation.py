"""The keys of `presentation` that the browser table reads. A pack may have any others, at any depth."""

from typing import Annotated, Literal

from msgspec import Meta

from tiltyard_content.schema.base import Spec

Color = Annotated[str, Meta(pattern=r"^#([0-9a-fA-F]{3,4}|[0-9a-fA-F]{6}|[0-9a-fA-F]{8})$")]
# A rank or a key may be written as a number.
Label = str | int


class Look(Spec, frozen=True):
    icon: Label = ""
    color: Color | None = None
    image: str | None = None


class ResourceLook(Look, frozen=True):
    style: Literal["bar", "pips", "number", "hidden"] | None = None


class ActionLook(Look, frozen=True):
    question: str = ""


class NodeLook(Look, frozen=True):
    x: float | None = None
    y: float | None = None


class Badge(Spec, frozen=True):
    name: str = ""
    description: str = ""
    icon: Label = ""
    color: Color | None = None
    wash: bool = False
    hides_face: bool = False


class Mark(Badge, frozen=True):
    values: dict[str, Badge] = {}
    table: str = ""


class StatLook(Spec, frozen=True):
    name: str = ""
    description: str = ""
    icon: Label = ""
    color: Color | None = None


class FrameTexts(Spec, frozen=True):
    text: str = ""
    log: str = ""
    highlight: str = ""


class Endings(Spec, frozen=True):
    won: str = ""
    lost: str = ""


class Price(Spec, frozen=True):
    attribute: str
    resource: str
    zones: tuple[str, ...]


class Suit(Spec, frozen=True):
    symbol: str
    color: Color | None = None


class Rank(Spec, frozen=True):
    label: Label = ""
    figure: str = ""


class PlayingCards(Spec, frozen=True):
    rank: str
    suit: str
    suits: dict[str, Suit]
    ranks: dict[str, Rank] = {}


class Widget(Spec, tag_field="widget", kw_only=True, frozen=True):
    phases: tuple[str, ...] = ()
    grow: float = 0
    # Anything but "table" means the player.
    of: str = ""


class FieldWidget(Widget, tag="field", frozen=True):
    pass


class HandWidget(Widget, tag="hand", frozen=True):
    pass


class CaptionWidget(Widget, tag="caption", frozen=True):
    pass


class PileWidget(Widget, tag="pile", frozen=True):
    zone: str


class ListWidget(Widget, tag="list", frozen=True):
    zone: str


class CardsWidget(Widget, tag="cards", frozen=True):
    zone: str
    small: bool = False
    shows_empty: bool = False
    bare: bool = False
    limit: str = ""


class ChipsWidget(Widget, tag="chips", frozen=True):
    zones: str | tuple[str, ...] = ()
    named: bool = False


class NumbersWidget(Widget, tag="numbers", frozen=True):
    resources: tuple[str, ...] = ()
    named: bool = False


class ProductWidget(Widget, tag="product", rename={"start": "from"}, frozen=True):
    resources: tuple[str, ...] = ()
    start: str = ""
    until: str = ""


class ProgressWidget(Widget, tag="progress", frozen=True):
    resource: str
    goal: str


class TextWidget(Widget, tag="text", frozen=True):
    title: str = ""
    text: str = ""


class RowWidget(Widget, tag="row", frozen=True):
    widgets: "tuple[AnyWidget, ...]" = ()


AnyWidget = (
    FieldWidget
    | HandWidget
    | CaptionWidget
    | PileWidget
    | ListWidget
    | CardsWidget
    | ChipsWidget
    | NumbersWidget
    | ProductWidget
    | ProgressWidget
    | TextWidget
    | RowWidget
)


class Layout(Spec, frozen=True):
    panel: tuple[AnyWidget, ...] = ()
    rows: tuple[AnyWidget, ...] = ()


class PackLook(Look, frozen=True):
    backdrop: Literal["lists", "forest", "peaks", "spires", "vault", "felt"] = "lists"
    order: float | None = None
    summoner: str = ""
    tags: dict[str, str] = {}
    marks: dict[str, Mark] = {}
    stats: dict[str, StatLook] = {}
    parameters: dict[str, str] = {}
    frames: dict[str, FrameTexts] = {}
    keywords: dict[str, str] = {}
    multiplier_tag: str = ""
    words: dict[str, dict[str, str]] = {}
    progress: str = ""
    endings: Endings | None = None
    results: tuple[str, ...] = ()
    prompts: dict[str, str] = {}
    keys: dict[str, Label] = {}
    price: Price | None = None
    playing_cards: PlayingCards | None = None
    layout: Layout | None = None
