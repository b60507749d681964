"""The edits that only a sandbox mode takes. Each does what a scenario's `CREATE` or `set` does, so that a
game with edits can be saved as a scenario."""

from tiltyard_content.faults import describe_unknown
from tiltyard_engine.kernel.queries import is_present
from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.mechanics import defeats, pools, zones
from tiltyard_engine.model.errors import forbidden, illegal, malformed
from tiltyard_engine.model.references import Key
from tiltyard_engine.model.rows import Entity, Mutation, replace
from tiltyard_engine.model.rules import OPEN_ZONE, definition_key
from tiltyard_engine.model.values import normalize_number
from tiltyard_engine.play.payloads import AddCard, SetResource
from tiltyard_engine.visibility.audiences import can_see

_MAX_QUOTED = 80


def add_card(tx: Transaction, seat: str, type: str, payload: AddCard) -> None:
    _begin_edit(tx, seat, type)
    card, zone, cards = payload.card_id, payload.zone_id, tx.rules.names.get("card", set())
    if card not in cards:
        raise illegal(describe_unknown("card", card[:_MAX_QUOTED], cards))
    key = definition_key("card", card, payload.upgrade)
    if key not in tx.rules.definitions:
        raise illegal(f"{card} has no upgrade {payload.upgrade}")
    open_zones = tx.rules.names[OPEN_ZONE] & tx.mode.zones.keys()
    if zone is not None and zone not in open_zones:
        raise illegal(describe_unknown(OPEN_ZONE, zone[:_MAX_QUOTED], open_zones))
    holder = _entity_seen(tx, seat, payload.holder_id or seat)
    if not isinstance(holder, str):
        raise illegal("only an actor or the table holds cards")
    unplaced = replace(zones.new_entity(tx, key), lasts_the_run=not tx.in_battle)
    if not zones.give(tx, [unplaced], holder, zone):
        raise illegal("that zone is full")


def set_resource(tx: Transaction, seat: str, type: str, payload: SetResource) -> None:
    _begin_edit(tx, seat, type)
    if payload.value is None:
        raise malformed(f"{type} needs a value")
    entity, resource = _entity_seen(tx, seat, payload.entity_id or seat), payload.resource_id
    row = tx.rows[entity]
    if resource not in row.resources:
        raise illegal(describe_unknown(f"resource of {row.handle}", resource[:_MAX_QUOTED], row.resources))
    if payload.field == "Maximum" and tx.rules.resources[resource].maximum_stat in row.stats:
        raise illegal(f"the maximum of {resource} is a stat, which only an influence can change")
    # As in a scenario, the first seat is the source, whoever sends it.
    source = next(actor for actor in tx.actors if tx.rows[actor].actor.seat)
    mutation = Mutation("sandbox", resource, payload.field, "Set", normalize_number(payload.value))
    records = pools.change_pools(
        tx, entity, [mutation], "modify_resource", {"self": source, "source": source}
    )
    defeats.check_thresholds(tx, entity, records, source)


def _begin_edit(tx: Transaction, seat: str, type: str) -> None:
    if not tx.mode.spec.sandbox:
        raise forbidden(f"only a sandbox mode takes {type}")
    if tx.choices:
        raise illegal("a choice must be made first")
    tx.add_frame({"type": "sandbox.edited", "actorId": seat})


def _entity_seen(tx: Transaction, seat: str, id: str) -> Key:
    """By its id in the seat's view."""
    for key, row in tx.rows.items():
        if type(row) is Entity and row.handle == id and row.zone and can_see(seat, row.seen_by):
            if not is_present(tx, key):
                raise illegal(f"{id} is defeated")
            return key
    raise illegal(f"{seat} sees nothing with the id {id[:_MAX_QUOTED]!r}")
