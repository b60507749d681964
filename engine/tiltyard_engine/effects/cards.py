"""Verbs that make, move, alter and destroy cards and other entities."""

from typing import Any

from msgspec.structs import replace

from tiltyard_content.schema import effects as schema
from tiltyard_engine import pools, statuses, zones
from tiltyard_engine.compiler.site import Site
from tiltyard_engine.effects.compilation import Act, ActOnAll, verb
from tiltyard_engine.errors import ContentFault
from tiltyard_engine.events import emit
from tiltyard_engine.game import Game
from tiltyard_engine.numbers import plain, stored
from tiltyard_engine.roster import tags_of
from tiltyard_engine.rules import OPEN_ZONE, definition_key
from tiltyard_engine.state import TABLE, Entity, Scope

_MOVABLE = ("card", "relic", "ability")


def _actor(game: Game, scope: Scope) -> str:
    """Only actors and the table have zones, so any other target stands for its owner."""
    return str(game.rows[scope["target"]].owner)


@verb(schema.Draw, aims_at_source=True, gives=("result",))
def _draw(site: Site, spec: schema.Draw) -> Act:
    amount = site.at("amount").formula(spec.amount)
    return lambda game, scope: zones.draw(game, _actor(game, scope), int(amount(game, scope)))


@verb(schema.Discard, schema.Exhaust, all_at_once=True)
def _put_away(site: Site, spec: schema.Discard | schema.Exhaust) -> ActOnAll:
    discards = isinstance(spec, schema.Discard)

    def act(game: Game, scope: Scope, cards: list[str]) -> None:
        flow = game.mode.spec.cards
        zone, event = (flow.discard, "card.discarded") if discards else (flow.exhaust, "card.exhausted")
        for owner, owned in _by_owner(game, scope, cards).items():
            zones.move(game, owned, owner, zone, event=event)

    return act


@verb(schema.Move, all_at_once=True)
def _move(site: Site, spec: schema.Move) -> ActOnAll:
    site.at("zone").refer(OPEN_ZONE, spec.zone)
    holder = None if spec.holder is None else site.at("holder").selector(spec.holder)

    def act(game: Game, scope: Scope, entities: list[str]) -> None:
        for owner, owned in _by_owner(game, scope, entities).items():
            for receiver in holder(game, scope)[:1] if holder else [owner]:
                zones.move(game, owned, game.rows[receiver].owner, spec.zone, spec.placement)

    return act


def _by_owner(game: Game, scope: Scope, entities: list[str]) -> dict[str, list[str]]:
    """What lies in a shared zone counts as the source's."""
    groups: dict[str, list[str]] = {}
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


@verb(schema.Create, aims_at_source=True, gives=("result",))
def _create(site: Site, spec: schema.Create) -> Act:
    kind = spec.kind.lower()
    if [spec.id, spec.one_of, spec.copy_of].count(None) != 2:
        site.fault("CREATE takes exactly one of id, oneOf and copyOf")
    site.at("id").refer(kind, spec.id)
    site.at("zone").refer(OPEN_ZONE, spec.zone)
    site.declare("attribute", spec.attributes)
    one_of = None if spec.one_of is None else site.at("oneOf").selector(spec.one_of)
    site.at("oneOf").refer_to_listed(kind, spec.one_of)
    copy_of = None if spec.copy_of is None else site.at("copyOf").selector(spec.copy_of)
    count, attributes = site.at("count").formula(spec.count), site.at("attributes").formulas(spec.attributes)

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
        return [zones.blank(game, definition_key(kind, str(id))) for id in ids]

    def act(game: Game, scope: Scope) -> list[str]:
        wanted = max(0, int(count(game, scope)))
        game.spend(wanted)
        lasting = spec.lifetime == "Run" if spec.lifetime else not game.in_battle
        own = {name: plain(formula(game, scope)) for name, formula in attributes}
        blanks = [
            replace(row, attributes=row.attributes | own, lasts_the_run=lasting)
            for row in models(game, scope, wanted)
        ]
        return zones.give(game, blanks, _actor(game, scope), spec.zone, spec.placement)

    return act


@verb(schema.Alter)
def _alter(site: Site, spec: schema.Alter) -> Act:
    site.declare("attribute", spec.attributes)
    site.declare("tag", spec.add_tags)
    site.declare("side", [spec.side_id] if spec.side_id else [])
    site.at("removeTags").refer_each("tag", spec.remove_tags)
    attributes, upgrade = (
        site.at("attributes").formulas(spec.attributes),
        site.at("upgrade").optional(spec.upgrade),
    )
    become = site.at("become").optional(spec.become)
    place = site.formulas(
        {name: f for name, f in [("row", spec.row), ("column", spec.column)] if f is not None}
    )

    def act(game: Game, scope: Scope) -> None:
        entity = scope["target"]
        row, definition = game.rows[entity], game.definition(entity)
        changes: dict[str, Any] = {}
        if attributes:
            changes["attributes"] = row.attributes | {name: plain(f(game, scope)) for name, f in attributes}
        if spec.add_tags or spec.remove_tags:
            changes["tags"] = tuple(
                sorted(tags_of(game, entity).union(spec.add_tags).difference(spec.remove_tags))
            )
        if become:
            definition = game.rules.definitions[definition_key(definition.kind, become(game, scope))]
            changes |= {"definition": definition.key, "resources": definition.pools | row.resources}
        if upgrade:
            level = max(0, min(definition.upgrade + int(upgrade(game, scope)), definition.highest_upgrade))
            changes["definition"] = definition_key(definition.kind, definition.id, level)
        if place or spec.side_id:
            moved = {name: int(stored(formula(game, scope))) for name, formula in place}
            changes["actor"] = replace(row.actor, side=spec.side_id or row.actor.side, **moved)
            game.outcome_in_doubt |= changes["actor"].side != row.actor.side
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
        if row.actor:
            pools.defeat(game, entity, scope["source"])
        elif game.definition(entity).kind == "status":
            statuses.weaken(game, entity, row.stacks)
        elif row.zone:
            zones.destroy(game, entity)

    return act
