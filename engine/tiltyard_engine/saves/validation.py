"""Finds what is wrong with a save: anything that the rules could not have made."""

import re
from collections.abc import Iterable, Iterator

from tiltyard_content.schema.base import Id
from tiltyard_engine.battle.turns import BOUNDARIES, LEAVE_PHASE
from tiltyard_engine.campaign.nodes import AT_NODE, IN_BATTLE
from tiltyard_engine.campaign.offers import has_valid_counts
from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.mechanics.stat_values import derive
from tiltyard_engine.mechanics.statuses import BEARER_KINDS
from tiltyard_engine.model.errors import ContentFault
from tiltyard_engine.model.references import Key, Ref, parse_key
from tiltyard_engine.model.resources import make_pool
from tiltyard_engine.model.rows import Entity, Zone
from tiltyard_engine.model.rules import OFFERS, STATUSES, SUPPORTS, Rules, definition_key
from tiltyard_engine.model.state import (
    ACTORS,
    BETWEEN_TURNS,
    CARD_STATUSES,
    ENTITY_COUNTER,
    EVERYONE,
    FLOW,
    NOBODY,
    PENDING_EFFECTS,
    RUN,
    STACK,
    TABLE,
    State,
    commander_of,
    handle_counter,
)
from tiltyard_engine.model.values import MAX_VALUE_DEPTH, normalize_number
from tiltyard_engine.play.revisions import missing_from_rules
from tiltyard_engine.play.runs import awaited_seats, legal_actions
from tiltyard_engine.saves.actions import action_errors, commit_errors
from tiltyard_engine.saves.schema import Save
from tiltyard_engine.saves.tasks import task_errors
from tiltyard_engine.saves.units import unit_errors
from tiltyard_engine.visibility.audiences import can_see, has_due_audience, zone_audience
from tiltyard_engine.visibility.fault_messages import describe_fault

_ID = re.compile(Id.__metadata__[0].pattern)  # type: ignore[attr-defined]
_NUMBER = "[1-9][0-9]{0,14}"
# A value's own depth, below the levels of the save that hold it.
_MAX_DEPTH = MAX_VALUE_DEPTH + 8
# The kinds of definition that alone can be in a zone of the engine's own.
_KINDS = {
    "actors": {"actor"},
    STATUSES: {"status"},
    OFFERS: {"reward", "ware", "choice"},
    SUPPORTS: {"support"},
}


def key_errors(save: Save) -> Iterator[str]:
    """The rows share one mapping, so no key may pass for another kind's."""
    for key in save.entities:
        if not (type(parse_key(key)) is Ref or _ID.match(key)) or key == EVERYONE:
            yield f"{key!r} cannot name an entity"
    for key in save.zones:
        if key != CARD_STATUSES and not re.fullmatch("[^$#/]+/.+", key):
            yield f"{key!r} cannot name a zone"
    for key in save.counters:
        if key != ENTITY_COUNTER and not key.startswith(("$ids:", "$random:")):
            yield f"{key!r} cannot name a counter"


def value_errors(value: object, path: str, depth: int = 0) -> Iterator[str]:
    """What a view cannot hold, or what clients in other languages would hash otherwise."""
    if value is None:
        yield f"{path} is null"
    elif isinstance(value, int | float) and normalize_number(value) != value:
        yield f"{path} is too small or too large a number"
    elif depth > _MAX_DEPTH:
        yield f"{path} is nested too deep"
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from value_errors(item, f"{path}.{key}", depth + 1)
    elif isinstance(value, list | tuple):
        for index, item in enumerate(value):
            yield from value_errors(item, f"{path}[{index}]", depth + 1)


def state_errors(rules: Rules, state: State) -> Iterator[str]:
    """Take only the first error: each check assumes that those before it found nothing."""
    entities = {key: row for key, row in state.items() if isinstance(row, Entity)}
    yield from _places(state, entities)
    for key, row in entities.items():
        if row.definition not in rules.definitions:
            yield f"the revision lacks {row.definition!r}, the definition of {key}"
    yield from _zones(rules, state)
    yield from unit_errors(rules, state)
    yield from (f"the revision lacks {lack}" for lack in missing_from_rules(rules, state))
    for key, row in entities.items():
        yield from (f"entity {key} {error}" for error in _entity(rules, state, key, row))
    yield from _visibility(rules, state, entities)
    for check in _run, _flow, commit_errors, _work, _stats, _stuck_seats:
        yield from check(rules, state)


