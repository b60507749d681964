"""What all verbs share: selecting targets, conditions, chance, repeats and children."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from math import inf
from typing import Any, TypeVar

from tiltyard_content.schema import effects as schema
from tiltyard_engine.compiler.context import Site
from tiltyard_engine.compiler.formula import results, types
from tiltyard_engine.compiler.formula.results import Result
from tiltyard_engine.compiler.formula.types import Type
from tiltyard_engine.kernel.queries import is_present, present
from tiltyard_engine.kernel.transaction import Game
from tiltyard_engine.model.budget import SCAN, TARGET
from tiltyard_engine.model.rules import Step
from tiltyard_engine.model.state import EVERYONE, Scope

Act = Callable[[Game, Scope], Any]
"""Does a verb to the scope's `target`, and returns its `result`."""
ActOnAll = Callable[[Game, Scope, list[Any]], None]
Builder = TypeVar("Builder", bound=Callable[..., Any])


@dataclass(frozen=True)
class _Verb:
    build: Callable[..., Any]
    aims_at_source: bool
    takes_all_at_once: bool
    targets: Result
    gives: Mapping[str, Type]


_VERBS: dict[type, _Verb] = {}
_BINDINGS: dict[type, Callable[[Site, Any], tuple[Step, Type]]] = {}


def verb(
    *specs: type,
    aims_at_source: bool = False,
    all_at_once: bool = False,
    targets: Result = results.ENTITIES,
    gives: Mapping[str, Type] | None = None,
) -> Callable[[Builder], Builder]:
    """Register a builder of an `Act`, or with `all_at_once` of an `ActOnAll`. `gives` names the
    variable that children get. One that acts on all and gives a variable schedules its own children.
    With the `targets` `ITEMS`, a target need not be an entity that is present."""

    def register(build: Builder) -> Builder:
        _VERBS.update(dict.fromkeys(specs, _Verb(build, aims_at_source, all_at_once, targets, gives or {})))
        return build

    return register


def binding(spec: type) -> Callable[[Builder], Builder]:
    """Register a builder of a step that sets the variable `name` for the steps after it, and of its type."""

    def register(build: Builder) -> Builder:
        _BINDINGS[spec] = build
        return build

    return register


def compile_effects(site: Site, effects: Sequence[schema.Effect]) -> list[Step]:
    steps = []
    for index, spec in enumerate(effects):
        if isinstance(spec, schema.Verb):
            steps.append(_repeated(site.at(index), spec))
        else:
            step, gives = _BINDINGS[type(spec)](site.at(index), spec)
            steps.append(step)
            site.at(index, "name").check_variable(spec.name)
            site = site.knowing({spec.name: gives})
    return steps


def children_block(site: Site, spec: schema.Verb, gives: Mapping[str, Type]) -> str | None:
    site = _inner(site, spec).knowing(gives).at("children")
    return site.block(compile_effects(site, spec.children)) if spec.children else None


def _inner(site: Site, spec: schema.Verb) -> Site:
    """Children aim at their parent's target, unless the parent is only an if."""
    return site if _is_an_if(spec) else replace(site, default_target="target")


def aimed(scope: Scope, target: Any, alias: str | None) -> Scope:
    return {**scope, "target": target, alias: target} if alias else {**scope, "target": target}


def _repeated(site: Site, spec: schema.Verb) -> Step:
    once = _tagging(_selecting(site, spec), spec.tags) if spec.tags else _selecting(site, spec)
    if spec.repeat == 1:
        return once
    block, times = site.block([once]), site.at("repeat").formula(spec.repeat, results.COUNT)

    def repeat(game: Game, scope: Scope) -> None:
        count = max(0, times(game, scope))
        # Refuses a huge count before it is laid out. Each round pays for itself when it runs.
        game.spend(count)
        game.steps += count
        for _ in range(count):
            game.then(block, dict(scope))

    return repeat


