"""Battle plans: who is in an encounter, and its scripted events."""

from typing import Annotated, Literal

from msgspec import Meta

from tiltyard_content.schema.base import Count, Id, Number, Positive, Spec

Camp = Literal["ally", "enemy", "neutral"]


class Recruit(Spec, kw_only=True, frozen=True):
    """An actor that the AI plays by its gambit."""

    character: Id
    """The actor's definition."""

    camp: Camp
    """`ally` (the party's side) or `enemy`. `neutral` is reserved."""

    hand: Count = 4
    """The size of its opening hand."""

    hp: Positive | None = None
    """Its health, by default the character's. Alone, it raises the maximum if needed."""

    max_hp: Positive | None = None
    """Its maximum health. Alone, it also fills `hp`."""

    skills: tuple[Id, ...] = ()
    """Extra abilities."""


class Unit(Recruit, frozen=True):
    """An actor of a battle plan."""

    id: Id
    """Its id, unique in the battle."""


class UnitCheck(Spec, frozen=True):
    """A test of one unit. A unit that has not appeared yet fails every test."""

    unit: Id
    """A unit's or hero's id."""

    field: Literal["hp", "hand", "alive", "linked", "turnedOver", "camp"]
    """What to test: `hp`, `hand`, `alive`, `linked`, `turnedOver` or `camp`."""

    value: bool | Number | Camp
    """A number for `hp` and `hand`; `ally` or `enemy` for `camp` (`neutral` is reserved); otherwise a
    boolean."""

    op: Literal["eq", "gte", "lte"] = "eq"
    """The comparison: `eq` (equal), or for numbers also `gte` (at least) or `lte` (at most)."""


class When(Spec, frozen=True):
    """When a plan's rule fires."""

    event: Literal["battleStart", "roundStart", "turnStart", "state"]
    """When to check: `battleStart` (after the deal), `roundStart`, `turnStart` (not of extra turns) or
    `state` (after any change)."""

    round: Positive | None = None
    """From this round on."""

    turn: Positive | None = None
    """From this turn on. All units' turns count, except extra turns."""

    actor: Id | None = None
    """With `turnStart`: only on this unit's turn. With `roundStart`: only if it acts first."""

    all: tuple[UnitCheck, ...] = ()
    """Tests that must all pass."""


class PlanVerb(Spec, tag_field="type", frozen=True):
    pass


class UnitVerb(PlanVerb, frozen=True):
    """An effect on one unit."""

    target: Id
    """A unit's or hero's id. A defeated or absent one is skipped."""


class SpawnUnit(PlanVerb, tag="spawn", frozen=True):
    """Adds a unit in the last seat. It acts in the current round."""

    unit: Unit
    """The unit."""


class DrawCards(UnitVerb, tag="draw", frozen=True):
    """Draws cards."""

    amount: Positive
    """How many."""


class Recover(UnitVerb, tag="recover", frozen=True):
    """Heals, without a pipeline."""

    amount: Positive
    """How much."""


class GainMaxHp(UnitVerb, tag="maxHp", frozen=True):
    """Changes the maximum health, without healing. A hero keeps the change."""

    amount: int
    """How much."""


class GrantSkill(UnitVerb, tag="skill", frozen=True):
    """Gives an ability until the battle ends."""

    skill: Id
    """The ability."""


class ChangeCamp(UnitVerb, tag="camp", frozen=True):
    """Changes the side of a unit, but not of a hero."""

    camp: Camp
    """`ally` or `enemy`. `neutral` is reserved."""


PlanEffect = SpawnUnit | DrawCards | Recover | GainMaxHp | GrantSkill | ChangeCamp


class PlanRule(Spec, frozen=True):
    """A scripted event, which fires at most once in a battle."""

    id: Id
    """The `ruleId` of its `rule.triggered` frame."""

    when: When
    """When it fires."""

    effects: tuple[PlanEffect, ...]
    """The list of effects that it runs."""

    name: str = ""
    """The name that players see."""

    blocks_victory: bool = False
    """The party cannot win until it has fired."""


class BattlePlan(Spec, frozen=True):
    """Who is in a battle, and its scripted events."""

    units: tuple[Unit, ...] = ()
    """The units at the start."""

    rules: tuple[PlanRule, ...] = ()
    """The scripted events."""


class PlanWords(Spec, frozen=True):
    """What the words of battle plans and supports mean in a mode."""

    hp: Id
    """The health resource, for `hp`, `maxHp` and `recover`."""

    linked: Id | None = None
    """The attribute that a test of `linked` reads."""

    turned_over: Id | None = None
    """The attribute that a test of `turnedOver` reads."""

    enemy_side_id: Id = "enemy"
    """The side of the camp `enemy`."""

    random_enemies: tuple[Id, ...] = ()
    """The actors that a battle without a plan picks its enemy from."""


class Support(Spec, frozen=True):
    """A unit that joins the run's later battles."""

    unit: Recruit
    """The unit, without `id`. It joins as `support_1`, `support_2` and so on."""

    category: Literal["item", "bond", "buff"] = "item"
    """`item`, `bond` or `buff`, for display only."""

    battles: Annotated[int, Meta(ge=-1, le=1000)] = -1
    """How many battles it joins. -1 means all."""
