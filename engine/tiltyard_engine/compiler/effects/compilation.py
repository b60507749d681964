"""What all verbs share: selecting targets, conditions, chance, repeats and children."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from math import inf
from typing import Any, TypeVar

from tiltyard_content.schema import effects as schema
from tiltyard_engine.compiler.context import CompileContext
from tiltyard_engine.compiler.formula import results, types
from tiltyard_engine.compiler.formula.results import Result
from tiltyard_engine.compiler.formula.types import Type
from tiltyard_engine.kernel import attempts
from tiltyard_engine.kernel.queries import is_present, present_entities
from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.mechanics.moving import BEFORE_MOVE
from tiltyard_engine.model.budget import SCAN_WORK, TARGET_WORK
from tiltyard_engine.model.rows import Attempt, Scope
from tiltyard_engine.model.rules import AttemptHandler, Step
from tiltyard_engine.model.state import EVERYONE

VerbAction = Callable[[Transaction, Scope], object]
"""Does a verb to the scope's `target`, and returns its `result`."""
VerbActionOnAll = Callable[[Transaction, Scope, list[Any]], None]
Variables = Callable[[Transaction, Scope], Scope]
Builder = TypeVar("Builder", bound=Callable[..., Any])


@dataclass(frozen=True)
class _Verb:
    build: Callable[..., Any]
    targets_source_by_default: bool | Callable[[Any], bool]
    takes_all_at_once: bool
    targets: Result
    gives: Mapping[str, Type]
    variables: Callable[[CompileContext, Any], Variables | None] | None


# In an attempt's scope: the cards that were in the hand before a draw.
HELD = "$held"
# Likewise: the resource or the status that a formula has given. It is not worked out again.
RESOURCE_ID, STATUS_ID = "$resourceId", "$statusId"
_OF_ATTEMPTS = (attempts.FOLLOWS, attempts.CANCELLED, HELD, RESOURCE_ID, STATUS_ID)
_VERBS: dict[type, _Verb] = {}
_BINDINGS: dict[type, Callable[[CompileContext, Any], tuple[Step, Type]]] = {}


def verb(
    *specs: type,
    targets_source_by_default: bool | Callable[[Any], bool] = False,
    all_at_once: bool = False,
    targets: Result = results.ENTITIES,
    gives: Mapping[str, Type] | None = None,
    variables: Callable[[CompileContext, Any], Variables | None] | None = None,
) -> Callable[[Builder], Builder]:
    """Register the function that compiles a verb, from its context and its spec to a `VerbAction`.

    `targets_source_by_default`: the default target is the source, and not the card's target.
    `all_at_once`: it returns a `VerbActionOnAll`. If it also `gives` a variable, it schedules its children.
    `targets`: what a target must be. With `ITEMS`, any value will do.
    `gives`: the variable that its children get, with its type.
    `variables`: compiles those that are worked out when the targets are selected, and not for each target.
    """

    def register(build: Builder) -> Builder:
        kind = _Verb(build, targets_source_by_default, all_at_once, targets, gives or {}, variables)
        _VERBS.update(dict.fromkeys(specs, kind))
        return build

    return register


def binding(spec: type) -> Callable[[Builder], Builder]:
    """Register the compiler of an effect that sets a variable. It returns the step, and its type."""

    def register(build: Builder) -> Builder:
        _BINDINGS[spec] = build
        return build

    return register


def compile_effects(context: CompileContext, effects: Sequence[schema.Effect]) -> list[Step]:
    return compile_in_sequence([(context, effects)])


def compile_in_sequence(lists: Sequence[tuple[CompileContext, Sequence[schema.Effect]]]) -> list[Step]:
    """Lists that are written in several places and run as one, so each reads the earlier ones' variables."""
    steps, defined = [], dict[str, Type]()
    for context, effects in lists:
        context = context.with_variables(defined) if defined else context
        for index, spec in enumerate(effects):
            if isinstance(spec, schema.Verb):
                steps.append(_compile_with_repeats(context.at(index), spec))
            else:
                step, defined[spec.name] = _BINDINGS[type(spec)](context.at(index), spec)
                steps.append(step)
                context.at(index, "name").check_variable(spec.name)
                context = context.with_variables(defined)
    return steps


