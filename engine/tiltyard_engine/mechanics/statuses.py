"""Statuses: applying, removing and ageing them."""

from tiltyard_engine.kernel.events import emit
from tiltyard_engine.kernel.queries import bearer_of, with_statuses
from tiltyard_engine.kernel.recording import NamedEntities
from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.mechanics import zones
from tiltyard_engine.model.budget import SCAN_WORK
from tiltyard_engine.model.references import Key
from tiltyard_engine.model.rows import Entity, replace
from tiltyard_engine.model.rules import STATUSES, definition_key
from tiltyard_engine.model.state import CARD_STATUSES, zone_key
from tiltyard_engine.model.values import MAX_NUMBER
from tiltyard_protocol.frames import StatusChanged
from tiltyard_protocol.patch import Json

BEARER_KINDS = ("card", "relic", "ability")


def bearer_for(tx: Transaction, target: Key) -> Key:
    """What carries a target's statuses. For a status that is its bearer, and for a pending action or an
    offer its owner."""
    row = tx.rows[target]
    if row.actor or (tx.definition(target).kind in BEARER_KINDS and not row.pending):
        return target
    return bearer_of(row)


def statuses_on(tx: Transaction, target: Key) -> tuple[Key, ...]:
    bearer = target if tx.rows[target].actor else bearer_for(tx, target)
    if type(bearer) is not str:
        return tuple(with_statuses(tx, [bearer])[1:])
    statuses = tx.members(zone_key(bearer, STATUSES))
    tx.charge(SCAN_WORK * (4 + len(statuses)))
    return statuses


def copies_on(tx: Transaction, target: Key, status_id: str) -> list[Key]:
    key = definition_key("status", status_id)
    return [status for status in statuses_on(tx, target) if tx.rows[status].definition == key]


def stacks_of(tx: Transaction, target: Key, status_id: str) -> int:
    # Formulas ask this of every actor, and most have no status.
    if not (statuses := statuses_on(tx, target)):
        return 0
    key = definition_key("status", status_id)
    return sum([row.stacks for status in statuses if (row := tx.rows[status]).definition == key])


def would_apply(tx: Transaction, target: Key, status_id: str, stacks: int, duration: int | None) -> bool:
    if not tx.rows[bearer_for(tx, target)].zone or stacks < 1 or (duration is not None and duration < 1):
        return False
    spec = tx.rules.definitions[definition_key("status", status_id)].status
    return spec.reapply != "Ignore" or not copies_on(tx, target, status_id)


def apply(
    tx: Transaction,
    target: Key,
    status_id: str,
    stacks: int,
    duration: int | None,
    source: str,
    cause: Key,
    attributes: Json | None = None,
) -> Key:
    """Return the status, or "" if nothing was applied."""
    key, bearer = definition_key("status", status_id), bearer_for(tx, target)
    spec = tx.rules.definitions[key].status
    duration = spec.duration if duration is None else duration
    if not would_apply(tx, bearer, status_id, stacks, duration):
        return ""
    existing = [] if spec.reapply == "Independent" else copies_on(tx, bearer, status_id)
    if existing:
        status = existing[0]
        old = tx.rows[status]
        total = {"Stack": old.stacks + stacks, "Replace": stacks}.get(spec.reapply, max(old.stacks, stacks))
        if spec.reapply != "Replace" and duration is not None:
            combine = sum if spec.reapply == "Extend" else max
            duration = None if old.duration is None else min(combine((old.duration, duration)), MAX_NUMBER)
        renewed = replace(old, stacks=min(total, spec.max_stacks), duration=duration, applied_by=source)
        tx.put(status, replace(renewed, attributes=old.attributes | attributes) if attributes else renewed)
        tx.charge(SCAN_WORK * len(tx.ageing))
        tx.ageing = tuple(other for other in tx.ageing if other != status)
    else:
        unplaced = replace(
            zones.new_entity(tx, key),
            stacks=min(stacks, spec.max_stacks),
            duration=duration,
            applied_by=source,
            attributes=attributes or {},
        )
        if type(bearer) is str:
            (status,) = zones.create(tx, [unplaced], bearer, STATUSES)
        else:
            status = zones.attach(tx, unplaced, bearer)
    tx.has_grown |= bool(attributes)
    before = old.stacks if existing else 0
    _add_frame(
        tx,
        {
            "type": "status.applied",
            "sourceId": source,
            "statusId": status_id,
            "before": before,
            "after": tx.rows[status].stacks,
        },
        tx.rows[status],
        tx.rows[cause],
    )
    owner = tx.rows[status].owner
    emit(tx, "status.applied", owner, status, statusId=status_id, stacks=stacks, source=source)
    return status


def _add_frame(tx: Transaction, frame: StatusChanged, status: Entity, cause: Entity | None = None) -> None:
    named: NamedEntities = {"targetId": tx.rows[bearer_of(status)], "entityId": status}
    if cause and not cause.actor:
        named["causeId"] = cause
    tx.add_frame(frame, named, status)


def reduce_status(tx: Transaction, status: Key, stacks: int, turns: int = 0) -> None:
    """Take stacks and turns off a status, and remove it if either runs out."""
    row, status_id = tx.rows[status], tx.definition(status).id
    left = max(0, row.stacks - stacks)
    duration = None if row.duration is None else row.duration - turns
    if left == 0 or duration == 0:
        zones.remove_silently(tx, status)
        _add_frame(
            tx, {"type": "status.removed", "statusId": status_id, "before": row.stacks, "after": 0}, row
        )
        emit(tx, "status.removed", row.owner, status, statusId=status_id)
    elif (left, duration) != (row.stacks, row.duration):
        tx.put(status, replace(tx.rows[status], stacks=left, duration=duration))
        _add_frame(
            tx, {"type": "status.changed", "statusId": status_id, "before": row.stacks, "after": left}, row
        )


def mark_for_ageing(tx: Transaction, actors: list[str], timing: str) -> None:
    """Call before a boundary's triggers, so that what they apply does not age at once."""
    statuses: list[Key] = []
    for actor in actors:
        statuses += tx.members(zone_key(actor, STATUSES))
    if attached := tx.members(CARD_STATUSES):
        owners = set(actors)
        statuses += [status for status in attached if tx.rows[status].owner in owners]
    if statuses:
        tx.charge(2 * SCAN_WORK * (len(statuses) + len(attached)))
    tx.ageing = tuple([s for s in statuses if tx.definition(s).status.tick == timing]) if statuses else ()


def age(tx: Transaction) -> None:
    for status in tx.ageing:
        if tx.rows[status].zone:
            reduce_status(tx, status, tx.definition(status).status.decay, turns=1)
    tx.ageing = ()
