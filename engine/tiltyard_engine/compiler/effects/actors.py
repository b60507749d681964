"""Verbs that bear on actors, their turns and their pending actions."""

from msgspec.structs import replace

from tiltyard_content.schema import effects as schema
from tiltyard_content.schema.modes import Participant
from tiltyard_engine.battle import outcome, stack, turn_order, turns
from tiltyard_engine.battle.participants import check_actor_id, check_pools
from tiltyard_engine.compiler.context import Site
from tiltyard_engine.compiler.effects.compilation import Act, verb
from tiltyard_engine.compiler.formula import results, types
from tiltyard_engine.kernel.events import emit
from tiltyard_engine.kernel.queries import row_of, side_of
from tiltyard_engine.kernel.transaction import Game
from tiltyard_engine.mechanics import actors, pools
from tiltyard_engine.model.errors import ContentFault
from tiltyard_engine.model.state import FLOW, TABLE, Scope


@verb(schema.Spawn, aims_at_source=True, targets=results.ITEMS, gives={"result": types.ACTOR})
def _spawn(site: Site, spec: schema.Spawn) -> Act:
    site.at("definitionId").refer("actor", spec.definition_id)
    site.at("abilities").refer_each("ability", spec.abilities)
    check_pools(site.at("resources"), spec.resources)
    site.declare("side", [spec.side_id] if spec.side_id else [])
    check_actor_id(site.at("instanceId"), spec.instance_id)
    if not spec.side_id:
        _require_entity(site)
    model = Participant("", spec.definition_id, "", row=spec.row, resources=spec.resources, hand=spec.hand)

    def act(game: Game, scope: Scope) -> str | bool:
        if not game.in_battle:
            return False
        actor = spec.instance_id or actors.free_id(game, spec.definition_id)
        if actor in game.rows or not actors.has_room_for(game, actor):
            return False
        side = spec.side_id or _side_of_target(game, scope)
        participant = replace(model, instance_id=actor, side_id=side, abilities=spec.abilities)
        actors.seat(game, participant)
        turn_order.join(game, actor, spec.acts_this_round)
        game.tell("actor.spawned", {"actorId": actor, "sourceId": scope["source"]})
        actors.deal(game, participant)
        emit(game, "actor.spawned", actor)
        pools.check_newcomer(game, actor)
        return actor

    return act


@verb(schema.Counter, targets=results.REFERENCES)
def _counter(site: Site, spec: schema.Counter) -> Act:
    spare = site.at("spare").optional(spec.spare, results.OPTIONS)

    def act(game: Game, scope: Scope) -> None:
        if game.rows[scope["target"]].pending is None:
            raise ContentFault("COUNTER of something that is not a pending action")
        if spare is None:
            stack.fizzle(game, scope["target"], "countered")
        else:
            stack.spare(game, scope["target"], spare(game, scope))

    return act


@verb(schema.GotoPhase, aims_at_source=True, targets=results.ITEMS)
def _goto_phase(site: Site, spec: schema.GotoPhase) -> Act:
    site.at("phaseId").refer("phase", spec.phase_id)
    return lambda game, scope: turns.go_to(game, spec.phase_id)


@verb(schema.ExtraTurn, aims_at_source=True)
def _extra_turn(site: Site, spec: schema.ExtraTurn) -> Act:
    def act(game: Game, scope: Scope) -> None:
        actor = game.rows[scope["target"]].owner
        if game.in_battle and actor != TABLE:
            game.has_grown = True
            game.update(FLOW, extra_turns=(*game.rows[FLOW].extra_turns, actor))
            game.tell("turn.granted", {"actorId": actor})

    return act


@verb(schema.EndEncounter, aims_at_source=True, targets=results.ITEMS)
def _end_encounter(site: Site, spec: schema.EndEncounter) -> Act:
    _require_entity(site)
    return lambda game, scope: outcome.declare(game, _side_of_target(game, scope), spec.result)


def _require_entity(site: Site) -> None:
    if not (target := site.variables["target"]).fits(types.FOR_ENTITY):
        site.at("target").mistyped(f"the target is {target}, and an entity is needed here")


def _side_of_target(game: Game, scope: Scope) -> str:
    """A defeated target will do."""
    return side_of(game, row_of(game, scope["target"]).owner)
