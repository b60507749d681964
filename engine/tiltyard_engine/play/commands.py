"""`step`: one command from a state to the next."""

from collections.abc import Callable
from dataclasses import replace
from enum import Enum, auto
from typing import Any, NamedTuple

from tiltyard_engine.battle import outcome
from tiltyard_engine.battle.move_payloads import read_move
from tiltyard_engine.campaign import nodes
from tiltyard_engine.campaign.nodes import ENTER_NODE, LEAVE_NODE, START_ENCOUNTER
from tiltyard_engine.kernel.queries import is_campaign
from tiltyard_engine.kernel.transaction import FaultListener, Game
from tiltyard_engine.mechanics import choices, pools
from tiltyard_engine.model.errors import ContentFault, forbidden, illegal, malformed
from tiltyard_engine.model.rules import ENTITY_FIELDS, TAKE_OFFER, Rules
from tiltyard_engine.model.state import FLOW, OWNER, RUN, SYSTEM, Frame, Outcome, State
from tiltyard_engine.play import gambits, payloads
from tiltyard_engine.play.driver import act, drive
from tiltyard_engine.play.legality import (
    CHOOSE,
    YIELDS,
    action_types,
    battle_moves,
    deciders,
    listed_actions,
    move_types,
    ways_to_yield,
)
from tiltyard_engine.play.payloads import Payload, read_payload
from tiltyard_engine.play.revisions import check_fit
from tiltyard_engine.play.runs import is_unattended, seats, start_encounter
from tiltyard_engine.visibility.fault_messages import rejection_for

CONCEDE = "CONCEDE"
ADVANCE = "ADVANCE"
CHANGE_REVISION = "CHANGE_REVISION"
STALL = "STALL"


class Sender(Enum):
    # A seat that the game waits for.
    DECIDER = auto()
    ANY_SEAT = auto()
    SERVER = auto()
    # A seat, the run's owner or the server: the command's handler decides.
    ANYONE = auto()


class Command(NamedTuple):
    sender: Sender
    # Takes the game, the sender, the type and the payload.
    handle: Callable[[Game, str, str, Any], None]
    # None where the pack decides the fields, and the handler reads them.
    payload: type[Payload] | None = Payload
    # With it refused for a fault of content, the game could not go on.
    is_unavoidable: bool = True


def step(
    rules: Rules,
    state: State,
    seat: str,
    type: str,
    payload: dict[str, Any],
    record: bool = True,
    on_fault: FaultListener | None = None,
) -> tuple[State, list[Frame]]:
    """Return the next state and its frames (none without `record`), or raise `Rejection`."""
    if type == CHANGE_REVISION:
        check_fit(rules, state)
    game = Game(rules, state, record, on_fault)
    try:
        obey(game, seat, type, payload)
        drive(game, unattended_turns=type == ADVANCE)
        after = game.close(state)
    except ContentFault as fault:
        if type == STALL:
            return _end_run_outright(Game(rules, state, record), state)
        stalls = COMMANDS.get(type, _PACK_ACTION).is_unavoidable or _has_no_way_round(game, type)
        raise rejection_for(game, seat, fault, stalls, state) from fault
    return after, game.recording.frames if game.recording else []


def _has_no_way_round(game: Game, type: str) -> bool:
    if type == TAKE_OFFER and is_campaign(game):
        return game.mode.nodes[game.rows[RUN].path[-1]].spec.kind == "Story"
    return type == START_ENCOUNTER and is_campaign(game)


def obey(game: Game, seat: str, type: str, payload: dict[str, Any]) -> None:
    """Check a command and do its first part. The caller drives the game on."""
    command = COMMANDS.get(type) or (_PACK_ACTION if f"action:{type}" in game.rules.actions else None)
    row = game.rows.get(seat)
    is_seat = bool(getattr(row, "actor", None) and row and row.actor.seat)
    if not is_seat and seat != SYSTEM and (seat != OWNER or not command or command.sender != Sender.ANYONE):
        raise forbidden("only a seat can do that")
    if is_seat and payload.get("actorId") not in (None, seat):
        raise forbidden(f"this seat plays {seat}")
    if game.rows[RUN].outcome:
        raise illegal("the game is over")
    if not command or (seat == SYSTEM and command.sender not in (Sender.SERVER, Sender.ANYONE)):
        raise malformed(f"unknown type of command {type!r:.60}")
    if command.sender == Sender.SERVER and seat != SYSTEM:
        raise forbidden("only the server can do that")
    if command.sender == Sender.DECIDER:
        _require_awaited(game, seat)
    _handle(game, command, seat, type, payload)