def children_block(context: CompileContext, spec: schema.Verb, gives: Mapping[str, Type]) -> str | None:
    context = _inner(context, spec).with_variables(gives).at("children")
    return context.block(compile_effects(context, spec.children)) if spec.children else None


def source_variable(
    context: CompileContext, spec: schema.CreditedAmount | schema.Perform
) -> Variables | None:
    """A verb's own `source`. If its selector gives nothing, the source stays."""
    if (select := context.at("source").optional(spec.source, results.ENTITIES)) is None:
        return None
    return lambda tx, scope: {"source": tx.rows[found[0]].owner} if (found := select(tx, scope)) else {}


def as_attempt(
    context: CompileContext,
    spec: schema.Verb,
    finish: Callable[[Transaction, Attempt], object],
    prepare: Callable[[Transaction, Attempt], Attempt | None] | None = None,
    event: str = "",
    variables: tuple[str, ...] = (),
) -> str:
    """Register the part of a verb that waits for rules with `before`, and return its handler's name.
    `finish` gives the verb's result, and the verb's children follow it."""
    children = context.at("children").label if spec.children else None

    def conclude(tx: Transaction, attempt: Attempt) -> None:
        scope = attempt.scope
        with _tagging_frames(tx, scope, spec.tags):
            result = finish(tx, attempt)
        if children and result is not False:
            inner = {name: value for name, value in scope.items() if name not in _OF_ATTEMPTS}
            inner = scope_for_target(inner, scope["target"], spec.name)
            tx.schedule(children, inner if result is None else inner | {"result": result})

    context.compiler.rules.attempt_handlers[context.label] = AttemptHandler(
        conclude, prepare, event=event, variables=variables
    )
    return context.label


def _inner(context: CompileContext, spec: schema.Verb) -> CompileContext:
    """The context of an effect's children. They aim at its target, unless it is only a condition."""
    if context.default_target == "target" or _is_condition_only(spec):
        return context
    return replace(context, default_target="target")


def scope_for_target(scope: Scope, target: object, alias: str | None) -> Scope:
    return {**scope, "target": target, alias: target} if alias else {**scope, "target": target}


def _compile_with_repeats(context: CompileContext, spec: schema.Verb) -> Step:
    once = (
        _with_frame_tags(_compile_with_targets(context, spec), spec.tags)
        if spec.tags
        else _compile_with_targets(context, spec)
    )
    if spec.repeat == 1:
        return once
    block, times = context.block([once]), context.at("repeat").formula(spec.repeat, results.COUNT)

    def repeat(tx: Transaction, scope: Scope) -> None:
        count = max(0, times(tx, scope))
        # Refuses a huge count before it is laid out. Each round pays for itself when it runs.
        tx.spend_steps(count)
        tx.steps_left += count
        for _ in range(count):
            tx.schedule(block, dict(scope))

    return repeat


def _with_frame_tags(step: Step, tags: tuple[str, ...]) -> Step:
    def tagged(tx: Transaction, scope: Scope) -> None:
        with _tagging_frames(tx, scope, tags):
            step(tx, scope)

    return tagged


@contextmanager
def _tagging_frames(tx: Transaction, scope: Scope, tags: tuple[str, ...]) -> Iterator[None]:
    """Puts an effect's tags on its frames, for the animation, unless they could reveal a hidden card."""
    is_shown = tags and tx.rows[scope["self"]].seen_by == EVERYONE
    frames = tx.recording.frames if tx.recording and is_shown else []
    first = len(frames)
    yield
    for frame in frames[first:]:
        frame.facts["tags"] = list(tags)


