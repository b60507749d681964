"""Verbs that make, move, alter and destroy cards and other entities."""

from tiltyard_content.schema import effects as schema
from tiltyard_engine.campaign import offers
from tiltyard_engine.compiler.context import CompileContext
from tiltyard_engine.compiler.effects.compilation import (
    HELD,
    VerbAction,
    VerbActionOnAll,
    as_attempt,
    scope_for_target,
    verb,
)
from tiltyard_engine.compiler.effects.units import compile_unit_changes
from tiltyard_engine.compiler.formula import results, types
from tiltyard_engine.compiler.ids import id_formula, side_formula
from tiltyard_engine.kernel import attempts
from tiltyard_engine.kernel.events import emit
from tiltyard_engine.kernel.queries import actor_of, is_present, tags_of
from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.mechanics import (
    actors,
    defeats,
    drawing,
    moving,
    revealing,
    stats,
    statuses,
    units,
    zones,
)
from tiltyard_engine.model.budget import STEP_WORK
from tiltyard_engine.model.errors import ContentFault, UnknownId
from tiltyard_engine.model.references import Key
from tiltyard_engine.model.rows import Attempt, Entity, Scope, replace
from tiltyard_engine.model.rules import OPEN_ZONE, Definition, definition_key
from tiltyard_engine.model.state import EVERYONE, TABLE, commander_of

_MOVABLE = ("card", "relic", "ability")
_TRANSFORMABLE = (*_MOVABLE, "status", "actor", "encounter")
_GIVES_ENTITIES = {"result": types.list_of(types.REFERENCE)}


def _actor(tx: Transaction, scope: Scope) -> str:
    """Only actors and the table have zones, so any other target stands for its owner."""
    return str(tx.rows[scope["target"]].owner)


@verb(schema.Draw, targets_source_by_default=True, gives=_GIVES_ENTITIES)
def _draw(context: CompileContext, spec: schema.Draw) -> VerbAction:
    amount = context.at("amount").formula(spec.amount, results.COUNT)
    context.note_amount(["draw", *spec.tags], spec.amount, amount)

    def hand_of(tx: Transaction, scope: Scope) -> list[Key]:
        return list(zones.contents(tx, _actor(tx, scope), tx.mode.spec.cards.hand))

    def drawn_since(tx: Transaction, attempt: Attempt) -> list[Key] | bool:
        held = set(attempt.scope[HELD])
        drawn = [card for card in hand_of(tx, attempt.scope) if card not in held]
        return drawn if drawn or attempts.CANCELLED not in attempt.scope else False

    handler = as_attempt(context, spec, drawn_since, variables=(HELD,))

    def act(tx: Transaction, scope: Scope) -> list[Key] | bool:
        actor, count = _actor(tx, scope), amount(tx, scope)
        if not (spec.children and drawing.can_be_interrupted(tx)):
            return drawing.draw(tx, actor, count)
        follow_up = {**scope, HELD: hand_of(tx, scope), attempts.FOLLOWS: actor}
        drawing.draw(tx, actor, count)
        attempts.start(tx, handler, follow_up)
        return False

    return act


@verb(schema.Discard, schema.Exhaust, all_at_once=True, targets=results.REFERENCES)
def _discard_or_exhaust(context: CompileContext, spec: schema.Discard | schema.Exhaust) -> VerbActionOnAll:
    discards = isinstance(spec, schema.Discard)

    def act(tx: Transaction, scope: Scope, cards: list[Key]) -> None:
        flow = tx.mode.spec.cards
        zone = flow.discard if discards else flow.exhaust
        for owner, owned in _by_owner(tx, scope, cards).items():
            moving.move(tx, owned, owner, zone, event="card.discarded" if discards else "card.exhausted")

    return act


@verb(schema.Move, all_at_once=True, targets=results.REFERENCES)
def _move(context: CompileContext, spec: schema.Move) -> VerbActionOnAll:
    zone_formula = id_formula(context.at("zone"), OPEN_ZONE, spec.zone)
    # It runs once for all the cards, so its `target` is not one of them.
    holder = (
        context.with_variables({"target": types.ANY}).at("holder").optional(spec.holder, results.ENTITIES)
    )

    def move(tx: Transaction, scope: Scope, entities: list[Key], zone: str = spec.zone) -> None:
        for owner, owned in _by_owner(tx, scope, entities).items():
            for receiver in holder(tx, scope)[:1] if holder else [owner]:
                moving.move(tx, owned, tx.rows[receiver].owner, zone, spec.placement)

    if zone_formula is None:
        return move

    def move_each_to_its_zone(tx: Transaction, scope: Scope, entities: list[Key]) -> None:
        by_zone: dict[str, list[Key]] = {}
        for entity in entities:
            by_zone.setdefault(zone_formula(tx, scope_for_target(scope, entity, spec.name)), []).append(
                entity
            )
        for zone, going in by_zone.items():
            move(tx, scope, going, zone)

    return move_each_to_its_zone


