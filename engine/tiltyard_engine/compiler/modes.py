"""Compiles modes and encounters."""

from dataclasses import replace

from msgspec import structs

from tiltyard_content.faults import unknown
from tiltyard_content.schema import modes as schema
from tiltyard_engine.battle.encounters import RANDOM_ENEMY
from tiltyard_engine.battle.participants import check_cards, check_cast
from tiltyard_engine.compiler.context import Site
from tiltyard_engine.compiler.definitions import add_rules, define, inside
from tiltyard_engine.compiler.effects import compile_effects
from tiltyard_engine.compiler.formula import results, types
from tiltyard_engine.compiler.plans import Plan
from tiltyard_engine.model.rules import (
    ABILITIES,
    ENCOUNTER_RULES,
    OFFERS,
    OPEN_ZONE,
    RELICS,
    STATUSES,
    SUPPORTS,
    Encounter,
    Mode,
    Phase,
    custom_battle,
)

_ENGINE_ZONES = {
    name: schema.Zone(
        name, owner="Order", others="Order", active=name in (STATUSES, RELICS, ABILITIES, ENCOUNTER_RULES)
    )
    for name in (ABILITIES, RELICS, STATUSES, ENCOUNTER_RULES, OFFERS, SUPPORTS, "actors", "stack")
}
_VISIBILITIES = ("Count", "Set", "Order")


def compile_mode(site: Site, spec: schema.Mode) -> None:
    site = inside(site, define(site, "mode", spec.mode_id, spec))
    zones = _zones(site, spec)
    site.at("phases").check_unique("phaseId", [phase.phase_id for phase in spec.phases])
    mode = site.compiler.rules.modes[spec.mode_id] = Mode(
        spec,
        zones,
        active_zones=tuple(name for name, zone in zones.items() if zone.active),
        capacities={
            zone.zone_id: site.at("zones", index, "capacity").formula(zone.capacity, results.COUNT)
            for index, zone in enumerate(spec.zones)
            if zone.capacity is not None
        },
        phases={
            phase.phase_id: _phase(site.at("phases", index), spec, index)
            for index, phase in enumerate(spec.phases)
        },
        opening_hand=site.at("cards", "openingHand").formula(spec.cards.opening_hand, results.COUNT),
        draw_per_turn=site.at("cards", "drawPerTurn").optional(
            spec.cards.draw_per_turn or None, results.COUNT
        ),
        budget=site.knowing({"target": types.ENTITY})
        .at("actionBudget", "amount")
        .formula(spec.action_budget.amount)
        if spec.action_budget
        else None,
        turn_score=site.at("turnOrder", "formula").optional(spec.turn_order.formula),
        bot_score=site.at("botScore").optional(spec.bot_score),
        relations=_relations(spec.relations),
    )
    _check_flow(site, spec)
    _check_run(site, spec)
    _check_sides(site, spec, spec.relations)
    if not (spec.allows_participants or spec.sandbox):
        site.at("stallWinner").refer("side", spec.stall_winner)
    compile_battle(
        replace(site, silent=True), mode, schema.Encounter(custom_battle(spec.mode_id), spec.mode_id)
    )


def _zones(site: Site, spec: schema.Mode) -> dict[str, schema.Zone]:
    site.at("zones").check_unique("zoneId", [zone.zone_id for zone in spec.zones])
    zones = _ENGINE_ZONES | {zone.zone_id: zone for zone in schema.DEFAULT_ZONES + spec.zones}
    site.declare("zone", zones)
    open_zones = {RELICS, ABILITIES} | zones.keys() - _ENGINE_ZONES.keys()
    site.declare(OPEN_ZONE, open_zones)

    def check_own(at: Site, zone_id: str | None) -> None:
        if zone_id is not None and zone_id not in open_zones:
            at.fault(unknown("zone", zone_id, open_zones))

    for index, zone in enumerate(spec.zones):
        at = site.at("zones", index)
        if zone.zone_id in _ENGINE_ZONES:
            at.at("zoneId").fault(f"{zone.zone_id!r} is a zone of the engine; choose another id")
        if _VISIBILITIES.index(zone.others) > _VISIBILITIES.index(zone.owner):
            at.at("others").fault("others cannot see more of a zone than its owner")
        if zone.cards and zone.shared_by == "Nobody":
            at.at("cards").fault("only a shared zone starts with cards; an actor's are in its deck")
        check_cards(at.at("cards"), zone.cards)
        check_own(at.at("refillFrom"), zone.refill_from)
        if zone.refill_from and zone.zone_id != spec.cards.deck:
            at.at("refillFrom").fault("only the zone that cards are drawn from is refilled")
        check_own(at.at("overflowTo"), zone.overflow_to)
        if zone.overflow_to in zones and zones[zone.overflow_to].overflow_to:
            at.at("overflowTo").fault("a zone that takes an overflow cannot overflow itself")
    for role in ("deck", "hand", "discard", "exhaust", "play", "library"):
        check_own(site.at("cards", role), getattr(spec.cards, role))
    play = zones.get(spec.cards.play or "")
    if spec.priority and (play is None or play.others == "Count"):
        site.at("cards", "play").fault(
            "a mode with priority needs a play zone that everyone sees, to hold proposed cards"
        )
    return zones


def _phase(site: Site, mode: schema.Mode, index: int) -> Phase:
    spec, ids = mode.phases[index], [phase.phase_id for phase in mode.phases]
    site.declare("phase", ids)
    site.at("actions").refer_each("action type", spec.actions)
    transitions = []
    for position, transition in enumerate(spec.next):
        if transition.to not in ids:
            site.at("next", position, "to").fault(unknown("phase", transition.to, ids))
        transitions.append((site.at("next", position, "when").condition(transition.when), transition.to))
    effects = site.at("effects")
    block = effects.block(compile_effects(effects, spec.effects)) if spec.effects else None
    return Phase(spec, block, (*transitions, (None, [*ids, ""][index + 1])))


