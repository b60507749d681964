"""Verbs that steer other effects: variables, loops, macros, events and choices."""

from typing import Any

from tiltyard_content.schema import effects as schema
from tiltyard_engine.compiler.context import MIN_TO_MAX, Site
from tiltyard_engine.compiler.effects.compilation import Act, ActOnAll, aimed, binding, children_block, verb
from tiltyard_engine.compiler.formula import results, types
from tiltyard_engine.compiler.formula.types import Type
from tiltyard_engine.kernel import events
from tiltyard_engine.kernel.queries import actor_of, tags_of
from tiltyard_engine.kernel.transaction import Game
from tiltyard_engine.mechanics import choices
from tiltyard_engine.mechanics.calculation import calculate, settle
from tiltyard_engine.model.budget import BYTE
from tiltyard_engine.model.errors import ContentFault, Unknowable
from tiltyard_engine.model.references import Key, Ref, encode_rows, holds_reference
from tiltyard_engine.model.rules import Formula, Step
from tiltyard_engine.model.state import ACTORS, SPECTATOR, TABLE, Entity, Scope
from tiltyard_engine.model.values import plain
from tiltyard_engine.play import gambits
from tiltyard_engine.visibility.knowledge import Knowledge


@binding(schema.Let)
def _let(site: Site, spec: schema.Let) -> tuple[Step, Type]:
    site.at("channel").refer("channel", spec.channel)
    site.declare("tag", spec.tags)
    pipeline = site.compiler.rules.pipelines.get(spec.channel or "")
    value, gives, _ = site.at("value").compile(spec.value, results.NUMBER if pipeline else results.KEPT)

    def step(game: Game, scope: Scope) -> None:
        result = value(game, scope)
        if pipeline:
            game.charge(len(spec.tags))
            tags = tags_of(game, scope["self"]).union(spec.tags)
            calculation, settlements = calculate(game, pipeline, result, tags, scope)
            settle(game, settlements, scope)
            result = calculation.value
        scope[spec.name] = result

    return step, types.NUMBER if pipeline else gives


@binding(schema.Roll)
def _roll(site: Site, spec: schema.Roll) -> tuple[Step, Type]:
    if (spec.sides is None) == (spec.options is None):
        site.fault("ROLL takes either sides or options")
    sides = site.at("sides").optional(spec.sides, results.COUNT)
    options = None if spec.options is None else site.at("options").compile(spec.options, results.ITEMS)

    def step(game: Game, scope: Scope) -> None:
        if options:
            (rolled,) = game.sample(spec.stream, options.run(game, scope), 1) or [""]
            scope[spec.name] = plain(rolled)
        elif sides:
            count = sides(game, scope)
            if count < 1:
                raise ContentFault("a roll of a die with no sides")
            scope[spec.name] = game.draw_below(spec.stream, [count])[0] + 1

    return step, types.union(options.type, types.EMPTY) if options else types.NUMBER


@verb(schema.Group, targets=results.ITEMS)
def _group(site: Site, spec: schema.Group) -> Act:
    return lambda game, scope: None


@verb(schema.Call)
def _call(site: Site, spec: schema.Call) -> Act:
    site.at("macroId").refer("macro", spec.macro_id)
    for macro in site.compiler.pack.macros:
        if macro.macro_id == spec.macro_id and set(macro.parameters) != set(spec.arguments):
            site.at("arguments").fault(f"{macro.macro_id} takes the arguments {list(macro.parameters)}")
    arguments, block = site.at("arguments").formulas(spec.arguments, results.KEPT), macro_label(spec.macro_id)

    def act(game: Game, scope: Scope) -> None:
        inner = {name: formula(game, scope) for name, formula in arguments}
        game.then(
            block, {"self": scope["self"], "source": scope["source"], "target": scope["target"], **inner}
        )

    return act


def macro_label(macro_id: str) -> str:
    return f"macro:{macro_id}"


