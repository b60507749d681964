"""Modes, which fix the flow of a game, and the encounters played in them."""

from typing import Annotated, Literal

from msgspec import Meta

from tiltyard_content.schema.base import Attribute, Count, Formula, Id, Positive, Seconds, Spec
from tiltyard_content.schema.effects import Effect
from tiltyard_content.schema.entities import Cards, Holder
from tiltyard_content.schema.loadouts import LoadoutRules
from tiltyard_content.schema.plans import BattlePlan, PlanWords
from tiltyard_content.schema.resources import PoolValues

Visibility = Literal["Count", "Set", "Order"]


class Zone(Spec, frozen=True):
    """An ordered list of cards that each actor has. Index 0 is the top."""

    zone_id: Id
    """The zone's id."""

    display_name: str = ""
    """The name that players see."""

    owner: Visibility = "Count"
    """What its owner sees: the `Count`, the `Set` of cards, or also their `Order`."""

    others: Visibility = "Count"
    """What others see: `Count`, `Set` or `Order`."""

    capacity: Formula | None = None
    """Formula: the most cards."""

    overflow_to: Id | None = None
    """Where cards go that do not fit. Without it, they stay where they were, or are not created."""

    refill_from: Id | None = None
    """For the deck: the zone that is shuffled into it when a draw finds it empty."""

    shared_by: Literal["Nobody", "Everyone", "AI"] = "Nobody"
    """Who uses one common zone: `Nobody`, `Everyone` or the `AI` actors. `table` holds a shared zone."""

    cards: Cards = ()
    """What a shared zone starts with, shuffled."""

    active: bool = False
    """The rules, influences and constraints of its cards work."""
    resets: bool = False
    """What enters it loses its statuses, and gets the attributes, tags and pools of its definition back."""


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
    """Where cards are drawn from."""

    hand: Id = "hand"
    """Where drawn cards go."""

    discard: Id = "discard"
    """Where discarded cards go."""

    exhaust: Id = "exhaust"
    """Where exhausted cards go."""

    play: Id | None = "play"
    """Holds a card until it resolves. With `null`, it goes straight to its destination."""

    library: Id = "library"
    """Keeps a hero's cards through a campaign."""

    opening_hand: Formula = 0
    """Formula: cards drawn at the start."""

    draw_per_turn: Formula = 0
    """Formula: cards drawn each turn."""


class Transition(Spec, frozen=True):
    """A way from one phase to another."""

    to: Id
    """The phase to go to."""

    when: Formula = True
    """Formula: whether to go there."""


class Phase(Spec, frozen=True):
    """One part of a turn."""

    phase_id: Id
    """The phase's id."""

    display_name: str = ""
    """The name that players see."""

    actions: tuple[Id, ...] = ()
    """The commands that it waits for: `PLAY_CARD`, `EXECUTE_ACTION`, the pack's actions, `END_PHASE` (to the
    next phase) and `END_TURN` (to the last). It ends by itself when none is legal."""

    effects: tuple[Effect, ...] = ()
    """Effects that run for the active actor, after `phase.started`."""

    next: tuple[Transition, ...] = ()
    """The first item that applies gives the next phase. Otherwise phases go in order."""

    allows_priority: bool = True
    """With `false`, its actions resolve at once."""


DEFAULT_PHASES = (
    Phase("start"),
    Phase("main", actions=("PLAY_CARD", "EXECUTE_ACTION", "END_TURN")),
    Phase("end"),
)


class TurnOrder(Spec, frozen=True):
    """Who acts when. The highest score acts first."""

    kind: Literal["Fixed", "Resource", "Initiative", "Gauge", "Formula", "Simultaneous"] = "Fixed"
    """The score: `Fixed` (all tie), `Resource` (its current value), `Initiative` (a roll, plus any resource),
    `Formula` or `Gauge`. With `Simultaneous`, all commit an action in secret, and `formula` orders those."""

    resource_id: Id | None = None
    """The resource for `Resource`, `Initiative` and `Gauge`."""

    formula: Formula | None = None
    """Formula: the score of `source`. With `Simultaneous` it reads what was committed, as `card` and
    `actionId`."""

    die: Positive = 20
    """`Initiative` rolls from 1 to this."""

    threshold: Positive = 100
    """The value at which a `Gauge` is full."""

    recompute: Literal["Encounter", "Round", "Turn"] = "Round"
    """Scores are calculated each `Encounter`, `Round` or `Turn`."""

    tie_break: Literal["Seat", "ReverseSeat", "Random"] = "Seat"
    """The order for equal scores: `Seat`, `ReverseSeat` or `Random`."""


