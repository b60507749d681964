"""Creates runs that begin from a given state: branches, and imports of saves."""

from typing import Any

import msgspec
from msgspec.structs import asdict

from tiltyard_engine.model.frames import Frame
from tiltyard_engine.model.references import encode_rows
from tiltyard_engine.model.rows import Zone
from tiltyard_engine.model.state import OWNER, RUN, State
from tiltyard_engine.saves import load_save, read_save
from tiltyard_protocol.history import DerivedRun, Origin
from tiltyard_protocol.refusal import Refusal
from tiltyard_server.history.visible import VisibleHistory
from tiltyard_server.journal.position import RunPosition
from tiltyard_server.matches.creation import describe_new_run
from tiltyard_server.packs.library import Library
from tiltyard_server.runs.commands import RunStart
from tiltyard_server.runs.registry import RunRegistry
from tiltyard_server.settings import Limits


async def create_branch(runs: RunRegistry, history: VisibleHistory, sequence: int) -> DerivedRun:
    await history.require_no_secrets("branched")
    position = await history.position(sequence)
    origin = Origin("branch", position.keys.run_id, sequence)
    return await _create(runs, position.entry.revision, position.state, origin, history.holder)


async def import_save(
    runs: RunRegistry, library: Library, limits: Limits, document: Any, *, by_admin: bool
) -> DerivedRun:
    save = await library.jobs.run_in_thread(read_save, document)
    if len(save.entities) > (max_entities := limits.cards + limits.participants) and not by_admin:
        raise Refusal("too_large", f"a save with over {max_entities} entities needs the admin key")
    try:
        rules = await library.rules(save.revision)
    except Refusal as refusal:
        if refusal.code != "not_found":
            raise
        cause = f"this server lacks the save's revision of {save.pack!r}, {save.revision}; publish it first"
        raise Refusal("illegal", cause) from None
    state = await library.jobs.run_in_thread(load_save, rules, save)
    if not by_admin:
        _require_small_rows(state, limits.row_bytes)
    mode = rules.modes[state[RUN].mode].spec
    # Whoever has the save knows every hand, as with a chosen seed.
    if not (mode.solo or mode.sandbox or state[RUN].outcome or by_admin):
        raise Refusal("forbidden", "a live game's save needs a solo or sandbox mode, or the admin key")
    return await _create(runs, save.revision, state, Origin("import"), OWNER)


def _require_small_rows(state: State, max_bytes: int) -> None:
    """A row is stored whole each time that it changes. A zone is bounded by the limit on entities."""
    for key, row in state.items():
        if type(row) is not Zone and len(encode_rows((key, row))) > max_bytes:
            raise Refusal(
                "too_large",
                f"a save needs the admin key if a row, as {key!s:.80}, has over {max_bytes} bytes",
            )


async def _create(runs: RunRegistry, revision: str, state: State, origin: Origin, holder: str) -> DerivedRun:
    def describe(position: RunPosition) -> DerivedRun:
        run = DerivedRun(**asdict(describe_new_run(position)), origin=origin)
        if holder in position.seats:
            # The seat that asked gets its token in place of an invite.
            run.token = position.keys.token(holder)
            run.invites = {
                seat: invite for seat, invite in position.invites().items() if seat != holder
            } or None
        return run

    frames = [Frame("run.started", {"modeId": state[RUN].mode}, dict(state))]
    actor = await runs.create(RunStart(revision, state, frames, {"origin": msgspec.to_builtins(origin)}))
    return await actor.read(describe)
