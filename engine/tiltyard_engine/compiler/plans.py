"""Checks a battle plan and writes it out as ordinary participants and rules."""

from tiltyard_content.faults import describe_unknown
from tiltyard_content.schema import effects, plans
from tiltyard_content.schema.entities import Limit, Rule
from tiltyard_content.schema.modes import Mode
from tiltyard_engine.battle.participants import check_actor_id
from tiltyard_engine.battle.recruits import participant_of, side_of_camp
from tiltyard_engine.compiler.context import CompileContext
from tiltyard_engine.compiler.formula.parsing import MAX_FORMULA_LENGTH
from tiltyard_engine.model.rows import replace
from tiltyard_engine.model.state import TABLE

_EVENTS = {
    "battleStart": ("encounter.started",),
    "roundStart": ("round.started",),
    "turnStart": ("turn.started",),
    "state": (
        *("encounter.started", "round.started", "turn.started", "turn.ended"),
        *("resource.changed", "zone.changed", "entity.altered", "actor.spawned", "actor.defeated"),
    ),
}
_OPERATORS = {"eq": "==", "gte": ">=", "lte": "<="}


def check_recruit(context: CompileContext, unit: plans.Recruit) -> None:
    context.at("character").refer("actor", unit.character)
    context.at("skills").refer_each("ability", unit.skills)
    _check_camp(context.at("camp"), unit.camp)
    if unit.hp and unit.max_hp and unit.hp > unit.max_hp:
        context.at("hp").fault("hp is above maxHp")


def _check_camp(context: CompileContext, camp: object) -> None:
    if camp not in ("ally", "enemy"):
        context.fault(
            "neutral is reserved; use ally or enemy" if camp == "neutral" else "a camp is ally or enemy"
        )


def _has_enemy(plan: plans.BattlePlan) -> bool:
    later = [effect for rule in plan.rules for effect in rule.effects]
    camps = [unit.camp for unit in plan.units]
    camps += [effect.unit.camp for effect in later if isinstance(effect, plans.SpawnUnit)]
    camps += [effect.camp for effect in later if isinstance(effect, plans.ChangeCamp)]
    return any(camp != "ally" for camp in camps)


