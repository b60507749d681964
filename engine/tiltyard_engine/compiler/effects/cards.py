"""Verbs that make, move, alter and destroy cards and other entities."""

from typing import Any

from msgspec.structs import replace

from tiltyard_content.schema import effects as schema
from tiltyard_engine.compiler.context import Site
from tiltyard_engine.compiler.effects.compilation import Act, ActOnAll, verb
from tiltyard_engine.compiler.formula import results, types
from tiltyard_engine.kernel.events import emit
from tiltyard_engine.kernel.queries import actor_of, is_present, tags_of
from tiltyard_engine.kernel.transaction import Game
from tiltyard_engine.mechanics import pools, statuses, zones
from tiltyard_engine.model.budget import STEP
from tiltyard_engine.model.errors import ContentFault
from tiltyard_engine.model.references import Key
from tiltyard_engine.model.rules import OPEN_ZONE, Definition, definition_key
from tiltyard_engine.model.state import TABLE, Entity, Scope

_MOVABLE = ("card", "relic", "ability")
_TRANSFORMABLE = (*_MOVABLE, "status", "actor", "encounter")
_GIVES_ENTITIES = {"result": types.list_of(types.REFERENCE)}


def _actor(game: Game, scope: Scope) -> str:
    """Only actors and the table have zones, so any other target stands for its owner."""
    return str(game.rows[scope["target"]].owner)


@verb(schema.Draw, aims_at_source=True, gives=_GIVES_ENTITIES)
def _draw(site: Site, spec: schema.Draw) -> Act:
    amount = site.at("amount").formula(spec.amount, results.COUNT)
    return lambda game, scope: zones.draw(game, _actor(game, scope), amount(game, scope))


@verb(schema.Discard, schema.Exhaust, all_at_once=True, targets=results.REFERENCES)
def _put_away(site: Site, spec: schema.Discard | schema.Exhaust) -> ActOnAll:
    discards = isinstance(spec, schema.Discard)

    def act(game: Game, scope: Scope, cards: list[Key]) -> None:
        flow = game.mode.spec.cards
        zone, event = (flow.discard, "card.discarded") if discards else (flow.exhaust, "card.exhausted")
        for owner, owned in _by_owner(game, scope, cards).items():
            zones.move(game, owned, owner, zone, event=event)

    return act


@verb(schema.Move, all_at_once=True, targets=results.REFERENCES)
def _move(site: Site, spec: schema.Move) -> ActOnAll:
    site.at("zone").refer(OPEN_ZONE, spec.zone)
    # It runs once for all the cards, so its `target` is not one of them.
    holder = site.knowing({"target": types.ANY}).at("holder").optional(spec.holder, results.ENTITIES)

    def act(game: Game, scope: Scope, entities: list[Key]) -> None:
        for owner, owned in _by_owner(game, scope, entities).items():
            for receiver in holder(game, scope)[:1] if holder else [owner]:
                zones.move(game, owned, game.rows[receiver].owner, spec.zone, spec.placement)

    return act


def _by_owner(game: Game, scope: Scope, entities: list[Key]) -> dict[str, list[Key]]:
    """What lies in a shared zone counts as the source's."""
    groups: dict[str, list[Key]] = {}
    for entity in dict.fromkeys(entities):
        row = game.rows[entity]
        if row.pending or game.definition(entity).kind not in _MOVABLE:
            raise ContentFault("a move of something that is not a card; is `target` missing?")
        groups.setdefault(scope["source"] if row.owner == TABLE else row.owner, []).append(entity)
    return groups


@verb(schema.Shuffle, aims_at_source=True)
def _shuffle(site: Site, spec: schema.Shuffle) -> Act:
    site.at("zone").refer(OPEN_ZONE, spec.zone)
    return lambda game, scope: zones.shuffle(game, _actor(game, scope), spec.zone)


