"""Compiles modes and encounters."""

from dataclasses import replace

from msgspec import structs

from tiltyard_content.faults import describe_unknown
from tiltyard_content.schema import modes as schema
from tiltyard_engine.battle.encounters import RANDOM_ENEMY
from tiltyard_engine.battle.participants import check_cards, check_participants
from tiltyard_engine.compiler.context import CompileContext
from tiltyard_engine.compiler.definitions import add_rules, define, inside_definition
from tiltyard_engine.compiler.effects import compile_effects
from tiltyard_engine.compiler.formula import results, types
from tiltyard_engine.compiler.loadouts import compile_loadout_rules
from tiltyard_engine.compiler.plans import ExpandedPlan
from tiltyard_engine.model.rules import (
    ABILITIES,
    ENCOUNTER_RULES,
    OFFERS,
    OPEN_ZONE,
    PASSING_COMMANDS,
    RELICS,
    STATUSES,
    SUPPORTS,
    AllowedCommands,
    Encounter,
    Mode,
    Phase,
    custom_battle_id,
)
from tiltyard_protocol.commands import PASS_PRIORITY

_ENGINE_ZONES = {
    name: schema.Zone(
        name, owner="Order", others="Order", active=name in (STATUSES, RELICS, ABILITIES, ENCOUNTER_RULES)
    )
    for name in (ABILITIES, RELICS, STATUSES, ENCOUNTER_RULES, OFFERS, SUPPORTS, "actors", "stack")
}
_COMMITTED = {"card": types.ENTITY, "actionId": types.ANY_TEXT}
_VISIBILITIES = ("Count", "Set", "Order")


def compile_mode(context: CompileContext, spec: schema.Mode) -> None:
    context = inside_definition(context, define(context, "mode", spec.mode_id, spec))
    zones = _zones(context, spec)
    context.at("phases").check_unique("phaseId", [phase.phase_id for phase in spec.phases])
    mode = context.compiler.rules.modes[spec.mode_id] = Mode(
        spec,
        zones,
        active_zones=tuple(name for name, zone in zones.items() if zone.active),
        capacities={
            zone.zone_id: context.at("zones", index, "capacity").formula(zone.capacity, results.COUNT)
            for index, zone in enumerate(spec.zones)
            if zone.capacity is not None
        },
        phases={
            phase.phase_id: _phase(context.at("phases", index), spec, index)
            for index, phase in enumerate(spec.phases)
        },
        opening_hand=context.at("cards", "openingHand").formula(spec.cards.opening_hand, results.COUNT),
        draw_per_turn=context.at("cards", "drawPerTurn").optional(
            spec.cards.draw_per_turn or None, results.COUNT
        ),
        budget=context.with_variables({"target": types.ENTITY})
        .at("actionBudget", "amount")
        .formula(spec.action_budget.amount)
        if spec.action_budget
        else None,
        turn_score=context.with_variables(_COMMITTED if spec.turn_order.kind == "Simultaneous" else {})
        .at("turnOrder", "formula")
        .optional(spec.turn_order.formula),
        bot_score=context.at("botScore").optional(spec.bot_score),
        relations=_relations(spec.relations),
        loadout=compile_loadout_rules(context.at("loadout"), spec.loadout) if spec.loadout else None,
        report=context.at("report").formulas(spec.report, results.STORABLE),
    )
    context.compiler.rules.has_units |= spec.hides_units
    context.at("signals").check_unique("signal", spec.signals)
    _check_flow(context, spec)
    _check_run(context, spec)
    _check_sides(context, spec, spec.relations)
    if not (spec.allows_participants or spec.sandbox):
        context.at("stallWinner").refer("side", spec.stall_winner)
    compile_battle(
        replace(context, silent=True), mode, schema.Encounter(custom_battle_id(spec.mode_id), spec.mode_id)
    )