@verb(schema.Emit)
def _emit(site: Site, spec: schema.Emit) -> Act:
    if spec.event in events.EVENTS:
        site.at("event").fault(f"{spec.event!r} is raised by the engine; choose another name")
    for name in {"name", "actor", "entity", "type", "patch", "game"}.intersection(spec.values):
        site.at("values", name).fault(f"{name!r} cannot name a value of an event")
    site.declare("event", [spec.event])
    site.declare(f"field of {spec.event}", ["name", "actor", "entity", "source", *spec.values])
    values = site.at("values").formulas(spec.values, results.KEPT)
    to = site.at("to").optional(spec.to, results.ENTITIES)

    def act(game: Game, scope: Scope) -> None:
        entity = scope["target"]
        row = game.rows[entity]
        fields = {name: formula(game, scope) for name, formula in values} if values else {}
        if spec.announce:
            _announce(game, spec.event, entity, fields)
        actor, fields = "" if entity == TABLE else row.owner, {"source": scope["source"], **fields}
        if to is None:
            events.emit(game, spec.event, actor, entity, **fields)
        else:
            events.address(
                game, {"name": spec.event, "actor": actor, "entity": entity, **fields}, to(game, scope)
            )

    return act


def _announce(game: Game, event: str, about: Key, fields: dict[str, Any]) -> None:
    """An entity, or a list of them, is named to those who see it. One inside any other value hides that."""
    game.charge(BYTE * len(encode_rows(fields)) * game.viewer_groups)
    facts = {name: value for name, value in fields.items() if not holds_reference(value)}
    named: dict[str, Any] = {"targetId": game.rows[about]}
    for name, value in fields.items():
        if name not in facts and (rows := _rows_named(game, value if type(value) is list else [value])):
            named[name] = rows if type(value) is list else rows[0]
    game.tell(event, facts, named, game.rows[about])


def _rows_named(game: Game, items: list[Any]) -> list[Entity]:
    actors = {TABLE, *game.members(ACTORS)}
    if all(type(item) is Ref or (type(item) is str and item in actors) for item in items):
        return [game.rows[item] for item in items if type(item) is str or not game.is_gone(item)]
    return []


def _is_plainly_empty(game: Game, chooser: str, options: Formula, scope: Scope) -> bool:
    """A choice with no options is skipped only if that tells no other player anything."""
    if game.choices[chooser].options:
        return False
    try:
        return game.mode.spec.solo or not Knowledge(game, SPECTATOR).evaluate(options, scope)
    except Unknowable:
        return False


@verb(
    schema.Choose, aims_at_source=True, all_at_once=True, targets=results.ACTORS, gives={"chosen": types.ANY}
)
def _choose(site: Site, spec: schema.Choose) -> ActOnAll:
    options, option, _ = site.at("options").compile(spec.options, results.OPTIONS)
    minimum, maximum = (
        site.at("min").formula(spec.min, results.COUNT),
        site.at("max").formula(spec.max, results.COUNT),
    )
    site.at("min").check_within(spec.min, 0, spec.max, MIN_TO_MAX)
    prefer = site.knowing({"option": option}).at("prefer").optional(spec.prefer)
    children = children_block(site, spec, {"chosen": types.list_of(option)})

    def conclude(game: Game, scope: Scope) -> None:
        for chooser, chosen in sorted(
            choices.collect(game).items(), key=lambda pair: scope["$by"].index(pair[0])
        ):
            if children:
                game.then(children, {**aimed(scope, chooser, spec.name), "chosen": chosen})

    concluding = site.at("answers").block([conclude])

    def act(game: Game, scope: Scope, choosers: list[str]) -> None:
        for chooser in choosers:
            actor_of(game, chooser)
        scopes = {chooser: aimed(scope, chooser, spec.name) for chooser in choosers}
        offered = {chooser: options(game, inner) for chooser, inner in scopes.items()}
        for chooser in scopes:
            choices.charge_for_options(game, [spec.text, *offered[chooser]])
            choices.reveal(game, chooser, offered[chooser])
        for chooser, inner in scopes.items():
            bounds = minimum(game, inner), maximum(game, inner)
            choices.ask(game, chooser, spec.text, offered[chooser], *bounds)
            if game.rows[chooser].actor.automatic or _is_plainly_empty(game, chooser, options, inner):
                choices.answer(game, chooser, gambits.choose(game, chooser, prefer, inner))
            else:
                game.tell("choice.opened", {"actorId": chooser})
        # First, so that nothing that this step has set off can open another choice meanwhile.
        game.upcoming.insert(0, (concluding, 0, {**scope, "$by": list(scopes)}))

    return act
