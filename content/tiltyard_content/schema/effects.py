"""The effect verbs."""

from __future__ import annotations

from typing import Literal

from msgspec import field

from tiltyard_content.schema.base import Count, Formula, Id, Lifetime, Spec
from tiltyard_content.schema.resources import Field, Operation, PoolValues

Placement = Literal["Top", "Bottom", "Random"]


class Verb(Spec, tag_field="type", kw_only=True, frozen=True):
    """`repeat` times: select `target`, keep `pick` at random, and for each one for which `condition`
    holds and `chance` (0 to 1) comes up, do the verb and then `children`; else do `otherwise`."""

    target: Formula | None = None
    pick: Formula | None = None
    condition: Formula = True
    chance: Formula | None = None
    repeat: Formula = 1
    stream: Id = "effects"
    tags: tuple[Id, ...] = ()
    # The name under which `children` read the target, beside `target`.
    name: Id | None = field(default=None, name="as")
    children: tuple[Effect, ...] = ()
    otherwise: tuple[Effect, ...] = ()


class Amount(Verb, kw_only=True, frozen=True):
    target_resource: Id
    amount: Formula
    # null takes the amount as it is, with no pipeline.
    channel: Id | None = "effect_amount"


class Damage(Amount, tag="DAMAGE", frozen=True):
    """Subtracts from a resource. Children read `result`, the amount really lost."""


class Heal(Amount, tag="HEAL", frozen=True):
    """Adds to a resource. Children read `result`, the amount really gained."""


class ModifyResource(Amount, tag="MODIFY_RESOURCE", frozen=True):
    """Changes any field of a resource. Children read `result`, the size of the change."""

    operation: Operation = "Add"
    field: Field = "Current"


class ApplyStatus(Verb, tag="APPLY_STATUS", frozen=True):
    status_id: Id
    stacks: Formula = 1
    duration: Formula | None = None


class RemoveStatus(Verb, tag="REMOVE_STATUS", frozen=True):
    """Removes a status, or only some of its stacks."""

    status_id: Id
    stacks: Formula | None = None


class Dispel(Verb, tag="DISPEL", frozen=True):
    """Removes the dispellable statuses that have all of `statusTags`, the oldest `count` first."""

    status_tags: tuple[Id, ...] = ()
    count: Formula | None = None


class Draw(Verb, tag="DRAW", frozen=True):
    """The target (by default the source) draws. Children read `result`, the cards."""

    amount: Formula = 1


class Discard(Verb, tag="DISCARD", frozen=True):
    """Discards the targeted cards."""


class Exhaust(Verb, tag="EXHAUST", frozen=True):
    """Moves the targeted cards to the mode's exhaust zone."""


class Move(Verb, tag="MOVE", frozen=True):
    """Moves the targeted entities to a zone of `holder`, by default their owner. The top is index 0."""

    zone: Id
    holder: Formula | None = None
    placement: Placement = "Bottom"


class Shuffle(Verb, tag="SHUFFLE", frozen=True):
    """Shuffles a zone of the target, by default the source."""

    zone: Id


class Create(Verb, tag="CREATE", frozen=True):
    """Gives the target (by default the source) new entities: `id`, one at random of the ids `oneOf`,
    or a copy of the entity `copyOf`. Children read `result`, the list of those made."""

    kind: Literal["Card", "Relic", "Ability"] = "Card"
    id: Id | None = None
    one_of: Formula | None = None
    copy_of: Formula | None = None
    zone: Id | None = None
    placement: Placement = "Bottom"
    count: Formula = 1
    attributes: dict[Id, Formula] = {}
    # By default the encounter in a battle, and the run outside one.
    lifetime: Lifetime | None = None


class Alter(Verb, tag="ALTER", frozen=True):
    """Changes the target's attributes, tags or upgrade level; or an actor's side or place."""

    attributes: dict[Id, Formula] = {}
    add_tags: tuple[Id, ...] = ()
    remove_tags: tuple[Id, ...] = ()
    # Levels to go up, or down.
    upgrade: Formula | None = None
    # The id of another definition of its kind. It keeps its identity, own attributes and pools.
    become: Formula | None = None
    side_id: Id | None = None
    row: Formula | None = None
    column: Formula | None = None


class Destroy(Verb, tag="DESTROY", frozen=True):
    """Removes the targeted entities for good. An actor is defeated instead."""


class Spawn(Verb, tag="SPAWN", frozen=True):
    """Adds an AI actor, by default on the source's side, if a seat is free. Children read `result`."""

    definition_id: Id
    instance_id: Id | None = None
    side_id: Id | None = None
    row: int = 0
    resources: dict[Id, PoolValues] = {}
    abilities: tuple[Id, ...] = ()
    hand: Count | None = None
    acts_this_round: bool = False


class Counter(Verb, tag="COUNTER", frozen=True):
    """Fizzles the targeted pending action. With `spare`, only takes those off its targets."""

    spare: Formula | None = None


class Choose(Verb, tag="CHOOSE", frozen=True):
    """Each target (by default the source) picks among `options`, all at once. Children run for each
    chooser once all have answered, and read `chosen`. The AI takes the highest `prefer` of `option`."""

    options: Formula
    min: Formula = 1
    max: Formula = 1
    text: str = ""
    prefer: Formula | None = None


class Emit(Verb, tag="EMIT", frozen=True):
    """Raises a pack's own event about the target. With `to`, only those entities hear it, in that
    order. With `announce`, viewers get it as a frame."""

    event: Id
    values: dict[Id, Formula] = {}
    to: Formula | None = None
    announce: bool = False


class Let(Spec, tag_field="type", tag="LET", frozen=True):
    """Names a value for the effects that follow. With `channel`, it first passes that pipeline."""

    name: Id
    value: Formula
    channel: Id | None = None
    tags: tuple[Id, ...] = ()


class Roll(Spec, tag_field="type", tag="ROLL", frozen=True):
    """Names a random whole number from 1 to `sides`, or a random one of `options`."""

    name: Id
    sides: Formula | None = None
    options: Formula | None = None
    stream: Id = "effects"


class Group(Verb, tag="GROUP", frozen=True):
    """Does only its children: an if, a loop over any list, or both."""


class Call(Verb, tag="CALL", frozen=True):
    macro_id: Id
    arguments: dict[Id, Formula] = {}


class GotoPhase(Verb, tag="GOTO_PHASE", frozen=True):
    """The active actor goes to a phase once the current effects are done."""

    phase_id: Id


class ExtraTurn(Verb, tag="EXTRA_TURN", frozen=True):
    """The target (by default the source) acts again after this turn. The turn is not counted."""


class EndEncounter(Verb, tag="END_ENCOUNTER", frozen=True):
    """Ends the encounter with this result for the side of the target, by default the source."""

    result: Literal["Win", "Lose", "Draw"]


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