def _zones(context: CompileContext, spec: schema.Mode) -> dict[str, schema.Zone]:
    context.at("zones").check_unique("zoneId", [zone.zone_id for zone in spec.zones])
    zones = _ENGINE_ZONES | {zone.zone_id: zone for zone in schema.DEFAULT_ZONES + spec.zones}
    context.declare("zone", zones)
    open_zones = {RELICS, ABILITIES} | zones.keys() - _ENGINE_ZONES.keys()
    context.declare(OPEN_ZONE, open_zones)

    def check_own(here: CompileContext, zone_id: str | None) -> None:
        if zone_id is not None and zone_id not in open_zones:
            here.fault(describe_unknown("zone", zone_id, open_zones))

    for index, zone in enumerate(spec.zones):
        here = context.at("zones", index)
        if zone.zone_id in _ENGINE_ZONES:
            here.at("zoneId").fault(f"{zone.zone_id!r} is a zone of the engine; choose another id")
        if _VISIBILITIES.index(zone.others) > _VISIBILITIES.index(zone.owner):
            here.at("others").fault("others cannot see more of a zone than its owner")
        if zone.cards and zone.shared_by == "Nobody":
            here.at("cards").fault("only a shared zone starts with cards; an actor's are in its deck")
        check_cards(here.at("cards"), zone.cards)
        check_own(here.at("refillFrom"), zone.refill_from)
        if zone.refill_from and zone.zone_id != spec.cards.deck:
            here.at("refillFrom").fault("only the zone that cards are drawn from is refilled")
        check_own(here.at("overflowTo"), zone.overflow_to)
        if zone.overflow_to in zones and zones[zone.overflow_to].overflow_to:
            here.at("overflowTo").fault("a zone that takes an overflow cannot overflow itself")
    for role in ("deck", "hand", "discard", "exhaust", "play", "library"):
        check_own(context.at("cards", role), getattr(spec.cards, role))
    play = zones.get(spec.cards.play or "")
    if spec.priority and (play is None or play.others == "Count"):
        context.at("cards", "play").fault(
            "a mode with priority needs a play zone that everyone sees, to hold proposed cards"
        )
    return zones


def _phase(context: CompileContext, mode: schema.Mode, index: int) -> Phase:
    spec, ids = mode.phases[index], [phase.phase_id for phase in mode.phases]
    context.declare("phase", ids)
    context.at("actions").refer_each("action type", spec.actions)
    transitions = []
    for position, transition in enumerate(spec.next):
        if transition.to not in ids:
            context.at("next", position, "to").fault(describe_unknown("phase", transition.to, ids))
        transitions.append((context.at("next", position, "when").condition(transition.when), transition.to))
    effects = context.at("effects")
    block = effects.block(compile_effects(effects, spec.effects)) if spec.effects else None
    moves = tuple([type for type in dict.fromkeys(spec.actions) if type not in PASSING_COMMANDS])
    passes = tuple([type for type in spec.actions if type in PASSING_COMMANDS])
    commands = AllowedCommands(moves, passes), AllowedCommands(moves, (PASS_PRIORITY,))
    return Phase(spec, block, (*transitions, (None, [*ids, ""][index + 1])), commands)


def _check_flow(context: CompileContext, spec: schema.Mode) -> None:
    order, budget = spec.turn_order, spec.action_budget
    context.at("turnOrder", "resourceId").refer("resource", order.resource_id)
    if order.kind != "Simultaneous" and (order.kind == "Formula") != (order.formula is not None):
        context.at("turnOrder").fault("formula goes with the kinds Formula and Simultaneous")
    if order.kind != "Initiative" and (order.kind in ("Resource", "Gauge")) != (
        order.resource_id is not None
    ):
        context.at("turnOrder").fault("resourceId goes with the kinds Resource, Gauge and Initiative")
    usual = schema.TurnOrder()
    if order.die != usual.die and order.kind != "Initiative":
        context.at("turnOrder", "die").fault("die goes with the kind Initiative")
    if order.threshold != usual.threshold and order.kind != "Gauge":
        context.at("turnOrder", "threshold").fault("threshold goes with the kind Gauge")
    if budget:
        context.at("actionBudget", "resourceId").refer("resource", budget.resource_id)
        if (budget.kind == "Resource") != (budget.resource_id is not None):
            context.at("actionBudget").fault("resourceId goes with the kind Resource, and only with it")
    if spec.priority:
        context.at("priority", "openTags").refer_each("tag", spec.priority.open_tags)
        if spec.priority.response_tags != schema.Priority().response_tags:
            context.at("priority", "responseTags").refer_each("tag", spec.priority.response_tags)
    if not any(phase.actions for phase in spec.phases):
        context.at("phases").fault("no phase allows an action")


