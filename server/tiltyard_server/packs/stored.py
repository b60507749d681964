"""The revisions in the store, and those of them that this node keeps compiled."""

from dataclasses import dataclass
from functools import partial

from msgspec.structs import replace

from tiltyard_content.revisions import decode_pack, encode_pack, revision_id
from tiltyard_engine import Rules, compile_pack
from tiltyard_protocol.refusal import Refusal
from tiltyard_server.damage import damaged
from tiltyard_server.limits.long_jobs import LongJobs
from tiltyard_server.packs.revisions import Revision
from tiltyard_server.stores.base import Store

REVISIONS = "revisions"
MOST_KEPT_COMPILED = 32


@dataclass
class _Compiled:
    rules: Rules
    without_scenarios: bytes = b""


def is_intact(id: str, data: bytes) -> bool:
    return isinstance(data, bytes) and revision_id(data) == id


class StoredRevisions:
    def __init__(self, store: Store, jobs: LongJobs) -> None:
        self._store = store
        self._jobs = jobs
        # The most recently used is last.
        self._compiled: dict[str, _Compiled] = {}

    async def rules(self, id: str) -> Rules:
        return (await self._find(id)).rules

    async def whole(self, id: str) -> bytes:
        """The bytes whose hash is `id`."""
        data = await self._store.get(REVISIONS, id)
        if data is None:
            raise Refusal("not_found", "there is no such revision")
        if not is_intact(id, data):
            raise damaged(f"the revision {id}", "its bytes have another hash")
        return data

    async def without_scenarios(self, id: str) -> bytes:
        """All that playing needs."""
        compiled = await self._find(id)
        if not compiled.without_scenarios:
            encode = partial(self._jobs.in_thread, encode_pack, replace(compiled.rules.pack, scenarios=()))
            compiled.without_scenarios = await self._jobs.shared(("encode", id), encode)
        return compiled.without_scenarios

    async def has(self, id: str) -> bool:
        return await self._store.get(REVISIONS, id) is not None

    async def save(self, revision: Revision) -> None:
        await self.save_bytes(revision.data)
        self.keep(revision)

    async def save_bytes(self, data: bytes) -> None:
        """This also mends a damaged copy."""
        id = revision_id(data)
        if await self._store.get(REVISIONS, id) != data:
            await self._store.put(REVISIONS, id, data)

    def keep(self, revision: Revision) -> None:
        self._keep(revision.id, self._compiled.get(revision.id) or _Compiled(revision.rules))

    async def _find(self, id: str) -> _Compiled:
        compiled = self._compiled.get(id) or await self._jobs.shared(
            ("compile", id), partial(self._compile, id)
        )
        return self._keep(id, compiled)

    async def _compile(self, id: str) -> _Compiled:
        data = await self.whole(id)
        return self._keep(id, _Compiled(await self._jobs.in_thread(lambda: compile_pack(decode_pack(data)))))

    def _keep(self, id: str, compiled: _Compiled) -> _Compiled:
        self._compiled.pop(id, None)
        self._compiled[id] = compiled
        if len(self._compiled) > MOST_KEPT_COMPILED:
            del self._compiled[next(iter(self._compiled))]
        return compiled
