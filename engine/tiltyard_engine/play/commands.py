"""`step`: one command from a state to the next."""

import dataclasses
from collections.abc import Callable
from enum import Enum, auto
from typing import Any, Generic, TypeVar

from tiltyard_engine.battle.move_payloads import read_move
from tiltyard_engine.campaign import nodes
from tiltyard_engine.kernel.queries import is_campaign, is_on_field, turn_owner
from tiltyard_engine.kernel.transaction import FaultListener, Transaction
from tiltyard_engine.mechanics import choices, stats
from tiltyard_engine.model.errors import ContentFault, forbidden, illegal, malformed
from tiltyard_engine.model.frames import Frame
from tiltyard_engine.model.rows import Entity
from tiltyard_engine.model.rules import PASSING_COMMANDS, Rules
from tiltyard_engine.model.state import OWNER, RUN, SYSTEM, State, commander_of
from tiltyard_engine.play import before_deal, forced_ends, gambits, leaving, payloads, sandbox
from tiltyard_engine.play.driver import apply_decision, run_until_player_decides
from tiltyard_engine.play.legality import (
    battle_moves,
    deciding_actors,
    deciding_for,
    listed_actions,
    move_types,
    passing_commands,
)
from tiltyard_engine.play.payloads import PackPayload, Payload, PayloadReader
from tiltyard_engine.play.revisions import require_compatible
from tiltyard_engine.play.runs import is_unattended, start_encounter
from tiltyard_engine.visibility.fault_messages import rejection_for
from tiltyard_protocol.commands import (
    ADVANCE,
    CHANGE_ENGINE,
    CHANGE_REVISION,
    CHOOSE,
    CLAIM_VICTORY,
    CONCEDE,
    END_RUN,
    END_TURN,
    ENTER_NODE,
    EXECUTE_ACTION,
    EXPIRE,
    LEAVE_NODE,
    PLAY_CARD,
    REPLACE_WITH_AI,
    RESUME_CONTROL,
    SANDBOX_ADD_CARD,
    SANDBOX_SET_RESOURCE,
    SET_CONTROLLER,
    SET_LOADOUT,
    STALL,
    START_ENCOUNTER,
    TAKE_OFFER,
)
from tiltyard_protocol.patch import Json
from tiltyard_protocol.results import Left


class Sender(Enum):
    # A seat that the game waits for.
    AWAITED_SEAT = auto()
    ANY_SEAT = auto()
    SERVER = auto()
    # A seat, the run's owner or the server: the command's handler decides.
    ANYONE = auto()


P = TypeVar("P")
# Every command tests these, and looking up an enum's member is slow.
_AWAITED_SEAT, _SERVER = Sender.AWAITED_SEAT, Sender.SERVER


@dataclasses.dataclass(frozen=True, slots=True)
class CommandSpec(Generic[P]):
    sender: Sender
    # Takes the transaction, the sender, the command's type and its payload. An awaited seat's command is for
    # one of the actors that it plays, which is then given as the sender.
    handle: Callable[[Transaction, str, str, P], None]
    payload: PayloadReader[P]
    # Whether a fault of content in it leaves no way to go on, so that the server ends the game with STALL.
    stalls_on_fault: bool = False
    # Whether it may come while the game waits for loadouts.
    before_deal: bool = False


def step(
    rules: Rules,
    state: State,
    seat: str,
    type: str,
    payload: Json,
    record: bool = True,
    on_fault: FaultListener | None = None,
) -> tuple[State, list[Frame]]:
    """Return the next state and its frames (none without `record`), or raise `Rejection`."""
    if type == CHANGE_REVISION:
        require_compatible(rules, state)
    tx = Transaction(rules, state, record, on_fault)
    try:
        apply_command(tx, seat, type, payload)
        run_until_player_decides(tx, unattended_turns=type == ADVANCE)
        after = tx.close(state)
    except ContentFault as fault:
        if type != STALL:
            stalls = COMMANDS.get(type, _PACK_ACTION).stalls_on_fault or _is_only_way_forward(tx, type)
            raise rejection_for(tx, seat, fault, stalls, state) from fault
        tx = Transaction(rules, state, record)
        forced_ends.stall_without_formulas(tx)
        after = tx.close(state)
    return after, tx.recording.frames if tx.recording else []


def without_ignored_fields(type: str, payload: Json) -> Json:
    """Engine 1 ignored the unknown fields of its own commands, so journals and replays may hold some."""
    shapes = [COMMANDS[type].payload] if type in COMMANDS else []
    if type == START_ENCOUNTER:
        shapes = [payloads.StartEncounter, payloads.EnterNode]
    known = {field for shape in shapes for field in getattr(shape, "__struct_encode_fields__", ())}
    return {field: value for field, value in payload.items() if field in known} if known else payload


def is_pack_action(rules: Rules, type: str) -> bool:
    """A stored revision may have an action with the name of a command that the engine has gained since."""
    return f"action:{type}" in rules.actions


def _is_only_way_forward(tx: Transaction, type: str) -> bool:
    if type == TAKE_OFFER and is_campaign(tx):
        return tx.mode.nodes[tx.run.path[-1]].spec.kind == "Story"
    return type == START_ENCOUNTER and is_campaign(tx)


