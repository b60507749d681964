"""Which revision of each pack new runs take: the one last published, from a folder or a body, by any node."""

from collections.abc import Iterable

from anyio import Lock

from tiltyard_content.faults import describe_unknown
from tiltyard_engine import Rules
from tiltyard_protocol.refusal import Refusal
from tiltyard_server.damage import DAMAGED
from tiltyard_server.limits.long_jobs import LongJobs
from tiltyard_server.packs.revisions import Revision, invalid
from tiltyard_server.packs.stored import StoredRevisions
from tiltyard_server.refusals import log
from tiltyard_server.stores.base import Store

# By kind and pack id, a revision. After a space, an `UPLOAD` has the folder's revision that it took the
# place of, and a `CANDIDATE` its `Revision.source`.
PUBLISHED = "published"
FOLDER, UPLOAD, CANDIDATE = "folder ", "upload ", "candidate "
# By `Revision.source`: what that folder held when a node last started on it or published it.
FOLDERS_SEEN = "folders"


async def published_revisions(store: Store) -> set[str]:
    return {record.decode().partition(" ")[0] for record in (await store.get_all(PUBLISHED)).values()}


class Library:
    def __init__(self, store: Store) -> None:
        self._store = store
        # Shared by all that read this node's runs and revisions.
        self.jobs = LongJobs()
        self.in_folders: dict[str, Revision] = {}
        self.stored = StoredRevisions(store, self.jobs)
        self._publishing = Lock()

    async def rules(self, revision: str) -> Rules:
        return await self.stored.rules(revision)

    async def current(self) -> dict[str, Revision]:
        """By pack id. It asks the store, since any node may have published."""
        shelved = await self._store.get_all(PUBLISHED)
        folders = _of_kind(shelved, FOLDER)
        ids = {pack_id: folders.get(pack_id, own.id) for pack_id, own in self.in_folders.items()}
        return await self._revisions(_with_uploads(ids, shelved), self.in_folders)

    async def candidates(self) -> list[Revision]:
        """What the last reload found in the folders, and has not been published."""
        proposed = _of_kind(await self._store.get_all(PUBLISHED), CANDIDATE)
        records = [record.partition(" ") for record in proposed.values()]
        return [
            Revision(id, await self.rules(id), await self.stored.whole(id), source)
            for id, _, source in records
        ]

    async def propose(self, revisions: list[Revision]) -> None:
        for pack_id in _of_kind(await self._store.get_all(PUBLISHED), CANDIDATE):
            await self._store.remove(PUBLISHED, CANDIDATE + pack_id)
        for revision in revisions:
            await self.stored.save(revision)
            record = f"{revision.id} {revision.source}".encode()
            await self._store.put(PUBLISHED, CANDIDATE + revision.pack_id, record)

    async def find(self, kind: str, id: str) -> Revision:
        """The current revision that has this one of its `modes` or `encounters`."""
        current = (await self.current()).values()
        offered = {name: revision for revision in current for name in getattr(revision.rules, kind)}
        if id not in offered:
            raise Refusal("not_found", describe_unknown(kind.removesuffix("s"), id, offered))
        return offered[id]

    async def publish_folders(self, revisions: list[Revision], *, at_start: bool = False) -> None:
        """With `at_start`, only those whose folder has changed. It is safe to repeat."""
        async with self._publishing:
            found = {revision.pack_id: revision for revision in revisions}
            shelved = await self._store.get_all(PUBLISHED)
            published = _of_kind(shelved, FOLDER)
            ids = {
                pack_id: published.get(pack_id, own.id) for pack_id, own in (self.in_folders | found).items()
            }
            changed = {
                pack_id: revision.id
                for pack_id, revision in found.items()
                if not at_start or await self._has_changed(revision, shelved)
            }
            current = _with_uploads(ids, shelved) | changed
            _require_unique_ids((await self._revisions(current, self.in_folders | found)).values())
            for pack_id, revision in found.items():
                if pack_id in changed:
                    await self._publish_folder(revision, at_start)
                else:
                    await self.stored.save(revision)
                await self._note_seen(revision.source, revision.id)
                self.in_folders[pack_id] = revision
                if current[pack_id] != revision.id:
                    log.info(
                        "%s stays at %s, which was published after its folder", pack_id, current[pack_id]
                    )

    async def publish_upload(self, revision: Revision) -> None:
        async with self._publishing:
            _require_unique_ids((await self.current() | {revision.pack_id: revision}).values())
            await self.stored.save(revision)
            replaced = await self._store.get(PUBLISHED, FOLDER + revision.pack_id) or b""
            await self._store.put(PUBLISHED, UPLOAD + revision.pack_id, f"{revision.id} ".encode() + replaced)

    async def _has_changed(self, revision: Revision, shelved: dict[str, bytes]) -> bool:
        """Whether a starting node's folder holds something to publish, and not just an older copy."""
        published = _of_kind(shelved, FOLDER).get(revision.pack_id)
        if published == revision.id:
            return False
        # With no bus the store has one node, so what was last published from a folder was this node's.
        if not published or not self._store.bus:
            return True
        if (seen := await self._store.get(FOLDERS_SEEN, revision.source)) is not None:
            return seen != revision.id.encode()
        # A new machine, such as a rescheduled container, may well bring an old copy.
        is_candidate = _of_kind(shelved, CANDIDATE).get(revision.pack_id, "").startswith(revision.id)
        return is_candidate or not await self.stored.has(revision.id)

    async def _publish_folder(self, revision: Revision, at_start: bool) -> None:
        if at_start:
            # If this is cut short, the next start must not take the saved revision for a published one.
            await self._note_seen(revision.source, "")
        await self.stored.save(revision)
        await self._store.put(PUBLISHED, FOLDER + revision.pack_id, revision.id.encode())
        await self._store.remove(PUBLISHED, UPLOAD + revision.pack_id)
        await self._store.remove(PUBLISHED, CANDIDATE + revision.pack_id)

    async def _note_seen(self, source: str, id: str) -> None:
        if source and self._store.bus and await self._store.get(FOLDERS_SEEN, source) != id.encode():
            await self._store.put(FOLDERS_SEEN, source, id.encode())

    async def _revisions(self, ids: dict[str, str], at_hand: dict[str, Revision]) -> dict[str, Revision]:
        """By pack id. A pack whose revision is damaged is left out, so that the others can be played."""
        found = {}
        for pack_id, id in ids.items():
            own = at_hand.get(pack_id)
            try:
                found[pack_id] = own if own and own.id == id else Revision(id, await self.rules(id))
            except Refusal as refusal:
                if refusal.code == "not_found":
                    log.error(
                        "The current revision of %s, %s, is missing; publish the pack again", pack_id, id
                    )
                elif refusal.code != DAMAGED:
                    raise
        return found


def _with_uploads(folders: dict[str, str], shelved: dict[str, bytes]) -> dict[str, str]:
    """Both by pack id."""
    current = dict(folders)
    for pack_id, upload in _of_kind(shelved, UPLOAD).items():
        uploaded, _, replaced = upload.partition(" ")
        if current.get(pack_id, replaced) == replaced:
            current[pack_id] = uploaded
    return current


def _of_kind(shelved: dict[str, bytes], kind: str) -> dict[str, str]:
    return {
        name.removeprefix(kind): shelved[name].decode() for name in sorted(shelved) if name.startswith(kind)
    }


def _require_unique_ids(revisions: Iterable[Revision]) -> None:
    packs: dict[tuple[str, str], str] = {}
    faults = []
    for revision in revisions:
        for kind, ids in ("mode", revision.rules.modes), ("encounter", revision.rules.encounters):
            for id in ids:
                if (first := packs.setdefault((kind, id), revision.pack_id)) != revision.pack_id:
                    faults.append(f"the packs {first!r} and {revision.pack_id!r} both have the {kind} {id!r}")
    if faults:
        raise invalid(faults)