class ActionBudget(Spec, frozen=True):
    """A limit on the actions of one turn. Responses do not count."""

    kind: Literal["Resource", "Count"]
    """`Count` allows `amount` actions a turn. `Resource` adds `amount` to every cost."""

    amount: Formula = 1
    """Formula: the count, or the extra cost."""

    resource_id: Id | None = None
    """The resource of the extra cost."""


class Priority(Spec, frozen=True):
    """Makes actions wait on a stack, so that others can respond."""

    order: Literal["LastInFirstOut", "FirstInFirstOut"] = "LastInFirstOut"
    """Which action resolves first: `LastInFirstOut` or `FirstInFirstOut`."""

    eligible: Literal["AllLiving", "Opponents", "Targets"] = "Opponents"
    """Who may respond: `Opponents`, `AllLiving`, or the owners of the `Targets`."""

    targets: Literal["Locked", "Rechecked"] = "Rechecked"
    """`Rechecked` drops targets that are no longer options. `Locked` drops only defeated and destroyed
    ones."""

    cost_timing: Literal["Proposal", "Resolution"] = "Proposal"
    """The cost is paid at `Proposal` or `Resolution`."""

    on_failure: Literal["Reject", "Fizzle", "FizzleAndRefund"] = "Fizzle"
    """`Fizzle` discards the card and loses the cost. `FizzleAndRefund` returns the cost. `Reject` also
    returns the card to the hand, and does not count against its limit or the budget."""

    max_depth: Positive = 16
    """With this many actions pending, actors can only pass."""

    open_tags: tuple[Id, ...] = ()
    """If any are listed, only an action with one of them waits."""

    response_tags: tuple[Id, ...] = ("reaction",)
    """Only an action with one of these can respond. With `[]`, any can."""


class Relation(Spec, frozen=True):
    """How some sides treat each other. By default sides are enemies."""

    sides: tuple[Id, ...]
    """It applies to each pair of these sides."""

    relation: Literal["Ally", "Neutral", "Enemy"] = "Ally"
    """What they are to each other: `Ally`, `Neutral` or `Enemy`."""


class ControllerBinding(Spec, frozen=True):
    """Who plays an actor."""

    kind: Literal["Player", "AI"] = "AI"
    """`Player`, which makes it a seat, or `AI`."""

    policy_id: Id = "gambit"
    """A shared gambit, or `gambit` for the actor's own."""


class Participant(Spec, frozen=True):
    """One actor in an encounter."""

    instance_id: Id
    """Its id in the game."""

    definition_id: Id
    """Its definition."""

    side_id: Id = ""
    """Its side. Only a unit may leave it out, since it is on its commander's."""

    controller_binding: ControllerBinding = ControllerBinding()
    """Who plays it."""

    row: int = 0
    """Its row on its side. The lowest is the front."""

    column: int | None = None
    """Its column. By default the first free one."""

    resources: dict[Id, PoolValues] = {}
    """Overrides its pools."""

    attributes: dict[Id, Attribute] = {}
    """Overrides its attributes."""

    zones: dict[Id, Cards] | None = None
    """Its exact cards, by zone and top first. They replace its deck and opening hand."""

    hand: Count | None = None
    """The size of its opening hand. By default the mode's."""

    statuses: dict[Id, Positive] = {}
    """Overrides its starting stacks."""

    relics: tuple[Id, ...] = ()
    """Extra relics."""

    abilities: tuple[Id, ...] = ()
    """Extra abilities."""
    commander: Id | None = None
    """Another participant's `instanceId`. This one is then its unit."""
    takes_turns: bool | None = None
    """Whether it has turns of its own. By default a unit has none."""
    on_field: bool = True
    """With `false`, a unit starts on the bench, and a commander fights only through its units."""


class Option(Spec, frozen=True):
    """A choice that is made when a run is created."""

    option_id: Id
    """Formulas read it as `options.<optionId>`."""

    values: Annotated[tuple[Id, ...], Meta(min_length=1)]
    """The allowed values. The first is the default."""

    display_name: str = ""
    """The name that players see."""

    definition_of: Id | None = None
    """A member of the party. The value becomes its `definitionId`."""


class Clock(Spec, frozen=True):
    """How long the game waits for a seat."""

    turn_seconds: Seconds | None = None
    """Time for all of a seat's decisions in one turn, or at one stop of a campaign. Without it, turns use
    only the bank, if there is one."""

    window_seconds: Seconds | None = None
    """Time for each priority window or choice, while the turn's time pauses. Without it, they use the turn's
    time."""

    bank_seconds: Seconds | None = None
    """Reserve time, used when either runs out. It refills at each encounter."""

    grace_seconds: Seconds | None = None
    """How long a seat may be disconnected. Connecting, or a command over HTTP, refills it. Without it, a
    disconnect changes nothing."""

    on_expiry: Literal["Pass", "HandOver", "Forfeit"] = "Pass"
    """When the time and the bank run out: `Pass`, `HandOver` or `Forfeit`."""

    on_disconnect: Literal["Pass", "HandOver", "Forfeit"] = "HandOver"
    """When the grace runs out: `Pass`, `HandOver` or `Forfeit`."""


