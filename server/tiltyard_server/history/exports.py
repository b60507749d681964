"""A run as a save, or as a replay."""

from tiltyard_engine.replays import Position, Replay, append_command, begin_replay, state_hash
from tiltyard_engine.saves import Save, make_save
from tiltyard_protocol.refusal import Refusal
from tiltyard_server.history.lineage import Stretch, lineage
from tiltyard_server.history.visible import Past
from tiltyard_server.node import Node


async def export_save(past: Past, sequence: int | None) -> Save:
    await past.require_disclosed("saved")
    scene = await past.scene(sequence)
    return make_save(scene.rules, scene.entry.revision, scene.state, scene.entry.engine)


async def export_replay(node: Node, past: Past, sequence: int | None) -> Replay:
    """The hashes are those of what was stored, so that playing the replay puts the rules to the test."""
    await past.require_disclosed("exported")
    line = await lineage(node, past.journal, past.reach(sequence))
    root = line[0]
    if root.start is None:
        raise Refusal("illegal", f"this run comes from {root.journal.keys.run_id}, which has been deleted")
    if root.start.origin:
        raise Refusal(
            "illegal", "this run began from a save, so no seed and actions make it; save it instead"
        )
    start = await root.journal.scene(1)
    replay = begin_replay(start.rules, start.state, start.entry.revision, start.entry.engine)
    for stretch in line:
        await _note(replay, stretch)
    return replay


async def _note(replay: Replay, stretch: Stretch) -> None:
    scene = await stretch.journal.scene(1)
    async for entry in stretch.journal.walk(1, stretch.last):
        before = Position(scene.rules, scene.state, scene.views)
        action = append_command(replay, before, entry.seat, entry.type, entry.payload)
        scene = (await stretch.journal.advance(scene, entry)).scene
        viewer = Position(scene.rules, scene.state, scene.views).viewer(entry.seat)
        action |= {"hash": entry.hashes[viewer], "stateHash": state_hash(scene.state)}
