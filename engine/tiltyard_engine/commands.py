"""`step`: one command from a state to the next."""

from collections.abc import Callable
from typing import Any

from tiltyard_engine import campaign, choices, gambits, outcome, pools
from tiltyard_engine.campaign import ENTER_NODE, LEAVE_NODE, START_ENCOUNTER
from tiltyard_engine.driver import act, drive
from tiltyard_engine.errors import CONTENT_ERRORS, forbidden, illegal, malformed
from tiltyard_engine.faults import rejection_for
from tiltyard_engine.game import Game
from tiltyard_engine.legality import (
    CHOOSE,
    END_PHASE,
    END_TURN,
    PASS_PRIORITY,
    action_types,
    battle_moves,
    deciders,
    listed_actions,
    ways_to_yield,
)
from tiltyard_engine.moves import listed_in, read_move
from tiltyard_engine.revisions import check_fit
from tiltyard_engine.roster import is_campaign
from tiltyard_engine.rules import ENTITY_FIELDS, TAKE_OFFER, Rules
from tiltyard_engine.runs import is_unattended, seats, start_encounter
from tiltyard_engine.state import OWNER, RUN, SYSTEM, Frame, Outcome, State

Payload = dict[str, Any]
CONCEDE = "CONCEDE"
ADVANCE = "ADVANCE"
CHANGE_REVISION = "CHANGE_REVISION"
_YIELDS = (END_TURN, END_PHASE, PASS_PRIORITY)
# With these refused for a fault of content, the game could not go on.
_UNAVOIDABLE = {*_YIELDS, CHOOSE, CONCEDE, ENTER_NODE, LEAVE_NODE, ADVANCE, "EXPIRE", "SET_CONTROLLER"}


def step(
    rules: Rules, state: State, seat: str, type: str, payload: Payload, record: bool = True
) -> tuple[State, list[Frame]]:
    """Return the next state and its frames (none without `record`), or raise `Rejection`."""
    if type == CHANGE_REVISION:
        check_fit(rules, state)
    game = Game(rules, state, record)
    try:
        obey(game, seat, type, payload)
        drive(game, unattended_turns=type == ADVANCE)
    except CONTENT_ERRORS as error:
        stalls = type in _UNAVOIDABLE or (
            type in (START_ENCOUNTER, TAKE_OFFER) and _has_no_way_round(game, type)
        )
        raise rejection_for(game, seat, error, stalls, state) from error
    return game.close(), game.recording.frames if game.recording else []


def _has_no_way_round(game: Game, type: str) -> bool:
    path = game.rows[RUN].path
    return is_campaign(game) and (type == START_ENCOUNTER or game.mode.nodes[path[-1]].spec.kind == "Story")


def obey(game: Game, seat: str, type: str, payload: Payload) -> None:
    """Check a command and do its first part. The caller drives the game on."""
    row = game.rows.get(seat)
    is_seat = bool(getattr(row, "actor", None) and row and row.actor.seat)
    if not is_seat and seat != SYSTEM and (seat != OWNER or type not in (START_ENCOUNTER, CHANGE_REVISION)):
        raise forbidden("only a seat can do that")
    if is_seat and payload.get("actorId") not in (None, seat):
        raise forbidden(f"this seat plays {seat}")
    if game.rows[RUN].outcome:
        raise illegal("the game is over")
    if type == CHANGE_REVISION:
        _change_revision(game, seat)
    elif type == START_ENCOUNTER and not is_campaign(game):
        start_encounter(game, seat, payload)
    elif seat == SYSTEM:
        _SYSTEM_COMMANDS.get(type, _unknown)(game, payload)
    elif type == CONCEDE:
        _concede(game, seat)
    elif type == "RESUME_CONTROL":
        _set_controller(game, {"seatId": seat, "automatic": False})
    elif seat == OWNER:
        _travel(game, type, payload)
    else:
        _decide(game, seat, type, payload)


def _decide(game: Game, seat: str, type: str, payload: Payload) -> None:
    if type in _SYSTEM_COMMANDS:
        raise forbidden("only the server can do that")
    if type not in BUILT_IN_TYPES and f"action:{type}" not in game.rules.actions:
        raise malformed(f"unknown type of command {type!r:.60}")
    if seat not in deciders(game.rows):
        raise illegal(f"the game is not waiting for {seat}")
    if game.rows[seat].actor.automatic:
        raise illegal("the AI plays this seat until it sends RESUME_CONTROL")
    _carry_out(game, seat, type, payload)


