"""mypy finds a misspelt field. That rests on typing tricks which a change could silently undo."""

import subprocess
import sys
from pathlib import Path

PREAMBLE = """
from tiltyard_engine import Views
from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.model.references import Ref
from tiltyard_engine.model.rows import replace
from tiltyard_engine.model.state import ACTORS, FLOW, RUN
from tiltyard_engine.play.payloads import Expire
from tiltyard_protocol import commands
from tiltyard_protocol.messages import Snapshot
from tiltyard_protocol.refusal import Refusal

def use(tx: Transaction, card: Ref, views: Views, snapshot: Snapshot, payload: Expire) -> None:
"""
# Each has a `~` where the misspelling goes.
USES = [
    "tx.rows[FLOW].round~",
    "tx.rows[RUN].seed~",
    "tx.rows[ACTORS].members~",
    "tx.rows[card].stacks~",
    "tx.rows['p1'].actor.alive~",
    "tx.flow = replace(tx.flow, round~=1)",
    "tx.add_frame({'type': 'round.started', 'round~': 1})",
    "tx.add_frame({'type': 'round.started~', 'round': 1})",
    "tx.add_frame({'type': 'entity.altered'}, {'targetId~': tx.rows[card]})",
    "views.view('p1')['flow']['activeId~']",
    "snapshot.view['entities']['p1']['alive~']",
    "payload.seat_id~",
    "commands.END_TURN~",
    "Refusal('stale~', '')",
]


def test_each_misspelling_is_an_error_and_nothing_else_is(tmp_path):
    lines = PREAMBLE.splitlines() + [f"    {use.replace('~', typo)}" for use in USES for typo in ("", "x")]
    sample = tmp_path / "sample.py"
    sample.write_text("\n".join(lines))
    report = subprocess.run(
        [sys.executable, "-m", "mypy", sample], cwd=Path(__file__).parents[1], capture_output=True, text=True
    ).stdout
    refused = {int(line.split(":")[1]) for line in report.splitlines() if ": error:" in line}
    assert refused == set(range(len(PREAMBLE.splitlines()) + 2, len(lines) + 1, 2)), report
