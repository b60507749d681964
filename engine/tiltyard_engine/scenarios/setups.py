"""A scenario's first state. Its changes go into a copy of the rules, so they hold in a campaign too."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from msgspec import structs

from tiltyard_content.faults import Fault, InvalidPack, describe_unknown
from tiltyard_content.schema.loadouts import Loadout
from tiltyard_content.schema.modes import Mode, Participant, Zone
from tiltyard_content.schema.resources import PoolValues
from tiltyard_content.schema.scenarios import ActorChanges, Scenario
from tiltyard_engine.battle.participants import check_participant, check_participants
from tiltyard_engine.kernel.transaction import FaultListener
from tiltyard_engine.model.checking import CheckContext, Checker
from tiltyard_engine.model.rules import Encounter, Rules, custom_battle_id
from tiltyard_engine.model.state import State
from tiltyard_engine.play.runs import units_brought
from tiltyard_engine.scenarios.failure import failure, within
from tiltyard_engine.scenarios.staging import run_effects, start_game


def set_up(
    rules: Rules, scenario: Scenario, by_id: dict[str, Scenario], on_fault: FaultListener
) -> tuple[Rules, State]:
    layers = _like_chain(scenario, by_id)
    mode_id, encounter_id = _mode_and_encounter(rules, layers)
    seed = next((layer.seed for layer in reversed(layers) if layer.seed is not None), "scenario")
    options = {name: value for layer in layers for name, value in layer.options.items()}
    loadouts = {seat: loadout for layer in layers for seat, loadout in layer.loadouts.items()}
    rules = _with_scenario_actors(rules, mode_id, encounter_id, layers, loadouts, options)
    state = start_game(rules, mode_id, encounter_id, (), str(seed), options, on_fault, loadouts)
    for layer in layers:
        if layer.effects:
            with within("effects" if layer is scenario else "like"):
                rules, state = run_effects(rules, state, layer.effects, on_fault)
    return rules, state


def _like_chain(scenario: Scenario, by_id: dict[str, Scenario]) -> list[Scenario]:
    """The scenarios that it is like, the farthest first, and then itself."""
    line = {scenario.scenario_id: scenario}
    while scenario.like is not None:
        if scenario.like not in by_id:
            raise failure(describe_unknown("scenario", scenario.like, by_id), "like")
        if scenario.like in line:
            raise failure(f"{scenario.like!r} is like itself", "like")
        scenario = by_id[scenario.like]
        line[scenario.scenario_id] = scenario
    return list(reversed(line.values()))


def _mode_and_encounter(rules: Rules, layers: list[Scenario]) -> tuple[str, str | None]:
    """The mode, and the encounter unless the scenario plays a campaign."""
    placed = next((layer for layer in reversed(layers) if layer.mode_id or layer.encounter_id), layers[-1])
    mode_id, encounter_id = placed.mode_id, placed.encounter_id
    if encounter_id:
        if encounter_id not in rules.encounters:
            raise failure(describe_unknown("encounter", encounter_id, rules.encounters), "encounterId")
        own_mode = rules.encounters[encounter_id].spec.mode_id
        if mode_id not in (None, own_mode):
            raise failure(f"encounter {encounter_id!r} is played in mode {own_mode!r}", "modeId")
        return own_mode, encounter_id
    if mode_id is None:
        if len(rules.modes) != 1:
            raise failure("a scenario needs an encounterId, a modeId or a scenario that it is like")
        (mode_id,) = rules.modes
    if mode_id not in rules.modes:
        raise failure(describe_unknown("mode", mode_id, rules.modes), "modeId")
    mode = rules.modes[mode_id].spec
    if any(layer.participants for layer in layers):
        return mode_id, mode.opening_encounter_id or custom_battle_id(mode_id)
    return mode_id, None


def _with_scenario_actors(
    rules: Rules,
    mode_id: str,
    encounter_id: str | None,
    layers: list[Scenario],
    loadouts: dict[str, Loadout],
    options: dict[str, str],
) -> Rules:
    mode = rules.modes[mode_id].spec
    given = next((layer.participants for layer in reversed(layers) if layer.participants), None)
    stand_ins = {participant.instance_id: participant for participant in given or ()}
    party = tuple(_changed(stand_ins.pop(hero.instance_id, hero), layers, mode) for hero in mode.party)
    battles: dict[str, Encounter] = {}
    for id, battle in rules.battles.items():
        if battle.spec.mode_id == mode_id and encounter_id in (None, id):
            participants = stand_ins.values() if given else battle.spec.participants
            battles[id] = replace(
                battle,
                spec=structs.replace(
                    battle.spec, participants=tuple(_changed(p, layers, mode) for p in participants)
                ),
                reserved=battle.reserved.union([id for id, one in stand_ins.items() if not one.commander]),
                has_random_enemy=battle.has_random_enemy and not stand_ins,
            )
    if given:
        # A test may play both sides of a solo game.
        staying = [hero for hero in mode.party if all(p.instance_id != hero.instance_id for p in given)]
        with _checking(rules) as context:
            check_participants(context.at("participants"), structs.replace(mode, solo=False), given, staying)
    everyone = [*party, *(p for battle in battles.values() for p in battle.spec.participants)]
    seats = dict.fromkeys(p.instance_id for p in everyone if p.controller_binding.kind == "Player")
    units = [
        _changed(unit, layers, mode)
        for seat in seats
        for unit in units_brought(rules, mode_id, seat, loadouts.get(seat, Loadout()), options)
    ]
    _check_changes(rules, layers, [*everyone, *units])
    redefined = {p.instance_id for p in given or ()}
    redefined |= {id for layer in layers for id, changes in layer.actors.items() if changes.definition_id}
    spec = structs.replace(
        mode,
        party=party,
        zones=tuple(
            structs.replace(z, cards=()) if _has_given_contents(z, everyone) else z for z in mode.zones
        ),
        options=tuple(
            structs.replace(o, definition_of=None) if o.definition_of in redefined else o
            for o in mode.options
        ),
    )
    return replace(
        rules,
        modes=rules.modes | {mode_id: replace(rules.modes[mode_id], spec=spec)},
        battles=rules.battles | battles,
        staged_units={unit.instance_id: unit for unit in units},
        encounters={id: e for id, e in battles.items() if id == encounter_id or id in rules.encounters},
    )


def _changed(participant: Participant, layers: list[Scenario], mode: Mode) -> Participant:
    for layer in layers:
        if changes := layer.actors.get(participant.instance_id):
            participant = _with_changes(participant, changes, mode)
    return participant


def _with_changes(old: Participant, changes: ActorChanges, mode: Mode) -> Participant:
    zones = old.zones
    if changes.zones is not None or changes.hand is not None:
        hand = {} if changes.hand is None else {mode.cards.hand: changes.hand}
        zones = (zones or {}) | (changes.zones or {}) | hand
    pools = {name: _pool(old.resources.get(name), values) for name, values in changes.resources.items()}
    binding = old.controller_binding
    return structs.replace(
        old,
        definition_id=changes.definition_id or old.definition_id,
        side_id=changes.side_id or old.side_id,
        controller_binding=structs.replace(binding, kind=changes.controller or binding.kind),
        row=old.row if changes.row is None else changes.row,
        column=old.column if changes.column is None else changes.column,
        zones=zones,
        resources=old.resources | pools,
        attributes=old.attributes | changes.attributes,
        statuses=old.statuses | changes.statuses,
        relics=old.relics + changes.relics,
        abilities=old.abilities + changes.abilities,
    )


def _pool(old: PoolValues | None, new: float | PoolValues) -> PoolValues:
    given = structs.asdict(new) if isinstance(new, PoolValues) else {"current": new}
    return structs.replace(old or PoolValues(), **{k: v for k, v in given.items() if v is not None})


def _has_given_contents(zone: Zone, participants: list[Participant]) -> bool:
    """Whether an actor who shares the zone says exactly what is in it."""
    sharers = [p for p in participants if zone.shared_by == "Everyone" or p.controller_binding.kind == "AI"]
    return any(zone.zone_id in (participant.zones or ()) for participant in sharers)


def _check_changes(rules: Rules, layers: list[Scenario], participants: list[Participant]) -> None:
    by_id = {participant.instance_id: participant for participant in participants}
    for id in dict.fromkeys(id for layer in layers for id in layer.actors):
        place = ("actors", id) if id in layers[-1].actors else ("like",)
        if id not in by_id:
            raise failure(f"{describe_unknown('actor', id, by_id)} (there are {', '.join(by_id)})", *place)
        with _checking(rules, place) as context:
            check_participant(context, by_id[id])


@contextmanager
def _checking(rules: Rules, place: tuple[str, ...] = ()) -> Iterator[CheckContext]:
    """With `place`, each fault is reported there, since what is checked is not as it was written."""
    checker = Checker(rules)
    yield CheckContext(checker, ())
    if faults := checker.all_faults():
        raise InvalidPack([Fault(place or fault.path, fault.message) for fault in faults])