def _check_flow(site: Site, spec: schema.Mode) -> None:
    order, budget = spec.turn_order, spec.action_budget
    site.at("turnOrder", "resourceId").refer("resource", order.resource_id)
    if (order.kind == "Formula") != (order.formula is not None):
        site.at("turnOrder").fault("formula goes with the kind Formula, and only with it")
    if order.kind != "Initiative" and (order.kind in ("Resource", "Gauge")) != (
        order.resource_id is not None
    ):
        site.at("turnOrder").fault("resourceId goes with the kinds Resource, Gauge and Initiative")
    usual = schema.TurnOrder()
    if order.die != usual.die and order.kind != "Initiative":
        site.at("turnOrder", "die").fault("die goes with the kind Initiative")
    if order.threshold != usual.threshold and order.kind != "Gauge":
        site.at("turnOrder", "threshold").fault("threshold goes with the kind Gauge")
    if budget:
        site.at("actionBudget", "resourceId").refer("resource", budget.resource_id)
        if (budget.kind == "Resource") != (budget.resource_id is not None):
            site.at("actionBudget").fault("resourceId goes with the kind Resource, and only with it")
    if spec.priority:
        site.at("priority", "openTags").refer_each("tag", spec.priority.open_tags)
        if spec.priority.response_tags != schema.Priority().response_tags:
            site.at("priority", "responseTags").refer_each("tag", spec.priority.response_tags)
    if not any(phase.actions for phase in spec.phases):
        site.at("phases").fault("no phase allows an action")


def _check_run(site: Site, spec: schema.Mode) -> None:
    if spec.party:
        check_cast(site.at("party"), spec, spec.party)
    elif spec.map_id or spec.plan_words:
        site.fault("a mode with a map or planWords needs a party")
    if spec.map_id and spec.opening_encounter_id:
        site.at("openingEncounterId").fault("a mode has a map or an opening encounter, not both")
    site.at("mapId").refer("map", spec.map_id)
    site.at("openingEncounterId").refer(f"encounter of mode {spec.mode_id}", spec.opening_encounter_id)
    site.at("options").check_unique("optionId", [option.option_id for option in spec.options])
    for index, option in enumerate(spec.options):
        site.declare("option", [option.option_id])
        if option.definition_of:
            site.at("options", index, "values").refer_each("actor", option.values)
            if option.definition_of not in (party := [hero.instance_id for hero in spec.party]):
                site.at("options", index, "definitionOf").fault(unknown("hero", option.definition_of, party))
    if words := spec.plan_words:
        site.declare("side", [words.enemy_side_id])
        site.at("planWords", "hp").refer("resource", words.hp)
        site.at("planWords", "linked").refer("attribute", words.linked)
        site.at("planWords", "turnedOver").refer("attribute", words.turned_over)
        site.at("planWords", "randomEnemies").refer_each("actor", words.random_enemies)


def _check_sides(site: Site, mode: schema.Mode, relations: tuple[schema.Relation, ...]) -> None:
    """Where a command brings the participants, it brings the sides too."""
    for index, relation in enumerate(() if mode.allows_participants or mode.sandbox else relations):
        site.at("relations", index, "sides").refer_each("side", relation.sides)


def _relations(specs: tuple[schema.Relation, ...]) -> dict[tuple[str, str], str]:
    return {(side, other): spec.relation for spec in specs for side in spec.sides for other in spec.sides}


def compile_encounter(site: Site, spec: schema.Encounter) -> None:
    rules = site.compiler.rules
    site.at("modeId").refer("mode", spec.mode_id)
    site.declare(f"encounter of mode {spec.mode_id}", [spec.encounter_id])
    if mode := rules.modes.get(spec.mode_id):
        rules.encounters[spec.encounter_id] = compile_battle(site, mode, spec)


def compile_battle(
    site: Site, mode: Mode, spec: schema.Encounter, plan_site: Site | None = None
) -> Encounter:
    """`plan_site` is where the battle plan is written, if not in the encounter."""
    definition = define(site, "encounter", spec.encounter_id, spec)
    words, party = mode.spec.plan_words, [hero.instance_id for hero in mode.spec.party]
    reserved = party + [participant.instance_id for participant in spec.participants]
    check_cast(site.at("participants"), mode.spec, spec.participants, others=len(party))
    for index, participant in enumerate(spec.participants):
        if participant.instance_id in party:
            site.at("participants", index).fault(
                f"{participant.instance_id!r} is already in the mode's party"
            )
    _check_sides(site, mode.spec, spec.relations)
    plan_site = plan_site or site.at("battlePlan")
    if spec.battle_plan and not (words and party):
        plan_site.fault(f"mode {mode.spec.mode_id!r} has no planWords, so it cannot play a battle plan")
    elif spec.battle_plan and words:
        plan = Plan(plan_site, mode.spec, words, spec.battle_plan, reserved)
        add_rules(
            replace(inside(site, definition), silent=True).at("battlePlan", "rules"), definition, plan.rules
        )
        spec, reserved = (
            structs.replace(spec, participants=spec.participants + plan.participants),
            plan.unit_ids,
        )
    has_random_enemy = bool(words and words.random_enemies and not spec.participants and not spec.battle_plan)
    reserved += [RANDOM_ENEMY] * has_random_enemy
    encounter = Encounter(
        spec, definition, mode.relations | _relations(spec.relations), frozenset(reserved), has_random_enemy
    )
    site.compiler.rules.battles[spec.encounter_id] = encounter
    return encounter
