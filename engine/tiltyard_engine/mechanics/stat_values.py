"""Works out every entity's stats from its formulas and the influences on them. Nothing is changed."""

from collections.abc import Iterable
from typing import Any, cast

from tiltyard_engine.kernel.queries import bearer_of, is_benched, is_suppressed, tags_of
from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.mechanics.calculation import run_buckets
from tiltyard_engine.model.budget import SCAN_WORK, STEP_WORK
from tiltyard_engine.model.errors import UnknownToViewer
from tiltyard_engine.model.observer import StatInput
from tiltyard_engine.model.references import Key, Ref
from tiltyard_engine.model.rows import Entity, Row, Zone
from tiltyard_engine.model.rules import Mode, Pipeline, Reads, StatFormula, StatInfluence
from tiltyard_engine.model.state import ACTORS, CARD_STATUSES, EVERYONE, State, commander_of
from tiltyard_engine.model.values import Number, normalize_number
from tiltyard_engine.visibility.audiences import can_see, is_concealed, is_shown_when_used

StatValues = dict[Key, dict[str, Number]]


def derive(tx: Transaction) -> None:
    """Fill `tx.fresh_stats`, from which a stat's formula reads the stats before it."""
    definitions, subjects, holders = tx.rules.definitions, {}, []
    tx.charge(2 * len(tx.rows))
    reads = 0
    for key, row in tx.rows.items():
        if type(row) is Entity and row.zone:
            definition = definitions[row.definition]
            if definition.bears_on_stats or row.stats:
                reads |= definition.stat_reads
                if definition.stats or row.stats:
                    subjects[key] = definition
                if definition.stat_influences and not is_suppressed(tx, key):
                    holders.append((key, definition))
    tx.stat_reads = reads
    values = tx.fresh_stats = {key: {} for key in subjects}
    for stat, pipeline in tx.rules.stats.items():
        tx.charge(SCAN_WORK * (len(subjects) + len(holders)))
        inputs: dict[Key, list[StatInput]] = {}
        for holder, definition in holders:
            for influence in definition.stat_influences.get(stat, ()):
                for target in _affected(tx, holder, influence):
                    if target not in subjects or stat not in subjects[target].stats:
                        continue
                    if (value := _contribution(tx, holder, influence, target)) is not None:
                        one = -influence.spec.priority, definition.key, value, influence.bucket
                        inputs.setdefault(target, []).append(one)
        for key, definition in subjects.items():
            if formula := definition.stats.get(stat):
                base = _evaluate(tx, formula, key, key) or 0 if formula.constant is None else formula.constant
                is_plain = key not in inputs and type(base) is int and not pipeline.has_bounds
                values[key][stat] = base if is_plain else _calculate(tx, pipeline, base, inputs.get(key, []))
        if tx.rules.observer:
            tx.rules.observer.stat_derived(stat, inputs)


def _calculate(tx: Transaction, pipeline: Pipeline, base: Number, inputs: list[StatInput]) -> Number:
    tx.charge(STEP_WORK * (len(pipeline.buckets) + len(inputs)))
    by_bucket: dict[str, list[Number]] = {}
    # Sorted, since the order of the rows is not part of a state.
    for _, _, value, bucket in sorted(inputs):
        by_bucket.setdefault(bucket, []).append(value)
    return run_buckets(pipeline, normalize_number(base), by_bucket)


def _affected(tx: Transaction, holder: Key, influence: StatInfluence) -> Iterable[Key]:
    row = tx.rows[holder]
    if influence.affects:
        if not _gives_aura(tx, row):
            return ()
        return dict.fromkeys(_evaluate(tx, influence.affects, holder, holder) or ())
    kind = tx.definition(holder).kind
    if kind == "status":
        return bearer_of(row), holder
    is_worn = kind in ("relic", "ability") and row.zone.partition("/")[2] in tx.mode.active_zones
    return (row.owner, holder) if is_worn and _counts_for_owner(tx, row) else (holder,)


