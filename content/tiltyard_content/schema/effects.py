"""The effect verbs."""

from __future__ import annotations

from typing import Literal

from msgspec import field

from tiltyard_content.schema.base import Count, Formula, Id, IdFormula, Lifetime, Spec
from tiltyard_content.schema.resources import Field, Operation, PoolValues

Placement = Literal["Top", "Bottom", "Random"]


class Verb(Spec, tag_field="type", kw_only=True, frozen=True):
    """The fields of every verb but `LET` and `ROLL`."""

    target: Formula | None = None
    """Selector of the targets. Defeated actors and destroyed entities are skipped."""

    pick: Formula | None = None
    """Formula: keeps only this many targets, at random. For random options of a `CHOOSE`, use `ROLL`."""

    condition: Formula = True
    """Formula, tested for each target."""

    chance: Formula | None = None
    """Formula from 0 to 1, rolled for each target."""

    repeat: Formula = 1
    """Formula: how many times to run. Each time selects targets again."""

    stream: Id = "effects"
    """The stream of random numbers. Rolls on one stream never change another's."""

    tags: tuple[Id, ...] = ()
    """Labels for the calculation, the damage or healing event, and the frames (unless the card is hidden)."""

    name: Id | None = field(default=None, name="as")
    """A second name for the target, which nested effects can read."""

    children: tuple[Effect, ...] = ()
    """Effects for each target that the verb was applied to."""

    otherwise: tuple[Effect, ...] = ()
    """Effects for each target that failed `condition` or `chance`."""


class Amount(Verb, kw_only=True, frozen=True):
    """The fields of the verbs that change a resource."""

    target_resource: IdFormula
    """Id or formula: the resource to change. A target without it is skipped."""

    amount: Formula
    """Formula: the base amount."""

    channel: Id | None = "effect_amount"
    """The channel whose pipeline calculates the final amount. With `null`, it is used unchanged and
    unrounded."""


class CreditedAmount(Amount, kw_only=True, frozen=True):
    """The fields of the verbs that someone gets the credit for."""

    source: Formula | None = None
    """Selector: the actor who does it, such as a unit that strikes back. It is read when `target` is. The
    verb's other formulas, and its children, read its first result as `source`."""


class Damage(CreditedAmount, tag="DAMAGE", frozen=True):
    """Subtracts the amount, which is at least 0. `result` is what was really lost."""


class Heal(CreditedAmount, tag="HEAL", frozen=True):
    """Adds the amount, which is at least 0. `result` is what was really gained."""


class ModifyResource(Amount, tag="MODIFY_RESOURCE", frozen=True):
    """Changes a pool's value or bounds. `result` is the size of the change."""

    operation: Operation = "Add"
    """What to do with the amount: `Add`, `Subtract` or `Set`."""

    field: Field = "Current"
    """The part of the pool: `Current`, `Minimum` or `Maximum`."""


class ApplyStatus(Verb, tag="APPLY_STATUS", frozen=True):
    """Applies a status. Children run only if something was applied. `result` is the status."""

    status_id: IdFormula
    """Id or formula: the status."""

    stacks: Formula = 1
    """Formula: how many stacks."""

    duration: Formula | None = None
    """Formula: replaces the status's own duration."""
    attributes: dict[Id, Formula] = {}
    """The attributes to set on the status: formulas by name."""


class RemoveStatus(Verb, tag="REMOVE_STATUS", frozen=True):
    """Removes stacks of a status, from the oldest copy first."""

    status_id: IdFormula
    """Id or formula: the status."""

    stacks: Formula | None = None
    """Formula: how many. By default all."""


class Dispel(Verb, tag="DISPEL", frozen=True):
    """Removes dispellable statuses, oldest first. `result` is how many."""

    status_tags: tuple[Id, ...] = ()
    """A status must have all these tags."""

    count: Formula | None = None
    """Formula: how many. By default all."""


class Draw(Verb, tag="DRAW", frozen=True):
    """The target (by default `source`) draws. `result` is the cards."""

    amount: Formula = 1
    """Formula: how many cards."""


class Discard(Verb, tag="DISCARD", frozen=True):
    """Moves the targeted cards to their owner's discard zone."""


class Exhaust(Verb, tag="EXHAUST", frozen=True):
    """Moves the targeted cards to their owner's exhaust zone."""


class Move(Verb, tag="MOVE", frozen=True):
    """Moves the targeted cards."""

    zone: IdFormula
    """Id or formula: the destination."""

    holder: Formula | None = None
    """Selector: its first result receives and owns the cards. By default their owner."""

    placement: Placement = "Bottom"
    """Where in the zone: `Top`, `Bottom` or `Random`."""


class Shuffle(Verb, tag="SHUFFLE", frozen=True):
    """Shuffles a zone of the target (by default `source`)."""

    zone: IdFormula
    """Id or formula: the zone."""


