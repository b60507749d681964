"""Verbs that steer other effects: variables, loops, macros, events and choices."""

from typing import Any

from tiltyard_content.schema import effects as schema
from tiltyard_engine import choices, events, gambits
from tiltyard_engine.calculation import calculate, settle
from tiltyard_engine.compiler.site import MIN_TO_MAX, Site
from tiltyard_engine.effects.compilation import Act, ActOnAll, aimed, binding, children_block, verb
from tiltyard_engine.errors import ContentFault, Unknowable
from tiltyard_engine.game import Game
from tiltyard_engine.knowledge import KnownGame
from tiltyard_engine.numbers import LARGEST, plain
from tiltyard_engine.projection import is_internal, names_entities
from tiltyard_engine.roster import tags_of
from tiltyard_engine.rules import Formula, Step
from tiltyard_engine.state import SPECTATOR, TABLE, Scope


@binding(schema.Let)
def _let(site: Site, spec: schema.Let) -> Step:
    site.at("channel").refer("channel", spec.channel)
    site.declare("tag", spec.tags)
    value, pipeline = (
        site.at("value").formula(spec.value),
        site.compiler.rules.pipelines.get(spec.channel or ""),
    )

    def step(game: Game, scope: Scope) -> None:
        result = plain(value(game, scope))
        if pipeline:
            tags = tags_of(game, scope["self"]).union(spec.tags)
            calculation, settlements = calculate(game, pipeline, result, tags, scope)
            settle(game, settlements, scope)
            result = calculation.value
        scope[spec.name] = result

    return step


@binding(schema.Roll)
def _roll(site: Site, spec: schema.Roll) -> Step:
    if (spec.sides is None) == (spec.options is None):
        site.fault("ROLL takes either sides or options")
    sides = site.at("sides").optional(spec.sides)
    options = None if spec.options is None else site.at("options").selector(spec.options)

    def step(game: Game, scope: Scope) -> None:
        if options:
            scope[spec.name] = plain((game.sample(spec.stream, options(game, scope), 1) or [""])[0])
        elif sides:
            count = int(sides(game, scope))
            if not 1 <= count <= LARGEST:
                raise ContentFault("a roll of a die with no sides")
            scope[spec.name] = game.draw_below(spec.stream, [count])[0] + 1

    return step


@verb(schema.Group, anything=True)
def _group(site: Site, spec: schema.Group) -> Act:
    return lambda game, scope: None


@verb(schema.Call)
def _call(site: Site, spec: schema.Call) -> Act:
    site.at("macroId").refer("macro", spec.macro_id)
    for macro in site.compiler.pack.macros:
        if macro.macro_id == spec.macro_id and set(macro.parameters) != set(spec.arguments):
            site.at("arguments").fault(f"{macro.macro_id} takes the arguments {list(macro.parameters)}")
    arguments, block = site.at("arguments").formulas(spec.arguments), macro_label(spec.macro_id)

    def act(game: Game, scope: Scope) -> None:
        inner = {name: plain(formula(game, scope)) for name, formula in arguments}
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
    values = site.at("values").formulas(spec.values)
    to = None if spec.to is None else site.at("to").selector(spec.to)

    def act(game: Game, scope: Scope) -> None:
        entity = scope["target"]
        row = game.rows[entity]
        fields = {name: plain(formula(game, scope)) for name, formula in values} if values else {}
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


def _announce(game: Game, event: str, about: str, fields: dict[str, Any]) -> None:
    facts = {name: value for name, value in fields.items() if not names_entities(value)}
    named: dict[str, Any] = {"targetId": game.rows[about]}
    for name, value in fields.items():
        if is_internal(value):
            named[name] = game.rows[value]
        elif name not in facts:
            named[name] = [game.rows[entity] for entity in value]
    game.tell(event, facts, named, game.rows[about])


def _is_plainly_empty(game: Game, chooser: str, options: Formula, scope: Scope) -> bool:
    """A choice with no options is skipped only if that tells no other player anything."""
    if game.choices[chooser].options:
        return False
    try:
        return game.mode.spec.solo or not options(KnownGame(game.rules, game.rows, SPECTATOR), scope)
    except Unknowable:
        return False


@verb(schema.Choose, aims_at_source=True, all_at_once=True, gives=("chosen",))
def _choose(site: Site, spec: schema.Choose) -> ActOnAll:
    options = site.at("options").selector(spec.options)
    minimum, maximum = site.at("min").formula(spec.min), site.at("max").formula(spec.max)
    site.at("min").check_within(spec.min, 0, spec.max, MIN_TO_MAX)
    prefer = site.knowing("option").at("prefer").optional(spec.prefer)
    children = children_block(site, spec)

    def conclude(game: Game, scope: Scope) -> None:
        for chooser, chosen in sorted(
            choices.collect(game).items(), key=lambda pair: scope["$by"].index(pair[0])
        ):
            if children:
                game.then(children, {**aimed(scope, chooser, spec.name), "chosen": chosen})

    concluding = site.at("answers").block([conclude])

    def act(game: Game, scope: Scope, choosers: list[str]) -> None:
        scopes = {chooser: aimed(scope, chooser, spec.name) for chooser in choosers}
        offered = {chooser: plain(options(game, inner)) for chooser, inner in scopes.items()}
        for chooser in scopes:
            choices.reveal(game, chooser, offered[chooser])
        for chooser, inner in scopes.items():
            bounds = int(minimum(game, inner)), int(maximum(game, inner))
            choices.ask(game, chooser, spec.text, offered[chooser], *bounds)
            if game.rows[chooser].actor.automatic or _is_plainly_empty(game, chooser, options, inner):
                choices.answer(game, chooser, gambits.choose(game, chooser, prefer, inner))
            else:
                game.tell("choice.opened", {"actorId": chooser})
        # First, so that nothing that this step has set off can open another choice meanwhile.
        game.upcoming.insert(0, (concluding, 0, {**scope, "$by": list(scopes)}))

    return act
