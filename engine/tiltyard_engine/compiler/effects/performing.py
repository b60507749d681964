"""PERFORM: the effects of a card, an ability or a pending action, without playing it."""

from tiltyard_content.schema import effects as schema
from tiltyard_engine.battle.moves import bind_first_options
from tiltyard_engine.battle.resolution import BOUND, PERFORMED, aimed_at, bound_values
from tiltyard_engine.compiler.context import CompileContext
from tiltyard_engine.compiler.effects.compilation import Variables, VerbAction, source_variable, verb
from tiltyard_engine.compiler.formula import results
from tiltyard_engine.compiler.ids import id_formula
from tiltyard_engine.kernel.queries import has_left, row_of
from tiltyard_engine.kernel.recording import NamedEntities
from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.mechanics import zones
from tiltyard_engine.model.errors import ContentFault
from tiltyard_engine.model.references import Key, Ref
from tiltyard_engine.model.rows import ACTION, Scope, replace
from tiltyard_engine.model.rules import Action, definition_key
from tiltyard_engine.model.state import ENTITY_COUNTER

# What the verb's `targets` gave.
_AIM = "$aim"


def _variables(context: CompileContext, spec: schema.Perform) -> Variables:
    source = source_variable(context, spec)
    targets = context.at("targets").optional(spec.targets, results.ENTITIES)
    return lambda tx, scope: (
        (source(tx, scope) if source else {}) | ({_AIM: targets(tx, scope)} if targets else {})
    )


@verb(
    schema.Perform,
    targets_source_by_default=lambda spec: spec.id is not None,
    targets=results.ITEMS,
    variables=_variables,
)
def _perform(context: CompileContext, spec: schema.Perform) -> VerbAction:
    definition = id_formula(context.at("id"), "card or ability", spec.id)

    def act(tx: Transaction, scope: Scope) -> bool:
        id = definition(tx, scope) if definition else spec.id
        found = _of_definition(tx, scope, id) if id else _of_target(tx, scope)
        if found is None:
            return False
        action, entity, bound = found
        inner = {"self": entity, "source": scope["source"], "target": scope["source"], "paid": {}, **bound}
        if not bind_first_options(tx, action, inner):
            return False
        inner = aimed_at(inner, scope[_AIM] if spec.targets is not None else inner.get("targets", []))
        _add_frame(tx, action, inner)
        tx.schedule(action.block, inner | {PERFORMED: True})
        return True

    return act


def _of_definition(tx: Transaction, scope: Scope, id: str) -> tuple[Action, Key, Scope]:
    """Its effects need a `self`, so it gets an entity that is in no zone, as public as the performer."""
    actions = tx.rules.actions
    action = actions.get(definition_key("card", id)) or actions[definition_key("ability", id)]
    seen_by, entity = tx.rows[scope["self"]].seen_by, Ref.numbered(tx.take_numbers(ENTITY_COUNTER, 1)[0])
    (handle,) = zones.new_handles(tx, seen_by, 1)
    tx.put(
        entity,
        replace(zones.new_entity(tx, action.key), owner=scope["source"], seen_by=seen_by, handle=handle),
    )
    tx.destroyed.append(entity)
    return action, entity, {}


def _of_target(tx: Transaction, scope: Scope) -> tuple[Action, Key, Scope] | None:
    """The action, its entity, and what was picked and paid for it."""
    entity, event = scope["target"], scope.get("event", {})
    if entity == "" or has_left(tx, entity):
        return None
    if pending := row_of(tx, entity).pending:
        action, card = tx.rules.actions[pending.action], pending.scope["self"]
        return None if tx.is_gone(card) else (action, card, bound_values(action, pending.scope))
    if event.get("entity") == entity and ACTION in event:
        return tx.rules.actions[event[ACTION]], entity, event[BOUND]
    if tx.definition(entity).kind not in ("card", "ability"):
        raise ContentFault("PERFORM of something that is not a card, an ability or a pending action")
    # An ability with no effects has no action.
    own = tx.rules.actions.get(tx.rows[entity].definition)
    return (own, entity, {}) if own else None


def _add_frame(tx: Transaction, action: Action, scope: Scope) -> None:
    row = tx.rows[scope["self"]]
    named: NamedEntities = {
        "targetIds": [tx.rows[target] for target in scope["targets"] if target in tx.rows]
    }
    if row.zone and not row.actor:
        named["entityId"] = row
    tx.add_frame(
        {"type": "action.performed", "actorId": scope["source"], "definitionId": action.id}, named, row
    )