def apply_command(tx: Transaction, seat: str, type: str, payload: Json) -> None:
    """Check a command and do its first part. The caller drives the game on."""
    command = _PACK_ACTION if seat != SYSTEM and is_pack_action(tx.rules, type) else COMMANDS.get(type)
    row = tx.rows.get(seat)
    is_seat = isinstance(row, Entity) and row.actor is not None and row.actor.seat
    if not is_seat and seat != SYSTEM and (seat != OWNER or not command or command.sender != Sender.ANYONE):
        raise forbidden("only a seat can do that")
    named = payload.get("actorId")
    if is_seat and named not in (None, seat) and named not in tx.rows[seat].actor.units:
        raise forbidden(f"this seat plays {seat}" + " and its units" * bool(tx.rows[seat].actor.units))
    run = tx.rows[RUN]
    if run.outcome:
        raise illegal("the game is over")
    if not command or (seat == SYSTEM and command.sender not in (Sender.SERVER, Sender.ANYONE)):
        raise malformed(f"unknown type of command {type!r:.60}")
    if command.sender is _SERVER and seat != SYSTEM:
        raise forbidden("only the server can do that")
    if run.awaiting_loadouts and not command.before_deal and not (type == START_ENCOUNTER and run.encounters):
        raise illegal("the game has not begun: it is waiting for its players")
    sender = _acting_actor(tx, seat, named) if command.sender is _AWAITED_SEAT else seat
    _handle(tx, command, sender, type, payload)


def _handle(tx: Transaction, command: CommandSpec[P], seat: str, type: str, payload: Json) -> None:
    if tx.choices and command.sender is _AWAITED_SEAT and type != CHOOSE:
        raise illegal("a choice must be made first")
    command.handle(tx, seat, type, command.payload.read(type, payload))


def _acting_actor(tx: Transaction, seat: str, named: str | None) -> str:
    """The actor that a seat's command is for: the one that it names, or else the first that must decide."""
    deciding = deciding_for(tx.rows, seat)
    if not deciding:
        raise illegal(f"the game is not waiting for {seat}")
    if tx.rows[seat].actor.automatic:
        raise illegal("the AI plays this seat until it sends RESUME_CONTROL")
    if named is None or named == seat:
        return seat if seat in deciding else deciding[0]
    shares_turn = tx.in_battle and not tx.choices and is_on_field(tx, named)
    if named in deciding or (shares_turn and turn_owner(tx, named) in deciding):
        return named
    raise illegal(f"the game is not waiting for {named}")


def _require(is_possible: bool, type: str) -> None:
    if not is_possible:
        raise illegal(f"{type} is not possible now")


def _move(tx: Transaction, actor: str, type: str, payload: Json) -> None:
    types = move_types(tx) if tx.in_battle else ()
    _require(type in types, type)
    apply_decision(tx, turn_owner(tx, actor), read_move(tx, actor, type, payload, types))


def _end_or_pass(tx: Transaction, actor: str, type: str, payload: Payload) -> None:
    _require(tx.in_battle and type in passing_commands(tx), type)
    apply_decision(tx, turn_owner(tx, actor), type)


def _choose(tx: Transaction, actor: str, type: str, payload: payloads.Choose) -> None:
    _require(bool(tx.choices), type)
    choice = tx.choices[actor]
    bounds = choice.minimum, choice.maximum
    choices.answer(tx, actor, choices.read_picks(tx, "chosen", payload.chosen, list(choice.options), *bounds))
    tx.add_frame({"type": "choice.made", "actorId": actor})


def _take_offer(tx: Transaction, actor: str, type: str, payload: Json) -> None:
    _require(not tx.in_battle, type)
    nodes.take_offer(tx, read_move(tx, actor, type, payload, [TAKE_OFFER]))


def _enter_node(tx: Transaction, actor: str, type: str, payload: payloads.EnterNode) -> None:
    nodes.enter(tx, type, payload.node_id)


def _leave_node(tx: Transaction, actor: str, type: str, payload: Payload) -> None:
    nodes.leave(tx, actor)


def _start_encounter(tx: Transaction, sender: str, type: str, payload: Json) -> None:
    if not is_campaign(tx):
        start_encounter(tx, sender, payloads.StartEncounter.read(type, payload))
        return
    if sender not in (OWNER, SYSTEM):
        _acting_actor(tx, sender, None)
    if payload.keys() & {"encounterId", "participants", "initialResourceValues"}:
        raise forbidden("a campaign's map decides its encounters; send only nodeId")
    _handle(tx, COMMANDS[ENTER_NODE], sender, type, payload)


def _change_revision(tx: Transaction, sender: str, type: str, payload: payloads.ChangeRevision) -> None:
    mode = tx.mode.spec
    if not mode.allows_revision_change or not (sender in (OWNER, SYSTEM) or mode.solo):
        raise forbidden(f"mode {mode.mode_id!r} does not let this sender change the revision")
    tx.add_frame({"type": "revision.changed"})
    stats.invalidate(tx)


