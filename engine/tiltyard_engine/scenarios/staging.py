"""Setting a game up by hand and reading it by formulas, for tests of content. It sees every secret."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import msgspec

from tiltyard_content.faults import InvalidPack
from tiltyard_content.schema.effects import Effect
from tiltyard_content.schema.modes import Participant
from tiltyard_engine.battle.resolution import put_unresolved_cards_away
from tiltyard_engine.compiler.context import Compiler, Site
from tiltyard_engine.compiler.effects import compile_effects
from tiltyard_engine.compiler.formula import results, types
from tiltyard_engine.kernel.transaction import FaultListener, Game
from tiltyard_engine.mechanics import choices
from tiltyard_engine.model.errors import ContentFault, illegal
from tiltyard_engine.model.rules import Rules
from tiltyard_engine.model.state import ACTORS, FLOW, RUN, SYSTEM, TABLE, WORK, Scope, State
from tiltyard_engine.play.commands import step
from tiltyard_engine.play.driver import drive
from tiltyard_engine.play.runs import new_run, seats
from tiltyard_engine.visibility.fault_messages import rejection_for

_SET_UP = "set-up"


def stage(
    rules: Rules,
    mode_id: str | None = None,
    encounter_id: str | None = None,
    participants: Sequence[Participant] = (),
    seed: str = "staged",
    options: dict[str, str] | None = None,
    on_fault: FaultListener | None = None,
) -> State:
    """A started encounter, with `participants` in place of its own; or a campaign on its map."""
    if mode_id is None:
        mode_id = rules.encounters[encounter_id].spec.mode_id if encounter_id else next(iter(rules.modes))
    if participants:
        encounter_id = encounter_id or rules.modes[mode_id].spec.opening_encounter_id
    state, _ = new_run(rules, mode_id, seed, options, encounter_id, on_fault)
    if FLOW in state or state[RUN].stage:
        return state
    payload = {"participants": msgspec.json.decode(msgspec.json.encode(participants))} if participants else {}
    return step(rules, state, SYSTEM, "START_ENCOUNTER", payload, False, on_fault)[0]


def evaluate(rules: Rules, state: State, formula: str) -> Any:
    """Each actor's id is a variable, and `source` is the first seat. A bad formula is an `InvalidPack`."""
    site, scope = _site(rules, state, "the formula")
    compiled = site.formula(formula, results.KEPT)
    _check(site)
    game = Game(rules, state)
    try:
        return compiled(game, scope)
    except ContentFault as fault:
        raise rejection_for(game, SYSTEM, fault) from fault


def arrange(
    rules: Rules, state: State, effects: Sequence[Effect], on_fault: FaultListener | None = None
) -> tuple[Rules, State]:
    """Run effects, and the rules that they trigger, with the variables of `evaluate`. Go on with the rules
    that are returned: they have these effects too, which may be waiting for a choice."""
    earlier = sum(block.startswith(_SET_UP) for block in rules.blocks)
    site, scope = _site(rules, state, f"{_SET_UP} {earlier}" if WORK in state else _SET_UP)
    block = site.block(compile_effects(site, effects))
    _check(site)
    game = Game(site.compiler.rules, state, on_fault=on_fault)
    try:
        _run_at_once(game, block, scope)
        drive(game)
        return game.rules, game.close(state)
    except ContentFault as fault:
        raise rejection_for(game, scope["source"], fault) from fault


def _run_at_once(game: Game, block: str, scope: Scope) -> None:
    """An open choice, and what follows it, is put aside meanwhile."""
    open_choices, agenda, was_in_battle = game.choices, game.agenda[:], game.in_battle
    game.choices = {}
    game.agenda.clear()
    game.then(block, scope)
    game.work()
    if not open_choices:
        return
    if game.choices:
        raise illegal("these effects open a choice while another is open; answer that one first")
    game.choices = open_choices
    if game.in_battle == was_in_battle:
        game.agenda[:] = agenda
        choices.drop_lost_options(game)
    else:
        choices.collect(game)
        put_unresolved_cards_away(game, agenda)


def _site(rules: Rules, state: State, label: str) -> tuple[Site, Scope]:
    actors = state[ACTORS].members
    first = next(iter([*seats(state), *actors]), TABLE)
    scope = {actor: actor for actor in actors} | {"self": first, "source": first, "target": first}
    own = replace(
        rules, blocks=dict(rules.blocks), names={kind: set(names) for kind, names in rules.names.items()}
    )
    return Site(Compiler(own), (), label, dict.fromkeys(scope, types.ACTOR)), scope


def _check(site: Site) -> None:
    if faults := site.compiler.all_faults() or site.compiler.type_faults:
        raise InvalidPack(faults)
