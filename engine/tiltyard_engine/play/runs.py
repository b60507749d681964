"""Starting a run and its encounters, and where a run stands."""

from msgspec import Struct

from tiltyard_content.faults import describe_unknown
from tiltyard_content.schema.loadouts import Loadout
from tiltyard_content.schema.modes import Participant
from tiltyard_engine.battle import encounters
from tiltyard_engine.battle.participants import check_participants
from tiltyard_engine.kernel.events import emit
from tiltyard_engine.kernel.queries import is_campaign, relation
from tiltyard_engine.kernel.transaction import FaultListener, Transaction
from tiltyard_engine.mechanics import loadouts
from tiltyard_engine.model.checking import CheckContext, Checker
from tiltyard_engine.model.errors import ContentFault, Rejection, forbidden, illegal
from tiltyard_engine.model.frames import Frame
from tiltyard_engine.model.rows import Entity, Run, Zone, ZoneKey
from tiltyard_engine.model.rules import Encounter, Rules, custom_battle_id, definition_key
from tiltyard_engine.model.state import (
    ACTORS,
    EVERYONE,
    FLOW,
    PENDING_EFFECTS,
    RUN,
    SPECTATOR,
    SYSTEM,
    TABLE,
    State,
    commander_of,
)
from tiltyard_engine.play import before_deal
from tiltyard_engine.play.driver import run_until_player_decides
from tiltyard_engine.play.legality import actions_of_seat, deciding_actors, deciding_for
from tiltyard_engine.play.payloads import StartEncounter
from tiltyard_engine.visibility.fault_messages import rejection_for
from tiltyard_engine.visibility.projection import choices_in_order, project_outcome
from tiltyard_protocol.loadouts import AllowedLoadouts
from tiltyard_protocol.prompts import LegalAction, Prompt
from tiltyard_protocol.views import Outcome


class RunStatus(Struct, frozen=True, gc=False):
    encounters: int = 0
    outcome: Outcome | None = None
    run_outcome: Outcome | None = None
    # The seats that the game waits for.
    awaited: tuple[str, ...] = ()
    is_unattended: bool = False


def new_run(
    rules: Rules,
    mode_id: str,
    seed: str,
    options: dict[str, str] | None = None,
    encounter_id: str | None = None,
    on_fault: FaultListener | None = None,
) -> tuple[State, list[Frame]]:
    """With `encounter_id` the run is that one encounter, and waits for START_ENCOUNTER."""
    state, mode = _empty_run(rules, mode_id, seed, options, encounter_id), rules.modes[mode_id].spec
    tx = Transaction(rules, state, on_fault=on_fault)
    try:
        if encounter_id:
            _encounter(tx, encounter_id)
        if is_campaign(tx):
            before_deal.begin_campaign(tx)
        else:
            emit(tx, "run.started")
        tx.run_tasks()
        if mode.opening_encounter_id and not encounter_id:
            start_encounter(tx, SYSTEM, StartEncounter())
        run_until_player_decides(tx)
        state = tx.close(state)
    except ContentFault as fault:
        raise rejection_for(tx, SPECTATOR, fault) from fault
    return state, [Frame("run.started", {"modeId": mode_id}, dict(state))]


def loadout_faults(
    rules: Rules, mode_id: str, loadout: Loadout, options: dict[str, str] | None = None
) -> list[str]:
    """Every rule of the mode that a loadout breaks."""
    tx = Transaction(rules, _empty_run(rules, mode_id, "", options))
    try:
        return loadouts.resolve(tx, TABLE, loadout)[1]
    except ContentFault as fault:
        raise rejection_for(tx, SPECTATOR, fault) from fault


def units_brought(
    rules: Rules, mode_id: str, seat: str, loadout: Loadout, options: dict[str, str] | None = None
) -> list[Participant]:
    """The units that a loadout would give this seat, even if it is not legal."""
    tx = Transaction(rules, _empty_run(rules, mode_id, "", options))
    try:
        return loadouts.team_units(tx, loadouts.resolve(tx, seat, loadout)[0])
    except ContentFault as fault:
        raise rejection_for(tx, SPECTATOR, fault) from fault


