"""Verbs that change actors, their turns and their pending actions."""

from tiltyard_content.schema import effects as schema
from tiltyard_content.schema.modes import Participant
from tiltyard_engine.battle import outcome, stack, turn_order, turns
from tiltyard_engine.battle.participants import check_actor_id, check_pools
from tiltyard_engine.battle.resolution import PERFORMED
from tiltyard_engine.compiler.context import CompileContext
from tiltyard_engine.compiler.effects.compilation import VerbAction, verb
from tiltyard_engine.compiler.formula import results, types
from tiltyard_engine.compiler.ids import id_formula, side_formula
from tiltyard_engine.kernel.events import emit
from tiltyard_engine.kernel.queries import actor_of, row_of, side_of, turn_owner
from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.mechanics import actor_ids, actors, defeats, stats, units
from tiltyard_engine.model.errors import ContentFault
from tiltyard_engine.model.references import Key
from tiltyard_engine.model.rows import Scope, replace
from tiltyard_engine.model.state import EVERYONE, TABLE, commander_of


@verb(schema.Spawn, targets_source_by_default=True, targets=results.ITEMS, gives={"result": types.ACTOR})
def _spawn(context: CompileContext, spec: schema.Spawn) -> VerbAction:
    context.declare("instance", [spec.instance_id] if spec.instance_id else [])
    definition = id_formula(context.at("definitionId"), "actor", spec.definition_id)
    copy_of = context.at("copyOf").optional(spec.copy_of, results.ACTORS)
    if (spec.definition_id is None) == (spec.copy_of is None):
        context.fault("SPAWN takes either definitionId or copyOf")
    if copy_of and (spec.resources or spec.abilities):
        context.at("copyOf").fault("a copy has the original's pools and abilities; change them in children")
    context.at("abilities").refer_each("ability", spec.abilities)
    check_pools(context.at("resources"), spec.resources)
    side = side_formula(context.at("sideId"), spec.side_id)
    check_actor_id(context.at("instanceId"), spec.instance_id)
    commander = context.at("commander").optional(spec.commander, results.ENTITIES)
    index = context.at("index").optional(spec.index, results.COUNT)
    context.compiler.rules.has_units |= commander is not None
    if commander and spec.side_id:
        context.at("sideId").fault("a unit is on its commander's side")
    if index and not commander:
        context.at("index").fault("index goes with commander")
    if not (spec.side_id or commander):
        _require_entity(context)
    model = Participant("", "", row=spec.row, resources=spec.resources, hand=spec.hand)
    model = replace(model, abilities=spec.abilities, takes_turns=spec.takes_turns)

    def definition_of(tx: Transaction, scope: Scope, original: str) -> str:
        if original:
            return tx.definition(original).id
        return str(definition(tx, scope) if definition else spec.definition_id)

    def add(tx: Transaction, participant: Participant, original: str, place: int | None = None) -> None:
        if original:
            actors.add_copy(tx, participant, original, place)
        else:
            actors.add_actor(tx, participant, index=place)

    def add_actor(tx: Transaction, scope: Scope, original: str) -> Participant | None:
        definition_id = definition_of(tx, scope, original)
        actor = spec.instance_id or actor_ids.first_free(tx, definition_id)
        if not actor_ids.is_free(tx, actor) or not actors.has_room_for(tx, actor):
            return None
        side_id = side(tx, scope) if side else spec.side_id or _side_of_target(tx, scope)
        participant = replace(model, instance_id=actor, definition_id=definition_id, side_id=side_id)
        add(tx, participant, original)
        return participant

    def add_unit(tx: Transaction, scope: Scope, original: str, selected: list[Key]) -> Participant | None:
        leader = commander_of(tx.rows, tx.rows[selected[0]].owner) if selected else TABLE
        if not units.has_room(tx, leader) or (
            spec.instance_id and not actor_ids.is_free(tx, spec.instance_id)
        ):
            return None
        place = index(tx, scope) if index else None
        definition_id = definition_of(tx, scope, original)
        unit = spec.instance_id or actor_ids.take_for_unit(tx, definition_id)
        participant = replace(model, instance_id=unit, definition_id=definition_id, commander=leader)
        add(tx, participant, original, place)
        units.note_arrival(tx, unit, tx.rows[original].actor.card if original else _played_card_id(tx, scope))
        return participant

    def act(tx: Transaction, scope: Scope) -> str | bool:
        if not tx.in_battle:
            return False
        original = next(iter(copy_of(tx, scope)), "") if copy_of else ""
        if copy_of and not original:
            return False
        if original:
            actor_of(tx, original)
        if commander:
            participant = add_unit(tx, scope, original, commander(tx, scope))
        else:
            participant = add_actor(tx, scope, original)
        if participant is None:
            return False
        actor = participant.instance_id
        stats.give_first_stats(tx, actor)
        turn_order.join(tx, actor, spec.acts_this_round)
        tx.add_frame({"type": "actor.spawned", "actorId": actor, "sourceId": scope["source"]})
        if not original:
            actors.apply_starting_statuses(tx, actor, {})
        actors.deal_cards(tx, participant)
        tx.update_stats()
        emit(tx, "actor.spawned", actor)
        defeats.check_new_actor(tx, actor)
        return actor

    return act


