"""The actors that battle plans and supports bring, as ordinary participants."""

from tiltyard_content.schema import plans
from tiltyard_content.schema.modes import Mode, Participant
from tiltyard_content.schema.resources import PoolValues
from tiltyard_engine.model.rules import Rules, definition_key


def party_side(mode: Mode) -> str:
    return next((hero.side_id for hero in mode.party if not hero.commander), "")


def side_of_camp(mode: Mode, camp: object) -> str:
    assert mode.plan_words is not None
    return party_side(mode) if camp == "ally" else mode.plan_words.enemy_side_id


def participant_of(rules: Rules, mode: Mode, actor: str, unit: plans.Recruit) -> Participant:
    assert mode.plan_words is not None
    resources = {}
    if unit.hp or unit.max_hp:
        character = rules.definitions.get(definition_key("actor", unit.character))
        pool = character.pools.get(mode.plan_words.hp) if character else None
        maximum = unit.max_hp or max(unit.hp or 0, pool.maximum if pool else 0)
        resources[mode.plan_words.hp] = PoolValues(current=unit.hp or maximum, max=maximum)
    side = side_of_camp(mode, unit.camp)
    return Participant(
        actor, unit.character, side, resources=resources, hand=unit.hand, abilities=unit.skills
    )
