"""Verbs that bear on actors, their turns and their pending actions."""

from msgspec.structs import replace

from tiltyard_content.schema import effects as schema
from tiltyard_content.schema.modes import Participant
from tiltyard_engine import actors, outcome, pools, stack, turn_order, turns
from tiltyard_engine.compiler.participants import check_actor_id, check_pools
from tiltyard_engine.compiler.site import Site
from tiltyard_engine.effects.compilation import Act, verb
from tiltyard_engine.events import emit
from tiltyard_engine.game import Game
from tiltyard_engine.roster import side_of
from tiltyard_engine.state import FLOW, TABLE, Scope


@verb(schema.Spawn, aims_at_source=True, anything=True, gives=("result",))
def _spawn(site: Site, spec: schema.Spawn) -> Act:
    site.at("definitionId").refer("actor", spec.definition_id)
    site.at("abilities").refer_each("ability", spec.abilities)
    check_pools(site.at("resources"), spec.resources)
    site.declare("side", [spec.side_id] if spec.side_id else [])
    check_actor_id(site.at("instanceId"), spec.instance_id)
    model = Participant("", spec.definition_id, "", row=spec.row, resources=spec.resources, hand=spec.hand)

    def act(game: Game, scope: Scope) -> str | bool:
        if not game.in_battle:
            return False
        actor = spec.instance_id or actors.free_id(game, spec.definition_id)
        if actor in game.rows or not actors.has_room_for(game, actor):
            return False
        side = spec.side_id or side_of(game, scope["target"])
        participant = replace(model, instance_id=actor, side_id=side, abilities=spec.abilities)
        actors.seat(game, participant)
        turn_order.join(game, actor, spec.acts_this_round)
        game.tell("actor.spawned", {"actorId": actor, "sourceId": scope["source"]})
        actors.deal(game, participant)
        emit(game, "actor.spawned", actor)
        pools.check_newcomer(game, actor)
        return actor

    return act


@verb(schema.Counter)
def _counter(site: Site, spec: schema.Counter) -> Act:
    spare = None if spec.spare is None else site.at("spare").selector(spec.spare)

    def act(game: Game, scope: Scope) -> None:
        if spare is None:
            stack.fizzle(game, scope["target"], "countered")
        else:
            stack.spare(game, scope["target"], spare(game, scope))

    return act


@verb(schema.GotoPhase, aims_at_source=True, anything=True)
def _goto_phase(site: Site, spec: schema.GotoPhase) -> Act:
    site.at("phaseId").refer("phase", spec.phase_id)
    return lambda game, scope: turns.go_to(game, spec.phase_id)


@verb(schema.ExtraTurn, aims_at_source=True)
def _extra_turn(site: Site, spec: schema.ExtraTurn) -> Act:
    def act(game: Game, scope: Scope) -> None:
        actor = game.rows[scope["target"]].owner
        if game.in_battle and actor != TABLE:
            game.update(FLOW, extra_turns=(*game.rows[FLOW].extra_turns, actor))
            game.tell("turn.granted", {"actorId": actor})

    return act


@verb(schema.EndEncounter, aims_at_source=True, anything=True)
def _end_encounter(site: Site, spec: schema.EndEncounter) -> Act:
    return lambda game, scope: outcome.declare(game, side_of(game, scope["target"]), spec.result)
