"""Every revision that has been published, so that an operator can go back to one."""

import msgspec

from tiltyard_protocol.bodies import RevisionList, RevisionSummary
from tiltyard_server.packs.stored import is_intact
from tiltyard_server.stores.base import Store
from tiltyard_server.stores.contents import Map


class _PackId(msgspec.Struct, rename="camel"):
    pack_id: str


async def record_publication(store: Store, pack_id: str, revision: str, now: float) -> None:
    await store.put(Map.REVISION_HISTORY, revision, f"{pack_id} {int(now * 1000)}".encode())


async def record_stored_revisions(store: Store) -> None:
    """Format 1 has no history, so the times of its revisions are not known."""
    for id, data in (await store.get_all(Map.REVISIONS)).items():
        if is_intact(id, data):
            pack_id = msgspec.json.decode(data, type=_PackId).pack_id
            await store.put(Map.REVISION_HISTORY, id, pack_id.encode(), replace=False)


async def list_revisions(store: Store, current_ids: set[str]) -> RevisionList:
    """By pack, the last published first."""
    summaries = []
    for id, record in (await store.get_all(Map.REVISION_HISTORY)).items():
        pack_id, _, time = record.decode().partition(" ")
        summaries.append(RevisionSummary(pack_id, id, id in current_ids, int(time) if time else None))
    return RevisionList(
        sorted(summaries, key=lambda one: (one.pack_id, -(one.published_at or 0), one.revision))
    )