def _handle(game: Game, command: Command, seat: str, type: str, payload: dict[str, Any]) -> None:
    if command.sender == Sender.DECIDER and game.choices and type != CHOOSE:
        raise illegal("a choice must be made first")
    command.handle(
        game, seat, type, read_payload(type, payload, command.payload) if command.payload else payload
    )


def _require_awaited(game: Game, seat: str) -> None:
    if seat not in deciders(game.rows):
        raise illegal(f"the game is not waiting for {seat}")
    if game.rows[seat].actor.automatic:
        raise illegal("the AI plays this seat until it sends RESUME_CONTROL")


def _require(is_possible: bool, type: str) -> None:
    if not is_possible:
        raise illegal(f"{type} is not possible now")


def _move(game: Game, seat: str, type: str, payload: dict[str, Any]) -> None:
    _require(game.in_battle and type in action_types(game), type)
    act(game, read_move(game, seat, type, payload, move_types(game)))


def _yield(game: Game, seat: str, type: str, payload: Payload) -> None:
    _require(game.in_battle and type in action_types(game), type)
    act(game, type)


def _choose(game: Game, seat: str, type: str, payload: payloads.Choose) -> None:
    _require(bool(game.choices), type)
    choice = game.choices[seat]
    bounds = choice.minimum, choice.maximum
    choices.answer(
        game, seat, choices.read_picks(game, "chosen", payload.chosen, list(choice.options), *bounds)
    )
    game.tell("choice.made", {"actorId": seat})


def _take_offer(game: Game, seat: str, type: str, payload: dict[str, Any]) -> None:
    _require(not game.in_battle, type)
    nodes.take(game, read_move(game, seat, type, payload, [TAKE_OFFER]))


def _enter_node(game: Game, seat: str, type: str, payload: payloads.EnterNode) -> None:
    nodes.enter(game, type, payload.node_id)


def _leave_node(game: Game, seat: str, type: str, payload: Payload) -> None:
    nodes.leave(game, seat)


def _start_encounter(game: Game, sender: str, type: str, payload: dict[str, Any]) -> None:
    if not is_campaign(game):
        start_encounter(game, sender, read_payload(type, payload, payloads.StartEncounter))
        return
    if sender not in (OWNER, SYSTEM):
        _require_awaited(game, sender)
    if payload.keys() & {"encounterId", "participants", "initialResourceValues"}:
        raise forbidden("a campaign's map decides its encounters; send only nodeId")
    _handle(game, COMMANDS[ENTER_NODE], sender, type, payload)


def _concede(game: Game, seat: str, type: str = CONCEDE, payload: Payload | None = None) -> None:
    if not game.rows[seat].actor.alive:
        raise illegal(f"{seat} is out of the game already")
    game.tell("seat.conceded", {"actorId": seat})
    choices.answer_by_default(game, seat)
    pools.defeat(game, seat, seat)
    if is_campaign(game):
        nodes.carry_on(game)
    if game.choices:
        # What the defeat sets off must not come between a choice and its answers.
        game.agenda[:0] = reversed(game.upcoming)
        game.upcoming.clear()
    if game.in_battle:
        outcome.check(game, "concession")


def _resume_control(game: Game, seat: str, type: str, payload: Payload) -> None:
    _hand_over(game, seat, automatic=False)


def _change_revision(game: Game, sender: str, type: str, payload: payloads.ChangeRevision) -> None:
    mode = game.mode.spec
    if not mode.allows_revision_change or not (sender in (OWNER, SYSTEM) or mode.solo):
        raise forbidden(f"mode {mode.mode_id!r} does not let this sender change the revision")
    game.tell("revision.changed", {})


def _set_controller(game: Game, sender: str, type: str, payload: payloads.SetController) -> None:
    _hand_over(game, _seat_named(game, payload.seat_id), payload.automatic)


def _expire(game: Game, sender: str, type: str, payload: payloads.Expire) -> None:
    seat = _seat_named(game, payload.seat_id)
    game.tell("seat.expired", {"actorId": seat, "action": payload.action})
    if payload.action == "Forfeit":
        _concede(game, seat)
    elif payload.action == "HandOver":
        _hand_over(game, seat, automatic=True)
    elif seat in deciders(game.rows):
        _decide_by_default(game, seat)
    else:
        raise illegal(f"the game is not waiting for {seat}")


