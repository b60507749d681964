"""New runs and combats, and the claiming of their seats."""

from typing import NamedTuple

from tiltyard_content.faults import unknown
from tiltyard_engine import new_run, seats, step
from tiltyard_engine.state import FLOW, OWNER, SPECTATOR, Frame, State, count_steps
from tiltyard_protocol.bodies import Claim, ClaimedSeat, CreatedCombat, CreatedRun, NewCombat, NewRun
from tiltyard_protocol.messages import Command
from tiltyard_protocol.patch import Json
from tiltyard_protocol.refusal import Refusal
from tiltyard_server.node import Node
from tiltyard_server.packs.revisions import Revision
from tiltyard_server.runs.actor import Actor
from tiltyard_server.runs.hosting import HostedRun
from tiltyard_server.runs.scene import Scene
from tiltyard_server.seating import lobby


async def create_run(node: Node, wanted: NewRun, *, by_admin: bool) -> CreatedRun:
    revision = await node.library.find("modes", wanted.mode_id)
    seed = _seed(node, revision, wanted.mode_id, wanted.seed, by_admin)
    state, frames = new_run(revision.rules, wanted.mode_id, seed, wanted.options)
    origin = {"modeId": wanted.mode_id, "options": wanted.options}
    return await start_run(node, revision.id, state, frames, origin)


async def start_run(node: Node, revision: str, state: State, frames: list[Frame], origin: Json) -> CreatedRun:
    def created(scene: Scene) -> CreatedRun:
        keys, head = scene.keys, scene.entry
        tokens = keys.token(OWNER), keys.token(SPECTATOR)
        return CreatedRun(
            keys.run_id, *tokens, head.sequence, head.step, scene.combat_id, scene.invites() or None
        )

    return await (await store_run(node, revision, state, frames, origin)).read(created)


class Draft(NamedTuple):
    """A combat that is known to start, and is not stored yet."""

    revision: str
    state: State
    frames: list[Frame]
    origin: Json
    seats: list[str]


async def draft_combat(node: Node, wanted: NewCombat, *, by_admin: bool = False) -> Draft:
    revision = await node.library.find("encounters", wanted.encounter_id)
    mode_id = revision.rules.encounters[wanted.encounter_id].spec.mode_id
    seed = _seed(node, revision, mode_id, wanted.seed, by_admin)
    state, frames = new_run(revision.rules, mode_id, seed, wanted.options, wanted.encounter_id)
    # A trial start, so that a request which is refused stores nothing.
    started = state if FLOW in state else step(revision.rules, state, OWNER, "START_ENCOUNTER", {}, False)[0]
    if wanted.seat is not None and wanted.seat not in seats(started):
        raise Refusal("illegal", unknown("seat", wanted.seat, seats(started)))
    origin = {"modeId": mode_id, "options": wanted.options, "encounterId": wanted.encounter_id}
    return Draft(revision.id, state, frames, origin, seats(started))


async def start_combat(node: Node, run_id: str, draft: Draft) -> str:
    """Start the stored run's one encounter, and return the combat's id. It is safe to repeat."""
    if FLOW not in draft.state:
        start = Command(run_id, 1, count_steps(draft.frames), "START_ENCOUNTER")
        await node.actor(run_id).command(OWNER, start)
    return await node.actor(run_id).read(lambda scene: scene.combat_id or "")


async def create_combat(node: Node, wanted: NewCombat, *, by_admin: bool) -> CreatedCombat:
    draft = await draft_combat(node, wanted, by_admin=by_admin)
    keys = (await store_run(node, draft.revision, draft.state, draft.frames, draft.origin)).journal.keys
    combat_id = await start_combat(node, keys.run_id, draft)
    invites = {seat: keys.invite(seat) for seat in draft.seats if seat != wanted.seat}
    if wanted.public:
        posted = lobby.Poster(combat_id, wanted.encounter_id, draft.seats, list(invites))
        await lobby.post(node, keys.run_id, posted)
    token = wanted.seat and keys.token(wanted.seat)
    return CreatedCombat(keys.run_id, combat_id, invites, keys.token(SPECTATOR), token)


async def claim_seat(node: Node, run_id: str, claim: Claim) -> ClaimedSeat:
    keys = node.keys.of(run_id)
    seat = keys.invited(claim.invite)
    claimant = await node.store.put_note(run_id, lobby.CLAIM + seat, claim.claim_id.encode(), replace=False)
    if claimant is None:
        raise Refusal("not_found", "there is no such run")
    if claimant != claim.claim_id.encode():
        raise Refusal("conflict", "this invite has been used")
    return ClaimedSeat(seat, keys.token(seat))


def _seed(node: Node, revision: Revision, mode_id: str, chosen: str | int | None, by_admin: bool) -> str:
    if chosen is None:
        return node.ambient.new_seed()
    mode = revision.rules.modes[mode_id].spec
    if not (mode.solo or mode.sandbox or by_admin):
        raise Refusal("forbidden", "a chosen seed needs a solo or sandbox mode, or the admin key")
    return str(chosen)


async def store_run(
    node: Node, revision: str, state: State, frames: list[Frame], origin: Json, run_id: str | None = None
) -> Actor:
    journal = node.journal(run_id or node.ambient.new_id())
    run = await HostedRun.create(journal, node.ambient, node.vigil, revision, state, frames, origin)
    # Another node may know a given id, and have taken the run already.
    return node.actor(journal.keys.run_id, None if run_id else run)
