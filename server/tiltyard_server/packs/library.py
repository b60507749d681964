"""Which revision of each pack new runs get: the one that any node last published, from a folder or a body."""

from collections.abc import Callable, Iterable
from typing import Literal

from anyio import Lock

from tiltyard_content.faults import describe_unknown
from tiltyard_content.images import image_names
from tiltyard_engine import Rules
from tiltyard_protocol.refusal import Refusal
from tiltyard_server.limits.long_jobs import LongJobs
from tiltyard_server.monitoring.logs import log
from tiltyard_server.packs.history import record_publication
from tiltyard_server.packs.images import find_missing, read_images
from tiltyard_server.packs.revisions import Revision, invalid_content
from tiltyard_server.packs.stored import StoredRevisions
from tiltyard_server.stores.base import Store
from tiltyard_server.stores.contents import Map

# A key of `Map.PUBLISHED` is one of these prefixes and a pack's id. Its value starts with a revision's id.
# The revision that was last published from a folder.
FOLDER = "folder "
# One that was published from a request's body; then a space, and the `FOLDER` revision that it replaced.
UPLOAD = "upload "
# One that a reload has found; then a space, and its `Revision.source`.
CANDIDATE = "candidate "

# All of `Map.PUBLISHED`.
Records = dict[str, bytes]


def revisions_named_by(records: Records) -> set[str]:
    return {record.decode(errors="replace").partition(" ")[0] for record in records.values()}


class Library:
    def __init__(self, store: Store, jobs: LongJobs, now: Callable[[], float]) -> None:
        self._now = now
        self.jobs = jobs
        # By pack id: what this node's content folders held when they were last published. They keep
        # their images, so that a store that has been emptied gets those again too.
        self.in_folders: dict[str, Revision] = {}
        self.stored = StoredRevisions(store, jobs)
        self._store = store
        self._publishing = Lock()

    async def rules(self, revision: str) -> Rules:
        return await self.stored.rules(revision)

    async def current(self) -> dict[str, Revision]:
        """By pack id. It asks the store, since any node may have published."""
        records = await self._store.get_all(Map.PUBLISHED)
        return await self._load(_current_ids(records, self.in_folders), self.in_folders)

    async def find(self, kind: Literal["mode", "encounter"], id: str) -> Revision:
        """The current revision that has this mode or encounter."""
        offered = {
            offered_id: revision
            for revision in (await self.current()).values()
            for offered_id in (revision.rules.modes if kind == "mode" else revision.rules.encounters)
        }
        if id not in offered:
            raise Refusal("not_found", describe_unknown(kind, id, offered))
        return offered[id]

    async def read_published(self, pack_ids: Iterable[str]) -> list[Revision]:
        """Those last published from each pack's folder, or none if one is missing or damaged."""
        found = []
        for pack_id in pack_ids:
            id = (await self._store.get(Map.PUBLISHED, FOLDER + pack_id) or b"").decode(errors="replace")
            try:
                found.append(await self._read_whole(id))
            except Refusal:
                return []
        return found

    async def candidates(self) -> list[Revision]:
        """The revisions that the last reload found, and that have not been published."""
        records = _by_pack(await self._store.get_all(Map.PUBLISHED), CANDIDATE)
        return [
            await self._read_whole(id, source)
            for id, _, source in [record.partition(" ") for record in records.values()]
        ]

    async def set_candidates(self, revisions: list[Revision]) -> None:
        for pack_id in _by_pack(await self._store.get_all(Map.PUBLISHED), CANDIDATE):
            await self._store.remove(Map.PUBLISHED, CANDIDATE + pack_id)
        for revision in revisions:
            await self.stored.save(revision)
            _warn_of_presentation(revision)
            record = f"{revision.id} {revision.source}".encode()
            await self._store.put(Map.PUBLISHED, CANDIDATE + revision.pack_id, record)

    async def publish_folders(self, revisions: list[Revision], *, at_start: bool = False) -> None:
        """With `at_start`, publish only those whose folder has changed. It is safe to repeat."""
        async with self._publishing:
            given = {revision.pack_id: revision for revision in revisions}
            records = await self._store.get_all(Map.PUBLISHED)
            changed = {
                pack_id: revision.id
                for pack_id, revision in given.items()
                if not at_start or await self._has_folder_changed(revision, records)
            }
            current = _current_ids(records, self.in_folders | given) | changed
            _require_unique_ids((await self._load(current, self.in_folders | given)).values())
            for pack_id, revision in given.items():
                if pack_id in changed:
                    await self._publish_folder(
                        revision if at_start else self._with_new_images(revision), at_start
                    )
                else:
                    await self.stored.save(revision)
                await self._record_seen(revision.source, revision.id)
                _warn_of_presentation(revision)
                self.in_folders[pack_id] = revision
                if current[pack_id] != revision.id:
                    log.info(
                        "%s stays at %s, which was published after its folder", pack_id, current[pack_id]
                    )

    async def publish_upload(self, revision: Revision) -> None:
        async with self._publishing:
            _require_unique_ids((await self.current() | {revision.pack_id: revision}).values())
            named = [name for name, data in revision.images.items() if data is None]
            if missing := await find_missing(self._store, named):
                raise invalid_content(
                    f"this server lacks the image {name}; send it in `files`" for name in missing
                )
            await self._save_and_record(revision)
            _warn_of_presentation(revision)
            replaced = await self._store.get(Map.PUBLISHED, FOLDER + revision.pack_id) or b""
            record = f"{revision.id} ".encode() + replaced
            await self._store.put(Map.PUBLISHED, UPLOAD + revision.pack_id, record)

    async def publish_stored(self, id: str) -> Revision:
        """Go back to a revision. Like an upload, it stays current until another is published."""
        revision = Revision(id, await self.rules(id), await self.stored.read_bytes(id))
        await self.publish_upload(revision)
        return revision

    async def _read_whole(self, id: str, source: str = "") -> Revision:
        rules, data = await self.rules(id), await self.stored.read_bytes(id)
        return Revision(id, rules, data, source, await read_images(self._store, image_names(rules.pack)))

    def _with_new_images(self, revision: Revision) -> Revision:
        """Without those that its folder had before. To store hundreds again would slow every watched save."""
        earlier = self.in_folders.get(revision.pack_id)
        new = revision.images.keys() - (earlier.images if earlier else ())
        return revision._replace(images={name: revision.images[name] for name in new})

    async def _has_folder_changed(self, revision: Revision, records: Records) -> bool:
        """Whether a starting node's folder holds something to publish, and not just an older copy."""
        published = _by_pack(records, FOLDER).get(revision.pack_id)
        if published == revision.id:
            return False
        if not published:
            return True
        # With no bus there is only this node. Starting it on another folder is a choice of that folder,
        # unless that would undo an upload.
        if not self._store.bus and revision.pack_id not in _by_pack(records, UPLOAD):
            return True
        if (seen := await self._store.get(Map.FOLDERS_SEEN, revision.source)) is not None:
            return seen != revision.id.encode()
        # An unknown folder, as in a rescheduled container, may well hold an old copy.
        is_candidate = _by_pack(records, CANDIDATE).get(revision.pack_id, "").startswith(revision.id)
        return is_candidate or not await self.stored.has(revision.id)

    async def _publish_folder(self, revision: Revision, at_start: bool) -> None:
        if at_start:
            # If this is cut short, the next start must not take the saved revision for an old copy.
            await self._record_seen(revision.source, "")
        await self._save_and_record(revision)
        await self._store.put(Map.PUBLISHED, FOLDER + revision.pack_id, revision.id.encode())
        await self._store.remove(Map.PUBLISHED, UPLOAD + revision.pack_id)
        await self._store.remove(Map.PUBLISHED, CANDIDATE + revision.pack_id)

    async def _save_and_record(self, revision: Revision) -> None:
        await self.stored.save(revision)
        await record_publication(self._store, revision.pack_id, revision.id, self._now())

    async def _record_seen(self, source: str, id: str) -> None:
        if source and await self._store.get(Map.FOLDERS_SEEN, source) != id.encode():
            await self._store.put(Map.FOLDERS_SEEN, source, id.encode())

    async def _load(self, ids: dict[str, str], in_memory: dict[str, Revision]) -> dict[str, Revision]:
        """All by pack id. A pack whose revision is damaged is left out, so that the others can be played."""
        loaded = {}
        for pack_id, id in ids.items():
            own = in_memory.get(pack_id)
            try:
                loaded[pack_id] = own if own and own.id == id else Revision(id, await self.rules(id))
            except Refusal as refusal:
                if refusal.code == "not_found":
                    log.error(
                        "The current revision of %s, %s, is missing; publish the pack again", pack_id, id
                    )
                elif refusal.code != "damaged":
                    raise
        return loaded


