"""Verbs that steer other effects: variables, loops, macros, events and choices."""

from tiltyard_content.schema import effects as schema
from tiltyard_engine.compiler.context import MIN_TO_MAX, CompileContext
from tiltyard_engine.compiler.effects.compilation import (
    VerbAction,
    VerbActionOnAll,
    binding,
    children_block,
    scope_for_target,
    verb,
)
from tiltyard_engine.compiler.formula import results, types
from tiltyard_engine.compiler.formula.types import Type
from tiltyard_engine.compiler.ids import id_formula
from tiltyard_engine.kernel import events
from tiltyard_engine.kernel.queries import actor_of, tags_of
from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.mechanics import choices
from tiltyard_engine.mechanics.calculation import apply_settlements, calculate
from tiltyard_engine.model.budget import BYTE_WORK
from tiltyard_engine.model.errors import ContentFault, UnknownToViewer
from tiltyard_engine.model.references import Key, Ref, encode_rows, holds_reference
from tiltyard_engine.model.rows import Entity, Scope
from tiltyard_engine.model.rules import Formula, Step
from tiltyard_engine.model.state import SPECTATOR, TABLE
from tiltyard_engine.model.values import to_storable
from tiltyard_engine.play import gambits
from tiltyard_engine.visibility.knowledge import ViewerEvaluator
from tiltyard_protocol.patch import Json

# The engine gained these events after packs could already raise their own of these names.
_NEWER_THAN_PACKS = {"draw.failed", "actor.revived", "field.entered", "field.left"}


@binding(schema.Let)
def _let(context: CompileContext, spec: schema.Let) -> tuple[Step, Type]:
    context.at("channel").refer("channel", spec.channel)
    context.declare("tag", spec.tags)
    pipeline = context.compiler.rules.pipelines.get(spec.channel or "")
    value, gives, *_ = context.at("value").compile(
        spec.value, results.NUMBER if pipeline else results.STORABLE
    )

    def step(tx: Transaction, scope: Scope) -> None:
        result = value(tx, scope)
        if pipeline:
            tx.charge(len(spec.tags))
            tags = tags_of(tx, scope["self"]).union(spec.tags)
            calculation, settlements = calculate(tx, pipeline, result, tags, scope)
            apply_settlements(tx, settlements, scope)
            result = calculation.value
        scope[spec.name] = result

    return step, types.NUMBER if pipeline else gives


@binding(schema.Roll)
def _roll(context: CompileContext, spec: schema.Roll) -> tuple[Step, Type]:
    if (spec.sides is None) == (spec.options is None):
        context.fault("ROLL takes either sides or options")
    sides = context.at("sides").optional(spec.sides, results.COUNT)
    options = None if spec.options is None else context.at("options").compile(spec.options, results.ITEMS)
    count = context.at("count").optional(spec.count, results.COUNT)
    if count and not options:
        context.at("count").fault("count goes with options")

    def step(tx: Transaction, scope: Scope) -> None:
        if options and count:
            scope[spec.name] = to_storable(tx.sample(spec.stream, options.run(tx, scope), count(tx, scope)))
        elif options:
            (rolled,) = tx.sample(spec.stream, options.run(tx, scope), 1) or [""]
            scope[spec.name] = to_storable(rolled)
        elif sides:
            highest = sides(tx, scope)
            if highest < 1:
                raise ContentFault("a roll of a die with no sides")
            scope[spec.name] = tx.draw_below(spec.stream, [highest])[0] + 1

    if options and count:
        return step, types.list_of(options.type)
    return step, types.union(options.type, types.EMPTY) if options else types.NUMBER


@verb(schema.Group, targets=results.ITEMS)
def _group(context: CompileContext, spec: schema.Group) -> VerbAction:
    return lambda tx, scope: None


@verb(schema.Call)
def _call(context: CompileContext, spec: schema.Call) -> VerbAction:
    macro_formula = id_formula(context.at("macroId"), "macro", spec.macro_id)
    macros = [one for one in context.compiler.pack.macros if macro_formula or one.macro_id == spec.macro_id]
    fitting = {macro.macro_id for macro in macros if spec.arguments.keys() == set(macro.parameters)}
    for macro in macros:
        if macro.macro_id == spec.macro_id and spec.macro_id not in fitting:
            context.at("arguments").fault(f"{macro.macro_id} takes the arguments {list(macro.parameters)}")
    arguments = context.at("arguments").formulas(spec.arguments, results.STORABLE)
    fixed_block = macro_label(spec.macro_id)

    def act(tx: Transaction, scope: Scope) -> None:
        block = fixed_block
        if macro_formula:
            if (macro_id := macro_formula(tx, scope)) not in fitting:
                raise ContentFault("a CALL of a macro that takes other arguments")
            block = macro_label(macro_id)
        inner = {name: formula(tx, scope) for name, formula in arguments}
        tx.schedule(
            block, {"self": scope["self"], "source": scope["source"], "target": scope["target"], **inner}
        )

    return act


def macro_label(macro_id: str) -> str:
    return f"macro:{macro_id}"


