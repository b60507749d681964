"""Supports: allies that a reward sends into the run's next battles."""

from typing import Literal

from tiltyard_content.schema.modes import Participant
from tiltyard_engine.battle.recruits import participant_of
from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.mechanics import actor_ids, actors, zones
from tiltyard_engine.model.references import Key
from tiltyard_engine.model.rows import replace
from tiltyard_engine.model.rules import SUPPORTS, definition_key
from tiltyard_engine.model.state import TABLE, zone_key

PERMANENT = -1
_ZONE = zone_key(TABLE, SUPPORTS)


def grant(tx: Transaction, reward_id: str) -> None:
    """Give the party a support. Winning the same one again adds to its number of battles."""
    key = definition_key("support", reward_id)
    spec = tx.rules.definitions[key].support
    held = [support for support in tx.members(_ZONE) if tx.rows[support].definition == key]
    (support,) = held or zones.create(
        tx, [replace(zones.new_entity(tx, key), lasts_the_run=True)], TABLE, SUPPORTS
    )
    battles = tx.rows[support].attributes.get("battles", 0)
    battles = PERMANENT if PERMANENT in (battles, spec.battles) else battles + spec.battles
    tx.put(support, replace(tx.rows[support], attributes={"battles": battles}))
    _add_frame(tx, "support.gained", support)


def add_to_battle(tx: Transaction) -> tuple[list[Participant], list[Key]]:
    """Seat the supports that find room, oldest first. Return their actors, and those that do not."""
    joined, benched = [], []
    for support in tx.members(_ZONE):
        actor = actor_ids.first_free(tx, "support")
        if actors.has_room_for(tx, actor):
            joined.append(participant_of(tx.rules, tx.mode.spec, actor, tx.definition(support).support.unit))
            actors.add_actor(tx, joined[-1])
            status = {"actorId": actor}
        else:
            benched.append(support)
            status = {"benched": "no free seat"}
        tx.put(support, replace(tx.rows[support], attributes=tx.rows[support].attributes | status))
    return joined, benched


def count_down_battles(tx: Transaction) -> None:
    for support in tx.members(_ZONE):
        attributes = tx.rows[support].attributes
        battles = attributes["battles"]
        is_spent = "actorId" in attributes and battles != PERMANENT
        battles -= is_spent
        tx.put(support, replace(tx.rows[support], attributes={"battles": battles}))
        if is_spent:
            _add_frame(tx, "support.spent", support)
        if battles == 0:
            zones.destroy(tx, support)


def _add_frame(tx: Transaction, type: Literal["support.gained", "support.spent"], support: Key) -> None:
    row = tx.rows[support]
    tx.add_frame(
        {"type": type, "definitionId": tx.definition(support).id, "battles": row.attributes["battles"]},
        {"entityId": row},
    )