def _advance(game: Game, sender: str, type: str, payload: Payload) -> None:
    if not is_unattended(game.rows):
        raise illegal("the game is waiting for a seat")
    if game.in_battle:
        return
    if heroes := deciders(game.rows):
        _decide_by_default(game, heroes[0])
    else:
        # A rule of `run.started` has defeated the whole party.
        nodes.carry_on(game)


def _stall(game: Game, sender: str, type: str, payload: Payload | None) -> None:
    """Runs no rule of the pack, since one of them is why the game is stuck."""
    game.listeners = {}
    if game.in_battle:
        outcome.stall(game, "stall")
    else:
        choices.collect(game)
        game.agenda.clear()
        outcome.end_run(game, Outcome((), (), "stall"))


def _end_run_outright(game: Game, before: State) -> tuple[State, list[Frame]]:
    """When even a stall meets a fault, as in the rewards that follow a battle, no formula at all is run."""
    game.mode = replace(game.mode, capacities={})
    game.lift_limits()
    _stall(game, SYSTEM, STALL, None)
    if not game.rows[RUN].outcome:
        outcome.end_run(game, Outcome((), (), "stall") if is_campaign(game) else game.rows[FLOW].outcome)
    return game.close(before), game.recording.frames if game.recording else []


def _change_engine(game: Game, sender: str, type: str, payload: Payload) -> None:
    game.tell("engine.changed", {})


def _seat_named(game: Game, seat: str) -> str:
    if seat not in seats(game.rows):
        raise illegal("seatId must name a seat")
    return seat


def _hand_over(game: Game, seat: str, automatic: bool) -> None:
    if game.rows[seat].actor.automatic == automatic:
        raise illegal(f"{'the AI' if automatic else 'its player'} already plays {seat}")
    game.update_actor(seat, automatic=automatic, last_action="")
    game.tell("seat.controller_changed", {"actorId": seat, "controller": "AI" if automatic else "Player"})
    if automatic:
        choices.answer_by_default(game, seat)


def _decide_by_default(game: Game, actor: str) -> None:
    if game.choices:
        choices.answer_by_default(game, actor)
        game.tell("choice.made", {"actorId": actor})
    elif game.in_battle:
        yields = ways_to_yield(game)
        act(game, gambits.fall_back(game, [] if yields else battle_moves(game, actor), yields))
    else:
        action = listed_actions(game, actor)[-1]
        type = action["type"]
        _handle(
            game, COMMANDS[ENTER_NODE if type == START_ENCOUNTER else type], actor, type, action["payload"]
        )


_PACK_ACTION = Command(Sender.DECIDER, _move, None, is_unavoidable=False)
COMMANDS: dict[str, Command] = {
    **dict.fromkeys(ENTITY_FIELDS, _PACK_ACTION),
    **dict.fromkeys(YIELDS, Command(Sender.DECIDER, _yield)),
    CHOOSE: Command(Sender.DECIDER, _choose, payloads.Choose),
    TAKE_OFFER: Command(Sender.DECIDER, _take_offer, None, is_unavoidable=False),
    ENTER_NODE: Command(Sender.DECIDER, _enter_node, payloads.EnterNode),
    LEAVE_NODE: Command(Sender.DECIDER, _leave_node),
    CONCEDE: Command(Sender.ANY_SEAT, _concede),
    "RESUME_CONTROL": Command(Sender.ANY_SEAT, _resume_control, is_unavoidable=False),
    START_ENCOUNTER: Command(Sender.ANYONE, _start_encounter, None, is_unavoidable=False),
    CHANGE_REVISION: Command(Sender.ANYONE, _change_revision, payloads.ChangeRevision, is_unavoidable=False),
    ADVANCE: Command(Sender.SERVER, _advance),
    "EXPIRE": Command(Sender.SERVER, _expire, payloads.Expire),
    "SET_CONTROLLER": Command(Sender.SERVER, _set_controller, payloads.SetController),
    STALL: Command(Sender.SERVER, _stall, is_unavoidable=False),
    "CHANGE_ENGINE": Command(Sender.SERVER, _change_engine),
}