class Create(Verb, tag="CREATE", frozen=True):
    """Gives the target (by default `source`) new entities. Use exactly one of `id`, `oneOf` and `copyOf`.
    `result` is the new entities."""

    kind: Literal["Card", "Relic", "Ability"] = "Card"
    """What to create: a `Card`, `Relic` or `Ability`."""

    id: IdFormula | None = None
    """Id or formula: the definition."""

    one_of: Formula | None = None
    """Selector of definition ids. Different ones are picked at random."""

    copy_of: Formula | None = None
    """Selector of entities to copy, with their upgrades, attributes and pools."""

    zone: IdFormula | None = None
    """Id or formula: the destination. A card goes to the hand by default, or to a campaign's library if it
    lasts the run."""

    placement: Placement = "Bottom"
    """Where in the zone: `Top`, `Bottom` or `Random`."""

    count: Formula = 1
    """Formula: how many."""

    attributes: dict[Id, Formula] = {}
    """The attributes to set: formulas by name."""

    lifetime: Lifetime | None = None
    """How long it lasts: the `Encounter` (the default in a battle) or the `Run` (the default elsewhere)."""


class Alter(Verb, tag="ALTER", frozen=True):
    """Changes the target."""

    attributes: dict[Id, Formula] = {}
    """The attributes to set: formulas by name. A text needs inner quotes: `{ suit: "'cups'" }`."""

    add_tags: tuple[Id, ...] = ()
    """Tags to add."""

    remove_tags: tuple[Id, ...] = ()
    """Tags to remove."""

    upgrade: Formula | None = None
    """Formula: levels to go up or down, within those that the card has."""

    become: Formula | None = None
    """Formula: the id of another definition of the same kind. The entity keeps its identity and, without
    `reset`, all that it has."""

    reset: bool = False
    """It loses its statuses, and gets the attributes, tags and pools of its definition back. An actor also
    gets that one's abilities, relics and starting statuses in place of its own. This follows `become` and
    `upgrade`, and comes before the other changes."""

    side_id: IdFormula | None = None
    """Id or formula: an actor's new side."""

    row: Formula | None = None
    """Formula: an actor's new row."""

    column: Formula | None = None
    """Formula: an actor's new column."""
    commander: Formula | None = None
    """Selector: the actor becomes a unit of its first result, and is defeated if that has `maxUnits` already.
    A unit that is made its own commander is no longer a unit."""
    on_field: Formula | None = None
    """Formula: whether the actor is on the field. One that enters takes the first free column of its row,
    unless `column` is given."""
    gauge: Formula | None = None
    """Formula: what to add to an actor's time gauge. Below 0, it delays the actor's next turn."""


class Destroy(Verb, tag="DESTROY", frozen=True):
    """Removes the target from the game. An actor is defeated instead, without `actor.falling`."""


class Spawn(Verb, tag="SPAWN", frozen=True):
    """Adds a unit, if `maxUnits` leaves room. Without `commander`, adds an AI actor that plays its own
    gambit, if `maxSeats` leaves room. Use `definitionId` or `copyOf`. `result` is the actor. In its formulas,
    `target` is by default `source`, and the player's pick is `targets[0]`."""

    definition_id: IdFormula | None = None
    """Id or formula: its definition."""

    copy_of: Formula | None = None
    """Selector: it is a copy of the first result, with that one's pools, attributes, tags, statuses,
    abilities and relics."""

    instance_id: Id | None = None
    """Its id, so that it can appear only once. By default `<definitionId>_1`, `_2` and so on."""

    side_id: IdFormula | None = None
    """Id or formula: its side. By default that of the target (by default `source`), even a defeated one."""

    row: int = 0
    """Its row."""

    resources: dict[Id, PoolValues] = {}
    """Overrides its pools."""

    abilities: tuple[Id, ...] = ()
    """Extra abilities."""

    hand: Count | None = None
    """The size of its opening hand."""

    acts_this_round: bool = False
    """It acts at the end of this round, instead of waiting for the next."""
    commander: Formula | None = None
    """Selector: it is a unit of the first result, or of that one's commander."""
    index: Formula | None = None
    """Formula: its place among its commander's units, from 0. By default the last."""
    takes_turns: bool | None = None
    """Whether it has turns of its own. By default a unit has none."""


class Dismiss(Verb, tag="DISMISS", frozen=True):
    """Removes the targeted unit from the game, with no defeat."""


class Revive(Verb, tag="REVIVE", frozen=True):
    """Brings the targeted defeated actor back. A seat that has conceded stays out, and so does a unit whose
    commander is defeated or has no room. Children run only if it came back."""

    resources: dict[Id, Formula] = {}
    """The current values that it comes back with: formulas by resource."""


class Perform(Verb, tag="PERFORM", frozen=True):
    """Runs the effects of the targeted card, ability or pending action. It pays nothing, moves nothing and
    raises no `action` event. Of a pending action, or of the one that the rule's event is about, it reuses the
    targets, the parameters and `paid`. Otherwise each parameter takes its first option."""

    id: IdFormula | None = None
    """Id or formula: the definition of a card or an ability, to run in place of a target's."""
    source: Formula | None = None
    """Selector: the actor that it runs for. It is read when `target` is."""
    targets: Formula | None = None
    """Selector: what it is aimed at. It is read when `target` is."""


