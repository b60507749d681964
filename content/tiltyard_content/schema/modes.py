"""Modes, which fix the flow of a game, and the encounters played in them."""

from typing import Annotated, Literal

from msgspec import Meta

from tiltyard_content.schema.base import Attribute, Count, Formula, Id, Positive, Seconds, Spec
from tiltyard_content.schema.effects import Effect
from tiltyard_content.schema.entities import Cards, Holder
from tiltyard_content.schema.plans import BattlePlan, PlanWords
from tiltyard_content.schema.resources import PoolValues

Visibility = Literal["Count", "Set", "Order"]


class Zone(Spec, frozen=True):
    """An ordered list that each actor has. `owner` and `others` say how much of it they see."""

    zone_id: Id
    display_name: str = ""
    owner: Visibility = "Count"
    others: Visibility = "Count"
    capacity: Formula | None = None
    # Where cards go that do not fit. Without it they stay where they were, or are not created.
    overflow_to: Id | None = None
    refill_from: Id | None = None
    shared_by: Literal["Nobody", "Everyone", "AI"] = "Nobody"
    # What a shared zone starts with.
    cards: Cards = ()
    # The rules, influences and constraints of what lies here are in force.
    active: bool = False


DEFAULT_ZONES = (
    Zone("deck", refill_from="discard"),
    Zone("hand", owner="Order"),
    Zone("play", owner="Order", others="Order"),
    Zone("discard", owner="Order", others="Order"),
    Zone("exhaust", owner="Order", others="Order"),
    Zone("library", owner="Order", others="Order"),
)


class CardFlow(Spec, frozen=True):
    """Which zones cards pass through, and how many are drawn."""

    deck: Id = "deck"
    hand: Id = "hand"
    discard: Id = "discard"
    exhaust: Id = "exhaust"
    # Holds a card until it has resolved. With null it goes straight to its destination.
    play: Id | None = "play"
    # Holds a hero's cards through a campaign. Each battle is fought with copies.
    library: Id = "library"
    opening_hand: Formula = 0
    draw_per_turn: Formula = 0


class Transition(Spec, frozen=True):
    to: Id
    when: Formula = True


class Phase(Spec, frozen=True):
    """Runs `effects`, then waits for one of `actions` if it has any. The next phase is the first of
    `next` that holds, or else the next in the list. END_PHASE goes there, END_TURN to the last one."""

    phase_id: Id
    display_name: str = ""
    actions: tuple[Id, ...] = ()
    effects: tuple[Effect, ...] = ()
    next: tuple[Transition, ...] = ()
    allows_priority: bool = True


DEFAULT_PHASES = (
    Phase("start"),
    Phase("main", actions=("PLAY_CARD", "EXECUTE_ACTION", "END_TURN")),
    Phase("end"),
)


class TurnOrder(Spec, frozen=True):
    """The highest score acts first: none (Fixed), a resource, a resource plus a roll of 1 to `die`
    (Initiative), or `formula`. Under Gauge the resource is a speed that fills a gauge to `threshold`."""

    kind: Literal["Fixed", "Resource", "Initiative", "Gauge", "Formula"] = "Fixed"
    resource_id: Id | None = None
    formula: Formula | None = None
    die: Positive = 20
    threshold: Positive = 100
    recompute: Literal["Encounter", "Round", "Turn"] = "Round"
    tie_break: Literal["Seat", "ReverseSeat", "Random"] = "Seat"


class ActionBudget(Spec, frozen=True):
    """Each action costs `amount` of a resource, or a turn allows `amount` actions (Count)."""

    kind: Literal["Resource", "Count"]
    amount: Formula = 1
    resource_id: Id | None = None


class Priority(Spec, frozen=True):
    """An action with one of `openTags` (any, if there are none) waits on the stack for answers."""

    order: Literal["LastInFirstOut", "FirstInFirstOut"] = "LastInFirstOut"
    eligible: Literal["AllLiving", "Opponents", "Targets"] = "Opponents"
    targets: Literal["Locked", "Rechecked"] = "Rechecked"
    cost_timing: Literal["Proposal", "Resolution"] = "Proposal"
    # Reject takes the action back: the card returns to the hand and the cost is refunded.
    on_failure: Literal["Reject", "Fizzle", "FizzleAndRefund"] = "Fizzle"
    max_depth: Positive = 16
    open_tags: tuple[Id, ...] = ()
    response_tags: tuple[Id, ...] = ("reaction",)