def _current_ids(records: Records, in_folders: dict[str, Revision]) -> dict[str, str]:
    """By pack id. An upload is current until another revision is published from a folder."""
    from_folders = _by_pack(records, FOLDER)
    current = {pack_id: from_folders.get(pack_id, own.id) for pack_id, own in in_folders.items()}
    for pack_id, upload in _by_pack(records, UPLOAD).items():
        uploaded, _, replaced = upload.partition(" ")
        if current.get(pack_id, replaced) == replaced:
            current[pack_id] = uploaded
    return current


def _by_pack(records: Records, prefix: str) -> dict[str, str]:
    keys = [key for key in sorted(records) if key.startswith(prefix)]
    return {key.removeprefix(prefix): records[key].decode() for key in keys}


def _warn_of_presentation(revision: Revision) -> None:
    if faults := revision.presentation_faults:
        log.warning("The table cannot show all of %s:\n%s", revision.pack_id, "\n".join(faults))


def _require_unique_ids(revisions: Iterable[Revision]) -> None:
    packs: dict[tuple[str, str], str] = {}
    faults = []
    for revision in revisions:
        for kind, ids in ("mode", revision.rules.modes), ("encounter", revision.rules.encounters):
            for id in ids:
                if (first := packs.setdefault((kind, id), revision.pack_id)) != revision.pack_id:
                    faults.append(f"the packs {first!r} and {revision.pack_id!r} both have the {kind} {id!r}")
    if faults:
        raise invalid_content(faults)
