"""Verbs that change resources and statuses."""

from tiltyard_content.schema import effects as schema
from tiltyard_engine.compiler.context import CompileContext
from tiltyard_engine.compiler.effects.compilation import VerbAction, verb
from tiltyard_engine.compiler.formula import results, types
from tiltyard_engine.kernel.events import emit
from tiltyard_engine.kernel.queries import tags_of
from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.mechanics import pools, statuses
from tiltyard_engine.mechanics.calculation import Settlements, apply_settlements, calculate
from tiltyard_engine.model.frames import Mutation
from tiltyard_engine.model.references import Key
from tiltyard_engine.model.resources import field_of
from tiltyard_engine.model.rows import Scope
from tiltyard_engine.model.values import Number, normalize_number

# The frame's reason, the operation, and the events for the target and for the source.
_RESOURCE_VERBS: dict[type, tuple[str, str, str, str]] = {
    schema.Damage: ("damage", "Subtract", "damage.taken", "damage.dealt"),
    schema.Heal: ("heal", "Add", "healing.received", ""),
    schema.ModifyResource: ("modify_resource", "", "", ""),
}
EFFECT_TAGS = [f"effect.{reason}" for reason, *_ in _RESOURCE_VERBS.values()]


@verb(*_RESOURCE_VERBS, gives={"result": types.NUMBER})
def _change_resource(context: CompileContext, spec: schema.Amount) -> VerbAction:
    reason, operation, target_event, source_event = _RESOURCE_VERBS[type(spec)]
    field, is_signed = "Current", isinstance(spec, schema.ModifyResource)
    if isinstance(spec, schema.ModifyResource):
        field, operation = spec.field, spec.operation
    resource, label = spec.target_resource, context.label
    context.at("targetResource").refer("resource", resource)
    context.at("channel").refer("channel", spec.channel)
    amount = context.at("amount").formula(spec.amount)
    pipeline = context.compiler.rules.pipelines.get(spec.channel or "")
    own_tags = frozenset({f"effect.{reason}", f"resource.{resource}", *spec.tags})
    context.note_amount(
        [resource if is_signed else reason, *spec.tags], spec.amount, amount, pipeline, own_tags
    )

    def act(tx: Transaction, scope: Scope) -> Number | bool:
        target, source = scope["target"], scope["source"]
        if resource not in tx.rows[target].resources:
            return False
        has_listeners = target_event in tx.listeners or source_event in tx.listeners
        tags = own_tags | tags_of(tx, scope["self"]) if pipeline or has_listeners else own_tags
        value, calculation = amount(tx, scope), None
        settlements: Settlements = []
        if pipeline:
            calculation, settlements = calculate(tx, pipeline, value, tags, scope)
            value = calculation.value
            if settlements:
                apply_settlements(tx, settlements, scope)
        else:
            value = normalize_number(value)
        mutation = Mutation(label, resource, field, operation, value if is_signed else max(value, 0))
        records = pools.change_pools(tx, target, [mutation], reason, scope, calculation)
        result = normalize_number(abs(field_of(records[0].after, field) - field_of(records[0].before, field)))
        if has_listeners:
            absorbed = normalize_number(sum(spent.value for entity, spent in settlements if entity == target))
            event = {"resourceId": resource, "amount": result, "absorbed": absorbed, "tags": sorted(tags)}
            event |= {"source": source, "target": target, "cause": scope["self"]}
            emit(tx, target_event, tx.rows[target].owner, target, **event)
            emit(tx, source_event, source, scope["self"], **event)
        pools.check_thresholds(tx, target, records, source)
        return result

    return act


@verb(schema.ApplyStatus, gives={"result": types.REFERENCE})
def _apply_status(context: CompileContext, spec: schema.ApplyStatus) -> VerbAction:
    context.at("statusId").refer("status", spec.status_id)
    if context.variables["target"].kinds == types.IS_REFERENCE:
        context.compiler.rules.card_statuses.add(spec.status_id)
    stacks = context.at("stacks").formula(spec.stacks, results.COUNT)
    duration = context.at("duration").optional(spec.duration, results.COUNT)
    context.note_amount([spec.status_id, *spec.tags], spec.stacks, stacks)

    def act(tx: Transaction, scope: Scope) -> Key | bool:
        turns, count = duration(tx, scope) if duration else None, stacks(tx, scope)
        target, source = scope["target"], scope["source"]
        return statuses.apply(tx, target, spec.status_id, count, turns, source, scope["self"]) or False

    return act


@verb(schema.RemoveStatus)
def _remove_status(context: CompileContext, spec: schema.RemoveStatus) -> VerbAction:
    context.at("statusId").refer("status", spec.status_id)
    stacks = context.at("stacks").optional(spec.stacks, results.COUNT)

    def act(tx: Transaction, scope: Scope) -> None:
        target = scope["target"]
        left = stacks(tx, scope) if stacks else statuses.stacks_of(tx, target, spec.status_id)
        for status in statuses.copies_on(tx, target, spec.status_id):
            taken = max(0, min(left, tx.rows[status].stacks))
            statuses.reduce_status(tx, status, taken)
            left -= taken

    return act


@verb(schema.Dispel, gives={"result": types.NUMBER})
def _dispel(context: CompileContext, spec: schema.Dispel) -> VerbAction:
    context.at("statusTags").refer_each("tag", spec.status_tags)
    wanted = frozenset(spec.status_tags)
    count = context.at("count").optional(spec.count, results.COUNT)

    def act(tx: Transaction, scope: Scope) -> int:
        found = [
            status
            for status in statuses.statuses_on(tx, scope["target"])
            if tx.definition(status).status.dispellable and wanted <= tags_of(tx, status)
        ][: max(0, count(tx, scope)) if count else None]
        for status in found:
            statuses.reduce_status(tx, status, tx.rows[status].stacks)
        return len(found)

    return act
