"""Thresholds and defeat: at once, or together when an action is done."""

from tiltyard_content.schema.resources import Resource
from tiltyard_engine.kernel.events import emit
from tiltyard_engine.kernel.queries import units_of
from tiltyard_engine.kernel.transaction import Transaction, engine_block
from tiltyard_engine.mechanics import unit_removal
from tiltyard_engine.mechanics.revealing import show_unit
from tiltyard_engine.model.budget import SCAN_WORK, STEP_WORK
from tiltyard_engine.model.frames import AppliedMutation
from tiltyard_engine.model.references import Key
from tiltyard_engine.model.resources import defeats_owner
from tiltyard_engine.model.rows import Pool, Scope, replace


def check_thresholds(tx: Transaction, entity: Key, records: list[AppliedMutation], source: str) -> None:
    """Begin an actor's defeat if a policy calls for it."""
    for record in records:
        resource = tx.rules.resources[record.mutation.resource]
        if (
            resource.threshold_policies
            and _defeats(tx, resource, record.after)
            and _has_reached_threshold(tx, entity)
        ):
            _begin_fall(tx, str(entity), source, was_at_threshold=_defeats(tx, resource, record.before))
            return


def check_new_actor(tx: Transaction, actor: str) -> None:
    """An actor can arrive with a threshold already reached, or off the field."""
    tx.must_check_defeats |= not tx.rows[actor].actor.on_field
    if _has_reached_threshold(tx, actor):
        _begin_fall(tx, actor, actor)


def _begin_fall(tx: Transaction, actor: str, source: str, was_at_threshold: bool = True) -> None:
    if tx.mode.spec.defeats == "AfterAction" and tx.in_battle:
        if not (was_at_threshold and tx.rows[actor].actor.falling_to):
            tx.put_actor(actor, replace(tx.rows[actor].actor, falling_to=source))
        tx.must_check_defeats = True
    else:
        # Rules get one chance to save it first.
        emit(tx, "actor.falling", actor, source=source)
        tx.schedule(_FALL, {"self": actor, "source": source})


def judge(tx: Transaction) -> None:
    """Call when no task is waiting. Those at a threshold begin to fall. With none, those fall who are off the
    field and have no units. With none of those either, the fallen are cleared."""
    tx.must_check_defeats = False
    tx.charge(SCAN_WORK * len(tx.actors))
    falling, sources = [], []
    for key in [key for key in tx.actors if tx.rows[key].actor.falling_to]:
        source = tx.rows[key].actor.falling_to
        tx.put_actor(key, replace(tx.rows[key].actor, falling_to=""))
        if _has_reached_threshold(tx, key):
            falling.append(key)
            sources.append(source if source in tx.rows else key)
            emit(tx, "actor.falling", key, source=sources[-1])
    if falling:
        tx.schedule(_FALL_TOGETHER, {"falling": falling, "sources": sources})
    elif tx.in_battle and (alone := [key for key in tx.actors if _is_left_without_units(tx, key)]):
        _defeat_all(tx, {key: key for key in alone})
        tx.must_check_defeats = True
    else:
        unit_removal.remove_defeated(tx)


def spare_falling(tx: Transaction) -> None:
    """For when a battle ends before the thresholds are judged."""
    if tx.mode.spec.defeats == "AfterAction":
        for key in [key for key in tx.actors if tx.rows[key].actor.falling_to]:
            tx.put_actor(key, replace(tx.rows[key].actor, falling_to=""))


def _has_reached_threshold(tx: Transaction, entity: Key) -> bool:
    row, resources = tx.rows[entity], tx.rules.resources
    if row.actor is None or not row.actor.alive:
        return False
    return any(_defeats(tx, resources[name], pool) for name, pool in row.resources.items())


def _defeats(tx: Transaction, resource: Resource, pool: Pool) -> bool:
    tx.charge(STEP_WORK * len(resource.threshold_policies) + SCAN_WORK)
    return defeats_owner(resource, pool)


def _fall(tx: Transaction, scope: Scope) -> None:
    if _has_reached_threshold(tx, scope["self"]):
        defeat(tx, scope["self"], scope["source"])


def _fall_together(tx: Transaction, scope: Scope) -> None:
    pairs = zip(scope["falling"], scope["sources"], strict=False)
    _defeat_all(tx, {actor: source for actor, source in pairs if _has_reached_threshold(tx, actor)})
    tx.must_check_defeats = True


def defeat(tx: Transaction, actor: str, source: str) -> None:
    _defeat_all(tx, {actor: source})


def _defeat_all(tx: Transaction, sources: dict[str, str]) -> None:
    """All are defeated before the first rule runs. Their units fall with them, set off no rules and, if they
    were hidden, stay so."""
    for actor, source in sources.items():
        show_unit(tx, actor)
        _mark_defeated(tx, actor, source)
    for actor, source in sources.items():
        for unit in units_of(tx, actor):
            _mark_defeated(tx, unit, source)
    for actor, source in sources.items():
        emit(tx, "actor.defeated", actor, source=source)
    for actor, source in sources.items():
        check_commander(tx, tx.rows[actor].actor.commander, source)


def _mark_defeated(tx: Transaction, key: str, source: str) -> None:
    actor = tx.rows[key].actor
    tx.put_actor(key, replace(actor, alive=False, intent=None, falling_to=""))
    tx.must_check_outcome |= not actor.commander
    tx.must_check_defeats |= actor.is_temporary
    tx.add_frame({"type": "actor.defeated", "actorId": key, "sourceId": source}, about=tx.rows[key])


def dismiss(tx: Transaction, unit: str, source: str) -> None:
    show_unit(tx, unit)
    actor = tx.rows[unit].actor
    tx.put_actor(
        unit, replace(actor, alive=False, intent=None, falling_to="", is_temporary=True, is_dismissed=True)
    )
    tx.must_check_defeats = True
    tx.add_frame({"type": "actor.dismissed", "actorId": unit})
    check_commander(tx, actor.commander, source)


def check_commander(tx: Transaction, commander: str, source: str) -> None:
    """Call when it has lost a unit. One that is off the field falls with its last, unless a rule helps."""
    if commander and not tx.rows[commander].actor.on_field:
        tx.schedule(_FALL_WITHOUT_UNITS, {"self": commander, "source": source})


def _fall_without_units(tx: Transaction, scope: Scope) -> None:
    if _is_left_without_units(tx, scope["self"]):
        defeat(tx, scope["self"], scope["source"])


def _is_left_without_units(tx: Transaction, key: str) -> bool:
    actor = tx.rows[key].actor
    return bool(actor and actor.alive) and not (actor.on_field or actor.commander or units_of(tx, key))


_FALL = engine_block("$fall", _fall)
_FALL_TOGETHER = engine_block("$fall.together", _fall_together)
_FALL_WITHOUT_UNITS = engine_block("$fall.commander", _fall_without_units)
