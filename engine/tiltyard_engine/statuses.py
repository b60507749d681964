"""Statuses: applying, removing and ageing them."""

from tiltyard_content.schema.entities import Status
from tiltyard_engine import zones
from tiltyard_engine.events import emit
from tiltyard_engine.game import Game
from tiltyard_engine.rules import STATUSES, definition_key


def held(game: Game, actor: str, status_id: str) -> list[str]:
    key = definition_key("status", status_id)
    return [status for status in game.members(f"{actor}/{STATUSES}") if game.rows[status].definition == key]


def stacks_of(game: Game, actor: str, status_id: str) -> int:
    return sum(game.rows[status].stacks for status in held(game, actor, status_id))


def apply(game: Game, actor: str, status_id: str, stacks: int, duration: int | None, source: str) -> str:
    """Return the status, or "" if nothing was applied."""
    key = definition_key("status", status_id)
    spec: Status = game.rules.definitions[key].spec
    duration = spec.duration if duration is None else duration
    existing = [] if spec.reapply == "Independent" else held(game, actor, status_id)
    if stacks < 1 or (duration is not None and duration < 1) or (existing and spec.reapply == "Ignore"):
        return ""
    if existing:
        status = existing[0]
        old = game.rows[status]
        total = {"Stack": old.stacks + stacks, "Replace": stacks}.get(spec.reapply, max(old.stacks, stacks))
        if spec.reapply != "Replace" and duration is not None:
            combine = sum if spec.reapply == "Extend" else max
            duration = None if old.duration is None else combine((old.duration, duration))
        game.update(status, stacks=min(total, spec.max_stacks), duration=duration)
        game.ageing = tuple(other for other in game.ageing if other != status)
    else:
        blank = zones.blank(game, key, stacks=min(stacks, spec.max_stacks), duration=duration)
        (status,) = zones.create(game, [blank], actor, STATUSES)
    row = game.rows[status]
    facts = {"targetId": actor, "sourceId": source, "statusId": status_id}
    game.tell(
        "status.applied",
        facts | {"before": old.stacks if existing else 0, "after": row.stacks},
        {"entityId": row},
    )
    emit(game, "status.applied", actor, status, statusId=status_id, stacks=stacks, source=source)
    return status


def weaken(game: Game, status: str, stacks: int, turns: int = 0) -> None:
    """Take stacks and turns off a status, and remove it if either runs out."""
    row, status_id = game.rows[status], game.definition(status).id
    left = max(0, row.stacks - stacks)
    duration = None if row.duration is None else row.duration - turns
    facts = {"targetId": row.owner, "statusId": status_id, "before": row.stacks}
    if left == 0 or duration == 0:
        zones.take_away(game, status)
        game.tell("status.removed", facts | {"after": 0}, {"entityId": row})
        emit(game, "status.removed", row.owner, status, statusId=status_id)
    elif (left, duration) != (row.stacks, row.duration):
        game.update(status, stacks=left, duration=duration)
        game.tell("status.changed", facts | {"after": left}, {"entityId": row})


def mark_for_ageing(game: Game, actor: str, timing: str) -> None:
    """Call before a boundary's triggers, so that what they apply does not age at once."""
    statuses = game.members(f"{actor}/{STATUSES}")
    game.ageing = statuses and tuple([s for s in statuses if game.definition(s).spec.tick == timing])


def age(game: Game) -> None:
    for status in game.ageing:
        if game.rows[status].zone:
            weaken(game, status, game.definition(status).spec.decay, turns=1)
    game.ageing = ()