def _places(state: State, entities: dict[Key, Entity]) -> Iterator[str]:
    if TABLE not in entities or ACTORS not in state:
        yield f"it needs the entity {TABLE} and the zone {ACTORS}"
    zone_of: dict[Key, Key] = {TABLE: TABLE}
    for key, zone in state.items():
        for member in zone.members if isinstance(zone, Zone) else ():
            if member not in entities or member in zone_of:
                yield f"the zone {key} lists {member}, which is no entity or is listed twice"
            zone_of[member] = key
    destroyed = state[PENDING_EFFECTS].destroyed if PENDING_EFFECTS in state else ()
    if sorted(map(str, destroyed)) != sorted(str(key) for key in entities if key not in zone_of):
        missing = [key for key in entities if key not in zone_of and key not in destroyed]
        yield f"entity {missing[0]} is in no zone" if missing else "work.destroyed does not fit the zones"
    for key, row in entities.items():
        if row.zone != zone_of.get(key, ""):
            yield f"entity {key} says that it is in {row.zone!r}, and is not"


def _zones(rules: Rules, state: State) -> Iterator[str]:
    if state[RUN].mode not in rules.modes:
        yield f"the revision lacks the mode {state[RUN].mode!r}"
    holders = {TABLE, *state[ACTORS].members}
    for key in (str(key) for key, row in state.items() if isinstance(row, Zone) and key != CARD_STATUSES):
        holder, _, zone = key.partition("/")
        if holder not in holders or (zone in ("actors", "stack") and holder != TABLE):
            yield f"the zone {key} has no such holder"


def _entity(rules: Rules, state: State, key: Key, row: Entity) -> Iterator[str]:
    definition, (holder, _, zone) = rules.definitions[row.definition], row.zone.partition("/")
    if (key == TABLE) != (definition.kind == "mode") or (
        key == TABLE and row.definition != definition_key("mode", state[RUN].mode)
    ):
        yield f"cannot be {row.definition}"
    if not (definition.kind == "actor") == (row.actor is not None) == (row.zone == ACTORS):
        yield "is an actor only in part"
    if (type(key) is Ref) == (key == TABLE or row.zone == ACTORS):
        yield "has a key of the wrong kind"
    if type(key) is Ref and key.number > state.get(ENTITY_COUNTER, 0):
        yield "is past the counter $ids"
    if definition.kind not in _KINDS.get(zone, {definition.kind}):
        yield f"is a {definition.kind} in {row.zone}"
    if row.owner != TABLE and row.owner not in state[ACTORS].members:
        yield "has no such owner"
    if row.bearer or row.zone == CARD_STATUSES:
        yield from _card_status(rules, state, row)
    elif row.zone and row.zone != STACK and row.owner != (key if row.actor else holder):
        yield "is not owned by its zone's holder"
    if row.actor and not (row.actor.seat or row.actor.automatic or row.actor.commander):
        yield "is neither a seat nor the AI's"
    if row.zone and (row.pending is not None) != (row.zone == STACK):
        yield "is a pending action only in part"
    if row.zone and definition.kind == "status" and not 1 <= row.stacks <= definition.status.max_stacks:
        yield f"cannot have {row.stacks} stacks"
    if not has_valid_counts(definition.kind, row.attributes):
        yield "has a lot, picks or battles that is not a number"
    yield from _resources(rules, row)
    if row.pending:
        yield from action_errors(rules, state, row.pending, row.owner)


def _card_status(rules: Rules, state: State, status: Entity) -> Iterator[str]:
    bearer = state.get(status.bearer) if type(status.bearer) is Ref else None
    if bearer is None or bearer.pending or rules.definitions[bearer.definition].kind not in BEARER_KINDS:
        yield "is not on a card, a relic or an ability"
    elif status.zone and (status.zone != CARD_STATUSES or not bearer.zone):
        yield "is on a card only in part"
    elif status.zone and (status.owner, status.seen_by) != (bearer.owner, bearer.seen_by):
        yield "does not have the owner and the audience of what it is on"