def _expire(tx: Transaction, sender: str, type: str, payload: payloads.Expire) -> None:
    seat = leaving.seat_named(tx, payload.seat_id)
    left: Left = "disconnected" if payload.disconnected else "timed_out"
    tx.add_frame({"type": "seat.expired", "actorId": seat, "action": payload.action, "reason": left})
    if payload.action == "Forfeit":
        leaving.forfeit(tx, seat, left)
    elif payload.action == "HandOver":
        leaving.set_automatic(tx, seat, True, left)
    elif deciding := deciding_for(tx.rows, seat):
        if tx.in_battle and tx.flow.committing and not tx.choices:
            for actor in deciding:
                apply_decision(tx, actor, END_TURN)
        else:
            _decide_by_default(tx, deciding[0])
    else:
        raise illegal(f"the game is not waiting for {seat}")


def _advance(tx: Transaction, sender: str, type: str, payload: Payload) -> None:
    if not is_unattended(tx.rows):
        raise illegal("the game is waiting for a seat")
    if tx.in_battle:
        return
    if heroes := deciding_actors(tx.rows):
        _decide_by_default(tx, heroes[0])
    else:
        # A rule of `run.started` has defeated the whole party.
        nodes.schedule_progress(tx)


def _change_engine(tx: Transaction, sender: str, type: str, payload: Payload) -> None:
    tx.add_frame({"type": "engine.changed"})


def _decide_by_default(tx: Transaction, actor: str) -> None:
    if tx.choices:
        choices.answer_by_default(tx, commander_of(tx.rows, actor))
        tx.add_frame({"type": "choice.made", "actorId": actor})
    elif tx.in_battle:
        passes = passing_commands(tx)
        decision = gambits.default_decision(tx, [] if passes else battle_moves(tx, actor), passes)
        apply_decision(tx, actor, decision)
    else:
        action = listed_actions(tx, actor)[-1]
        type = action["type"]
        _handle(tx, COMMANDS[ENTER_NODE if type == START_ENCOUNTER else type], actor, type, action["payload"])


_PACK_ACTION = CommandSpec(Sender.AWAITED_SEAT, _move, PackPayload)
_END_OR_PASS = CommandSpec(Sender.AWAITED_SEAT, _end_or_pass, Payload, stalls_on_fault=True)
COMMANDS: dict[str, CommandSpec[Any]] = {
    PLAY_CARD: _PACK_ACTION,
    EXECUTE_ACTION: _PACK_ACTION,
    **dict.fromkeys(PASSING_COMMANDS, _END_OR_PASS),
    CHOOSE: CommandSpec(Sender.AWAITED_SEAT, _choose, payloads.Choose, stalls_on_fault=True),
    TAKE_OFFER: CommandSpec(Sender.AWAITED_SEAT, _take_offer, PackPayload),
    ENTER_NODE: CommandSpec(Sender.AWAITED_SEAT, _enter_node, payloads.EnterNode, stalls_on_fault=True),
    LEAVE_NODE: CommandSpec(Sender.AWAITED_SEAT, _leave_node, Payload, stalls_on_fault=True),
    CONCEDE: CommandSpec(Sender.ANY_SEAT, leaving.concede, Payload, stalls_on_fault=True),
    CLAIM_VICTORY: CommandSpec(
        Sender.ANY_SEAT, leaving.claim_victory, payloads.AbsentSeat, stalls_on_fault=True
    ),
    REPLACE_WITH_AI: CommandSpec(Sender.ANY_SEAT, leaving.replace_with_ai, payloads.AbsentSeat),
    RESUME_CONTROL: CommandSpec(Sender.ANY_SEAT, leaving.resume_control, Payload),
    SANDBOX_ADD_CARD: CommandSpec(Sender.ANY_SEAT, sandbox.add_card, payloads.AddCard),
    SANDBOX_SET_RESOURCE: CommandSpec(Sender.ANY_SEAT, sandbox.set_resource, payloads.SetResource),
    START_ENCOUNTER: CommandSpec(Sender.ANYONE, _start_encounter, PackPayload),
    CHANGE_REVISION: CommandSpec(Sender.ANYONE, _change_revision, payloads.ChangeRevision),
    ADVANCE: CommandSpec(Sender.SERVER, _advance, Payload, stalls_on_fault=True),
    EXPIRE: CommandSpec(Sender.SERVER, _expire, payloads.Expire, stalls_on_fault=True),
    SET_CONTROLLER: CommandSpec(
        Sender.SERVER, leaving.set_controller, payloads.SetController, stalls_on_fault=True
    ),
    SET_LOADOUT: CommandSpec(Sender.SERVER, before_deal.set_loadout, payloads.SetLoadout, before_deal=True),
    END_RUN: CommandSpec(Sender.SERVER, forced_ends.end_run, payloads.EndRun, before_deal=True),
    STALL: CommandSpec(Sender.SERVER, forced_ends.stall, Payload, before_deal=True),
    CHANGE_ENGINE: CommandSpec(Sender.SERVER, _change_engine, Payload, before_deal=True),
}
