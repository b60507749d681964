"""Verbs that change resources and statuses."""

from tiltyard_content.schema import effects as schema
from tiltyard_engine.compiler.context import Site
from tiltyard_engine.compiler.effects.compilation import Act, verb
from tiltyard_engine.compiler.formula import results, types
from tiltyard_engine.kernel.events import emit
from tiltyard_engine.kernel.queries import tags_of
from tiltyard_engine.kernel.transaction import Game
from tiltyard_engine.mechanics import pools, statuses
from tiltyard_engine.mechanics.calculation import Settlements, calculate, settle
from tiltyard_engine.model.references import Key
from tiltyard_engine.model.resources import field_of
from tiltyard_engine.model.state import Mutation, Scope
from tiltyard_engine.model.values import Number, stored

# The frame's reason, the operation, and the events for the target and for the source.
_FORMS: dict[type, tuple[str, str, str, str]] = {
    schema.Damage: ("damage", "Subtract", "damage.taken", "damage.dealt"),
    schema.Heal: ("heal", "Add", "healing.received", ""),
    schema.ModifyResource: ("modify_resource", "", "", ""),
}
EFFECT_TAGS = [f"effect.{reason}" for reason, *_ in _FORMS.values()]


@verb(*_FORMS, gives={"result": types.NUMBER})
def _change_resource(site: Site, spec: schema.Amount) -> Act:
    reason, operation, target_event, source_event = _FORMS[type(spec)]
    field, is_signed = "Current", isinstance(spec, schema.ModifyResource)
    if isinstance(spec, schema.ModifyResource):
        field, operation = spec.field, spec.operation
    resource, label = spec.target_resource, site.label
    site.at("targetResource").refer("resource", resource)
    site.at("channel").refer("channel", spec.channel)
    amount = site.at("amount").formula(spec.amount)
    pipeline = site.compiler.rules.pipelines.get(spec.channel or "")
    own_tags = frozenset({f"effect.{reason}", f"resource.{resource}", *spec.tags})

    def act(game: Game, scope: Scope) -> Number | bool:
        target, source = scope["target"], scope["source"]
        if resource not in game.rows[target].resources:
            return False
        is_heard = target_event in game.listeners or source_event in game.listeners
        tags = own_tags | tags_of(game, scope["self"]) if pipeline or is_heard else own_tags
        value, calculation = amount(game, scope), None
        settlements: Settlements = []
        if pipeline:
            calculation, settlements = calculate(game, pipeline, value, tags, scope)
            value = calculation.value
            if settlements:
                settle(game, settlements, scope)
        else:
            value = stored(value)
        mutation = Mutation(label, resource, field, operation, value if is_signed else max(value, 0))
        records = pools.change(game, target, [mutation], reason, scope, calculation)
        result = stored(abs(field_of(records[0].after, field) - field_of(records[0].before, field)))
        if is_heard:
            absorbed = stored(sum(spent.value for entity, spent in settlements if entity == target))
            event = {"resourceId": resource, "amount": result, "absorbed": absorbed, "tags": sorted(tags)}
            event |= {"source": source, "target": target, "cause": scope["self"]}
            emit(game, target_event, game.rows[target].owner, target, **event)
            emit(game, source_event, source, scope["self"], **event)
        pools.check_thresholds(game, target, records, source)
        return result

    return act


@verb(schema.ApplyStatus, gives={"result": types.REFERENCE})
def _apply_status(site: Site, spec: schema.ApplyStatus) -> Act:
    site.at("statusId").refer("status", spec.status_id)
    stacks = site.at("stacks").formula(spec.stacks, results.COUNT)
    duration = site.at("duration").optional(spec.duration, results.COUNT)

    def act(game: Game, scope: Scope) -> Key | bool:
        turns, count = duration(game, scope) if duration else None, stacks(game, scope)
        return statuses.apply(game, scope["target"], spec.status_id, count, turns, scope["source"]) or False

    return act


@verb(schema.RemoveStatus)
def _remove_status(site: Site, spec: schema.RemoveStatus) -> Act:
    site.at("statusId").refer("status", spec.status_id)
    stacks = site.at("stacks").optional(spec.stacks, results.COUNT)

    def act(game: Game, scope: Scope) -> None:
        target = scope["target"]
        left = stacks(game, scope) if stacks else statuses.stacks_of(game, target, spec.status_id)
        for status in statuses.held(game, target, spec.status_id):
            taken = max(0, min(left, game.rows[status].stacks))
            statuses.weaken(game, status, taken)
            left -= taken

    return act


@verb(schema.Dispel, gives={"result": types.NUMBER})
def _dispel(site: Site, spec: schema.Dispel) -> Act:
    site.at("statusTags").refer_each("tag", spec.status_tags)
    wanted = frozenset(spec.status_tags)
    count = site.at("count").optional(spec.count, results.COUNT)

    def act(game: Game, scope: Scope) -> int:
        found = [
            status
            for status in statuses.borne_by(game, scope["target"])
            if game.definition(status).spec.dispellable and wanted <= tags_of(game, status)
        ][: max(0, count(game, scope)) if count else None]
        for status in found:
            statuses.weaken(game, status, game.rows[status].stacks)
        return len(found)

    return act