def _check_run(context: CompileContext, spec: schema.Mode) -> None:
    if spec.party:
        check_participants(context.at("party"), spec, spec.party)
    elif spec.map_id or spec.plan_words:
        context.fault("a mode with a map or planWords needs a party")
    if spec.map_id and spec.opening_encounter_id:
        context.at("openingEncounterId").fault("a mode has a map or an opening encounter, not both")
    context.at("mapId").refer("map", spec.map_id)
    context.at("openingEncounterId").refer(f"encounter of mode {spec.mode_id}", spec.opening_encounter_id)
    context.at("options").check_unique("optionId", [option.option_id for option in spec.options])
    for index, option in enumerate(spec.options):
        context.declare("option", [option.option_id])
        if option.definition_of:
            context.at("options", index, "values").refer_each("actor", option.values)
            if option.definition_of not in (party := [hero.instance_id for hero in spec.party]):
                context.at("options", index, "definitionOf").fault(
                    describe_unknown("hero", option.definition_of, party)
                )
    if words := spec.plan_words:
        context.declare("side", [words.enemy_side_id])
        context.at("planWords", "hp").refer("resource", words.hp)
        context.at("planWords", "linked").refer("attribute", words.linked)
        context.at("planWords", "turnedOver").refer("attribute", words.turned_over)
        context.at("planWords", "randomEnemies").refer_each("actor", words.random_enemies)


def _check_sides(context: CompileContext, mode: schema.Mode, relations: tuple[schema.Relation, ...]) -> None:
    """Check the sides that relations name, unless a command can bring participants with new ones."""
    for index, relation in enumerate(() if mode.allows_participants or mode.sandbox else relations):
        context.at("relations", index, "sides").refer_each("side", relation.sides)


def _relations(specs: tuple[schema.Relation, ...]) -> dict[tuple[str, str], str]:
    return {(side, other): spec.relation for spec in specs for side in spec.sides for other in spec.sides}


def compile_encounter(context: CompileContext, spec: schema.Encounter) -> None:
    rules = context.compiler.rules
    context.at("modeId").refer("mode", spec.mode_id)
    context.declare(f"encounter of mode {spec.mode_id}", [spec.encounter_id])
    if mode := rules.modes.get(spec.mode_id):
        rules.encounters[spec.encounter_id] = compile_battle(context, mode, spec)


def compile_battle(
    context: CompileContext, mode: Mode, spec: schema.Encounter, plan_context: CompileContext | None = None
) -> Encounter:
    """`plan_context` is where the battle plan is written, if not in the encounter."""
    definition = define(context, "encounter", spec.encounter_id, spec)
    words, party = mode.spec.plan_words, [hero.instance_id for hero in mode.spec.party]
    reserved = [one.instance_id for one in (*mode.spec.party, *spec.participants) if not one.commander]
    check_participants(context.at("participants"), mode.spec, spec.participants, mode.spec.party)
    for index, participant in enumerate(spec.participants):
        if participant.instance_id in party:
            context.at("participants", index).fault(
                f"{participant.instance_id!r} is already in the mode's party"
            )
    _check_sides(context, mode.spec, spec.relations)
    if mode.loadout and mode.loadout.team:
        _check_team_ids(context.at("participants"), mode.spec, spec.participants)
    plan_context = plan_context or context.at("battlePlan")
    if spec.battle_plan and not (words and party):
        plan_context.fault(f"mode {mode.spec.mode_id!r} has no planWords, so it cannot play a battle plan")
    elif spec.battle_plan and words:
        plan = ExpandedPlan(plan_context, mode.spec, words, spec.battle_plan, reserved)
        add_rules(
            replace(inside_definition(context, definition), silent=True).at("battlePlan", "rules"),
            definition,
            plan.rules,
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
    context.compiler.rules.battles[spec.encounter_id] = encounter
    return encounter


def _check_team_ids(context: CompileContext, mode: schema.Mode, own: tuple[schema.Participant, ...]) -> None:
    """A team's units are named after their seat."""
    seats = {one.instance_id for one in mode.party + own if one.controller_binding.kind == "Player"}
    for one in mode.party + own:
        seat, _, number = one.instance_id.rpartition("_")
        if seat in seats and number.isdecimal() and one.commander != seat:
            context.fault(f"the id {one.instance_id!r} is kept for the team of {seat!r}")
