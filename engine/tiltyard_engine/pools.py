"""Changing an entity's resources in a game: mutations, regeneration, and defeat by a threshold."""

from collections.abc import Sequence

from tiltyard_engine.events import emit
from tiltyard_engine.game import Game, routine
from tiltyard_engine.numbers import stored
from tiltyard_engine.resources import defeats, field_of, reduce
from tiltyard_engine.roster import scope_of
from tiltyard_engine.state import Calculation, Mutation, Record, Scope, Workings


def change(
    game: Game,
    entity: str,
    batch: Sequence[Mutation],
    reason: str,
    scope: Scope,
    calculation: Calculation | None = None,
) -> list[Record]:
    """Apply a batch to one entity, on behalf of the scope's `source` and `self`."""
    pools, records = reduce(game.rules.resources, game.rows[entity].resources, batch)
    game.update(entity, resources=pools)
    for record in records:
        mutation = record.mutation
        before, after = field_of(record.before, mutation.field), field_of(record.after, mutation.field)
        if game.recording is not None and (before != after or calculation):
            _tell(game, entity, record, reason, scope, calculation)
        if before != after and "resource.changed" in game.listeners:
            fields = {"resourceId": mutation.resource, "field": mutation.field, "source": scope["source"]}
            emit(
                game,
                "resource.changed",
                game.rows[entity].owner,
                entity,
                before=before,
                after=after,
                **fields,
            )
    return records


def _tell(
    game: Game, entity: str, record: Record, reason: str, scope: Scope, calculation: Calculation | None
) -> None:
    mutation, row, cause = record.mutation, game.rows[entity], game.rows[scope["self"]]
    facts = {
        "reason": reason,
        "resourceId": mutation.resource,
        "before": field_of(record.before, mutation.field),
        "after": field_of(record.after, mutation.field),
    }
    if mutation.field != "Current":
        facts["field"] = mutation.field
    if scope["source"] != entity:
        facts["sourceId"] = scope["source"]
    workings = Workings(record, cause.seen_by, calculation)
    if cause.actor is None:
        game.tell("resource.changed", facts, row, workings, targetId=row, causeId=cause)
    else:
        game.tell("resource.changed", facts, row, workings, targetId=row)


def regenerate(game: Game, actor: str, timing: str) -> None:
    """All amounts are read before the first is applied."""
    pools = game.rows[actor].resources
    scope = scope_of(actor)
    batch = [
        Mutation("regeneration", resource, "Current", "Add", stored(amount))
        for resource, formula in game.rules.regenerations.get(timing, ())
        if resource in pools and (amount := formula(game, scope))
    ]
    if batch:
        change(game, actor, batch, "regeneration", scope)
        check_thresholds(game, actor, actor)


def check_thresholds(game: Game, entity: str, source: str) -> None:
    """Schedule an actor's defeat if a policy calls for it. Rules get one chance to save it first."""
    if _is_falling(game, entity):
        emit(game, "actor.falling", entity, source=source)
        game.then(_FALL, {"self": entity, "source": source})


def _is_falling(game: Game, entity: str) -> bool:
    row, resources = game.rows[entity], game.rules.resources
    if row.actor is None or not row.actor.alive:
        return False
    for name, pool in row.resources.items():
        if resources[name].threshold_policies and defeats(resources[name], pool):
            return True
    return False


def _fall(game: Game, scope: Scope) -> None:
    if _is_falling(game, scope["self"]):
        defeat(game, scope["self"], scope["source"])


def defeat(game: Game, actor: str, source: str) -> None:
    game.update_actor(actor, alive=False, intent=None)
    game.outcome_in_doubt = True
    game.tell("actor.defeated", {"actorId": actor, "sourceId": source})
    emit(game, "actor.defeated", actor, source=source)


_FALL = routine("$fall", _fall)