@verb(schema.Create, aims_at_source=True, gives=_GIVES_ENTITIES)
def _create(site: Site, spec: schema.Create) -> Act:
    kind = spec.kind.lower()
    if [spec.id, spec.one_of, spec.copy_of].count(None) != 2:
        site.fault("CREATE takes exactly one of id, oneOf and copyOf")
    site.at("id").refer(kind, spec.id)
    site.at("zone").refer(OPEN_ZONE, spec.zone)
    site.declare("attribute", spec.attributes)
    one_of = site.at("oneOf").optional(spec.one_of, results.TEXTS)
    site.at("oneOf").refer_to_listed(kind, spec.one_of)
    copy_of = site.at("copyOf").optional(spec.copy_of, results.REFERENCES)
    count = site.at("count").formula(spec.count, results.COUNT)
    attributes = site.at("attributes").formulas(spec.attributes, results.KEPT)

    def models(game: Game, scope: Scope, wanted: int) -> list[Entity]:
        if copy_of:
            originals = [game.rows[entity] for entity in copy_of(game, scope)]
            if any(
                row.pending or game.rules.definitions[row.definition].kind not in _MOVABLE
                for row in originals
            ):
                raise ContentFault("a copy of something that is not a card, a relic or an ability")
            game.spend(len(originals) * wanted)
            return [replace(row, uses={}) for row in originals] * wanted
        ids = game.sample(spec.stream, one_of(game, scope), wanted) if one_of else [spec.id] * wanted
        return [zones.blank(game, _definition(game, kind, id).key) for id in ids]

    def act(game: Game, scope: Scope) -> list[Key]:
        wanted = max(0, count(game, scope))
        game.spend(wanted)
        lasting = spec.lifetime == "Run" if spec.lifetime else not game.in_battle
        own = {name: formula(game, scope) for name, formula in attributes}
        blanks = []
        for row in models(game, scope, wanted):
            game.charge(STEP + len(row.attributes) + len(own))
            blanks.append(replace(row, attributes=row.attributes | own, lasts_the_run=lasting))
        return zones.give(game, blanks, _actor(game, scope), spec.zone, spec.placement)

    return act


def _definition(game: Game, kind: str, id: Any) -> Definition:
    definition = game.rules.definitions.get(definition_key(kind, str(id)))
    if definition is None:
        raise ContentFault(f"a use of an id that no {kind} has")
    return definition


@verb(schema.Alter)
def _alter(site: Site, spec: schema.Alter) -> Act:
    site.declare("attribute", spec.attributes)
    site.declare("tag", spec.add_tags)
    site.declare("side", [spec.side_id] if spec.side_id else [])
    site.at("removeTags").refer_each("tag", spec.remove_tags)
    attributes = site.at("attributes").formulas(spec.attributes, results.KEPT)
    upgrade = site.at("upgrade").optional(spec.upgrade, results.COUNT)
    become = site.at("become").optional(spec.become, results.TEXT)
    given = {
        name: source for name, source in [("row", spec.row), ("column", spec.column)] if source is not None
    }
    place = site.formulas(given, results.COUNT)

    def act(game: Game, scope: Scope) -> None:
        entity = scope["target"]
        row, definition = game.rows[entity], game.definition(entity)
        changes: dict[str, Any] = {}
        if attributes:
            changes["attributes"] = row.attributes | {name: f(game, scope) for name, f in attributes}
        if spec.add_tags or spec.remove_tags:
            changes["tags"] = tuple(
                sorted(tags_of(game, entity).union(spec.add_tags).difference(spec.remove_tags))
            )
        if become:
            if row.pending or definition.kind not in _TRANSFORMABLE:
                raise ContentFault("`become` on something that is not a card, a status, an actor or the like")
            definition = _definition(game, definition.kind, become(game, scope))
            changes |= {"definition": definition.key, "resources": definition.pools | row.resources}
            if row.stacks:
                changes["stacks"] = min(row.stacks, definition.spec.max_stacks)
        if upgrade:
            level = max(0, min(definition.upgrade + upgrade(game, scope), definition.highest_upgrade))
            changes["definition"] = definition_key(definition.kind, definition.id, level)
        if place or spec.side_id:
            actor, moved = actor_of(game, entity), {name: formula(game, scope) for name, formula in place}
            changes["actor"] = replace(actor, side=spec.side_id or actor.side, **moved)
            game.outcome_in_doubt |= changes["actor"].side != actor.side
        game.has_grown = True
        game.update(entity, **changes)
        game.tell("entity.altered", {}, {"targetId": row}, row)
        emit(game, "entity.altered", row.owner, entity)

    return act


@verb(schema.Destroy)
def _destroy(site: Site, spec: schema.Destroy) -> Act:
    def act(game: Game, scope: Scope) -> None:
        entity = scope["target"]
        row = game.rows[entity]
        if row.pending or entity == TABLE:
            raise ContentFault("DESTROY of the table or a pending action")
        if not is_present(game, entity):
            # The same selector gave it twice.
            return
        if row.actor:
            pools.defeat(game, entity, scope["source"])
        elif game.definition(entity).kind == "status":
            statuses.weaken(game, entity, row.stacks)
        else:
            zones.destroy(game, entity)

    return act
