"""New runs and combats."""

from typing import NamedTuple

from tiltyard_content.faults import describe_unknown
from tiltyard_content.schema.modes import Mode
from tiltyard_engine import new_run, seats, step
from tiltyard_engine.model.frames import Frame, count_steps
from tiltyard_engine.model.state import FLOW, OWNER, SPECTATOR, State
from tiltyard_protocol.bodies import CreatedCombat, CreatedRun, NewCombat, NewRun
from tiltyard_protocol.commands import START_ENCOUNTER
from tiltyard_protocol.messages import Command
from tiltyard_protocol.patch import Json
from tiltyard_protocol.refusal import Refusal
from tiltyard_server.fields import field_names, require_known_fields
from tiltyard_server.journal.position import Scene
from tiltyard_server.matches import lobby
from tiltyard_server.node import Node
from tiltyard_server.runs.actor import Actor
from tiltyard_server.runs.hosted_run import HostedRun


async def create_run(node: Node, wanted: NewRun, beside: Json | None = None, *, by_admin: bool) -> CreatedRun:
    """`beside` holds the request's other fields, each of which must be an option of the mode."""
    revision = await node.library.find("modes", wanted.mode_id)
    mode = revision.rules.modes[wanted.mode_id].spec
    options = _options(wanted, beside or {}, mode)
    state, frames = new_run(revision.rules, mode.mode_id, _seed(node, mode, wanted.seed, by_admin), options)
    origin = {"modeId": mode.mode_id, "options": options}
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
    mode: Mode
    seats: list[str]


async def draft_combat(
    node: Node, wanted: NewCombat, beside: Json | None = None, *, by_admin: bool = False
) -> Draft:
    revision = await node.library.find("encounters", wanted.encounter_id)
    mode = revision.rules.modes[revision.rules.encounters[wanted.encounter_id].spec.mode_id].spec
    options, seed = _options(wanted, beside or {}, mode), _seed(node, mode, wanted.seed, by_admin)
    state, frames = new_run(revision.rules, mode.mode_id, seed, options, wanted.encounter_id)
    # A trial start, so that a request which is refused stores nothing.
    started = state if FLOW in state else step(revision.rules, state, OWNER, START_ENCOUNTER, {}, False)[0]
    if wanted.seat is not None and wanted.seat not in seats(started):
        raise Refusal("illegal", describe_unknown("seat", wanted.seat, seats(started)))
    origin = {"modeId": mode.mode_id, "options": options, "encounterId": wanted.encounter_id}
    return Draft(revision.id, state, frames, origin, mode, seats(started))


async def start_combat(node: Node, run_id: str, draft: Draft) -> str:
    """Start the stored run's one encounter, and return the combat's id. It is safe to repeat."""
    if FLOW not in draft.state:
        start = Command(run_id, 1, count_steps(draft.frames), START_ENCOUNTER)
        await node.actor(run_id).command(OWNER, start)
    return await node.actor(run_id).read(lambda scene: scene.combat_id or "")


async def create_combat(
    node: Node, wanted: NewCombat, beside: Json | None = None, *, by_admin: bool
) -> CreatedCombat:
    draft = await draft_combat(node, wanted, beside, by_admin=by_admin)
    offered = [seat for seat in draft.seats if seat != wanted.seat]
    if wanted.public and offered:
        require_fair_to_strangers(draft)
        if wanted.seed is not None:
            raise Refusal("forbidden", "whoever chose a seed knows every draw, so its game is by invite only")
    keys = (await store_run(node, draft.revision, draft.state, draft.frames, draft.origin)).journal.keys
    combat_id = await start_combat(node, keys.run_id, draft)
    invites = {seat: keys.invite(seat) for seat in offered}
    if wanted.public:
        posted = lobby.Poster(combat_id, wanted.encounter_id, draft.seats, offered)
        await lobby.post(node, keys.run_id, posted)
    token = wanted.seat and keys.token(wanted.seat)
    return CreatedCombat(keys.run_id, combat_id, invites, keys.token(SPECTATOR), token)


def require_fair_to_strangers(draft: Draft) -> None:
    if draft.mode.sandbox and len(draft.seats) > 1:
        cause = f"in the sandbox mode {draft.mode.mode_id!r} each seat can read every hand and the seed"
        raise Refusal("forbidden", f"{cause}, so its games are by invite only")


def _options(wanted: NewRun | NewCombat, beside: Json, mode: Mode) -> dict[str, str]:
    """A replay has its options beside its seed, so a request may have them there too."""
    require_known_fields(beside, [*field_names(type(wanted)), *(one.option_id for one in mode.options)])
    options = dict(wanted.options)
    for id, value in beside.items():
        if options.setdefault(id, str(value)) != str(value):
            raise Refusal("malformed", f"the option {id!r} has one value in `options` and another beside it")
    return options


def _seed(node: Node, mode: Mode, chosen: str | int | None, by_admin: bool) -> str:
    if chosen is None:
        return node.ambient.new_seed()
    if not (mode.solo or mode.sandbox or by_admin):
        raise Refusal("forbidden", "a chosen seed needs a solo or sandbox mode, or the admin key")
    return str(chosen)


async def store_run(
    node: Node, revision: str, state: State, frames: list[Frame], origin: Json, run_id: str | None = None
) -> Actor:
    await node.setup.verify()
    journal = node.journal(run_id or node.ambient.new_id())
    run = await HostedRun.create(journal, node.ambient, node.vigil, revision, state, frames, origin)
    # Another node may know a given id, and have taken the run already.
    return node.actor(journal.keys.run_id, None if run_id else run)
