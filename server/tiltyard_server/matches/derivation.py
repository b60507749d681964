"""New runs that begin from a given state: branches, and imports of saves."""

from typing import Any

import msgspec

from tiltyard_engine.model.frames import Frame
from tiltyard_engine.model.references import encode_rows
from tiltyard_engine.model.rows import Zone
from tiltyard_engine.model.state import OWNER, RUN, SPECTATOR, State
from tiltyard_engine.saves import load_save, read_save
from tiltyard_protocol.history import DerivedRun, Origin
from tiltyard_protocol.refusal import Refusal
from tiltyard_server.history.visible import Past
from tiltyard_server.journal.position import Scene
from tiltyard_server.matches.creation import store_run
from tiltyard_server.node import Node


async def branch(node: Node, past: Past, sequence: int) -> DerivedRun:
    await past.require_disclosed("branched")
    scene = await past.scene(sequence)
    origin = Origin("branch", scene.keys.run_id, sequence)
    return await _derive(node, scene.entry.revision, scene.state, origin, past.holder)


async def import_save(node: Node, document: Any, *, by_admin: bool) -> DerivedRun:
    save, limits = await node.library.jobs.in_thread(read_save, document), node.settings.limits
    if len(save.entities) > (most := limits.cards + limits.participants) and not by_admin:
        raise Refusal("too_large", f"a save with over {most} entities needs the admin key")
    try:
        rules = await node.library.rules(save.revision)
    except Refusal as refusal:
        if refusal.code != "not_found":
            raise
        cause = f"this server lacks the save's revision of {save.pack!r}, {save.revision}; publish it first"
        raise Refusal("illegal", cause) from None
    state = await node.library.jobs.in_thread(load_save, rules, save)
    if not by_admin:
        _require_small_rows(state, limits.row_bytes)
    mode = rules.modes[state[RUN].mode].spec
    # Whoever has the save knows every hand, as with a chosen seed.
    if not (mode.solo or mode.sandbox or state[RUN].outcome or by_admin):
        raise Refusal("forbidden", "a live game's save needs a solo or sandbox mode, or the admin key")
    return await _derive(node, save.revision, state, Origin("import"), OWNER)


def _require_small_rows(state: State, most: int) -> None:
    """A row is stored whole each time that it changes. A zone is bounded by the limit on entities."""
    for key, row in state.items():
        if type(row) is not Zone and len(encode_rows((key, row))) > most:
            raise Refusal(
                "too_large", f"a save needs the admin key if a row, as {key!s:.80}, has over {most} bytes"
            )


async def _derive(node: Node, revision: str, state: State, origin: Origin, holder: str) -> DerivedRun:
    frames = [Frame("run.started", {"modeId": state[RUN].mode}, dict(state))]
    actor = await store_run(node, revision, state, frames, {"origin": msgspec.to_builtins(origin)})

    def derived(scene: Scene) -> DerivedRun:
        keys, head, invites = scene.keys, scene.entry, scene.invites()
        invites.pop(holder, None)
        return DerivedRun(
            *(keys.run_id, keys.token(OWNER), keys.token(SPECTATOR), head.sequence, head.step),
            combat_id=scene.combat_id,
            invites=invites or None,
            origin=origin,
            token=keys.token(holder) if holder in scene.seats else None,
        )

    return await actor.read(derived)
