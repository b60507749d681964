"""Creates runs that begin from a given state: branches, and imports of saves."""

from typing import Any

import msgspec
from msgspec.structs import asdict

from tiltyard_engine import chosen_encounter, missing_loadouts
from tiltyard_engine.model.frames import Frame
from tiltyard_engine.model.references import encode_rows
from tiltyard_engine.model.rows import Zone
from tiltyard_engine.model.state import OWNER, RUN, State
from tiltyard_engine.saves import load_save, read_save
from tiltyard_protocol.history import DerivedRun, Origin
from tiltyard_protocol.refusal import Refusal
from tiltyard_server.directory.match_info import MatchInfo
from tiltyard_server.directory.players import Player
from tiltyard_server.directory.time_limits import choose_limits
from tiltyard_server.history.visible import VisibleHistory
from tiltyard_server.matches.creation import describe_new_run
from tiltyard_server.packs.library import Library
from tiltyard_server.packs.revisions import Revision
from tiltyard_server.runs.commands import RunStart
from tiltyard_server.runs.registry import RunRegistry
from tiltyard_server.settings import Limits


async def create_branch(runs: RunRegistry, history: VisibleHistory, sequence: int, now: float) -> DerivedRun:
    await history.require_may_see_secrets("branched")
    position = await history.position(sequence)
    origin = Origin("branch", position.keys.run_id, sequence)
    return await _create(
        runs, Revision(position.entry.revision, position.rules), position.state, origin, history.holder, now
    )


async def import_save(
    runs: RunRegistry, library: Library, limits: Limits, document: Any, now: float, *, by_admin: bool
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
    return await _create(runs, Revision(save.revision, rules), state, Origin("import"), OWNER, now)


def _require_small_rows(state: State, max_bytes: int) -> None:
    """A row is stored whole each time that it changes. A zone is bounded by the limit on entities."""
    for key, row in state.items():
        if type(row) is not Zone and len(encode_rows((key, row))) > max_bytes:
            raise Refusal(
                "too_large",
                f"a save needs the admin key if a row, as {key!s:.80}, has over {max_bytes} bytes",
            )


async def _create(
    runs: RunRegistry, revision: Revision, state: State, origin: Origin, holder: str, now: float
) -> DerivedRun:
    """The new run has none of the first one's players, metadata or requested limits."""
    mode = revision.rules.modes[state[RUN].mode].spec
    encounter_id = chosen_encounter(revision.rules, state) or ""
    info = MatchInfo(int(now * 1000), encounter_id, limits=choose_limits(mode))
    # Those who get a token claim no seat, so this is where they bring the default loadout.
    players = dict.fromkeys([OWNER, holder], Player(loadout={})) if missing_loadouts(state) else {}
    frames = [Frame("run.started", {"modeId": mode.mode_id}, dict(state))]
    payload = {"origin": msgspec.to_builtins(origin)}
    position = await runs.create(RunStart(revision.id, state, frames, payload, info, players))
    run = DerivedRun(**asdict(describe_new_run(position)), origin=origin)
    if holder in position.seats:
        # The seat that asked gets its token in place of an invite.
        run.token = position.keys.token(holder)
        run.invites = {seat: invite for seat, invite in position.invites().items() if seat != holder} or None
    return run
