"""A game's set-up, its commands as steps, and what its last position holds."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

import msgspec

from tiltyard_content.faults import InvalidPack
from tiltyard_content.schema import Pack
from tiltyard_content.schema.base import AN_ID, Id
from tiltyard_content.schema.scenarios import Scenario
from tiltyard_content.validation import convert
from tiltyard_engine.compiler.packs import compile_pack
from tiltyard_engine.kernel.queries import is_campaign
from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.model.errors import Rejection, illegal, malformed
from tiltyard_engine.model.frames import Frame, apply_frames
from tiltyard_engine.model.rows import Entity, Run, Zone, replace
from tiltyard_engine.model.rules import OPEN_ZONE, STATUSES, Rules
from tiltyard_engine.model.state import FLOW, PENDING_EFFECTS, RUN, SYSTEM, TABLE, State, zone_key
from tiltyard_engine.play.commands import step
from tiltyard_engine.play.runs import missing_loadouts, new_run
from tiltyard_engine.scenarios.exporting.steps import actor_formula, member_formula, step_for
from tiltyard_engine.scenarios.naming import with_names
from tiltyard_engine.scenarios.playing import play_scenario
from tiltyard_protocol.commands import CHANGE_ENGINE, CHANGE_REVISION, SET_LOADOUT, START_ENCOUNTER
from tiltyard_protocol.patch import Json

Command = tuple[str, str, Json]


def export_scenario(pack: Pack, scenario_id: str, commands: Sequence[Command], last: State) -> str:
    """The text of a scenario's file. `commands` are all since the run's start, and `last` is the state after
    them. The scenario is played before it is returned, so it passes. Raises `Rejection`."""
    try:
        msgspec.convert(scenario_id, Id)
    except msgspec.ValidationError:
        raise malformed(f"scenarioId must be {AN_ID}") from None
    if missing_loadouts(last) or not (FLOW in last or last[RUN].stage):
        raise illegal("the game has not begun")
    # A scenario compiles formulas of its own into the rules' library, so it has rules to itself.
    rules = compile_pack(pack)
    with suppress(Rejection):
        set_up, steps, dealt = _retrace(rules, last[RUN], commands)
        steps.append({"expect": _expectations(Transaction(rules, last))})
        # A written deal outlives changes to the decks, but after it a shuffle may fall otherwise.
        for deal in _written_deal(rules, dealt, set_up), {}:
            document = {"scenarioId": scenario_id, **set_up, **deal, "steps": steps}
            if _reaches(rules, document, last):
                return _write(document)
    raise illegal(
        "the game's commands do not reach this position under its present rules; save the game instead"
    )


def _retrace(rules: Rules, run: Run, commands: Sequence[Command]) -> tuple[Json, list[Json], State | None]:
    """The set-up, the steps, and the state in which the cards of a single encounter were dealt."""
    mode = rules.modes[run.mode].spec
    set_up: Json = {"encounterId": run.only_encounter} if run.only_encounter else {"modeId": run.mode}
    set_up |= {"seed": run.seed} | ({"options": run.options} if run.options else {})
    state, _ = new_run(rules, run.mode, run.seed, run.options, run.only_encounter or None)
    steps, dealt = [], None
    if FLOW in state and mode.opening_encounter_id:
        waiting, _ = new_run(rules, run.mode, run.seed, run.options, mode.opening_encounter_id)
        dealt = _state_of_deal(waiting, step(rules, waiting, SYSTEM, START_ENCOUNTER, {})[1])
    for seat, type, payload in commands:
        tx = Transaction(rules, state)
        if type in (CHANGE_REVISION, CHANGE_ENGINE):
            continue
        after, frames = step(rules, state, seat, type, payload, record=dealt is None)
        if type == SET_LOADOUT:
            set_up.setdefault("loadouts", {})[payload["seatId"]] = payload.get("loadout") or {}
        elif type == START_ENCOUNTER and not is_campaign(tx):
            set_up |= _start_of(payload)
        else:
            steps.append(step_for(tx, seat, type, payload))
        if dealt is None and not is_campaign(tx):
            dealt = _state_of_deal(state, frames)
        state = after
    return set_up, steps, dealt


def _start_of(payload: Json) -> Json:
    start = {field: payload[field] for field in ("encounterId", "participants") if payload.get(field)}
    values = payload.get("initialResourceValues") or {}
    return start | ({"actors": {id: {"resources": own} for id, own in values.items()}} if values else {})


def _state_of_deal(before: State, frames: list[Frame]) -> State | None:
    types = [frame.type for frame in frames]
    return (
        apply_frames(before, frames[: types.index("combat.started") + 1])
        if "combat.started" in types
        else None
    )


def _written_deal(rules: Rules, dealt: State | None, set_up: Json) -> Json:
    if dealt is None:
        return {}
    tx, actors = Transaction(rules, dealt), dict(set_up.get("actors", {}))
    for actor in tx.actors:
        zones = {
            zone: [
                {"cardId": one.id, "upgrade": one.upgrade} if one.upgrade else one.id
                for one in map(tx.definition, cards)
            ]
            for zone in _open_zones(tx)
            if (cards := tx.members(zone_key(actor, zone))) and tx.definition(cards[0]).kind == "card"
        }
        if zones:
            actors[actor] = actors.get(actor, {}) | {"zones": zones}
    return {"actors": actors} if actors else {}


def _open_zones(tx: Transaction) -> list[str]:
    return [zone for zone in tx.mode.zones if zone in tx.rules.names[OPEN_ZONE]]


def _expectations(tx: Transaction) -> Json:
    expected: Json = (
        {"round": tx.flow.round, "active": tx.flow.active} if tx.in_battle else {"inBattle": False}
    )
    for actor in *tx.actors, TABLE:
        expected |= {f"{actor_formula(actor)}.{read}": value for read, value in _values_of(tx, actor)}
    return expected


def _values_of(tx: Transaction, actor: str) -> Iterator[tuple[str, object]]:
    row, cards = tx.rows[actor], tx.mode.spec.cards
    if row.actor and not row.actor.alive:
        yield "alive", False
    for resource, pool in row.resources.items():
        yield f"resources{member_formula(resource)}.current", pool.current
    statuses = tx.members(zone_key(actor, STATUSES))
    for id in dict.fromkeys([tx.definition(status).id for status in statuses]):
        yield (
            f"statuses{member_formula(id)}",
            sum(tx.rows[one].stacks for one in statuses if tx.definition(one).id == id),
        )
    for zone in _open_zones(tx):
        if zone not in (cards.deck, cards.library) and (members := tx.members(zone_key(actor, zone))):
            yield f"zones{member_formula(zone)}", with_names(tx, list(members))


def _reaches(rules: Rules, document: Json, last: State) -> bool:
    try:
        scenario = convert(msgspec.json.decode(msgspec.json.encode(document)), Scenario)
        reached = play_scenario(rules, scenario, {}, lambda fault: None)
    except (InvalidPack, Rejection):
        return False
    return _position_of(Transaction(rules, reached)) == _position_of(Transaction(rules, last))


def _position_of(tx: Transaction) -> object:
    """All of a state but the numbers and ids of its entities, and how far its random streams have come."""

    def plain(row: Entity) -> Entity:
        attributes = {name: with_names(tx, value) for name, value in row.attributes.items()}
        return replace(row, handle="", pending=None, bearer=None, attributes=attributes)

    zones = {
        key: [plain(tx.rows[member]) for member in row.members]
        for key, row in tx.rows.items()
        if type(row) is Zone and row.members
    }
    run = tx.run.stage, tx.run.path, tx.run.outcome
    return zones, plain(tx.rows[TABLE]), tx.rows.get(FLOW), run, PENDING_EFFECTS in tx.rows


def _write(document: Json) -> str:
    """JSON with a line for each step, actor and expected value."""
    *steps, last = document["steps"]
    expect = _block("{}", [f"{_line(read)}: {_line(value)}" for read, value in last["expect"].items()], 2)
    parts = {field: _line(value) for field, value in document.items()}
    parts["steps"] = _block("[]", [*map(_line, steps), f'{{"expect": {expect}}}'], 1)
    if actors := document.get("actors"):
        parts["actors"] = _block("{}", [f"{_line(id)}: {_line(own)}" for id, own in actors.items()], 1)
    return _block("{}", [f"{_line(field)}: {text}" for field, text in parts.items()], 0) + "\n"


def _block(brackets: str, items: list[str], depth: int) -> str:
    indent = "\n" + "  " * depth
    return brackets[0] + ",".join(f"{indent}  {item}" for item in items) + indent + brackets[1]


def _line(value: object) -> str:
    return msgspec.json.format(msgspec.json.encode(value), indent=0).decode()