@verb(schema.Emit)
def _emit(context: CompileContext, spec: schema.Emit) -> VerbAction:
    if spec.event in events.EVENTS.keys() - _NEWER_THAN_PACKS:
        context.at("event").fault(f"{spec.event!r} is raised by the engine; choose another name")
    for name in {"name", "actor", "entity", "type", "patch", "game"}.intersection(spec.values):
        context.at("values", name).fault(f"{name!r} cannot name a value of an event")
    context.declare("event", [spec.event])
    context.compiler.rules.own_events.add(spec.event)
    context.declare(f"field of {spec.event}", ["name", "actor", "entity", "source", *spec.values])
    values = context.at("values").formulas(spec.values, results.STORABLE)
    to = context.at("to").optional(spec.to, results.ENTITIES)

    def act(tx: Transaction, scope: Scope) -> None:
        entity = scope["target"]
        row = tx.rows[entity]
        fields = {name: formula(tx, scope) for name, formula in values} if values else {}
        if spec.announce:
            _announce(tx, spec.event, entity, fields)
        actor, fields = "" if entity == TABLE else row.owner, {"source": scope["source"], **fields}
        if to is None:
            events.emit(tx, spec.event, actor, entity, **fields)
        else:
            events.emit_to(
                tx, {"name": spec.event, "actor": actor, "entity": entity, **fields}, to(tx, scope)
            )

    return act


def _announce(tx: Transaction, event: str, about: Key, fields: Json) -> None:
    """Add the event's frame. A value that is an entity, or a list of them, goes to those who see them.
    A value with an entity deeper inside it is left out."""
    tx.charge(BYTE_WORK * len(encode_rows(fields)) * tx.viewer_groups)
    facts = {name: value for name, value in fields.items() if not holds_reference(value)}
    named: Json = {"targetId": tx.rows[about]}
    for name, value in fields.items():
        if name not in facts and (rows := _rows_named(tx, value if type(value) is list else [value])):
            named[name] = rows if type(value) is list else rows[0]
    if tx.recording is not None:
        tx.recording.add(tx.changed, event, facts, named, tx.rows[about].seen_by, None)


def _rows_named(tx: Transaction, items: list[Key]) -> list[Entity]:
    actors = {TABLE, *tx.actors}
    if all(type(item) is Ref or (type(item) is str and item in actors) for item in items):
        return [tx.rows[item] for item in items if isinstance(item, str) or not tx.is_gone(item)]
    return []


def _is_publicly_empty(tx: Transaction, chooser: str, options: Formula, scope: Scope) -> bool:
    """A choice with no options is skipped only if that tells no other player anything."""
    if tx.choices[chooser].options:
        return False
    try:
        return tx.mode.spec.solo or not ViewerEvaluator(tx, SPECTATOR).evaluate(options, scope)
    except UnknownToViewer:
        return False


@verb(
    schema.Choose,
    targets_source_by_default=True,
    all_at_once=True,
    targets=results.ACTORS,
    gives={"chosen": types.ANY},
)
def _choose(context: CompileContext, spec: schema.Choose) -> VerbActionOnAll:
    options, option, *_ = context.at("options").compile(spec.options, results.OPTIONS)
    minimum, maximum = (
        context.at("min").formula(spec.min, results.COUNT),
        context.at("max").formula(spec.max, results.COUNT),
    )
    context.at("min").check_within(spec.min, 0, spec.max, MIN_TO_MAX)
    prefer = context.with_variables({"option": option}).at("prefer").optional(spec.prefer)
    children = children_block(context, spec, {"chosen": types.list_of(option)})

    def conclude(tx: Transaction, scope: Scope) -> None:
        for chooser, chosen in sorted(
            choices.close_choices(tx).items(), key=lambda pair: scope["$by"].index(pair[0])
        ):
            if children:
                tx.schedule(children, {**scope_for_target(scope, chooser, spec.name), "chosen": chosen})

    concluding = context.at("answers").block([conclude])

    def act(tx: Transaction, scope: Scope, choosers: list[str]) -> None:
        for chooser in choosers:
            actor_of(tx, chooser)
        scopes = {chooser: scope_for_target(scope, chooser, spec.name) for chooser in choosers}
        offered = {chooser: options(tx, inner) for chooser, inner in scopes.items()}
        for chooser in scopes:
            choices.charge_for_options(tx, [spec.text, *offered[chooser]])
            choices.reveal(tx, chooser, offered[chooser])
        for chooser, inner in scopes.items():
            bounds = minimum(tx, inner), maximum(tx, inner)
            choices.open_choice(tx, chooser, spec.text, offered[chooser], *bounds)
            if tx.rows[chooser].actor.automatic or _is_publicly_empty(tx, chooser, options, inner):
                choices.answer(tx, chooser, gambits.choose(tx, chooser, prefer, inner))
            else:
                tx.add_frame({"type": "choice.opened", "actorId": chooser})
        # First, so that nothing that this step has set off can open another choice meanwhile.
        tx.just_scheduled.insert(0, (concluding, 0, {**scope, "$by": list(scopes)}))

    return act
