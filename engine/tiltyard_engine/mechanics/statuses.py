"""Statuses: applying, removing and ageing them."""

from typing import Any

from tiltyard_content.schema.entities import Status
from tiltyard_engine.kernel.events import emit
from tiltyard_engine.kernel.queries import with_statuses
from tiltyard_engine.kernel.transaction import Game
from tiltyard_engine.mechanics import zones
from tiltyard_engine.model.budget import SCAN
from tiltyard_engine.model.references import Key
from tiltyard_engine.model.rules import STATUSES, definition_key
from tiltyard_engine.model.state import ATTACHED, Entity
from tiltyard_engine.model.values import LARGEST

BEARER_KINDS = ("card", "relic", "ability")


def bearer_for(game: Game, target: Key) -> Key:
    """What carries a target's statuses. A status stands for what it is on, and the like of a pending action
    for its owner."""
    row = game.rows[target]
    if row.actor or (game.definition(target).kind in BEARER_KINDS and not row.pending):
        return target
    bearer: Key = row.bearer or row.owner
    return bearer


def borne_by(game: Game, target: Key) -> tuple[Key, ...]:
    bearer = bearer_for(game, target)
    if type(bearer) is not str:
        return tuple(with_statuses(game, [bearer])[1:])
    statuses = game.members(f"{bearer}/{STATUSES}")
    game.charge(SCAN * (4 + len(statuses)))
    return statuses


def held(game: Game, target: Key, status_id: str) -> list[Key]:
    key = definition_key("status", status_id)
    return [status for status in borne_by(game, target) if game.rows[status].definition == key]


def stacks_of(game: Game, target: Key, status_id: str) -> int:
    return sum([game.rows[status].stacks for status in held(game, target, status_id)])


def apply(game: Game, target: Key, status_id: str, stacks: int, duration: int | None, source: str) -> Key:
    """Return the status, or "" if nothing was applied."""
    key, bearer = definition_key("status", status_id), bearer_for(game, target)
    spec: Status = game.rules.definitions[key].spec
    duration = spec.duration if duration is None else duration
    existing = [] if spec.reapply == "Independent" else held(game, bearer, status_id)
    if not game.rows[bearer].zone:
        return ""
    if stacks < 1 or (duration is not None and duration < 1) or (existing and spec.reapply == "Ignore"):
        return ""
    if existing:
        status = existing[0]
        old = game.rows[status]
        total = {"Stack": old.stacks + stacks, "Replace": stacks}.get(spec.reapply, max(old.stacks, stacks))
        if spec.reapply != "Replace" and duration is not None:
            combine = sum if spec.reapply == "Extend" else max
            duration = None if old.duration is None else min(combine((old.duration, duration)), LARGEST)
        game.update(status, stacks=min(total, spec.max_stacks), duration=duration)
        game.charge(SCAN * len(game.ageing))
        game.ageing = tuple(other for other in game.ageing if other != status)
    else:
        blank = zones.blank(game, key, stacks=min(stacks, spec.max_stacks), duration=duration)
        if type(bearer) is str:
            (status,) = zones.create(game, [blank], bearer, STATUSES)
        else:
            status = zones.attach(game, blank, bearer)
    before = old.stacks if existing else 0
    facts = {"sourceId": source, "statusId": status_id, "before": before, "after": game.rows[status].stacks}
    _tell(game, "status.applied", facts, game.rows[status])
    owner = game.rows[status].owner
    emit(game, "status.applied", owner, status, statusId=status_id, stacks=stacks, source=source)
    return status


def _tell(game: Game, frame_type: str, facts: dict[str, Any], status: Entity) -> None:
    bearer = game.rows[status.bearer or status.owner]
    game.tell(frame_type, facts, {"targetId": bearer, "entityId": status}, status)


def weaken(game: Game, status: Key, stacks: int, turns: int = 0) -> None:
    """Take stacks and turns off a status, and remove it if either runs out."""
    row, status_id = game.rows[status], game.definition(status).id
    left = max(0, row.stacks - stacks)
    duration = None if row.duration is None else row.duration - turns
    facts = {"statusId": status_id, "before": row.stacks}
    if left == 0 or duration == 0:
        zones.take_away(game, status)
        _tell(game, "status.removed", facts | {"after": 0}, row)
        emit(game, "status.removed", row.owner, status, statusId=status_id)
    elif (left, duration) != (row.stacks, row.duration):
        game.update(status, stacks=left, duration=duration)
        _tell(game, "status.changed", facts | {"after": left}, row)


def mark_for_ageing(game: Game, actor: str, timing: str) -> None:
    """Call before a boundary's triggers, so that what they apply does not age at once."""
    statuses = game.members(f"{actor}/{STATUSES}")
    if attached := game.members(ATTACHED):
        statuses += tuple([status for status in attached if game.rows[status].owner == actor])
    if statuses:
        game.charge(2 * SCAN * (len(statuses) + len(attached)))
    game.ageing = statuses and tuple([s for s in statuses if game.definition(s).spec.tick == timing])


def age(game: Game) -> None:
    for status in game.ageing:
        if game.rows[status].zone:
            weaken(game, status, game.definition(status).spec.decay, turns=1)
    game.ageing = ()
