"""Keeps the stats in the rows current, and the pools whose maximum is a stat.

Stats are worked out again only after a change that can bear on them, so reading one is usually a lookup.
"""

from tiltyard_engine.kernel.queries import row_of
from tiltyard_engine.kernel.transaction import UPDATE_STATS_BLOCK, Transaction, engine_block
from tiltyard_engine.mechanics import defeats, pools
from tiltyard_engine.mechanics.revealing import appearance_of, show_used
from tiltyard_engine.mechanics.stat_values import derive
from tiltyard_engine.model.budget import SCAN_WORK, TARGET_WORK
from tiltyard_engine.model.references import Key
from tiltyard_engine.model.resources import apply_mutations
from tiltyard_engine.model.rows import Entity, Flow, Mutation, Row, Run, Scope, Zone, replace
from tiltyard_engine.model.rules import Reads
from tiltyard_engine.model.state import ACTORS, CARD_STATUSES, TABLE
from tiltyard_engine.model.values import Number, normalize_number
from tiltyard_protocol.frames import StatChanged

# A change after which every stat must be worked out again, whatever its formula reads.
_ANYTHING = -1


def stat_of(tx: Transaction, entity: Key, name: object) -> Number:
    row = row_of(tx, entity)
    if tx.replaced_rows:
        _refresh(tx)
    return tx.fresh_stats.get(entity, row.stats).get(name, 0) if type(name) is str else 0


def invalidate(tx: Transaction) -> None:
    """For when the rules have changed, or the rows came from elsewhere."""
    tx.replaced_rows = {ACTORS: None}


def give_first_stats(tx: Transaction, entity: Key) -> None:
    """So that the frame that brings an entity in has its stats. The others' change after that frame."""
    if tx.replaced_rows is not None:
        _refresh(tx)
        if entity in tx.fresh_stats:
            _write(tx, entity, tx.fresh_stats[entity])


def _update(tx: Transaction, scope: Scope) -> None:
    _refresh(tx)
    while fresh := tx.fresh_stats:
        tx.fresh_stats = {}
        if tx.hidden_stat_givers:
            _show_hidden_givers(tx)
        outdated = [key for key, stats in fresh.items() if _is_outdated(tx, tx.rows[key], stats)]
        for key in sorted(outdated, key=lambda key: (tx.rows[key].handle, str(key))):
            _write(tx, key, fresh[key])
        # A maximum that has changed may change a stat in turn.
        _refresh(tx)
        tx.spend_steps(bool(tx.fresh_stats))


def _refresh(tx: Transaction) -> None:
    replaced, tx.replaced_rows = tx.replaced_rows, {}
    changes = 0
    for key, old in replaced.items() if replaced else ():
        changes |= _kind_of_change(tx, key, old, tx.rows.get(key))
    if changes == _ANYTHING or (changes and changes & _reads_in_this_game(tx)):
        derive(tx)


def _kind_of_change(tx: Transaction, key: Key, old: Row | None, new: Row | None) -> int:
    row = new or old
    if type(row) is Zone:
        return _ANYTHING if key == ACTORS else Reads.ENTITIES.value
    if type(row) is not Entity:
        return Reads.FLOW.value if type(row) in (Flow, Run) else 0
    definitions = tx.rules.definitions
    if type(old) is Entity and type(new) is Entity:
        was_reset = old.stats and not new.stats
        if not was_reset and replace(old, resources=new.resources, uses=new.uses, stats=new.stats) == new:
            return Reads.POOLS.value if old.resources != new.resources else 0
        if old.stats or key == TABLE or definitions[old.definition].bears_on_stats:
            return _ANYTHING
    # A status follows its card, and may give an aura only where that is public and in force.
    is_structural = row.actor or definitions[row.definition].bears_on_stats or CARD_STATUSES in tx.rows
    return _ANYTHING if is_structural else Reads.ENTITIES.value


def _reads_in_this_game(tx: Transaction) -> int:
    if tx.stat_reads is None:
        definitions, reads = tx.rules.definitions, 0
        tx.charge(len(tx.rows))
        for key in {row.definition for row in tx.rows.values() if type(row) is Entity}:
            reads |= definitions[key].stat_reads
        tx.stat_reads = reads
    return tx.stat_reads


def _is_outdated(tx: Transaction, row: Entity, stats: dict[str, Number]) -> bool:
    return stats != row.stats or bool(row.resources and _changes_of_maximums(tx, row, stats))


def _changes_of_maximums(tx: Transaction, row: Entity, stats: dict[str, Number]) -> list[Mutation]:
    tx.charge(SCAN_WORK * len(row.resources))
    batch = []
    for name, pool in row.resources.items():
        stat = tx.rules.resources[name].maximum_stat
        if stat in stats and (maximum := max(stats[stat], pool.minimum)) != pool.maximum:
            batch.append(Mutation("stat", name, "Maximum", "Set", maximum))
            if maximum > pool.maximum:
                batch.append(
                    Mutation("stat", name, "Current", "Add", normalize_number(maximum - pool.maximum))
                )
            elif pool.current > maximum:
                batch.append(Mutation("stat", name, "Current", "Set", maximum))
    return batch


def _write(tx: Transaction, key: Key, stats: dict[str, Number]) -> None:
    """An entity's first stats make no frames and raise no events."""
    row = tx.rows[key]
    batch = _changes_of_maximums(tx, row, stats)
    if not row.stats:
        first_pools, _ = apply_mutations(tx.rules.resources, row.resources, batch)
        tx.put(key, replace(row, stats=stats, resources=first_pools))
        return
    tx.put(key, replace(row, stats=stats))
    for name, value in stats.items():
        if (before := row.stats.get(name, 0)) != value:
            tx.charge(TARGET_WORK)
            frame: StatChanged = {"type": "stat.changed", "statId": name, "before": before, "after": value}
            tx.add_frame(frame, {"targetId": row}, row)
    if batch:
        records = pools.change_pools(tx, key, batch, "stat", {"self": key, "source": row.owner})
        defeats.check_thresholds(tx, key, records, row.owner)


def _show_hidden_givers(tx: Transaction) -> None:
    """A stat is as public as its unit, so what changes it has been used."""
    givers, tx.hidden_stat_givers = set(tx.hidden_stat_givers), ()
    for entity in sorted(givers, key=lambda one: (appearance_of(tx, one), tx.rows[one].handle)):
        show_used(tx, entity)


engine_block(UPDATE_STATS_BLOCK, _update)