def _by_owner(tx: Transaction, scope: Scope, entities: list[Key]) -> dict[str, list[Key]]:
    """Group cards by their owner. A card in a shared zone counts as the source's."""
    groups: dict[str, list[Key]] = {}
    for entity in dict.fromkeys(entities):
        row = tx.rows[entity]
        if row.pending or tx.definition(entity).kind not in _MOVABLE:
            raise ContentFault("a move of something that is not a card; is `target` missing?")
        groups.setdefault(scope["source"] if row.owner == TABLE else row.owner, []).append(entity)
    return groups


@verb(schema.Shuffle, targets_source_by_default=True)
def _shuffle(context: CompileContext, spec: schema.Shuffle) -> VerbAction:
    zone = id_formula(context.at("zone"), OPEN_ZONE, spec.zone)
    return lambda tx, scope: zones.shuffle(tx, _actor(tx, scope), zone(tx, scope) if zone else spec.zone)


@verb(schema.Create, targets_source_by_default=True, gives=_GIVES_ENTITIES)
def _create(context: CompileContext, spec: schema.Create) -> VerbAction:
    kind = spec.kind.lower()
    if [spec.id, spec.one_of, spec.copy_of].count(None) != 2:
        context.fault("CREATE takes exactly one of id, oneOf and copyOf")
    definition = id_formula(context.at("id"), kind, spec.id)
    zone = id_formula(context.at("zone"), OPEN_ZONE, spec.zone)
    context.declare("attribute", spec.attributes)
    one_of = context.at("oneOf").optional(spec.one_of, results.TEXTS)
    context.at("oneOf").refer_to_listed(kind, spec.one_of)
    copy_of = context.at("copyOf").optional(spec.copy_of, results.REFERENCES)
    count = context.at("count").formula(spec.count, results.COUNT)
    attributes = context.at("attributes").formulas(spec.attributes, results.STORABLE)

    def models(tx: Transaction, scope: Scope, wanted: int) -> list[Entity]:
        if copy_of:
            originals = [tx.rows[entity] for entity in copy_of(tx, scope)]
            if any(
                row.pending or tx.rules.definitions[row.definition].kind not in _MOVABLE for row in originals
            ):
                raise ContentFault("a copy of something that is not a card, a relic or an ability")
            tx.spend_steps(len(originals) * wanted)
            return [replace(row, uses={}) for row in originals] * wanted
        if one_of:
            ids = tx.sample(spec.stream, one_of(tx, scope), wanted)
        else:
            ids = [definition(tx, scope) if definition else spec.id] * wanted
        return [zones.new_entity(tx, _definition(tx, kind, id).key) for id in ids]

    def act(tx: Transaction, scope: Scope) -> list[Key]:
        wanted = max(0, count(tx, scope))
        tx.spend_steps(wanted)
        lasting = spec.lifetime == "Run" if spec.lifetime else not tx.in_battle
        own = {name: formula(tx, scope) for name, formula in attributes}
        unplaced = []
        for row in models(tx, scope, wanted):
            tx.charge(STEP_WORK + len(row.attributes) + len(own))
            unplaced.append(replace(row, attributes=row.attributes | own, lasts_the_run=lasting))
        return zones.give(
            tx, unplaced, _actor(tx, scope), zone(tx, scope) if zone else spec.zone, spec.placement
        )

    return act


def _definition(tx: Transaction, kind: str, id: object) -> Definition:
    definition = tx.rules.definitions.get(definition_key(kind, str(id)))
    if definition is None:
        raise UnknownId(kind, id, tx.rules.names.get(kind, ()))
    return definition