class Reveal(Verb, tag="REVEAL", frozen=True):
    """Shows the targeted cards once, in a `card.revealed` frame. A hidden unit, ability or relic that is
    shown to everyone stays in view."""

    to: Formula | None = None
    """Selector of the actors who see them. By default everyone does, spectators too."""


class Cancel(Verb, tag="CANCEL", frozen=True):
    """In a rule with `before`: the thing does not happen."""


class Amend(Verb, tag="AMEND", frozen=True):
    """In a rule with `before`: changes what is about to happen."""

    values: dict[Id, Formula]
    """The new values: formulas by the event's field."""


class Counter(Verb, tag="COUNTER", frozen=True):
    """Makes the targeted pending action fizzle."""

    spare: Formula | None = None
    """Selector: only removes these from the action's targets. It fizzles if none is left."""


class Choose(Verb, tag="CHOOSE", frozen=True):
    """Asks all targets (by default `source`) at once, and waits. Answers stay secret until all have answered.
    Then `children` run for each chooser, with it as `target` and its picks as `chosen`."""

    options: Formula
    """Selector of entities, numbers or texts."""

    min: Formula = 1
    """Formula: the fewest picks, lowered to the number of options."""

    max: Formula = 1
    """Formula: the most picks, lowered to the number of options."""

    text: str = ""
    """The question."""

    prefer: Formula | None = None
    """Formula that rates `option`. The AI takes the `max` best. Without it, or if it would read a hidden
    card, the AI takes the first `min`, and at least one."""


class Emit(Verb, tag="EMIT", frozen=True):
    """Raises your own event about the target. It concerns the target's owner, or nobody if the target is
    `table`."""

    event: Id
    """Any name that the engine's events do not use."""

    values: dict[Id, Formula] = {}
    """Formulas, by name. Rules read them as `event.<name>`, beside `event.source`."""

    to: Formula | None = None
    """Selector: only these entities hear it, whatever their rules' `of` and `zones` say. They run by
    priority, then in this order."""

    announce: bool = False
    """Sends a frame of this type, with the values, to those who see the target. Entities are named only to
    those who see them."""


class Let(Spec, tag_field="type", tag="LET", frozen=True):
    """Defines a variable for the later effects of its list, and their children."""

    name: Id
    """The variable."""

    value: Formula
    """Formula: its value."""

    channel: Id | None = None
    """A channel whose pipeline the value passes first."""

    tags: tuple[Id, ...] = ()
    """Labels for that calculation."""


class Roll(Spec, tag_field="type", tag="ROLL", frozen=True):
    """Like `LET`, with a random value. Use `sides` or `options`."""

    name: Id
    """The variable."""

    sides: Formula | None = None
    """Formula: rolls a whole number from 1 to this."""

    options: Formula | None = None
    """Selector: picks one item, or `''` if there is none."""

    count: Formula | None = None
    """Formula: with `options`, the value is a list of this many of them, or of all if there are fewer."""

    stream: Id = "effects"
    """The stream of random numbers."""


class Group(Verb, tag="GROUP", frozen=True):
    """Only runs its children. With `target`, it loops over any list, also of numbers or defeated actors.
    Without `target`, `pick` and `as`, it works as an "if": it runs once, and its children keep the default
    target."""


class Call(Verb, tag="CALL", frozen=True):
    """Runs a macro for each target."""

    macro_id: IdFormula
    """Id or formula: the macro."""

    arguments: dict[Id, Formula] = {}
    """Formulas, by parameter."""


class GotoPhase(Verb, tag="GOTO_PHASE", frozen=True):
    """Sends the active actor to a phase, once the effects and the stack are done."""

    phase_id: IdFormula
    """Id or formula: the phase. On `turn.started`, going to the last one skips the turn."""


class ExtraTurn(Verb, tag="EXTRA_TURN", frozen=True):
    """The target (by default `source`) gets a turn right after this one. `turn` does not count it."""


class EndEncounter(Verb, tag="END_ENCOUNTER", frozen=True):
    """Ends the encounter. The remaining effects do not run."""

    result: Literal["Win", "Lose", "Draw"]
    """`Win`, `Lose` or `Draw`, for the side of the target (by default `source`)."""


Effect = (
    Damage
    | Heal
    | ModifyResource
    | ApplyStatus
    | RemoveStatus
    | Dispel
    | Draw
    | Discard
    | Exhaust
    | Move
    | Shuffle
    | Create
    | Alter
    | Destroy
    | Spawn
    | Dismiss
    | Revive
    | Perform
    | Reveal
    | Cancel
    | Amend
    | Counter
    | Choose
    | Emit
    | Let
    | Roll
    | Group
    | Call
    | GotoPhase
    | ExtraTurn
    | EndEncounter
)
