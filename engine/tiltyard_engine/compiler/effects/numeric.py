"""Verbs that change resources and statuses."""

from tiltyard_content.schema import effects as schema
from tiltyard_engine.compiler.context import CompileContext
from tiltyard_engine.compiler.effects.compilation import (
    RESOURCE_ID,
    STATUS_ID,
    Variables,
    VerbAction,
    as_attempt,
    source_variable,
    verb,
)
from tiltyard_engine.compiler.formula import results, types
from tiltyard_engine.compiler.ids import id_formula
from tiltyard_engine.kernel import attempts
from tiltyard_engine.kernel.events import emit
from tiltyard_engine.kernel.queries import is_present, tags_of
from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.mechanics import defeats, pools, statuses
from tiltyard_engine.mechanics.calculation import Settlements, apply_settlements, calculate
from tiltyard_engine.mechanics.revealing import show_contributors
from tiltyard_engine.model.errors import ContentFault
from tiltyard_engine.model.references import Key
from tiltyard_engine.model.resources import field_of
from tiltyard_engine.model.rows import Attempt, Calculation, Mutation, Scope, replace
from tiltyard_engine.model.rules import before_key, definition_key
from tiltyard_engine.model.values import Number, normalize_number
from tiltyard_protocol.patch import Json

# The frame's reason, the operation, and the events for the target and for the source.
_RESOURCE_VERBS: dict[type, tuple[str, str, str, str]] = {
    schema.Damage: ("damage", "Subtract", "damage.taken", "damage.dealt"),
    schema.Heal: ("heal", "Add", "healing.received", ""),
    schema.ModifyResource: ("modify_resource", "", "", ""),
}
_BEFORE_STATUS = before_key("status.applied")
# In that event: the status has no duration, which its rules read as 0.
_ENDLESS = "$endless"
EFFECT_TAGS = [f"effect.{reason}" for reason, *_ in _RESOURCE_VERBS.values()]


def _source(context: CompileContext, spec: schema.Amount) -> Variables | None:
    return source_variable(context, spec) if isinstance(spec, schema.CreditedAmount) else None


@verb(*_RESOURCE_VERBS, gives={"result": types.NUMBER}, variables=_source)
def _change_resource(context: CompileContext, spec: schema.Amount) -> VerbAction:
    reason, operation, target_event, source_event = _RESOURCE_VERBS[type(spec)]
    field, is_signed = "Current", isinstance(spec, schema.ModifyResource)
    if isinstance(spec, schema.ModifyResource):
        field, operation = spec.field, spec.operation
    label, early_event = context.label, before_key(target_event)
    resource_formula = id_formula(context.at("targetResource"), "resource", spec.target_resource)
    fixed = "" if resource_formula else spec.target_resource
    context.at("channel").refer("channel", spec.channel)
    amount = context.at("amount").formula(spec.amount)
    pipeline = context.compiler.rules.pipelines.get(spec.channel or "")
    own_tags = frozenset([f"effect.{reason}", *spec.tags, *([f"resource.{fixed}"] if fixed else [])])
    names = [fixed if is_signed else reason, *spec.tags]
    context.note_amount(names, spec.amount, amount, pipeline, own_tags, resource_formula)

    def with_resource_tag(scope: Scope) -> frozenset[str]:
        return own_tags | {f"resource.{scope[RESOURCE_ID]}"}

    def work_out(tx: Transaction, scope: Scope) -> tuple[Number, Calculation | None, Settlements]:
        value, calculation = amount(tx, scope), None
        settlements: Settlements = []
        if pipeline:
            tags = (own_tags if fixed else with_resource_tag(scope)) | tags_of(tx, scope["self"])
            calculation, settlements = calculate(tx, pipeline, value, tags, scope)
        value = calculation.value if calculation else normalize_number(value)
        return value if is_signed or value > 0 else 0, calculation, settlements

    def event_fields(tx: Transaction, scope: Scope, value: Number, settlements: Settlements) -> Json:
        target, resource = scope["target"], fixed or scope[RESOURCE_ID]
        tags = (own_tags if fixed else with_resource_tag(scope)) | tags_of(tx, scope["self"])
        absorbed = normalize_number(sum(spent.value for entity, spent in settlements if entity == target))
        event = {"resourceId": resource, "amount": value, "absorbed": absorbed, "tags": sorted(tags)}
        return event | {"source": scope["source"], "target": target, "cause": scope["self"]}

    def apply(
        tx: Transaction,
        scope: Scope,
        value: Number,
        calculation: Calculation | None,
        settlements: Settlements,
    ) -> Number:
        target, source = scope["target"], scope["source"]
        if calculation and tx.mode.spec.hides_units:
            calculation = show_contributors(tx, calculation)
        if settlements:
            apply_settlements(tx, settlements, scope)
        mutation = Mutation(label, fixed or scope[RESOURCE_ID], field, operation, value)
        records = pools.change_pools(tx, target, [mutation], reason, scope, calculation)
        result = normalize_number(abs(field_of(records[0].after, field) - field_of(records[0].before, field)))
        if target_event in tx.listeners or source_event in tx.listeners:
            event = event_fields(tx, scope, result, settlements)
            emit(tx, target_event, tx.rows[target].owner, target, **event)
            emit(tx, source_event, source, scope["self"], **event)
        defeats.check_thresholds(tx, target, records, source)
        return result

    def can_apply(tx: Transaction, scope: Scope) -> bool:
        target = scope["target"]
        return is_present(tx, target) and (fixed or scope[RESOURCE_ID]) in tx.rows[target].resources

    def prepare(tx: Transaction, attempt: Attempt) -> Attempt | None:
        scope, target = attempt.scope, attempt.scope["target"]
        if not can_apply(tx, scope):
            return None
        value, calculation, settlements = work_out(tx, scope)
        about = {"name": target_event, "actor": tx.rows[target].owner, "entity": target}
        event = about | event_fields(tx, scope, value, settlements)
        return Attempt(attempt.handler, scope, event, calculation, tuple(settlements))

    def finish(tx: Transaction, attempt: Attempt) -> Number | bool:
        value, settlements = max(attempt.event["amount"], 0), list(attempt.settlements)
        return can_apply(tx, attempt.scope) and apply(
            tx, attempt.scope, value, attempt.calculation, settlements
        )

    variables = () if fixed else (RESOURCE_ID,)
    handler = as_attempt(context, spec, finish, prepare, target_event, variables) if target_event else ""

    def act(tx: Transaction, scope: Scope) -> Number | bool:
        row, resource = tx.rows[scope["target"]], fixed
        if resource_formula:
            resource = resource_formula(tx, scope)
            scope = scope | {RESOURCE_ID: resource}
        if resource not in row.resources:
            return False
        if field == "Maximum" and tx.rules.resources[resource].maximum_stat in row.stats:
            # A formula's result may be a secret.
            named = repr(fixed) if fixed else "a resource"
            raise ContentFault(f"a change to the maximum of {named}, which is a stat; use an influence")
        if early_event in tx.listeners:
            attempts.start(tx, handler, dict(scope))
            return False
        return apply(tx, scope, *work_out(tx, scope))

    return act


