"""Verbs that change actors, their turns and their pending actions."""

from tiltyard_content.schema import effects as schema
from tiltyard_content.schema.modes import Participant
from tiltyard_engine.battle import outcome, stack, turn_order, turns
from tiltyard_engine.battle.participants import check_actor_id, check_pools
from tiltyard_engine.compiler.context import CompileContext
from tiltyard_engine.compiler.effects.compilation import VerbAction, verb
from tiltyard_engine.compiler.formula import results, types
from tiltyard_engine.kernel.events import emit
from tiltyard_engine.kernel.queries import row_of, side_of
from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.mechanics import actors, pools
from tiltyard_engine.model.errors import ContentFault
from tiltyard_engine.model.rows import Scope, replace
from tiltyard_engine.model.state import TABLE


@verb(schema.Spawn, targets_source_by_default=True, targets=results.ITEMS, gives={"result": types.ACTOR})
def _spawn(context: CompileContext, spec: schema.Spawn) -> VerbAction:
    context.at("definitionId").refer("actor", spec.definition_id)
    context.at("abilities").refer_each("ability", spec.abilities)
    check_pools(context.at("resources"), spec.resources)
    context.declare("side", [spec.side_id] if spec.side_id else [])
    check_actor_id(context.at("instanceId"), spec.instance_id)
    if not spec.side_id:
        _require_entity(context)
    model = Participant("", spec.definition_id, "", row=spec.row, resources=spec.resources, hand=spec.hand)

    def act(tx: Transaction, scope: Scope) -> str | bool:
        if not tx.in_battle:
            return False
        actor = spec.instance_id or actors.free_id(tx, spec.definition_id)
        if actor in tx.rows or not actors.has_room_for(tx, actor):
            return False
        side = spec.side_id or _side_of_target(tx, scope)
        participant = replace(model, instance_id=actor, side_id=side, abilities=spec.abilities)
        actors.add_actor(tx, participant)
        turn_order.join(tx, actor, spec.acts_this_round)
        tx.add_frame({"type": "actor.spawned", "actorId": actor, "sourceId": scope["source"]})
        actors.deal(tx, participant)
        emit(tx, "actor.spawned", actor)
        pools.check_new_actor(tx, actor)
        return actor

    return act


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
    context.at("phaseId").refer("phase", spec.phase_id)
    return lambda tx, scope: turns.go_to(tx, spec.phase_id)


@verb(schema.ExtraTurn, targets_source_by_default=True)
def _extra_turn(context: CompileContext, spec: schema.ExtraTurn) -> VerbAction:
    def act(tx: Transaction, scope: Scope) -> None:
        actor = tx.rows[scope["target"]].owner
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
