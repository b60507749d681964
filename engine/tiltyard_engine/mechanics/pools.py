"""Changing an entity's resources in a game: mutations and regeneration."""

from collections.abc import Sequence

from tiltyard_engine.kernel.events import emit
from tiltyard_engine.kernel.queries import held_entities, scope_of
from tiltyard_engine.kernel.recording import NamedEntities
from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.mechanics import defeats
from tiltyard_engine.model.budget import SCAN_WORK, TARGET_WORK
from tiltyard_engine.model.frames import AppliedMutation, Trace
from tiltyard_engine.model.references import Key
from tiltyard_engine.model.resources import apply_mutations, field_of
from tiltyard_engine.model.rows import Calculation, Mutation, Scope, replace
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
    cause = tx.rows[scope["self"]]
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
            if field != "Current":
                frame["field"] = field
            if scope["source"] != entity:
                frame["sourceId"] = scope["source"]
            named: NamedEntities = {"targetId": row} if cause.actor else {"targetId": row, "causeId": cause}
            tx.add_frame(frame, named, row, Trace(applied, cause.seen_by, calculation))
        if before != after and "resource.changed" in tx.listeners:
            event = {"field": field, "source": scope["source"], "reason": reason, "resourceId": resource}
            emit(tx, "resource.changed", row.owner, entity, **event, before=before, after=after)
    return records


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
        defeats.check_thresholds(tx, entity, records, actor)
