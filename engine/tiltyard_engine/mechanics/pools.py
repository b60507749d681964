"""Changing an entity's resources in a game: mutations, regeneration, and defeat by a threshold."""

from collections.abc import Sequence

from tiltyard_content.schema.resources import Resource
from tiltyard_engine.kernel.events import emit
from tiltyard_engine.kernel.queries import held_entities, scope_of
from tiltyard_engine.kernel.transaction import Transaction, engine_block
from tiltyard_engine.model.budget import SCAN_WORK, STEP_WORK, TARGET_WORK
from tiltyard_engine.model.frames import AppliedMutation, Calculation, Mutation, Trace
from tiltyard_engine.model.references import Key
from tiltyard_engine.model.resources import apply_mutations, defeats_owner, field_of
from tiltyard_engine.model.rows import Pool, Scope, replace
from tiltyard_engine.model.values import normalize_number
from tiltyard_protocol.frames import ResourceChanged


def change_pools(
    tx: Transaction,
    entity: Key,
    batch: Sequence[Mutation],
    reason: str,
    scope: Scope,
    calculation: Calculation | None = None,
) -> list[AppliedMutation]:
    """Apply a batch to one entity for the scope's `source` and `self`. The caller checks thresholds."""
    row = tx.rows[entity]
    pools, records = apply_mutations(tx.rules.resources, row.resources, batch)
    tx.put(entity, replace(row, resources=pools))
    tx.charge(TARGET_WORK * len(records) * tx.viewer_groups)
    if tx.recording is None and "resource.changed" not in tx.listeners:
        return records
    for applied in records:
        field, resource = applied.mutation.field, applied.mutation.resource
        before, after = field_of(applied.before, field), field_of(applied.after, field)
        if before != after or calculation:
            frame: ResourceChanged = {
                "type": "resource.changed",
                "reason": reason,
                "resourceId": resource,
                "before": before,
                "after": after,
            }
            _add_change_frame(
                tx, entity, frame, scope, Trace(applied, tx.rows[scope["self"]].seen_by, calculation)
            )
        if before != after and "resource.changed" in tx.listeners:
            event = {"field": field, "source": scope["source"], "reason": reason, "resourceId": resource}
            emit(tx, "resource.changed", row.owner, entity, **event, before=before, after=after)
    return records


def _add_change_frame(
    tx: Transaction, entity: Key, frame: ResourceChanged, scope: Scope, trace: Trace
) -> None:
    row, cause = tx.rows[entity], tx.rows[scope["self"]]
    if trace.applied.mutation.field != "Current":
        frame["field"] = trace.applied.mutation.field
    if scope["source"] != entity:
        frame["sourceId"] = scope["source"]
    tx.add_frame(frame, {"targetId": row} if cause.actor else {"targetId": row, "causeId": cause}, row, trace)


def regenerate(tx: Transaction, actor: str, timing: str) -> None:
    """The pools of an actor and of what it has in force. All amounts are read before the first is applied."""
    regenerations = tx.rules.regenerations.get(timing)
    if not regenerations:
        return
    batches = []
    for entity in held_entities(tx, actor, tx.mode.active_zones):
        tx.charge(SCAN_WORK * len(regenerations))
        pools, scope = tx.rows[entity].resources, scope_of(entity)
        batch = [
            Mutation("regeneration", resource, "Current", "Add", normalize_number(amount))
            for resource, formula in regenerations
            if resource in pools and (amount := formula(tx, scope))
        ]
        if batch:
            batches.append((entity, batch))
    for entity, batch in batches:
        records = change_pools(tx, entity, batch, "regeneration", {"self": entity, "source": actor})
        check_thresholds(tx, entity, records, actor)


def check_thresholds(tx: Transaction, entity: Key, records: list[AppliedMutation], source: str) -> None:
    """Schedule an actor's defeat if a policy calls for it. Rules get one chance to save it first."""
    for record in records:
        resource = tx.rules.resources[record.mutation.resource]
        if (
            resource.threshold_policies
            and _defeats(tx, resource, record.after)
            and _has_reached_defeat_threshold(tx, entity)
        ):
            _schedule_defeat(tx, str(entity), source)
            return


def check_new_actor(tx: Transaction, actor: str) -> None:
    """An actor can arrive with a threshold already reached."""
    if _has_reached_defeat_threshold(tx, actor):
        _schedule_defeat(tx, actor, actor)


def _schedule_defeat(tx: Transaction, actor: str, source: str) -> None:
    emit(tx, "actor.falling", actor, source=source)
    tx.schedule(_DEFEAT_BLOCK, {"self": actor, "source": source})


def _has_reached_defeat_threshold(tx: Transaction, entity: Key) -> bool:
    row, resources = tx.rows[entity], tx.rules.resources
    if row.actor is None or not row.actor.alive:
        return False
    return any(_defeats(tx, resources[name], pool) for name, pool in row.resources.items())


def _defeats(tx: Transaction, resource: Resource, pool: Pool) -> bool:
    tx.charge(STEP_WORK * len(resource.threshold_policies) + SCAN_WORK)
    return defeats_owner(resource, pool)


def _defeat_if_still_falling(tx: Transaction, scope: Scope) -> None:
    if _has_reached_defeat_threshold(tx, scope["self"]):
        defeat(tx, scope["self"], scope["source"])


def defeat(tx: Transaction, actor: str, source: str) -> None:
    tx.put_actor(actor, replace(tx.rows[actor].actor, alive=False, intent=None))
    tx.must_check_outcome = True
    tx.add_frame({"type": "actor.defeated", "actorId": actor, "sourceId": source})
    emit(tx, "actor.defeated", actor, source=source)


_DEFEAT_BLOCK = engine_block("$fall", _defeat_if_still_falling)