def _tagging(step: Step, tags: tuple[str, ...]) -> Step:
    """Puts an effect's tags on its frames, for the animation, unless they could betray a hidden card."""

    def tagged(game: Game, scope: Scope) -> None:
        is_public = game.rows[scope["self"]].seen_by == EVERYONE
        frames = game.recording.frames if game.recording and is_public else []
        first = len(frames)
        step(game, scope)
        for frame in frames[first:]:
            frame.facts["tags"] = list(tags)

    return tagged


def _selecting(site: Site, spec: schema.Verb) -> Step:
    kind = _VERBS[type(spec)]
    default = "source" if kind.aims_at_source else site.default_target
    selector = site.at("target").compile(default if spec.target is None else spec.target, kind.targets)
    select, pick = selector.run, site.at("pick").optional(spec.pick, results.COUNT)
    anything, all_at_once = kind.targets is results.ITEMS, kind.takes_all_at_once
    if not _is_an_if(spec):
        site = site.knowing({"target": selector.type if anything else _as_entity(selector.type)})
    site.declare("tag", spec.tags)
    alias = spec.name
    if alias and site.at("as").check_variable(alias):
        site = site.knowing({alias: site.variables["target"]})
    condition, chance = (
        site.at("condition").condition(spec.condition),
        site.at("chance").optional(spec.chance),
    )
    site.at("chance").check_within(spec.chance, 0, 1, "chance runs from 0 to 1; 25% is 0.25")
    site.at("repeat").check_within(spec.repeat, 0, inf, "repeat is never below 0")
    if spec.otherwise and not (condition or chance):
        site.at("otherwise").fault("otherwise needs a condition or a chance")
    act = kind.build(site, spec)
    children = None if kind.takes_all_at_once and kind.gives else children_block(site, spec, kind.gives)
    other = _inner(site, spec).at("otherwise")
    otherwise = other.block(compile_effects(other, spec.otherwise)) if spec.otherwise else None
    # Each frame that it makes may carry its tags.
    work_each = TARGET + 8 * SCAN * len(spec.tags)

    def on_one(game: Game, scope: Scope) -> bool:
        """Return whether a verb that takes all its targets at once should take this one."""
        game.charge(work_each * game.viewer_groups + len(scope))
        if (condition and not condition(game, scope)) or (
            chance and not game.happens(spec.stream, chance(game, scope))
        ):
            if otherwise:
                game.then(otherwise, scope.copy())
            return False
        if not all_at_once:
            result = act(game, scope)
            if children and result is not False:
                game.then(children, {**scope, "result": result} if kind.gives else scope.copy())
        return all_at_once

    def on_each(game: Game, scope: Scope) -> None:
        targets = select(game, scope) if anything else present(game, select(game, scope))
        if pick:
            targets = game.sample(spec.stream, targets, pick(game, scope))
        taken = []
        for target in targets:
            if on_one(
                game, scope if target is scope["target"] and not alias else aimed(scope, target, alias)
            ):
                taken.append(target)
        if taken:
            act(game, scope, taken)
            if children:
                for target in taken:
                    game.then(children, aimed(scope, target, alias))

    def on_own_target(game: Game, scope: Scope) -> None:
        if anything or is_present(game, scope["target"]):
            on_one(game, scope)

    selects_nothing = spec.target is None and default == "target" and not (pick or alias or all_at_once)
    return on_own_target if selects_nothing or _is_an_if(spec) else on_each


def _as_entity(selected: Type) -> Type:
    """What is left of a selector's type once each target is known to be an entity."""
    may_be_actor = types.IS_ACTOR if selected.kinds & types.FOR_ACTOR else 0
    return Type(may_be_actor | selected.kinds & types.IS_REFERENCE)


def _is_an_if(spec: schema.Verb) -> bool:
    """A group with no list of its own runs once."""
    return isinstance(spec, schema.Group) and spec.target is None and spec.pick is None and spec.name is None
