"""Starting a run and its encounters, and where a run stands."""

from typing import Any, NamedTuple

from tiltyard_content.faults import unknown
from tiltyard_content.schema.modes import Participant
from tiltyard_engine.battle import encounters
from tiltyard_engine.battle.participants import check_cast
from tiltyard_engine.campaign import nodes
from tiltyard_engine.kernel.events import emit
from tiltyard_engine.kernel.queries import is_campaign
from tiltyard_engine.kernel.transaction import FaultListener, Game
from tiltyard_engine.model.checking import CheckContext, Checker
from tiltyard_engine.model.errors import ContentFault, forbidden, illegal
from tiltyard_engine.model.rules import Encounter, Rules, custom_battle, definition_key
from tiltyard_engine.model.state import (
    ACTORS,
    EVERYONE,
    FLOW,
    RUN,
    SPECTATOR,
    SYSTEM,
    TABLE,
    WORK,
    Entity,
    Frame,
    Run,
    State,
    Zone,
)
from tiltyard_engine.play.driver import drive
from tiltyard_engine.play.legality import deciders, listed_actions
from tiltyard_engine.play.payloads import StartEncounter
from tiltyard_engine.visibility.fault_messages import rejection_for
from tiltyard_engine.visibility.projection import project_outcome


class Standing(NamedTuple):
    encounters: int
    outcome: dict[str, Any] | None
    run_outcome: dict[str, Any] | None


def new_run(
    rules: Rules,
    mode_id: str,
    seed: str,
    options: dict[str, str] | None = None,
    encounter_id: str | None = None,
    on_fault: FaultListener | None = None,
) -> tuple[State, list[Frame]]:
    """With `encounter_id` the run is that one encounter, and waits for START_ENCOUNTER."""
    if mode_id not in rules.modes:
        raise illegal(unknown("mode", mode_id, rules.modes))
    mode, key = rules.modes[mode_id].spec, definition_key("mode", mode_id)
    state: State = {
        RUN: Run(mode_id, seed, _options(rules, mode_id, options or {}), encounter_id or ""),
        TABLE: Entity(key, TABLE, TABLE, EVERYONE, TABLE, True, rules.definitions[key].pools),
        ACTORS: Zone(()),
    }
    game = Game(rules, state, on_fault=on_fault)
    try:
        if encounter_id:
            _encounter(game, encounter_id)
        if is_campaign(game):
            nodes.set_out(game)
        emit(game, "run.started")
        game.work()
        if mode.opening_encounter_id and not encounter_id:
            start_encounter(game, SYSTEM, StartEncounter())
        drive(game)
        state = game.close(state)
    except ContentFault as fault:
        raise rejection_for(game, SPECTATOR, fault) from fault
    return state, [Frame("run.started", {"modeId": mode_id}, dict(state))]


def _options(rules: Rules, mode_id: str, given: dict[str, str]) -> dict[str, str]:
    offered = {option.option_id: option.values for option in rules.modes[mode_id].spec.options}
    for name, value in given.items():
        if name not in offered:
            raise illegal(unknown("option", name[:80], offered))
        if value not in offered[name]:
            raise illegal(unknown(name, str(value)[:80], offered[name]))
    return {name: given.get(name, values[0]) for name, values in offered.items()}


def start_encounter(game: Game, sender: str, request: StartEncounter) -> None:
    """Start the one encounter of a run that has no map."""
    if FLOW in game.rows:
        # A client need not know that this mode opens its encounter by itself.
        opens_by_itself = game.mode.spec.opening_encounter_id and not game.rows[RUN].only_encounter
        if opens_by_itself and request == StartEncounter():
            return
        raise illegal("this run's encounter has already started")
    mode, run = game.mode.spec, game.rows[RUN]
    if sender != SYSTEM:
        _check_allowed(game, request)
    encounter_id = run.only_encounter or request.encounter_id or mode.opening_encounter_id
    if request.participants is not None and not encounter_id:
        encounter = game.rules.battles[custom_battle(mode.mode_id)]
    else:
        encounter = _encounter(game, encounter_id)
    cast = encounters.cast_of(game, encounter) if request.participants is None else list(request.participants)
    if request.participants is not None:
        checker = Checker(game.rules)
        check_cast(CheckContext(checker, ("participants",)), mode, cast)
        if faults := checker.all_faults():
            raise illegal(str(faults[0]))
    encounters.begin(game, encounter, _with_initial_values(game, cast, request.initial_resource_values))


def _check_allowed(game: Game, request: StartEncounter) -> None:
    mode = game.mode.spec
    if mode.sandbox:
        return
    if (request.participants is not None or request.initial_resource_values) and not mode.allows_participants:
        raise forbidden(f"mode {mode.mode_id!r} does not take participants or initialResourceValues")
    for p in request.participants or ():
        if p.zones is not None or p.statuses or p.relics or p.abilities or p.attributes or p.hand is not None:
            raise forbidden("only a sandbox mode lets participants start with chosen cards and state")


def _encounter(game: Game, encounter_id: str | None) -> Encounter:
    own = {id: e for id, e in game.rules.encounters.items() if e.spec.mode_id == game.mode.spec.mode_id}
    if encounter_id is None and len(own) == 1:
        (encounter_id,) = own
    if encounter_id not in own:
        raise illegal(f"encounterId must be one of {sorted(own)}")
    return own[encounter_id]


def _with_initial_values(
    game: Game, cast: list[Participant], values: dict[str, dict[str, float]]
) -> list[Participant]:
    by_id = {participant.instance_id: participant for participant in cast}
    for actor, amounts in values.items():
        if actor not in by_id:
            raise illegal(unknown("participant", actor[:80], by_id))
        own = {
            *game.rules.definitions[definition_key("actor", by_id[actor].definition_id)].pools,
            *by_id[actor].resources,
        }
        for resource in amounts.keys() - own:
            raise illegal(unknown(f"resource of {actor}", resource[:80], own))
        by_id[actor] = encounters.with_initial_values(by_id[actor], amounts)
    return list(by_id.values())


def seats(state: State) -> list[str]:
    return [actor for actor in state[ACTORS].members if state[actor].actor.seat]


def awaited(state: State) -> tuple[str, ...]:
    """The seats that the game waits for."""
    return tuple([actor for actor in deciders(state) if not state[actor].actor.automatic])


def is_unattended(state: State) -> bool:
    """Whether the game goes on only by ADVANCE."""
    run = state[RUN]
    return run.outcome is None and bool(run.encounters or run.stage) and not awaited(state)


def _is_awaited(state: State, seat: str) -> bool:
    return seat in deciders(state) and not state[seat].actor.automatic


def legal_actions(
    rules: Rules, state: State, seat: str, on_fault: FaultListener | None = None
) -> list[dict[str, Any]]:
    return listed_actions(Game(rules, state, on_fault=on_fault), seat) if _is_awaited(state, seat) else []


def prompt(
    rules: Rules, state: State, seat: str, on_fault: FaultListener | None = None
) -> dict[str, Any] | None:
    if not _is_awaited(state, seat):
        return None
    asked: dict[str, Any] = {"legalActions": listed_actions(Game(rules, state, on_fault=on_fault), seat)}
    return asked | {"text": state[WORK].choices[seat].text} if WORK in state else asked


def standing(state: State) -> Standing:
    run, flow = state[RUN], state.get(FLOW)
    outcome = project_outcome(flow.outcome) if flow and flow.outcome else None
    return Standing(run.encounters, outcome, project_outcome(run.outcome) if run.outcome else None)
