"""The stored revisions, and which of each pack's new runs take.

That is the one last published from a folder, by any node, unless another was uploaded since.
"""

from collections.abc import Iterable

from anyio import Lock, to_thread

from tiltyard_content.faults import unknown
from tiltyard_content.revisions import decode_pack, encode_pack
from tiltyard_engine import Rules, compile_pack
from tiltyard_protocol.refusal import Refusal
from tiltyard_server.long_jobs import LongJobs
from tiltyard_server.packs.revisions import Revision, invalid
from tiltyard_server.stores.base import Store

REVISIONS = "revisions"
# By kind and pack id. For `FOLDER` and `CANDIDATE`, a revision. For `UPLOAD`: the uploaded revision, a
# space, and the folder's revision that it took the place of.
PUBLISHED = "published"
FOLDER, UPLOAD, CANDIDATE = "folder ", "upload ", "candidate "
MOST_KEPT_COMPILED = 32


class Library:
    def __init__(self, store: Store) -> None:
        self._store = store
        # Shared by all that read this node's runs and revisions.
        self.jobs = LongJobs()
        self.in_folders: dict[str, Revision] = {}
        self._compiled: dict[str, Rules] = {}
        self._publishing = Lock()

    async def rules(self, revision: str) -> Rules:
        if revision not in self._compiled:
            data = await self._store.get(REVISIONS, revision)
            if data is None:
                raise Refusal("not_found", "there is no such revision")
            self._keep(Revision(revision, await to_thread.run_sync(compile_pack, decode_pack(data))))
        rules = self._compiled[revision] = self._compiled.pop(revision)
        return rules

    async def current(self) -> dict[str, Revision]:
        """By pack id. It asks the store, since any node may have published."""
        shelved = await self._store.get_all(PUBLISHED)
        folders = _of_kind(shelved, FOLDER)
        return await self._with_uploads(
            {
                pack_id: await self._revision(folders.get(pack_id, own.id))
                for pack_id, own in self.in_folders.items()
            },
            shelved,
        )

    async def candidates(self) -> list[Revision]:
        """What the last reload found in the folders, and has not been published."""
        proposed = _of_kind(await self._store.get_all(PUBLISHED), CANDIDATE)
        return [await self._revision(id) for id in proposed.values()]

    async def propose(self, revisions: list[Revision]) -> None:
        for pack_id in _of_kind(await self._store.get_all(PUBLISHED), CANDIDATE):
            await self._store.remove(PUBLISHED, CANDIDATE + pack_id)
        for revision in revisions:
            await self._save(revision)
            await self._store.put(PUBLISHED, CANDIDATE + revision.pack_id, revision.id.encode())

    async def find(self, kind: str, id: str) -> Revision:
        """The current revision that has this one of its `modes` or `encounters`."""
        current = (await self.current()).values()
        offered = {name: revision for revision in current for name in getattr(revision.rules, kind)}
        if id not in offered:
            raise Refusal("not_found", unknown(kind.removesuffix("s"), id, offered))
        return offered[id]

    async def publish_folders(self, revisions: list[Revision], *, at_start: bool = False) -> None:
        async with self._publishing:
            found = {revision.pack_id: revision for revision in revisions}
            if at_start:
                current = await self._with_uploads(found, await self._store.get_all(PUBLISHED))
            else:
                current = await self.current() | found
            _require_unique_ids(current.values())
            for pack_id, revision in found.items():
                await self._save(revision)
                await self._store.put(PUBLISHED, FOLDER + pack_id, revision.id.encode())
                if current[pack_id] is revision:
                    await self._store.remove(PUBLISHED, UPLOAD + pack_id)
                if not at_start:
                    await self._store.remove(PUBLISHED, CANDIDATE + pack_id)
                self.in_folders[pack_id] = revision

    async def publish_upload(self, revision: Revision) -> None:
        async with self._publishing:
            _require_unique_ids((await self.current() | {revision.pack_id: revision}).values())
            await self._save(revision)
            replaced = await self._store.get(PUBLISHED, FOLDER + revision.pack_id) or b""
            await self._store.put(PUBLISHED, UPLOAD + revision.pack_id, f"{revision.id} ".encode() + replaced)

    async def _with_uploads(
        self, folders: dict[str, Revision], shelved: dict[str, bytes]
    ) -> dict[str, Revision]:
        current = dict(folders)
        for pack_id, upload in _of_kind(shelved, UPLOAD).items():
            uploaded, _, replaced = upload.partition(" ")
            if pack_id not in current or current[pack_id].id == replaced:
                current[pack_id] = await self._revision(uploaded)
        return current

    async def _revision(self, id: str) -> Revision:
        own = (revision for revision in self.in_folders.values() if revision.id == id)
        return next(own, None) or Revision(id, await self.rules(id))

    async def _save(self, revision: Revision) -> None:
        await self._store.put(REVISIONS, revision.id, encode_pack(revision.rules.pack), replace=False)
        self._keep(revision)

    def _keep(self, revision: Revision) -> None:
        self._compiled.setdefault(revision.id, revision.rules)
        if len(self._compiled) > MOST_KEPT_COMPILED:
            del self._compiled[next(iter(self._compiled))]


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