def _carry_out(game: Game, actor: str, type: str, payload: Payload) -> None:
    if game.choices and type == CHOOSE:
        choice = game.choices[actor]
        bounds = choice.minimum, choice.maximum
        choices.answer(
            game,
            actor,
            choices.read_picks(game, "chosen", listed_in(payload, "chosen"), list(choice.options), *bounds),
        )
        game.tell("choice.made", {"actorId": actor})
    elif game.choices:
        raise illegal("a choice must be made first")
    elif game.in_battle:
        if type not in action_types(game):
            raise illegal(f"{type} is not possible now")
        act(game, type if type in _YIELDS else read_move(game, actor, type, payload))
    elif type == TAKE_OFFER:
        campaign.take(game, read_move(game, actor, type, payload))
    elif type == LEAVE_NODE:
        campaign.leave(game, actor)
    else:
        _travel(game, type, payload)


def _travel(game: Game, type: str, payload: Payload) -> None:
    if payload.keys() - {"actorId", "nodeId"} and type == START_ENCOUNTER:
        raise forbidden("a campaign's map decides its encounters; send only nodeId")
    if game.choices:
        raise illegal("a choice must be made first")
    campaign.enter(game, type, payload.get("nodeId"))


def _concede(game: Game, seat: str) -> None:
    if not game.rows[seat].actor.alive:
        raise illegal(f"{seat} is out of the game already")
    game.tell("seat.conceded", {"actorId": seat})
    choices.answer_by_default(game, seat)
    pools.defeat(game, seat, seat)
    if is_campaign(game):
        campaign.carry_on(game)
    if game.choices:
        # What the defeat sets off must not come between a choice and its answers.
        game.agenda[:0] = reversed(game.upcoming)
        game.upcoming.clear()
    if game.in_battle:
        outcome.check(game, "concession")


def _decide_by_default(game: Game, actor: str) -> None:
    if game.choices:
        choices.answer_by_default(game, actor)
        game.tell("choice.made", {"actorId": actor})
    elif game.in_battle:
        act(game, gambits.fall_back(game, battle_moves(game, actor), ways_to_yield(game)))
    else:
        action = listed_actions(game, actor)[-1]
        _carry_out(game, actor, action["type"], action["payload"])


def _change_revision(game: Game, seat: str) -> None:
    mode = game.mode.spec
    if not mode.allows_revision_change or not (seat in (OWNER, SYSTEM) or mode.solo):
        raise forbidden(f"mode {mode.mode_id!r} does not let this sender change the revision")
    game.tell("revision.changed", {})


def _seat_named(game: Game, payload: Payload) -> str:
    if payload.get("seatId") not in seats(game.rows):
        raise illegal("seatId must name a seat")
    return str(payload["seatId"])


def _set_controller(game: Game, payload: Payload) -> None:
    seat, automatic = _seat_named(game, payload), bool(payload.get("automatic"))
    if game.rows[seat].actor.automatic == automatic:
        raise illegal(f"{'the AI' if automatic else 'its player'} already plays {seat}")
    game.update_actor(seat, automatic=automatic, last_action="")
    game.tell("seat.controller_changed", {"actorId": seat, "controller": "AI" if automatic else "Player"})
    if automatic:
        choices.answer_by_default(game, seat)


def _expire(game: Game, payload: Payload) -> None:
    seat, action = _seat_named(game, payload), payload.get("action")
    game.tell("seat.expired", {"actorId": seat, "action": action})
    if action == "Forfeit":
        _concede(game, seat)
    elif action == "HandOver":
        _set_controller(game, {"seatId": seat, "automatic": True})
    elif seat in deciders(game.rows):
        _decide_by_default(game, seat)
    else:
        raise illegal(f"the game is not waiting for {seat}")


def _advance(game: Game, payload: Payload) -> None:
    if not is_unattended(game.rows):
        raise illegal("the game is waiting for a seat")
    if not game.in_battle:
        _decide_by_default(game, deciders(game.rows)[0])


def _stall(game: Game, payload: Payload) -> None:
    """Runs no rule of the pack, since one of them is why the game is stuck."""
    game.listeners = {}
    choices.collect(game)
    game.agenda.clear()
    if game.in_battle:
        outcome.stall(game, "stall")
    else:
        outcome.end_run(game, Outcome((), (), "stall"))


def _unknown(game: Game, payload: Payload) -> None:
    raise malformed("unknown type of command for the server")


_SYSTEM_COMMANDS: dict[str, Callable[[Game, Payload], None]] = {
    "STALL": _stall,
    ADVANCE: _advance,
    "EXPIRE": _expire,
    "SET_CONTROLLER": _set_controller,
    "CHANGE_ENGINE": lambda game, payload: game.tell("engine.changed", {}),
}
BUILT_IN_TYPES = {
    *(*_UNAVOIDABLE, *ENTITY_FIELDS, *_SYSTEM_COMMANDS),
    *(START_ENCOUNTER, CHANGE_REVISION, "RESUME_CONTROL"),
}
