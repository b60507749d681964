"""How often a rule or an action has been used."""

from tiltyard_content.schema.entities import Limit
from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.model.references import Key
from tiltyard_engine.model.rows import replace
from tiltyard_engine.model.state import FLOW


def times_used(tx: Transaction, entity: Key, key: str, limit: Limit) -> int:
    period, times = tx.rows[entity].uses.get(key, (None, 0))
    return times if period == _period(tx, limit) else 0


def count_use(tx: Transaction, entity: Key, key: str, limit: Limit, times: int = 1) -> None:
    used = _period(tx, limit), max(0, times_used(tx, entity, key, limit) + times)
    tx.has_grown |= key not in tx.rows[entity].uses
    tx.put(entity, replace(tx.rows[entity], uses={**tx.rows[entity].uses, key: used}))


def _period(tx: Transaction, limit: Limit) -> str:
    if limit.per == "Run":
        return "run"
    encounter, flow = tx.run.encounters, tx.rows.get(FLOW)
    if limit.per == "Encounter" or flow is None:
        return str(encounter)
    return f"{encounter}.{flow.round if limit.per == 'Round' else flow.activation}"