def _resources(rules: Rules, row: Entity) -> Iterator[str]:
    for name, pool in row.resources.items():
        if name not in rules.resources:
            yield f"has the unknown resource {name!r}"
        if (
            pool.minimum > pool.maximum
            or make_pool(rules.resources[name], pool.current, pool.minimum, pool.maximum) != pool
        ):
            yield f"has {name} outside its bounds"


def _visibility(rules: Rules, state: State, entities: dict[Key, Entity]) -> Iterator[str]:
    """Who sees each entity, and by what id."""
    mode = rules.modes[state[RUN].mode]
    choices = state[PENDING_EFFECTS].choices.values() if PENDING_EFFECTS in state else ()
    revealed = {option for choice in choices for option in choice.options if type(option) is Ref}
    handles = set()
    for key, row in entities.items():
        is_placed = key != TABLE and row.zone and not row.bearer
        viewers = [EVERYONE, NOBODY, *state[ACTORS].members] if type(key) is Ref and not is_placed else []
        if key == TABLE or key in revealed:
            viewers.append(EVERYONE)
        if key in revealed and is_placed and not zone_audience(mode, state, *row.zone.partition("/")[::2]):
            viewers += [commander_of(state, chooser) for chooser in state[PENDING_EFFECTS].choices]
        if row.seen_by not in viewers and not (is_placed and has_due_audience(mode, state, row)):
            yield f"entity {key} cannot be seen by {row.seen_by!r} where it lies"
        if not _has_fitting_handle(state, key, row) or row.handle in handles:
            yield f"entity {key} cannot have the handle {row.handle!r}"
        if row.handle:
            handles.add(row.handle)


def _has_fitting_handle(state: State, key: Key, row: Entity) -> bool:
    if type(key) is not Ref or row.seen_by == NOBODY:
        return row.handle == ("" if type(key) is Ref else key)
    prefix = "" if row.seen_by == EVERYONE else re.escape(row.seen_by)
    match = re.fullmatch(f"{prefix}@({_NUMBER})", row.handle)
    return match is not None and int(match[1]) <= state.get(handle_counter(row.seen_by), 0)


def _run(rules: Rules, state: State) -> Iterator[str]:
    run, mode = state[RUN], rules.modes[state[RUN].mode]
    if run.awaiting_loadouts:
        yield "the game has not begun"
    offered = {option.option_id: option.values for option in mode.spec.options}
    for name, value in run.options.items():
        if value not in offered.get(name, ()):
            yield f"the mode has no option {name} with the value {value!r}"
    only = rules.encounters.get(run.only_encounter)
    if run.only_encounter and not (only and only.spec.mode_id == run.mode):
        yield f"the mode has no encounter {run.only_encounter!r}"
    if not run.outcome and bool(run.stage) != bool(mode.spec.map_id and not run.only_encounter):
        yield "run.stage does not fit the mode"
    ahead = mode.start
    for node in run.path:
        if node not in ahead:
            yield f"the map has no way to {node!r} there"
        ahead = mode.nodes[node].spec.next
    if run.stage in (AT_NODE, IN_BATTLE) and not run.path:
        yield "run.path is empty"
    if run.choice and not (
        run.path and run.choice in [choice.choice_id for choice in mode.nodes[run.path[-1]].spec.choices]
    ):
        yield f"the node has no choice {run.choice!r}"
    yield from _unknown_actors(state, "run", (*run.lingering, *run.heroes))
    for hero, before in run.heroes.items():
        if before.actor is None:
            yield f"run.heroes.{hero} is no actor"
        elif (commander := before.actor.commander) in state:
            leader = run.heroes[commander].actor if commander in run.heroes else None
            if not leader or leader.commander or state[hero].actor.seat:
                yield f"run.heroes.{hero} cannot be a unit of {commander!r}"
        yield from (f"run.heroes.{hero} {error}" for error in _resources(rules, before))


