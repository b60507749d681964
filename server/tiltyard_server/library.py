"""The stored revisions, and which of each pack's new runs take.

That is the one in its folder, unless another was uploaded since the folder last changed.
"""

from collections.abc import Iterable

from anyio import Lock, to_thread

from tiltyard_content.faults import unknown
from tiltyard_content.revisions import decode_pack, encode_pack
from tiltyard_engine import Rules, compile_pack
from tiltyard_protocol.refusal import Refusal
from tiltyard_server.revisions import Revision, invalid
from tiltyard_server.stores.base import Store

REVISIONS = "revisions"
# By pack id: the uploaded revision, a space, and the folder's revision that it took the place of.
UPLOADS = "uploads"
MOST_KEPT_COMPILED = 32


class Library:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.in_folders: dict[str, Revision] = {}
        self._compiled: dict[str, Rules] = {}
        self._publishing = Lock()
        # What the last reload found in the folders, and has not been published.
        self.candidates: list[Revision] = []

    async def rules(self, revision: str) -> Rules:
        if revision not in self._compiled:
            data = await self._store.get(REVISIONS, revision)
            if data is None:
                raise Refusal("not_found", "there is no such revision")
            self._keep(Revision(revision, await to_thread.run_sync(compile_pack, decode_pack(data))))
        rules = self._compiled[revision] = self._compiled.pop(revision)
        return rules

    async def current(self) -> dict[str, Revision]:
        """By pack id. It asks the store, since any node may have taken an upload."""
        current = dict(self.in_folders)
        for pack_id, upload in sorted((await self._store.get_all(UPLOADS)).items()):
            uploaded, _, replaced = upload.decode().partition(" ")
            if pack_id not in current or current[pack_id].id == replaced:
                current[pack_id] = Revision(uploaded, await self.rules(uploaded))
        return current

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
                self.in_folders = found
                _require_unique_ids((await self.current()).values())
            else:
                _require_unique_ids((await self.current() | found).values())
            for revision in revisions:
                await self._save(revision)
                upload = await self._store.get(UPLOADS, revision.pack_id)
                if upload and not (at_start and upload.decode().endswith(f" {revision.id}")):
                    await self._store.remove(UPLOADS, revision.pack_id)
                self.in_folders[revision.pack_id] = revision
            self.candidates = [one for one in self.candidates if one.pack_id not in found]

    async def publish_upload(self, revision: Revision) -> None:
        async with self._publishing:
            _require_unique_ids((await self.current() | {revision.pack_id: revision}).values())
            await self._save(revision)
            replaced = self.in_folders.get(revision.pack_id)
            upload = f"{revision.id} {replaced.id if replaced else ''}"
            await self._store.put(UPLOADS, revision.pack_id, upload.encode())

    async def _save(self, revision: Revision) -> None:
        await self._store.put(REVISIONS, revision.id, encode_pack(revision.rules.pack), replace=False)
        self._keep(revision)

    def _keep(self, revision: Revision) -> None:
        self._compiled.setdefault(revision.id, revision.rules)
        if len(self._compiled) > MOST_KEPT_COMPILED:
            del self._compiled[next(iter(self._compiled))]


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