class Relation(Spec, frozen=True):
    """Sides are enemies unless a relation says otherwise."""

    sides: tuple[Id, ...]
    relation: Literal["Ally", "Neutral", "Enemy"] = "Ally"


class ControllerBinding(Spec, frozen=True):
    kind: Literal["Player", "AI"] = "AI"
    policy_id: Id = "gambit"


class Participant(Spec, frozen=True):
    """One actor in an encounter. `zones` replaces its deck and opening hand with exactly those cards."""

    instance_id: Id
    definition_id: Id
    side_id: Id
    controller_binding: ControllerBinding = ControllerBinding()
    row: int = 0
    column: int | None = None
    resources: dict[Id, PoolValues] = {}
    attributes: dict[Id, Attribute] = {}
    zones: dict[Id, Cards] | None = None
    hand: Count | None = None
    statuses: dict[Id, Positive] = {}
    relics: tuple[Id, ...] = ()
    abilities: tuple[Id, ...] = ()


class Option(Spec, frozen=True):
    """A choice made when a run is created; the first value is the default. Formulas read it as
    `options.id`. With `definitionOf`, the value is the entity id of that member of the party."""

    option_id: Id
    values: Annotated[tuple[Id, ...], Meta(min_length=1)]
    display_name: str = ""
    definition_of: Id | None = None


class Clock(Spec, frozen=True):
    """Time for a turn and for a window or choice, a bank for going over, and a grace after a disconnect."""

    turn_seconds: Seconds | None = None
    window_seconds: Seconds | None = None
    bank_seconds: Seconds | None = None
    grace_seconds: Seconds | None = None
    # Pass ends the turn, passes the window or makes the choice.
    on_expiry: Literal["Pass", "HandOver", "Forfeit"] = "Pass"
    on_disconnect: Literal["Pass", "HandOver", "Forfeit"] = "HandOver"


class Mode(Holder, frozen=True):
    """The flow of a game. Its rules, resources and attributes belong to the entity `table`."""

    mode_id: Id
    # Added to the default zones; one with the same id replaces the default.
    zones: tuple[Zone, ...] = ()
    cards: CardFlow = CardFlow()
    phases: Annotated[tuple[Phase, ...], Meta(min_length=3)] = DEFAULT_PHASES
    turn_order: TurnOrder = TurnOrder()
    action_budget: ActionBudget | None = None
    priority: Priority | None = None
    relations: tuple[Relation, ...] = ()
    # Players: a side that has players loses when they have all fallen, whoever else stands.
    side_falls_with: Literal["Everyone", "Players"] = "Everyone"
    max_seats: Annotated[int, Meta(ge=1, le=256)] = 8
    max_automatic_steps: Positive = 2000
    turn_cap: Positive = 200
    # The side that wins at the turn cap or after a fault of content. By default it is a draw.
    stall_winner: Id | None = None
    # The heroes: they are in every encounter of the mode, and last through a campaign.
    party: tuple[Participant, ...] = ()
    options: tuple[Option, ...] = ()
    map_id: Id | None = None
    # A run of the mode is this encounter, and begins at once.
    opening_encounter_id: Id | None = None
    plan_words: PlanWords | None = None
    # Only rules with a name or a ruleId make a rule.triggered frame.
    quiet_rules: bool = False
    solo: bool = False
    sandbox: bool = False
    allows_participants: bool = False
    allows_revision_change: bool = False
    clock: Clock | None = None
    spectator_delay_seconds: Annotated[float, Meta(ge=0)] = 0
    # How well `source` stands, for bots. Higher is better.
    bot_score: Formula | None = None


class Encounter(Holder, frozen=True):
    """One battle: the mode's party, `participants` and the units of `battlePlan`."""

    encounter_id: Id
    mode_id: Id
    participants: tuple[Participant, ...] = ()
    battle_plan: BattlePlan | None = None
    relations: tuple[Relation, ...] = ()