def _flow(rules: Rules, state: State) -> Iterator[str]:
    run, flow, mode = state[RUN], state.get(FLOW), rules.modes[state[RUN].mode]
    is_live = flow is not None and flow.outcome is None
    if bool(flow) != bool(run.encounters):
        yield "run.encounters does not fit the flow"
    if run.outcome and is_live:
        yield "the run is over and its combat is not"
    # A choice may be open between a combat's end and what follows from it.
    if (
        not run.outcome
        and PENDING_EFFECTS not in state
        and is_live != (run.stage == IN_BATTLE if run.stage else bool(flow))
    ):
        yield "run.stage does not fit the flow"
    if not flow:
        return
    if rules.battles[flow.encounter].spec.mode_id != run.mode and not run.stage:
        yield f"the mode has no encounter {flow.encounter!r}"
    if not is_live:
        return
    named = (*flow.committing, *flow.queue, *flow.scores, *flow.gauges, *flow.ties, *flow.extra_turns)
    yield from _unknown_actors(state, "flow", (*named, *filter(None, [flow.active])))
    yield from _unknown_actors(state, "flow.window", (actor for actor in flow.window if actor != TABLE))
    if flow.next_phase not in ("", *BOUNDARIES, *mode.phases):
        yield f"the revision lacks the phase {flow.next_phase!r}"
    is_stacked = bool(STACK in state and state[STACK].members)
    if is_stacked and not mode.spec.priority:
        yield "the mode has no stack"
    if PENDING_EFFECTS not in state and (is_stacked != bool(flow.window) or TABLE in flow.window):
        yield "flow.window does not fit the stack"
    is_in_turn = flow.next_phase not in BETWEEN_TURNS
    if (is_in_turn and not flow.active) or (
        (flow.window or flow.next_phase in ("", LEAVE_PHASE)) and not (flow.active and flow.phase)
    ):
        yield "the flow has no active actor or no phase"


def _stats(rules: Rules, state: State) -> Iterator[str]:
    tx = Transaction(rules, state)
    try:
        derive(tx)
    except ContentFault as fault:
        yield describe_fault(tx, fault)
    # No content runs once a game has been ended by force.
    for key, stats in tx.fresh_stats.items() if not state[RUN].outcome else ():
        if state[key].stats != stats:
            yield f"entity {key} has other stats than its rules give"


def _work(rules: Rules, state: State) -> Iterator[str]:
    if PENDING_EFFECTS not in state:
        return
    pending = state[PENDING_EFFECTS]
    yield from _unknown_actors(state, "work.choices", pending.choices)
    if state[RUN].outcome or all(choice.answer is not None for choice in pending.choices.values()):
        yield "work has no open choice"
    for chooser, choice in pending.choices.items():
        if any(type(option) is dict for option in (*choice.options, *(choice.answer or ()))):
            yield f"the choice of {chooser} has an option that is no reference"
        options, answer = set(choice.options), set(choice.answer or ())
        if not choice.minimum <= choice.maximum <= len(options) == len(choice.options) or answer - options:
            yield f"the choice of {chooser} does not fit its options"
        if choice.answer is None and state[chooser].actor.automatic:
            yield f"the AI plays {chooser}, and leaves no choice open"
        for option in [option for option in choice.options if type(option) is Ref]:
            if option not in state or not can_see(commander_of(state, chooser), state[option].seen_by):
                yield f"{chooser} cannot see the option {option}"
    yield from task_errors(rules, state)
    for status in pending.ageing:
        row = state.get(status)
        if not isinstance(row, Entity) or rules.definitions[row.definition].kind != "status":
            yield f"work.ageing names {status}, which is no status"


def _stuck_seats(rules: Rules, state: State) -> Iterator[str]:
    stuck = [seat for seat in awaited_seats(state) if not legal_actions(rules, state, seat)]
    yield from (f"the game waits for {seat}, who has no legal action" for seat in stuck)


def _unknown_actors(state: State, place: str, names: Iterable[str]) -> Iterator[str]:
    actors = state[ACTORS].members
    return (f"{place} names {name!r}, which is no actor" for name in names if name not in actors)
