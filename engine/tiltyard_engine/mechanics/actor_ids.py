"""The ids of actors that are spawned. A battle uses none twice, since an attribute may still hold it."""

from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.model.state import retired_id_key, unit_counter


def is_free(tx: Transaction, id: str) -> bool:
    was_retired = tx.rows.get(retired_id_key(id), 0) == tx.run.encounters
    return tx.is_gone(id) and not (was_retired or _was_counted(tx, id))


def first_free(tx: Transaction, stem: str) -> str:
    """The stem with a number. The encounter keeps the ids of those that it has planned."""
    reserved, number = tx.rules.battles[tx.flow.encounter].reserved, tx.rows.get(unit_counter(stem), 0) + 1
    while (id := f"{stem}_{number}") in reserved or not is_free(tx, id):
        number += 1
    return id


def take_for_unit(tx: Transaction, definition_id: str) -> str:
    """Units come without end, so one counter stands for the ids of all that have gone."""
    id = first_free(tx, definition_id)
    tx.put(unit_counter(definition_id), int(id.rpartition("_")[2]))
    return id


def retire(tx: Transaction, unit: str) -> None:
    """Call when a unit leaves the state."""
    if not _was_counted(tx, unit):
        tx.put(retired_id_key(unit), tx.run.encounters)


def _was_counted(tx: Transaction, id: str) -> bool:
    stem, _, number = id.rpartition("_")
    return number.isdecimal() and 0 < int(number) <= tx.rows.get(unit_counter(stem), 0)