def _played_card_id(tx: Transaction, scope: Scope) -> str:
    """That of the card whose effects these are, if everyone knows it."""
    definition, row = tx.definition(scope["self"]), tx.rows[scope["self"]]
    if definition.kind != "card":
        return ""
    was_announced = (
        "paid" in scope and PERFORMED not in scope and not tx.rules.actions[definition.key].is_face_down
    )
    return definition.id if was_announced or row.seen_by == EVERYONE else ""


@verb(schema.Counter, targets=results.REFERENCES)
def _counter(context: CompileContext, spec: schema.Counter) -> VerbAction:
    spare = context.at("spare").optional(spec.spare, results.OPTIONS)

    def act(tx: Transaction, scope: Scope) -> None:
        if tx.rows[scope["target"]].pending is None:
            raise ContentFault("COUNTER of something that is not a pending action")
        if spare is None:
            stack.fizzle(tx, scope["target"], "countered")
        else:
            stack.remove_targets(tx, scope["target"], spare(tx, scope))

    return act


@verb(schema.GotoPhase, targets_source_by_default=True, targets=results.ITEMS)
def _goto_phase(context: CompileContext, spec: schema.GotoPhase) -> VerbAction:
    phase = id_formula(context.at("phaseId"), "phase", spec.phase_id)
    return lambda tx, scope: turns.go_to(tx, phase(tx, scope) if phase else spec.phase_id)


@verb(schema.ExtraTurn, targets_source_by_default=True)
def _extra_turn(context: CompileContext, spec: schema.ExtraTurn) -> VerbAction:
    def act(tx: Transaction, scope: Scope) -> None:
        actor = turn_owner(tx, tx.rows[scope["target"]].owner)
        if tx.in_battle and actor != TABLE:
            tx.has_grown = True
            tx.flow = replace(tx.flow, extra_turns=(*tx.flow.extra_turns, actor))
            tx.add_frame({"type": "turn.granted", "actorId": actor})

    return act


@verb(schema.EndEncounter, targets_source_by_default=True, targets=results.ITEMS)
def _end_encounter(context: CompileContext, spec: schema.EndEncounter) -> VerbAction:
    _require_entity(context)
    return lambda tx, scope: outcome.schedule_declared_outcome(tx, _side_of_target(tx, scope), spec.result)


def _require_entity(context: CompileContext) -> None:
    if not (target := context.variables["target"]).fits(types.FOR_ENTITY):
        context.at("target").type_fault(f"the target is {target}, and an entity is needed here")


def _side_of_target(tx: Transaction, scope: Scope) -> str:
    """The target may be a defeated actor."""
    return side_of(tx, row_of(tx, scope["target"]).owner)