@verb(schema.Alter)
def _alter(context: CompileContext, spec: schema.Alter) -> VerbAction:
    context.declare("attribute", spec.attributes)
    context.declare("tag", spec.add_tags)
    new_side = side_formula(context.at("sideId"), spec.side_id)
    context.at("removeTags").refer_each("tag", spec.remove_tags)
    attributes = context.at("attributes").formulas(spec.attributes, results.STORABLE)
    upgrade = context.at("upgrade").optional(spec.upgrade, results.COUNT)
    become = context.at("become").optional(spec.become, results.TEXT)
    coordinates = {
        name: source for name, source in [("row", spec.row), ("column", spec.column)] if source is not None
    }
    place = context.formulas(coordinates, results.COUNT)
    alter_unit = compile_unit_changes(context, spec)

    def with_new_definition(tx: Transaction, scope: Scope, row: Entity) -> Entity:
        definition = tx.rules.definitions[row.definition]
        if (become or spec.reset) and (row.pending or definition.kind not in _TRANSFORMABLE):
            field = "become" if become else "reset"
            raise ContentFault(f"`{field}` on something that is not a card, a status, an actor or the like")
        if become:
            definition = _definition(tx, definition.kind, become(tx, scope))
            row = replace(row, definition=definition.key, resources=definition.pools | row.resources)
            if row.stacks:
                row = replace(row, stacks=min(row.stacks, definition.status.max_stacks))
            if row.actor and spec.reset:
                row = replace(row, actor=replace(row.actor, card=""))
        if upgrade:
            level = max(0, min(definition.upgrade + upgrade(tx, scope), definition.highest_upgrade))
            row = replace(row, definition=definition_key(definition.kind, definition.id, level))
        return row

    def act(tx: Transaction, scope: Scope) -> None:
        entity = scope["target"]
        row = tx.rows[entity]
        given = {name: formula(tx, scope) for name, formula in attributes}
        if given and not offers.has_valid_counts(tx.definition(entity).kind, row.attributes | given):
            raise ContentFault("a `lot`, `picks` or `battles` that is not a number")
        altered = with_new_definition(tx, scope, row)
        if spec.reset:
            altered = zones.as_defined(tx, altered)
        if given:
            altered = replace(altered, attributes=altered.attributes | given)
        if spec.add_tags or spec.remove_tags:
            tags = tx.rules.definitions[altered.definition].tags if spec.reset else tags_of(tx, entity)
            altered = replace(altered, tags=tuple(sorted(tags.union(spec.add_tags) - set(spec.remove_tags))))
        if place or spec.side_id:
            actor, moved = actor_of(tx, entity), {name: formula(tx, scope) for name, formula in place}
            side = actor.side
            if spec.side_id and not actor.commander:
                side = new_side(tx, scope) if new_side else spec.side_id
            altered = replace(altered, actor=replace(altered.actor or actor, side=side, **moved))
            tx.must_check_outcome |= side != actor.side
        # Its formulas are read before anything changes.
        change_unit = alter_unit(tx, scope) if alter_unit else None
        tx.has_grown = True
        tx.put(entity, altered)
        if spec.side_id:
            units.follow_commander(tx, entity)
        if spec.reset:
            _finish_reset(tx, entity)
        if change_unit:
            change_unit()
        tx.add_frame({"type": "entity.altered"}, {"targetId": tx.rows[entity]}, tx.rows[entity])
        emit(tx, "entity.altered", row.owner, entity)

    return act


def _finish_reset(tx: Transaction, entity: Key) -> None:
    """Its own row is reset already."""
    if type(entity) is str:
        actors.reset_holdings(tx, entity)
        stats.give_first_stats(tx, entity)
        if tx.in_battle:
            actors.apply_starting_statuses(tx, entity, {})
        defeats.check_new_actor(tx, entity)
    else:
        zones.remove_statuses(tx, entity)
        stats.give_first_stats(tx, entity)


@verb(schema.Reveal, all_at_once=True)
def _reveal(context: CompileContext, spec: schema.Reveal) -> VerbActionOnAll:
    to = context.with_variables({"target": types.ANY}).at("to").optional(spec.to, results.ENTITIES)

    def act(tx: Transaction, scope: Scope, entities: list[Key]) -> None:
        entities = [entity for entity in dict.fromkeys(entities) if not tx.rows[entity].bearer]
        if to is None:
            for entity in sorted(entities, key=lambda one: revealing.appearance_of(tx, one)):
                if tx.rows[entity].actor:
                    revealing.show_unit(tx, str(entity))
                else:
                    revealing.show_used(tx, entity)
        viewers = [commander_of(tx.rows, tx.rows[one].owner) for one in to(tx, scope)] if to else [EVERYONE]
        for viewer in dict.fromkeys(viewers):
            revealing.show_cards(tx, entities, viewer)

    return act


@verb(schema.Destroy)
def _destroy(context: CompileContext, spec: schema.Destroy) -> VerbAction:
    def act(tx: Transaction, scope: Scope) -> None:
        entity = scope["target"]
        row = tx.rows[entity]
        if row.pending or entity == TABLE:
            raise ContentFault("DESTROY of the table or a pending action")
        if not is_present(tx, entity):
            # The same selector gave it twice.
            return
        if row.actor:
            defeats.defeat(tx, entity, scope["source"])
        elif tx.definition(entity).kind == "status":
            statuses.reduce_status(tx, entity, row.stacks)
        else:
            zones.destroy(tx, entity)

    return act