class ExpandedPlan:
    """`unit_ids` has the reinforcements too."""

    def __init__(
        self,
        context: CompileContext,
        mode: Mode,
        words: plans.PlanWords,
        plan: plans.BattlePlan,
        others: list[str],
    ) -> None:
        self._mode, self._words, self._rules = mode, words, context.compiler.rules
        self.unit_ids = list(others)
        for index, unit in enumerate(plan.units):
            self._declare(context.at("units", index), unit)
        for index, rule in enumerate(plan.rules):
            for position, effect in enumerate(rule.effects):
                if isinstance(effect, plans.SpawnUnit):
                    self._declare(context.at("rules", index, "effects", position, "unit"), effect.unit)
        if len(self.unit_ids) > mode.max_seats:
            context.fault(
                f"this plan needs {len(self.unit_ids)} seats in all, and the mode has {mode.max_seats}"
            )
        if len(others) == sum(not hero.commander for hero in mode.party) and not _has_enemy(plan):
            context.fault("this plan has no enemy, so it would be won before it began")
        context.at("rules").check_unique("rule id", [rule.id for rule in plan.rules])
        self.participants = tuple(participant_of(self._rules, mode, unit.id, unit) for unit in plan.units)
        self.rules = tuple(
            self._rule(context.at("rules", index), rule) for index, rule in enumerate(plan.rules)
        )

    def _declare(self, context: CompileContext, unit: plans.Unit) -> None:
        check_recruit(context, unit)
        check_actor_id(context.at("id"), unit.id)
        if unit.id in self.unit_ids:
            context.at("id").fault(f"duplicate unit id {unit.id!r}")
        self.unit_ids.append(unit.id)

    def _unit(self, context: CompileContext, unit_id: str) -> str:
        if unit_id not in self.unit_ids:
            context.fault(describe_unknown("unit", unit_id, self.unit_ids))
        return repr(unit_id)

    def _rule(self, context: CompileContext, rule: plans.PlanRule) -> Rule:
        when, here = rule.when, context.at("when")
        # The rules of `encounter.ended` can still change hands and health.
        tests = ["inBattle"]
        if when.round:
            tests.append(f"round >= {when.round}")
        if when.turn:
            # At the start of a round its first turn is about to begin, and counts.
            tests.append(f"turn >= {when.turn - (when.event == 'roundStart')}")
        if when.event == "turnStart":
            tests.append("not isExtraTurn")
        if when.event == "battleStart" and (when.round or when.turn):
            here.fault("a battle starts before its first round and turn, so this rule would never fire")
        if when.actor:
            if when.event not in ("turnStart", "roundStart"):
                here.at("actor").fault("actor goes with turnStart or roundStart")
            acting = "first(queue)" if when.event == "roundStart" else "active"
            tests.append(f"{acting} == {self._unit(here.at('actor'), when.actor)}")
        tests += [self._test(here.at("all", index), check) for index, check in enumerate(when.all)]
        condition = " and ".join(tests)
        if len(condition) > MAX_FORMULA_LENGTH:
            here.at("all").fault("these are too many conditions for one rule")
        return Rule(
            tuple(
                self._effect(context.at("effects", index), effect)
                for index, effect in enumerate(rule.effects)
            ),
            on=_EVENTS[when.event],
            rule_id=rule.id,
            name=rule.name,
            condition=condition,
            limit=Limit(per="Encounter"),
            blocks_victory=rule.blocks_victory,
        )

    def _test(self, context: CompileContext, check: plans.UnitCheck) -> str:
        """A unit that has not yet appeared meets no condition."""
        unit, value = self._unit(context.at("unit"), check.unit), check.value
        if check.field in ("hp", "hand"):
            if isinstance(value, bool | str):
                context.at("value").fault(f"{check.field} is compared with a number")
            hand = f"count({unit}.zones[{self._mode.cards.hand!r}])"
            amount = f"{unit}.resources[{self._words.hp!r}].current" if check.field == "hp" else hand
            return f"(exists({unit}) and {amount} {_OPERATORS[check.op]} {value!r})"
        if check.op != "eq":
            context.at("op").fault(f"{check.field} is compared with eq only")
        if check.field == "camp":
            _check_camp(context.at("value"), value)
            return f"(exists({unit}) and {unit}.side == {side_of_camp(self._mode, value)!r})"
        if not isinstance(value, bool):
            context.at("value").fault(f"{check.field} is compared with true or false")
        flag = {"alive": "", "linked": self._words.linked, "turnedOver": self._words.turned_over}[check.field]
        if flag is None:
            context.at("field").fault(
                f"the planWords of mode {self._mode.mode_id!r} do not say what {check.field} is"
            )
        reading = f"{unit}.attributes[{flag!r}]" if flag else f"{unit}.alive"
        return f"(exists({unit}) and {'' if value else 'not '}{reading})"

    def _effect(self, context: CompileContext, effect: plans.PlanEffect) -> effects.Effect:
        if isinstance(effect, plans.SpawnUnit):
            unit = participant_of(self._rules, self._mode, effect.unit.id, effect.unit)
            spawn = effects.Spawn(
                unit.definition_id,
                instance_id=unit.instance_id,
                side_id=unit.side_id,
                resources=unit.resources,
            )
            # By default the event's actor would bring the unit in, and that one may just have fallen.
            return replace(
                spawn, abilities=unit.abilities, hand=unit.hand, acts_this_round=True, target=TABLE
            )
        target, hp = f"actor({self._unit(context.at('target'), effect.target)})", self._words.hp
        match effect:
            case plans.DrawCards():
                return effects.Draw(effect.amount, target=target)
            case plans.Recover():
                return effects.Heal(target_resource=hp, amount=effect.amount, target=target, channel=None)
            case plans.GainMaxHp():
                pool = f"target.resources[{hp!r}]"
                amount = f"max({effect.amount}, {pool}.minimum - {pool}.maximum)"
                return effects.ModifyResource(
                    "Add", "Maximum", target_resource=hp, amount=amount, target=target, channel=None
                )
            case plans.GrantSkill():
                context.at("skill").refer("ability", effect.skill)
                lacks_it = f"{effect.skill!r} not in [skill.definitionId for skill in target.zones.abilities]"
                return effects.Create(
                    "Ability", effect.skill, lifetime="Encounter", target=target, condition=lacks_it
                )
        _check_camp(context.at("camp"), effect.camp)
        if any(hero.instance_id == effect.target for hero in self._mode.party):
            context.at("target").fault("a hero's camp cannot change")
        return effects.Alter(side_id=side_of_camp(self._mode, effect.camp), target=target)
