"""Exports a run as a save, a replay or a scenario."""

from tiltyard_engine.replays import Position, Replay, append_command, begin_replay, state_hash
from tiltyard_engine.saves import Save, make_save
from tiltyard_engine.scenarios import exporting
from tiltyard_protocol.refusal import Refusal
from tiltyard_server.history.lineage import Segment, lineage
from tiltyard_server.history.visible import VisibleHistory

MAX_SCENARIO_COMMANDS = 1000


async def export_save(history: VisibleHistory, sequence: int | None) -> Save:
    await history.require_may_see_secrets("saved")
    position = await history.position(sequence)
    return make_save(position.rules, position.entry.revision, position.state, position.entry.engine)


async def export_replay(history: VisibleHistory, sequence: int | None) -> Replay:
    """The hashes are those of what was stored, so that playing the replay tests the rules."""
    segments = await _segments_from_seed(history, sequence)
    start = await segments[0].journal.position(1)
    replay = begin_replay(start.rules, start.state, start.entry.revision, start.entry.engine)
    for segment in segments:
        await _append_actions(replay, segment)
    return replay


async def export_scenario(history: VisibleHistory, sequence: int | None, scenario_id: str) -> str:
    position = await history.position(sequence)
    if not position.mode.sandbox:
        raise Refusal("forbidden", "only a sandbox mode's game can be saved as a scenario")
    segments = await _segments_from_seed(history, sequence)
    if sum(segment.last - 1 for segment in segments) > MAX_SCENARIO_COMMANDS:
        raise Refusal("too_large", f"a scenario is made of at most {MAX_SCENARIO_COMMANDS} commands")
    commands = [
        (entry.seat, entry.type, entry.payload)
        for segment in segments
        async for entry in segment.journal.iter_entries(1, segment.last)
    ]
    return await history.journal.jobs.run_in_thread(
        exporting.export_scenario, position.rules.pack, scenario_id, commands, position.state
    )


async def _segments_from_seed(history: VisibleHistory, sequence: int | None) -> list[Segment]:
    await history.require_may_see_secrets("exported")
    segments = await lineage(history.journal, history.require_sequence(sequence))
    root = segments[0]
    if root.first_entry is None:
        raise Refusal("illegal", f"this run comes from {root.journal.run_id}, which has been deleted")
    if root.first_entry.origin:
        raise Refusal(
            "illegal", "this run began from a save, so no seed and actions make it; save it instead"
        )
    return segments


async def _append_actions(replay: Replay, segment: Segment) -> None:
    position = await segment.journal.position(1)
    async for entry in segment.journal.iter_entries(1, segment.last):
        before = Position(position.rules, position.state, position.views)
        action = append_command(replay, before, entry.seat, entry.type, entry.payload)
        position = (await segment.journal.advance(position, entry)).position
        viewer = Position(position.rules, position.state, position.views).viewer(entry.seat)
        action |= {"hash": entry.hashes[viewer], "stateHash": state_hash(position.state)}
