"""What a viewer can read of a run as it stands."""

from anyio.lowlevel import checkpoint

from tiltyard_engine import Previewer, evaluate_cards, legal_actions, preview
from tiltyard_engine.model.state import SPECTATOR
from tiltyard_protocol.bodies import Action
from tiltyard_protocol.messages import Snapshot
from tiltyard_protocol.patch import Json
from tiltyard_protocol.prompts import Evaluation, LegalAction
from tiltyard_protocol.refusal import Refusal
from tiltyard_server.api.http.request import Exchange
from tiltyard_server.journal.position import Scene


async def state(exchange: Exchange) -> bytes:
    return await exchange.look(Scene.snapshot)


async def current_encounter(exchange: Exchange) -> bytes:
    def see(scene: Scene, holder: str) -> Snapshot:
        if not scene.combat_id:
            raise Refusal("not_found", "the run has started no encounter")
        return scene.snapshot(holder)

    return await exchange.look(see)


async def actions(exchange: Exchange) -> Json:
    scene, seat = await _seated(exchange)
    listed = [] if seat == SPECTATOR else legal_actions(scene.rules, scene.state, seat)
    return _stamp(scene) | {
        "legalActions": await _previewed(Previewer(scene.rules, scene.state, seat), listed)
    }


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


async def evaluations(exchange: Exchange) -> Json:
    scene, seat = await _seated(exchange)
    previewer = Previewer(scene.rules, scene.state, seat)
    cards = [await _evaluated(previewer, card) for card in _hand(scene, seat)]
    return _stamp(scene) | {"cards": cards}


async def evaluation(exchange: Exchange) -> Json:
    scene, seat = await _seated(exchange)
    for card in _hand(scene, seat):
        if card["cardInstanceId"] == exchange.request.path_params["cardInstanceId"]:
            return _stamp(scene) | await _evaluated(Previewer(scene.rules, scene.state, seat), card)
    raise Refusal("not_found", "there is no such card in your hand")


async def _seated(exchange: Exchange) -> tuple[Scene, str]:
    """Its rules, state and entry never change, so they can be read while the run moves on."""
    return await exchange.find(lambda scene, holder: (scene, scene.viewer(holder)))


def _hand(scene: Scene, seat: str) -> list[Evaluation]:
    return [] if seat == SPECTATOR else evaluate_cards(scene.rules, scene.state, seat)


async def _evaluated(previewer: Previewer, card: Evaluation) -> Evaluation:
    return {**card, "actions": await _previewed(previewer, card["actions"])}


async def _previewed(previewer: Previewer, listed: list[LegalAction]) -> list[LegalAction]:
    """Each costs as much as a command, and there may be hundreds, so the games get a turn after each."""
    previewed = []
    for action in listed:
        previewed.append(previewer.add_preview(action))
        if previewed[-1]["preview"].get("stoppedAt") != "limit":
            await checkpoint()
    return previewed


def _stamp(scene: Scene) -> Json:
    return {"sequence": scene.entry.sequence, "step": scene.entry.step}
