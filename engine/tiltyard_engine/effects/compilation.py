"""What all verbs share: selecting targets, conditions, chance, repeats and children."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from tiltyard_content.schema import effects as schema
from tiltyard_engine.compiler.site import Site
from tiltyard_engine.game import Game
from tiltyard_engine.roster import present
from tiltyard_engine.rules import Step
from tiltyard_engine.state import Scope

Act = Callable[[Game, Scope], Any]
"""Does a verb to the scope's `target`, and returns its `result`."""
ActOnAll = Callable[[Game, Scope, list[Any]], None]
Builder = TypeVar("Builder", bound=Callable[..., Any])


@dataclass(frozen=True)
class _Verb:
    build: Callable[..., Any]
    aims_at_source: bool
    takes_all_at_once: bool
    gives: tuple[str, ...]


_VERBS: dict[type, _Verb] = {}
_BINDINGS: dict[type, Callable[[Site, Any], Step]] = {}


def verb(
    *specs: type, aims_at_source: bool = False, all_at_once: bool = False, gives: tuple[str, ...] = ()
) -> Callable[[Builder], Builder]:
    """Register a builder of an `Act`, or with `all_at_once` of an `ActOnAll`. `gives` names the
    variable that children get. One that acts on all and gives a variable schedules its own children."""

    def register(build: Builder) -> Builder:
        _VERBS.update(dict.fromkeys(specs, _Verb(build, aims_at_source, all_at_once, gives)))
        return build

    return register


def binding(spec: type) -> Callable[[Builder], Builder]:
    """Register a builder of a step that sets the variable `name` for the steps after it."""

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
            steps.append(_BINDINGS[type(spec)](site.at(index), spec))
            site.at(index, "name").check_variable(spec.name)
            site = site.knowing(spec.name)
    return steps


def children_block(site: Site, spec: schema.Verb) -> str | None:
    site = _inner(site, spec).knowing(*_VERBS[type(spec)].gives).at("children")
    return site.block(compile_effects(site, spec.children)) if spec.children else None


def _inner(site: Site, spec: schema.Verb) -> Site:
    """Children aim at their parent's target, unless the parent is only an if."""
    is_an_if = isinstance(spec, schema.Group) and spec.target is None and spec.pick is None
    return site if is_an_if else replace(site, default_target="target")


def aimed(scope: Scope, target: Any, alias: str | None) -> Scope:
    return {**scope, "target": target, alias: target} if alias else {**scope, "target": target}


def _repeated(site: Site, spec: schema.Verb) -> Step:
    once = _selecting(site, spec)
    if spec.repeat == 1:
        return once
    block, times = site.block([once]), site.at("repeat").formula(spec.repeat)

    def repeat(game: Game, scope: Scope) -> None:
        count = max(0, int(times(game, scope)))
        # Refuses a huge count before it is laid out. Each round pays for itself when it runs.
        game.spend(count)
        game.steps += count
        for _ in range(count):
            game.then(block, dict(scope))

    return repeat


def _selecting(site: Site, spec: schema.Verb) -> Step:
    kind = _VERBS[type(spec)]
    default = "source" if kind.aims_at_source else site.default_target
    select = site.at("target").selector(default if spec.target is None else spec.target)
    pick = site.at("pick").optional(spec.pick)
    site.declare("tag", spec.tags)
    alias = spec.name
    if alias and site.at("as").check_variable(alias):
        site = site.knowing(alias)
    condition, chance = (
        site.at("condition").condition(spec.condition),
        site.at("chance").optional(spec.chance),
    )
    act = kind.build(site, spec)
    children = None if kind.takes_all_at_once and kind.gives else children_block(site, spec)
    other = _inner(site, spec).at("otherwise")
    otherwise = other.block(compile_effects(other, spec.otherwise)) if spec.otherwise else None
    loops_over_anything, all_at_once = isinstance(spec, schema.Group), kind.takes_all_at_once

    def plainly(game: Game, scope: Scope) -> None:
        targets = present(game, select(game, scope))
        if all_at_once:
            act(game, scope, targets)
            return
        for target in targets:
            act(game, scope if target == scope["target"] else {**scope, "target": target})

    def fully(game: Game, scope: Scope) -> None:
        targets = select(game, scope)
        if not loops_over_anything:
            targets = present(game, targets)
        elif spec.target is None and not pick:
            # With no list of its own a group is an if, and runs once.
            targets = [scope["target"]]
        if pick:
            targets = game.sample(spec.stream, targets, int(pick(game, scope)))
        passed = []
        for target in targets:
            inner = aimed(scope, target, alias)
            if (condition and not condition(game, inner)) or (
                chance and not game.happens(spec.stream, chance(game, inner))
            ):
                if otherwise:
                    game.then(otherwise, inner)
            elif all_at_once:
                passed.append(inner)
            else:
                result = act(game, inner)
                if children and result is not False:
                    game.then(children, {**inner, "result": result} if kind.gives else inner)
        if passed:
            act(game, scope, [inner["target"] for inner in passed])
            for inner in passed if children else ():
                game.then(children or "", inner)

    return fully if pick or condition or chance or children or alias or loops_over_anything else plainly