def _compile_with_targets(context: CompileContext, spec: schema.Verb) -> Step:
    kind = _VERBS[type(spec)]
    is_for_source = kind.targets_source_by_default
    is_for_source = is_for_source if isinstance(is_for_source, bool) else is_for_source(spec)
    default = "source" if is_for_source else context.default_target
    variables = kind.variables(context, spec) if kind.variables else None
    context.compiler.rules.words.add(str(spec.__struct_config__.tag))
    selector = context.at("target").compile(
        default if spec.target is None else spec.target,
        kind.targets,
        "; is `target` missing?" if spec.target is None else "",
    )
    select, pick = selector.run, context.at("pick").optional(spec.pick, results.COUNT)
    anything, all_at_once = kind.targets is results.ITEMS, kind.takes_all_at_once
    if not _is_condition_only(spec):
        context = context.with_variables({"target": selector.type if anything else _as_entity(selector.type)})
    context.declare("tag", spec.tags)
    alias = spec.name
    if alias and context.at("as").check_variable(alias):
        context = context.with_variables({alias: context.variables["target"]})
    condition, chance = (
        context.at("condition").condition(spec.condition),
        context.at("chance").optional(spec.chance),
    )
    context.at("chance").check_within(spec.chance, 0, 1, "chance runs from 0 to 1; 25% is 0.25")
    context.at("repeat").check_within(spec.repeat, 0, inf, "repeat is never below 0")
    if spec.otherwise and not (condition or chance):
        context.at("otherwise").fault("otherwise needs a condition or a chance")
    act = kind.build(context, spec)
    if context.amounts and (amount := context.amounts[-1]).label == context.label:
        amount.targets, amount.is_left_to_chance = select, bool(pick or chance)
    children = None if kind.takes_all_at_once and kind.gives else children_block(context, spec, kind.gives)
    # The children of a verb that moves cards run only for those whose move no rule has cancelled.
    follow_up = as_attempt(context, spec, _unless_cancelled) if all_at_once and children else None
    other = _inner(context, spec).at("otherwise")
    otherwise = other.block(compile_effects(other, spec.otherwise)) if spec.otherwise else None
    # Each frame that it makes may carry its tags.
    work_each = TARGET_WORK + 8 * SCAN_WORK * len(spec.tags)

    def on_one(tx: Transaction, scope: Scope) -> bool:
        """Return whether a verb that takes all its targets at once should take this one."""
        tx.charge(work_each * tx.viewer_groups + len(scope))
        if (condition and not condition(tx, scope)) or (
            chance and not tx.roll_chance(spec.stream, chance(tx, scope))
        ):
            if otherwise:
                tx.schedule(otherwise, scope.copy())
            return False
        if not all_at_once:
            result = act(tx, scope)
            if children and result is not False:
                tx.schedule(children, {**scope, "result": result} if kind.gives else scope.copy())
        return all_at_once

    def on_each(tx: Transaction, scope: Scope) -> None:
        targets = select(tx, scope) if anything else present_entities(tx, select(tx, scope))
        if pick:
            targets = tx.sample(spec.stream, targets, pick(tx, scope))
        if variables:
            scope = scope | variables(tx, scope)
        taken = []
        for target in targets:
            if on_one(
                tx,
                scope if target is scope["target"] and not alias else scope_for_target(scope, target, alias),
            ):
                taken.append(target)
        if taken:
            act(tx, scope, taken)
            for target in taken if children else ():
                inner = scope_for_target(scope, target, alias)
                if follow_up and BEFORE_MOVE in tx.listeners:
                    attempts.start(tx, follow_up, inner | {attempts.FOLLOWS: target})
                elif children:
                    tx.schedule(children, inner)

    def on_own_target(tx: Transaction, scope: Scope) -> None:
        if anything or is_present(tx, scope["target"]):
            on_one(tx, scope)

    selects_nothing = (
        spec.target is None and default == "target" and not (pick or alias or all_at_once or variables)
    )
    return on_own_target if selects_nothing or _is_condition_only(spec) else on_each


def _unless_cancelled(tx: Transaction, attempt: Attempt) -> bool | None:
    return False if attempts.CANCELLED in attempt.scope else None


def _as_entity(selected: Type) -> Type:
    """What is left of a selector's type once each target is known to be an entity."""
    may_be_actor = types.IS_ACTOR if selected.kinds & types.FOR_ACTOR else 0
    return Type(may_be_actor | selected.kinds & types.IS_REFERENCE)


def _is_condition_only(spec: schema.Verb) -> bool:
    """Whether this is a GROUP with no list to loop over, which runs once."""
    return isinstance(spec, schema.Group) and spec.target is None and spec.pick is None and spec.name is None
