"""Setting a game up by hand and reading it by formulas, for tests of content. It sees every secret."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import msgspec

from tiltyard_content.faults import InvalidPack
from tiltyard_content.schema.effects import Effect
from tiltyard_content.schema.modes import Participant
from tiltyard_engine.commands import step
from tiltyard_engine.compiler.site import Compiler, Site
from tiltyard_engine.driver import drive
from tiltyard_engine.effects import compile_effects
from tiltyard_engine.errors import CONTENT_ERRORS
from tiltyard_engine.faults import rejection_for
from tiltyard_engine.game import Game
from tiltyard_engine.numbers import plain
from tiltyard_engine.rules import Rules
from tiltyard_engine.runs import new_run, seats
from tiltyard_engine.state import ACTORS, FLOW, RUN, SYSTEM, TABLE, Scope, State


def stage(
    rules: Rules,
    mode_id: str | None = None,
    encounter_id: str | None = None,
    participants: Sequence[Participant] = (),
    seed: str = "staged",
    options: dict[str, str] | None = None,
) -> State:
    """A started encounter, with `participants` in place of its own; or a campaign on its map."""
    if mode_id is None:
        mode_id = rules.encounters[encounter_id].spec.mode_id if encounter_id else next(iter(rules.modes))
    if participants:
        encounter_id = encounter_id or rules.modes[mode_id].spec.opening_encounter_id
    state, _ = new_run(rules, mode_id, seed, options, encounter_id)
    if FLOW in state or state[RUN].stage:
        return state
    payload = {"participants": msgspec.json.decode(msgspec.json.encode(participants))} if participants else {}
    return step(rules, state, SYSTEM, "START_ENCOUNTER", payload, record=False)[0]


def evaluate(rules: Rules, state: State, formula: str) -> Any:
    """Each actor's id is a variable, and `source` is the first seat. A bad formula is an `InvalidPack`."""
    site, scope = _site(rules, state, "the formula")
    compiled = site.formula(formula)
    _check(site)
    game = Game(rules, state)
    try:
        return plain(compiled(game, scope))
    except CONTENT_ERRORS as error:
        raise rejection_for(game, SYSTEM, error, stalls=False) from error


def arrange(rules: Rules, state: State, effects: Sequence[Effect]) -> State:
    """Run effects, and the rules that they trigger, with the variables of `evaluate`."""
    site, scope = _site(rules, state, "set-up")
    block = site.block(compile_effects(site, effects))
    _check(site)
    game = Game(site.compiler.rules, state)
    game.then(block, scope)
    try:
        drive(game)
    except CONTENT_ERRORS as error:
        raise rejection_for(game, scope["source"], error, stalls=False) from error
    return game.close()


def _site(rules: Rules, state: State, label: str) -> tuple[Site, Scope]:
    actors = state[ACTORS].members
    first = next(iter([*seats(state), *actors]), TABLE)
    scope = {actor: actor for actor in actors} | {"self": first, "source": first, "target": first}
    own = replace(
        rules, blocks=dict(rules.blocks), names={kind: set(names) for kind, names in rules.names.items()}
    )
    return Site(Compiler(own), (), label, frozenset(scope)), scope


def _check(site: Site) -> None:
    if faults := site.compiler.all_faults():
        raise InvalidPack(faults)