class Mode(Holder, frozen=True):
    """The flow of a game. In play it is the entity `table`."""

    mode_id: Id
    """The mode's id, unique on a server."""

    zones: tuple[Zone, ...] = ()
    """Extra zones. One with a default zone's id replaces it."""

    cards: CardFlow = CardFlow()
    """The roles of zones, and how many cards are drawn."""

    phases: Annotated[tuple[Phase, ...], Meta(min_length=3)] = DEFAULT_PHASES
    """At least three phases. By default `start`, `main` (with `PLAY_CARD`, `EXECUTE_ACTION` and `END_TURN`)
    and `end`."""

    turn_order: TurnOrder = TurnOrder()
    """Who acts when. By default, seat order."""

    action_budget: ActionBudget | None = None
    """Limits a turn's actions. Responses do not count."""

    priority: Priority | None = None
    """Lets actors respond. Without it, every action resolves at once."""

    relations: tuple[Relation, ...] = ()
    """Which sides are not enemies."""

    side_falls_with: Literal["Everyone", "Players"] = "Everyone"
    """A side loses when `Everyone` on it is defeated, or when its `Players` are, if it has any."""

    max_seats: Annotated[int, Meta(ge=1, le=256)] = 8
    """The most actors in an encounter, with the defeated ones and without units. Up to 256."""
    max_units: Annotated[int, Meta(ge=0, le=256)] = 8
    """The most living units of one commander. Up to 256."""
    hides_units: bool = False
    """Others see a unit once it has taken the field, and its abilities and relics once they are used."""
    defeats: Literal["AtOnce", "AfterAction"] = "AtOnce"
    """An actor that reaches a threshold falls `AtOnce`, or with `AfterAction` together with the others, when
    the action and all that it set off are done."""

    max_automatic_steps: Positive = 2000
    """The most steps in one command."""

    turn_cap: Positive = 200
    """The encounter ends after this many turns, extra turns included."""

    stall_winner: Id | None = None
    """The side that wins at the turn cap or after a stall. By default it is a draw."""

    party: tuple[Participant, ...] = ()
    """The heroes, who are in every encounter."""

    options: tuple[Option, ...] = ()
    """Choices made when a run is created."""

    map_id: Id | None = None
    """The map of a campaign."""

    opening_encounter_id: Id | None = None
    """A run is this encounter, and starts at once. An empty `START_ENCOUNTER` as its first command is
    accepted and ignored."""

    plan_words: PlanWords | None = None
    """What the words of battle plans mean."""

    quiet_rules: bool = False
    """Only rules with a `name` or `ruleId` send a `rule.triggered` frame."""

    solo: bool = False
    """There is one player, who owns the run and may choose its seed."""

    sandbox: bool = False
    """`START_ENCOUNTER` may bring `participants`, also with their `zones`, `hand`, `statuses`, `relics`,
    `abilities` and `attributes`. The seed may be chosen, and seats may add cards and set resources."""

    allows_participants: bool = False
    """`START_ENCOUNTER` may bring `participants` and `initialResourceValues`."""

    allows_revision_change: bool = False
    """The owner may send `CHANGE_REVISION`."""

    clock: Clock | None = None
    """Time limits. Without them, the game waits forever."""

    spectator_delay_seconds: Annotated[float, Meta(ge=0)] = 0
    """How far spectators lag behind."""

    bot_score: Formula | None = None
    """Formula for bots that search: how well `source` is doing. Higher is better, on any scale."""

    loadout: LoadoutRules | None = None
    """Lets players bring their own decks, heroes, relics or teams."""

    open_after_end: bool = False
    """Players can branch, save and replay a finished game with loadouts, and so read each other's decks."""

    join_seconds: Seconds | None = None
    """How long a game waits for every seat to arrive."""

    absence_seconds: Seconds | None = None
    """How long a seat may be away before the others can claim victory."""

    abandon_seconds: Seconds | None = None
    """How long everyone may be away before the game ends."""

    report: dict[Id, Formula] = {}
    """Formulas by name, worked out for each seat as `source` when the run ends, for its result."""

    signals: tuple[Id, ...] = ()
    """The names of the signals that seats can send each other, such as `well_played`."""


class Encounter(Holder, frozen=True):
    """One battle."""

    encounter_id: Id
    """The encounter's id, unique on a server."""

    mode_id: Id
    """Its mode."""

    participants: tuple[Participant, ...] = ()
    """Its actors, seated after the mode's party."""

    battle_plan: BattlePlan | None = None
    """More units, and scripted events."""

    relations: tuple[Relation, ...] = ()
    """Overrides the mode's relations."""
