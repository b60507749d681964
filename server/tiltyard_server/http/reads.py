"""What a viewer can read of a run as it stands."""

from tiltyard_engine import evaluate_cards, legal_actions, preview, with_previews
from tiltyard_engine.state import SPECTATOR
from tiltyard_protocol.bodies import Action
from tiltyard_protocol.messages import Snapshot
from tiltyard_protocol.patch import Json
from tiltyard_protocol.refusal import Refusal
from tiltyard_server.http.exchange import Exchange
from tiltyard_server.scene import Scene


async def state(exchange: Exchange) -> bytes:
    return await exchange.look(Scene.snapshot)


async def current_encounter(exchange: Exchange) -> bytes:
    def see(scene: Scene, holder: str) -> Snapshot:
        if not scene.combat_id:
            raise Refusal("not_found", "the run has started no encounter")
        return scene.snapshot(holder)

    return await exchange.look(see)


async def actions(exchange: Exchange) -> bytes:
    def see(scene: Scene, holder: str) -> Json:
        seat = scene.viewer(holder)
        listed = [] if seat == SPECTATOR else legal_actions(scene.rules, scene.state, seat)
        return _stamp(scene) | {"legalActions": with_previews(scene.rules, scene.state, seat, listed)}

    return await exchange.look(see)


async def action_preview(exchange: Exchange) -> bytes:
    exchange.holder()
    action = await exchange.body(Action)

    def see(scene: Scene, holder: str) -> Json:
        if (seat := scene.viewer(holder)) == SPECTATOR:
            raise Refusal("forbidden", "only a seat can preview an action")
        return _stamp(scene) | {
            "preview": preview(scene.rules, scene.state, seat, action.type, action.payload)
        }

    return await exchange.look(see)


async def evaluations(exchange: Exchange) -> bytes:
    return await exchange.look(lambda scene, holder: _stamp(scene) | {"cards": _evaluations(scene, holder)})


async def evaluation(exchange: Exchange) -> bytes:
    def see(scene: Scene, holder: str) -> Json:
        for card in _evaluations(scene, holder):
            if card["cardInstanceId"] == exchange.request.path_params["cardInstanceId"]:
                return _stamp(scene) | card
        raise Refusal("not_found", "there is no such card in your hand")

    return await exchange.look(see)


def _evaluations(scene: Scene, holder: str) -> list[Json]:
    seat = scene.viewer(holder)
    return [] if seat == SPECTATOR else evaluate_cards(scene.rules, scene.state, seat)


def _stamp(scene: Scene) -> Json:
    return {"sequence": scene.entry.sequence, "step": scene.entry.step}
