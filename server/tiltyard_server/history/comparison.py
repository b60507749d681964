"""Where two runs diverge, and how they differ, in what one viewer sees of both."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import NamedTuple

from tiltyard_engine.model.state import SPECTATOR
from tiltyard_protocol.history import Comparison, Difference, Divergence, RunSequence
from tiltyard_protocol.patch import differences
from tiltyard_protocol.refusal import Refusal
from tiltyard_server.history.lineage import Segment, lineage
from tiltyard_server.history.visible import VisibleHistory, visible_type
from tiltyard_server.journal.entries import decode_frames


class _SeenCommand(NamedTuple):
    command: Divergence
    # Payloads may be secret, so two commands count as the same if these agree: their types, their
    # senders, and the hashes of the viewer's views afterwards.
    signature: tuple[str, str, str]


async def compare(
    this: VisibleHistory, other: VisibleHistory, sequence: int | None, other_sequence: int | None
) -> Comparison:
    ours, theirs = await this.position(sequence), await other.position(other_sequence)
    viewer = ours.viewer(this.holder)
    # Two seats' views differ in every hand, which says nothing about the runs.
    viewer = viewer if viewer == theirs.viewer(other.holder) else SPECTATOR
    found = [Difference(*item) for item in differences(ours.views.view(viewer), theirs.views.view(viewer))]
    comparison = Comparison(ours.entry.sequence, theirs.entry.sequence, found)

    left = await lineage(this.journal, comparison.sequence)
    right = await lineage(other.journal, comparison.other_sequence)
    shared = sum(a.journal.run_id == b.journal.run_id for a, b in zip(left, right, strict=False))
    if shared:
        left, right = left[shared - 1 :], right[shared - 1 :]
        fork = min(left[0].last, right[0].last)
        comparison.fork = RunSequence(left[0].journal.run_id, fork)
        async with (
            aclosing(_commands_after(left, fork, viewer)) as our_commands,
            aclosing(_commands_after(right, fork, viewer)) as their_commands,
        ):
            comparison.same_commands = 0
            while True:
                a, b = await anext(our_commands, None), await anext(their_commands, None)
                if not a or not b or a.signature != b.signature:
                    break
                comparison.same_commands += 1
        comparison.this_parts_at = a.command if a else None
        comparison.other_parts_at = b.command if b else None
    return comparison


async def _commands_after(
    segments: list[Segment], after: int, viewer: str
) -> AsyncGenerator[_SeenCommand, None]:
    for journal, first_entry, last in segments:
        if first_entry is None and after < last:
            raise Refusal("illegal", f"the runs part within {journal.run_id}, which has been deleted")
        async with aclosing(journal.iter_entries(after, last)) as entries:
            async for entry in entries:
                hash = entry.hashes.get(viewer) or entry.hashes[SPECTATOR]
                type = visible_type(entry, decode_frames(entry.frames), viewer)
                command = Divergence(journal.run_id, entry.sequence, type, entry.seat)
                yield _SeenCommand(command, (type, entry.seat, hash))
        # A branch's first entry only repeats the state at which it was made.
        after = 1
