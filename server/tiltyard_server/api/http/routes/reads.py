"""What a viewer can read of a run as it stands: its view, its legal actions, and their previews."""

from collections.abc import Callable
from functools import partial
from typing import Any

from anyio.lowlevel import checkpoint

from tiltyard_engine import Previewer, evaluate_cards, legal_actions, preview
from tiltyard_engine.model.state import SPECTATOR
from tiltyard_protocol.bodies import Action
from tiltyard_protocol.messages import Snapshot
from tiltyard_protocol.parts import encode
from tiltyard_protocol.prompts import Evaluation, LegalAction
from tiltyard_protocol.refusal import Refusal
from tiltyard_protocol.responses import (
    ActionPreview,
    CardEvaluation,
    CardEvaluations,
    LegalActions,
    NumbersAtSequence,
    SequenceAndStep,
)
from tiltyard_server.api.http.request import ApiRequest
from tiltyard_server.api.http.routing import COMBAT, RUN, Access, RouteTable, on_run_and_combat
from tiltyard_server.api.http.viewing import read_visible
from tiltyard_server.delivery.delay import delay_seconds
from tiltyard_server.delivery.messages import build_snapshot, numbers_for
from tiltyard_server.journal.position import RunPosition

routes = RouteTable()


@routes.add("GET", on_run_and_combat(), "The holder's view", Access.READER, response=Snapshot)
async def read_view(request: ApiRequest) -> bytes:
    return await _read_encoded(request, partial(_snapshot, request))


@routes.add(
    "GET",
    f"{RUN}/encounters/current",
    "The holder's view, once a combat has begun",
    Access.READER,
    response=Snapshot,
)
async def read_current_encounter(request: ApiRequest) -> bytes:
    def read(position: RunPosition, holder: str) -> Snapshot:
        if not position.combat_id:
            raise Refusal("not_found", "the run has started no encounter")
        return _snapshot(request, position, holder)

    return await _read_encoded(request, read)


@routes.add("GET", on_run_and_combat("/legal-actions"), "What the seat can do, with previews", Access.READER)
async def read_legal_actions(request: ApiRequest) -> LegalActions:
    position, seat = await _position_and_seat(request)
    actions = [] if seat == SPECTATOR else legal_actions(position.rules, position.state, seat)
    previewer = Previewer(position.rules, position.state, seat)
    return {**_sequence_and_step(position), "legalActions": await _add_previews(previewer, actions)}


@routes.add(
    "POST",
    on_run_and_combat("/preview"),
    "What an action would do",
    Access.READER,
    body=Action,
    response=ActionPreview,
)
async def preview_action(request: ApiRequest) -> bytes:
    action = await request.body(Action)

    def read(position: RunPosition, holder: str) -> ActionPreview:
        if (seat := position.viewer(holder)) == SPECTATOR:
            raise Refusal("forbidden", "only a seat can preview an action")
        result = preview(position.rules, position.state, seat, action.type, action.payload)
        return {**_sequence_and_step(position), "preview": result}

    return await _read_encoded(request, read)


@routes.add("GET", on_run_and_combat("/numbers"), "The live numbers of cards and intents", Access.READER)
async def read_numbers(request: ApiRequest) -> NumbersAtSequence:
    position, viewer = await _position_and_seat(request)
    return {**_sequence_and_step(position), "numbers": numbers_for(position, viewer)}


@routes.add("GET", f"{COMBAT}/cards/evaluations", "Evaluate each card in hand", Access.READER)
async def evaluate_hand(request: ApiRequest) -> CardEvaluations:
    position, seat = await _position_and_seat(request)
    previewer, cards = Previewer(position.rules, position.state, seat), _hand(position, seat)
    for card in cards:
        card["actions"] = await _add_previews(previewer, card["actions"])
    return {**_sequence_and_step(position), "cards": cards}


@routes.add(
    "GET", f"{COMBAT}/cards/{{cardInstanceId}}/evaluation", "Evaluate one card in hand", Access.READER
)
async def evaluate_card(request: ApiRequest) -> CardEvaluation:
    position, seat = await _position_and_seat(request)
    for card in _hand(position, seat):
        if card["cardInstanceId"] == request.path_parameter("cardInstanceId"):
            actions = await _add_previews(Previewer(position.rules, position.state, seat), card["actions"])
            return {**_sequence_and_step(position), **card, "actions": actions}
    raise Refusal("not_found", "there is no such card in your hand")


def _snapshot(request: ApiRequest, position: RunPosition, holder: str) -> Snapshot:
    snapshot, players = build_snapshot(position, holder), request.actor.sockets.holder_status.players
    if delay_seconds(position.mode, position.entry, holder):
        snapshot.profiles = players.profiles or None
    else:
        players.add_to(snapshot, request.node.environment.now())
    return snapshot


async def _read_encoded(request: ApiRequest, read: Callable[[RunPosition, str], Any]) -> bytes:
    """For a result that holds part of the views. It is encoded before the next commit can change them."""
    return await read_visible(request, lambda position, holder: encode(read(position, holder)))


async def _position_and_seat(request: ApiRequest) -> tuple[RunPosition, str]:
    """Do not use the position's views. Its other fields can be read while the run moves on."""
    return await read_visible(request, lambda position, holder: (position, position.viewer(holder)))


def _hand(position: RunPosition, seat: str) -> list[Evaluation]:
    return [] if seat == SPECTATOR else evaluate_cards(position.rules, position.state, seat)


async def _add_previews(previewer: Previewer, actions: list[LegalAction]) -> list[LegalAction]:
    """Each preview costs as much as a command, and there may be hundreds, so it yields after each."""
    previewed = []
    for action in actions:
        previewed.append(previewer.add_preview(action))
        if previewed[-1]["preview"].get("stoppedAt") != "limit":
            await checkpoint()
    return previewed


def _sequence_and_step(position: RunPosition) -> SequenceAndStep:
    return {"sequence": position.entry.sequence, "step": position.entry.step}