def allowed_loadouts(
    rules: Rules, mode_id: str, hero: str | None = None, options: dict[str, str] | None = None
) -> AllowedLoadouts:
    """What a deck builder may offer to a player of this hero."""
    tx = Transaction(rules, _empty_run(rules, mode_id, "", options))

    def is_legal(preset_id: str) -> bool:
        try:
            return not loadout_faults(rules, mode_id, Loadout(preset_id), options)
        except Rejection:
            # A preset that is meant for another mode can make this one's formulas fail.
            return False

    offered = [id for id, preset in rules.presets.items() if preset.mode_id in (None, mode_id)]
    try:
        return loadouts.allowed_parts(tx, hero, list(filter(is_legal, offered)))
    except ContentFault as fault:
        raise rejection_for(tx, SPECTATOR, fault) from fault


def _empty_run(
    rules: Rules, mode_id: str, seed: str, options: dict[str, str] | None, encounter_id: str | None = None
) -> State:
    if mode_id not in rules.modes:
        raise illegal(describe_unknown("mode", mode_id, rules.modes))
    key = definition_key("mode", mode_id)
    run = Run(mode_id, seed, _options(rules, mode_id, options or {}), encounter_id or "")
    table = Entity(key, ZoneKey(TABLE), TABLE, EVERYONE, TABLE, True, rules.definitions[key].pools)
    return State({RUN: run, TABLE: table, ACTORS: Zone(())})


def _options(rules: Rules, mode_id: str, given: dict[str, str]) -> dict[str, str]:
    offered = {option.option_id: option.values for option in rules.modes[mode_id].spec.options}
    for name, value in given.items():
        if name not in offered:
            raise illegal(describe_unknown("option", name[:80], offered))
        if value not in offered[name]:
            raise illegal(describe_unknown(name, str(value)[:80], offered[name]))
    return {name: given.get(name, values[0]) for name, values in offered.items()}


def start_encounter(tx: Transaction, sender: str, request: StartEncounter) -> None:
    """Start the one encounter of a run that has no map."""
    if FLOW in tx.rows:
        # A client need not know that this mode opens its encounter by itself.
        opens_by_itself = tx.mode.spec.opening_encounter_id and not tx.run.only_encounter
        if opens_by_itself and request == StartEncounter():
            return
        raise illegal("this run's encounter has already started")
    mode, run = tx.mode.spec, tx.run
    if sender != SYSTEM:
        _check_allowed(tx, request)
    encounter_id = run.only_encounter or request.encounter_id or mode.opening_encounter_id
    if request.participants is not None and not encounter_id:
        encounter = tx.rules.battles[custom_battle_id(mode.mode_id)]
    else:
        encounter = _encounter(tx, encounter_id)
    if request.participants is None and not request.initial_resource_values:
        before_deal.begin_encounter(tx, encounter)
        return
    participants = (
        encounters.participants_of(tx, encounter)
        if request.participants is None
        else list(request.participants)
    )
    if request.participants is not None:
        checker = Checker(tx.rules)
        check_participants(CheckContext(checker, ("participants",)), mode, participants)
        if faults := checker.all_faults():
            raise illegal(str(faults[0]))
    encounters.begin(tx, encounter, _with_initial_values(tx, participants, request.initial_resource_values))


def _check_allowed(tx: Transaction, request: StartEncounter) -> None:
    mode = tx.mode.spec
    if mode.sandbox:
        return
    if (request.participants is not None or request.initial_resource_values) and not mode.allows_participants:
        raise forbidden(f"mode {mode.mode_id!r} does not take participants or initialResourceValues")
    for p in request.participants or ():
        if (
            p.commander
            or p.zones is not None
            or p.statuses
            or p.relics
            or p.abilities
            or p.attributes
            or p.hand is not None
        ):
            raise forbidden("only a sandbox mode lets participants start with chosen cards, units and state")