@verb(schema.ApplyStatus, gives={"result": types.REFERENCE})
def _apply_status(context: CompileContext, spec: schema.ApplyStatus) -> VerbAction:
    status_formula = id_formula(context.at("statusId"), "status", spec.status_id)
    fixed = "" if status_formula else spec.status_id
    context.declare("attribute", spec.attributes)
    if fixed and context.variables["target"].kinds == types.IS_REFERENCE:
        context.compiler.rules.card_statuses.add(fixed)
    stacks = context.at("stacks").formula(spec.stacks, results.COUNT)
    duration = context.at("duration").optional(spec.duration, results.COUNT)
    attributes = context.at("attributes").formulas(spec.attributes, results.STORABLE)
    context.note_amount([fixed, *spec.tags], spec.stacks, stacks)

    def apply(tx: Transaction, scope: Scope, turns: int | None, count: int) -> Key | bool:
        own = {name: formula(tx, scope) for name, formula in attributes} if attributes else None
        target, source, status_id = scope["target"], scope["source"], fixed or scope[STATUS_ID]
        return statuses.apply(tx, target, status_id, count, turns, source, scope["self"], own) or False

    def prepare(tx: Transaction, attempt: Attempt) -> Attempt | None:
        scope, status_id = attempt.scope, fixed or attempt.scope[STATUS_ID]
        status = tx.rules.definitions[definition_key("status", status_id)]
        if not is_present(tx, scope["target"]):
            return None
        if attempt.event:
            # It has a new target, and keeps what earlier rules have amended.
            turns, count = _duration_in(attempt.event), attempt.event["stacks"]
        else:
            turns, count = duration(tx, scope) if duration else status.status.duration, stacks(tx, scope)
        if not statuses.would_apply(tx, scope["target"], status_id, count, turns):
            return None
        bearer = statuses.bearer_for(tx, scope["target"])
        event: Json = {"name": "status.applied", "actor": tx.rows[bearer].owner, "entity": bearer}
        event |= {"statusId": status_id, "stacks": count, "duration": turns or 0, "source": scope["source"]}
        return replace(
            attempt, event=event | {"target": bearer, "tags": sorted(status.tags), _ENDLESS: turns is None}
        )

    def finish(tx: Transaction, attempt: Attempt) -> Key | bool:
        scope, event = attempt.scope, attempt.event
        return is_present(tx, scope["target"]) and apply(tx, scope, _duration_in(event), event["stacks"])

    handler = as_attempt(context, spec, finish, prepare, "status.applied", () if fixed else (STATUS_ID,))

    def act(tx: Transaction, scope: Scope) -> Key | bool:
        if status_formula:
            scope = scope | {STATUS_ID: status_formula(tx, scope)}
        if _BEFORE_STATUS in tx.listeners:
            attempts.start(tx, handler, dict(scope))
            return False
        return apply(tx, scope, duration(tx, scope) if duration else None, stacks(tx, scope))

    return act


def _duration_in(event: Json) -> int | None:
    return None if event[_ENDLESS] and not event["duration"] else int(event["duration"])


@verb(schema.RemoveStatus)
def _remove_status(context: CompileContext, spec: schema.RemoveStatus) -> VerbAction:
    status_formula = id_formula(context.at("statusId"), "status", spec.status_id)
    stacks = context.at("stacks").optional(spec.stacks, results.COUNT)

    def act(tx: Transaction, scope: Scope) -> None:
        target, status_id = scope["target"], status_formula(tx, scope) if status_formula else spec.status_id
        left = stacks(tx, scope) if stacks else statuses.stacks_of(tx, target, status_id)
        for status in statuses.copies_on(tx, target, status_id):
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