def _gives_aura(tx: Transaction, row: Entity) -> bool:
    owner, carrier = tx.rows[row.owner].actor, tx.rows[row.bearer] if row.bearer else row
    if (owner and (not owner.alive or is_benched(owner))) or not _is_or_will_be_public(tx, carrier):
        return False
    return carrier.handle == row.owner or carrier.zone.partition("/")[2] in tx.mode.active_zones


def _counts_for_owner(tx: Transaction, row: Entity) -> bool:
    return row.seen_by == tx.rows[row.owner].seen_by or _is_or_will_be_public(tx, row)


def _is_or_will_be_public(tx: Transaction, row: Entity) -> bool:
    """A hidden ability or relic is shown once it changes a stat of a unit that everyone sees."""
    holder, _, zone = row.zone.partition("/")
    return row.seen_by == EVERYONE or (
        is_shown_when_used(tx.mode, tx.rows, holder, zone) and tx.rows[holder].seen_by == EVERYONE
    )


def _contribution(tx: Transaction, holder: Key, influence: StatInfluence, target: Key) -> Number | None:
    spec = influence.spec
    tx.charge(STEP_WORK + len(spec.required_tags) + len(spec.excluded_tags))
    if spec.required_tags or spec.excluded_tags:
        tags = tags_of(tx, target)
        if not (tags.issuperset(spec.required_tags) and tags.isdisjoint(spec.excluded_tags)):
            return None
    if influence.condition and not _evaluate(tx, influence.condition, holder, target):
        return None
    value = influence.value.constant
    if value is None:
        value = _evaluate(tx, influence.value, holder, target)
    return None if value is None else normalize_number(value)


def _evaluate(tx: Transaction, formula: StatFormula, holder: Key, target: Key) -> Any:
    """None if it reads what the target's viewers cannot see. `check` refuses the cases that it can tell."""
    rows = tx.rows
    scope = {"self": holder, "source": rows[holder].owner, "target": target}
    if not formula.reads & Reads.ENTITIES:
        return formula.run(tx, scope)
    tx.rows = cast(State, _VisibleRows(rows, tx.mode, holder, target))
    try:
        return formula.run(tx, scope)
    except UnknownToViewer:
        return None
    finally:
        tx.rows = rows


class _VisibleRows:
    """The rows as whoever sees `target` knows them. Reading another raises `UnknownToViewer`."""

    hidden_units = frozenset[Key]()

    def __init__(self, rows: State, mode: Mode, holder: Key, target: Key) -> None:
        self._rows, self._mode, self._own = rows, mode, (holder, target)
        self._viewer = rows[target].seen_by or EVERYONE

    def __contains__(self, key: Key) -> bool:
        return key in self._rows

    def __getitem__(self, key: Key) -> Row:
        row: Row = self._rows[key]
        if type(row) is Entity:
            if not (can_see(self._viewer, row.seen_by) or key in self._own or row.bearer in self._own):
                raise UnknownToViewer("hidden")
        elif type(row) is Zone and key != CARD_STATUSES:
            return self._known_zone(str(key), row)
        return row

    def get(self, key: Key) -> Row | None:
        if key in self._rows:
            return self[key]
        if type(key) is Ref:
            # A viewer cannot tell a card that is gone from a hidden one.
            raise UnknownToViewer("hidden")
        return None

    def _known_zone(self, key: str, zone: Zone) -> Zone:
        rows, (holder, _, zone_id) = self._rows, key.partition("/")
        if key == ACTORS:
            return Zone(tuple([actor for actor in zone.members if rows[actor].seen_by == EVERYONE]))
        if self._mode.spec.hides_units and is_concealed(self._mode, rows, holder, zone_id):
            if commander_of(rows, holder) != self._viewer:
                raise UnknownToViewer("hidden")
        elif self._mode.zones[zone_id].others == "Set":
            return Zone(tuple(sorted(zone.members, key=lambda card: rows[card].handle)))
        return zone