def _encounter(tx: Transaction, encounter_id: str | None) -> Encounter:
    own = {id: e for id, e in tx.rules.encounters.items() if e.spec.mode_id == tx.mode.spec.mode_id}
    if encounter_id is None and len(own) == 1:
        (encounter_id,) = own
    if encounter_id not in own:
        raise illegal(f"encounterId must be one of {sorted(own)}")
    return own[encounter_id]


def _with_initial_values(
    tx: Transaction, participants: list[Participant], values: dict[str, dict[str, float]]
) -> list[Participant]:
    by_id = {participant.instance_id: participant for participant in participants}
    for actor, amounts in values.items():
        if actor not in by_id:
            raise illegal(describe_unknown("participant", actor[:80], by_id))
        own = {
            *tx.rules.definitions[definition_key("actor", by_id[actor].definition_id)].pools,
            *by_id[actor].resources,
        }
        for resource in amounts.keys() - own:
            raise illegal(describe_unknown(f"resource of {actor}", resource[:80], own))
        by_id[actor] = encounters.with_initial_values(by_id[actor], amounts)
    return list(by_id.values())


def seats(state: State) -> list[str]:
    return [actor for actor in state[ACTORS].members if state[actor].actor.seat]


def are_opposed(rules: Rules, state: State, actor: str, other: str) -> bool:
    return relation(Transaction(rules, state), state[actor].actor.side, state[other].actor.side) == "Enemy"


def chosen_encounter(rules: Rules, state: State) -> str | None:
    """The pack's encounter that the whole run consists of. A campaign has none."""
    run, flow = state[RUN], state.get(FLOW)
    if run.only_encounter or rules.modes[run.mode].spec.map_id:
        return run.only_encounter or None
    return flow.encounter if flow and flow.encounter in rules.encounters else None


def awaited_seats(state: State) -> tuple[str, ...]:
    """The seats that the game waits for."""
    awaited: tuple[str, ...] = ()
    for key in deciding_actors(state):
        actor = state[key].actor
        if not actor.automatic and (seat := actor.commander or key) not in awaited:
            awaited += (seat,)
    return awaited


def open_decisions(state: State) -> dict[str, object]:
    """For each seat that decides while others may too: a value that differs for each of its decisions."""
    if PENDING_EFFECTS in state:
        choices = reversed(choices_in_order(state, state[PENDING_EFFECTS]))
        return {commander_of(state, actor): one for actor, one in choices if one.answer is None}
    flow = state.get(FLOW)
    return dict.fromkeys(awaited_seats(state), flow.round) if flow and flow.committing else {}


def is_unattended(state: State) -> bool:
    """Whether the game goes on only by ADVANCE."""
    return _is_under_way(state[RUN]) and not awaited_seats(state)


def _is_under_way(run: Run) -> bool:
    has_begun = bool(run.encounters or run.stage) and not run.awaiting_loadouts
    return run.outcome is None and has_begun


def missing_loadouts(state: State) -> tuple[str, ...]:
    """The seats for which the server must send SET_LOADOUT before anything is dealt."""
    return state[RUN].awaiting_loadouts


def legal_actions(
    rules: Rules, state: State, seat: str, on_fault: FaultListener | None = None
) -> list[LegalAction]:
    asked = prompt(rules, state, seat, on_fault)
    return asked["legalActions"] if asked else []


def prompt(rules: Rules, state: State, seat: str, on_fault: FaultListener | None = None) -> Prompt | None:
    actors = deciding_for(state, seat)
    if not actors or state[seat].actor.automatic or state[seat].actor.commander:
        return None
    asked: Prompt = {"legalActions": actions_of_seat(Transaction(rules, state, on_fault=on_fault), actors)}
    if PENDING_EFFECTS in state:
        asked["text"] = state[PENDING_EFFECTS].choices[actors[0]].text
    return asked


def run_status(state: State) -> RunStatus:
    run, flow = state[RUN], state.get(FLOW)
    outcome = project_outcome(flow.outcome) if flow and flow.outcome else None
    run_outcome = project_outcome(run.outcome) if run.outcome else None
    awaited = awaited_seats(state)
    return RunStatus(run.encounters, outcome, run_outcome, awaited, not awaited and _is_under_way(run))
