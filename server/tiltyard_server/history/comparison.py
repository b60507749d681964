"""Where two runs part, and how they differ, in what one viewer sees of both."""

from collections.abc import AsyncGenerator
from contextlib import aclosing

from tiltyard_engine.model.state import SPECTATOR
from tiltyard_protocol.history import Comparison, Difference, Divergence, RunSequence
from tiltyard_protocol.patch import differences
from tiltyard_protocol.refusal import Refusal
from tiltyard_server.history.lineage import Stretch, lineage
from tiltyard_server.history.visible import Past
from tiltyard_server.node import Node


async def compare(
    node: Node, this: Past, other: Past, sequence: int | None, other_sequence: int | None
) -> Comparison:
    mine, theirs = await this.scene(sequence), await other.scene(other_sequence)
    viewer = mine.viewer(this.holder)
    # Two seats' views differ in every hand, which says nothing of the runs.
    viewer = viewer if viewer == theirs.viewer(other.holder) else SPECTATOR
    found = differences(mine.views.view(viewer), theirs.views.view(viewer))
    told = Comparison(mine.entry.sequence, theirs.entry.sequence, [Difference(*one) for one in found])

    left = await lineage(node, this.journal, told.sequence)
    right = await lineage(node, other.journal, told.other_sequence)
    shared = sum(a.journal.keys.run_id == b.journal.keys.run_id for a, b in zip(left, right, strict=False))
    if shared:
        left, right = left[shared - 1 :], right[shared - 1 :]
        told.fork = RunSequence(left[0].journal.keys.run_id, min(left[0].last, right[0].last))
        await _find_parting(told, left, right, told.fork.sequence, viewer)
    return told


async def _find_parting(
    told: Comparison, left: list[Stretch], right: list[Stretch], fork: int, viewer: str
) -> None:
    """Payloads may be secret, so commands count as the same when they leave the viewer the same view."""
    async with aclosing(_after(left, fork, viewer)) as mine, aclosing(_after(right, fork, viewer)) as theirs:
        told.same_commands = 0
        while True:
            a, b = await anext(mine, None), await anext(theirs, None)
            if not a or not b or (a[0].type, a[0].sender, a[1]) != (b[0].type, b[0].sender, b[1]):
                break
            told.same_commands += 1
    told.this_parts_at, told.other_parts_at = a[0] if a else None, b[0] if b else None


async def _after(
    line: list[Stretch], after: int, viewer: str
) -> AsyncGenerator[tuple[Divergence, str], None]:
    for journal, start, last in line:
        if start is None and after < last:
            raise Refusal("illegal", f"the runs part within {journal.keys.run_id}, which has been deleted")
        async with aclosing(journal.walk(after, last)) as entries:
            async for entry in entries:
                hash = entry.hashes.get(viewer) or entry.hashes[SPECTATOR]
                yield Divergence(journal.keys.run_id, entry.sequence, entry.type, entry.seat), hash
        after = 1
