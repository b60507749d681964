"""Battle plans: who is in an encounter, and what happens once when."""

from typing import Annotated, Literal

from msgspec import Meta

from tiltyard_content.schema.base import Count, Id, Number, Positive, Spec

Camp = Literal["ally", "enemy", "neutral"]


class Recruit(Spec, kw_only=True, frozen=True):
    character: Id
    camp: Camp
    hand: Count = 4
    hp: Positive | None = None
    max_hp: Positive | None = None
    skills: tuple[Id, ...] = ()


class Unit(Recruit, frozen=True):
    id: Id


class UnitCheck(Spec, frozen=True):
    unit: Id
    field: Literal["hp", "hand", "alive", "linked", "turnedOver", "camp"]
    value: bool | Number | Camp
    op: Literal["eq", "gte", "lte"] = "eq"


class When(Spec, frozen=True):
    """`round` and `turn` mean "at least". Extra turns count for neither."""

    event: Literal["battleStart", "roundStart", "turnStart", "state"]
    round: Positive | None = None
    turn: Positive | None = None
    actor: Id | None = None
    all: tuple[UnitCheck, ...] = ()


class PlanVerb(Spec, tag_field="type", frozen=True):
    pass


class SpawnUnit(PlanVerb, tag="spawn", frozen=True):
    unit: Unit


class DrawCards(PlanVerb, tag="draw", frozen=True):
    target: Id
    amount: Positive


class Recover(PlanVerb, tag="recover", frozen=True):
    target: Id
    amount: Positive


class GainMaxHp(PlanVerb, tag="maxHp", frozen=True):
    target: Id
    amount: int


class GrantSkill(PlanVerb, tag="skill", frozen=True):
    target: Id
    skill: Id


class ChangeCamp(PlanVerb, tag="camp", frozen=True):
    target: Id
    camp: Camp


PlanEffect = SpawnUnit | DrawCards | Recover | GainMaxHp | GrantSkill | ChangeCamp


class PlanRule(Spec, frozen=True):
    """Fires once in a battle."""

    id: Id
    when: When
    effects: tuple[PlanEffect, ...]
    name: str = ""
    blocks_victory: bool = False


class BattlePlan(Spec, frozen=True):
    units: tuple[Unit, ...] = ()
    rules: tuple[PlanRule, ...] = ()


class PlanWords(Spec, frozen=True):
    """What a plan's words stand for in a mode. `ally` is the party's side."""

    hp: Id
    linked: Id | None = None
    turned_over: Id | None = None
    enemy_side_id: Id = "enemy"
    # One of these is the enemy of a battle that has no plan.
    random_enemies: tuple[Id, ...] = ()


class Support(Spec, frozen=True):
    """A unit that joins the next `battles` battles, or with -1 all of them."""

    unit: Recruit
    category: Literal["item", "bond", "buff"] = "item"
    battles: Annotated[int, Meta(ge=-1, le=1000)] = -1
