"""Changing an entity's resources in a game: mutations, regeneration, and defeat by a threshold."""

from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from tiltyard_content.schema.resources import Resource
from tiltyard_engine.kernel.events import emit
from tiltyard_engine.kernel.queries import holdings, scope_of
from tiltyard_engine.kernel.transaction import Game, routine
from tiltyard_engine.model.budget import SCAN, STEP, TARGET
from tiltyard_engine.model.references import Key
from tiltyard_engine.model.resources import defeats, field_of, reduce
from tiltyard_engine.model.state import Calculation, Mutation, Pool, Record, Scope, Workings
from tiltyard_engine.model.values import stored


def change(
    game: Game,
    entity: Key,
    batch: Sequence[Mutation],
    reason: str,
    scope: Scope,
    calculation: Calculation | None = None,
) -> list[Record]:
    """Apply a batch to one entity for the scope's `source` and `self`. The caller checks thresholds."""
    row = game.rows[entity]
    pools, records = reduce(game.rules.resources, row.resources, batch)
    game.put(entity, replace(row, resources=pools))
    game.charge(TARGET * len(records) * game.viewer_groups)
    if game.recording is None and "resource.changed" not in game.listeners:
        return records
    for record in records:
        field = record.mutation.field
        before, after = field_of(record.before, field), field_of(record.after, field)
        if before != after or calculation:
            facts = {
                "reason": reason,
                "resourceId": record.mutation.resource,
                "before": before,
                "after": after,
            }
            _tell(game, entity, facts, scope, Workings(record, game.rows[scope["self"]].seen_by, calculation))
        if before != after and "resource.changed" in game.listeners:
            event = {"field": field, "source": scope["source"], **facts}
            emit(game, "resource.changed", row.owner, entity, **event)
    return records


def _tell(game: Game, entity: Key, facts: dict[str, Any], scope: Scope, workings: Workings) -> None:
    row, cause, extra = game.rows[entity], game.rows[scope["self"]], {}
    if workings.record.mutation.field != "Current":
        extra["field"] = workings.record.mutation.field
    if scope["source"] != entity:
        extra["sourceId"] = scope["source"]
    named = {"targetId": row} if cause.actor else {"targetId": row, "causeId": cause}
    game.tell("resource.changed", facts | extra, named, row, workings)


def regenerate(game: Game, actor: str, timing: str) -> None:
    """The pools of an actor and of what it has in force. All amounts are read before the first is applied."""
    regenerations = game.rules.regenerations.get(timing)
    if not regenerations:
        return
    batches = []
    for entity in holdings(game, actor, game.mode.active_zones):
        game.charge(SCAN * len(regenerations))
        pools, scope = game.rows[entity].resources, scope_of(entity)
        batch = [
            Mutation("regeneration", resource, "Current", "Add", stored(amount))
            for resource, formula in regenerations
            if resource in pools and (amount := formula(game, scope))
        ]
        if batch:
            batches.append((entity, batch))
    for entity, batch in batches:
        records = change(game, entity, batch, "regeneration", {"self": entity, "source": actor})
        check_thresholds(game, entity, records, actor)


def check_thresholds(game: Game, entity: Key, records: list[Record], source: str) -> None:
    """Schedule an actor's defeat if a policy calls for it. Rules get one chance to save it first."""
    for record in records:
        resource = game.rules.resources[record.mutation.resource]
        if (
            resource.threshold_policies
            and _defeats(game, resource, record.after)
            and _is_falling(game, entity)
        ):
            _let_fall(game, str(entity), source)
            return


def check_newcomer(game: Game, actor: str) -> None:
    """An actor can arrive with a threshold already reached."""
    if _is_falling(game, actor):
        _let_fall(game, actor, actor)


def _let_fall(game: Game, actor: str, source: str) -> None:
    emit(game, "actor.falling", actor, source=source)
    game.then(_FALL, {"self": actor, "source": source})


def _is_falling(game: Game, entity: Key) -> bool:
    row, resources = game.rows[entity], game.rules.resources
    if row.actor is None or not row.actor.alive:
        return False
    return any(_defeats(game, resources[name], pool) for name, pool in row.resources.items())


def _defeats(game: Game, resource: Resource, pool: Pool) -> bool:
    game.charge(STEP * len(resource.threshold_policies) + SCAN)
    return defeats(resource, pool)


def _fall(game: Game, scope: Scope) -> None:
    if _is_falling(game, scope["self"]):
        defeat(game, scope["self"], scope["source"])


def defeat(game: Game, actor: str, source: str) -> None:
    game.update_actor(actor, alive=False, intent=None)
    game.outcome_in_doubt = True
    game.tell("actor.defeated", {"actorId": actor, "sourceId": source})
    emit(game, "actor.defeated", actor, source=source)


_FALL = routine("$fall", _fall)
