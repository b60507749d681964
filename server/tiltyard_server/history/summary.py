"""A run's line in the admin's list."""

from tiltyard_protocol.bodies import RunSummary
from tiltyard_protocol.refusal import Refusal
from tiltyard_server.history.lineage import origin_of
from tiltyard_server.journal.journal import Journal
from tiltyard_server.refusals import NeedsNewerRelease
from tiltyard_server.stores.contents import FINISHED_NOTE


async def summarise_run(journal: Journal) -> RunSummary | None:
    """Return None if there is no such run. A damaged run is marked, so that the list can go on."""
    summary = RunSummary(journal.run_id, 0, "", 0, False)
    try:
        with journal.refusing_damage():
            head = await journal.store.head(journal.run_id)
        if not head:
            return None
        summary.sequence, summary.finished = head.sequence, FINISHED_NOTE in head.notes
        newest = await journal.entry(head.sequence)
        summary.revision, summary.updated_at = newest.revision, newest.milliseconds
        if newest.origin == "branch" and (origin := origin_of(await journal.entry(1))):
            summary.branch_of = origin.run_id
    except NeedsNewerRelease:
        # It is listed with what its head says.
        pass
    except Refusal as refusal:
        if refusal.code == "not_found":
            return None
        if refusal.code != "damaged":
            raise
        summary.damaged = True
    return summary
