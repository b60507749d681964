"""The revisions in the store, and a cache of those that this node has compiled."""

from dataclasses import dataclass, field
from functools import partial

from tiltyard_content.revisions import decode_pack, encode_pack, revision_id
from tiltyard_content.translation import translate_pack
from tiltyard_engine import Rules, compile_pack
from tiltyard_protocol.refusal import Refusal
from tiltyard_server.limits.long_jobs import LongJobs
from tiltyard_server.packs.images import save_images
from tiltyard_server.packs.revisions import Revision
from tiltyard_server.refusals import damaged
from tiltyard_server.stores.base import Store, StoreDamaged
from tiltyard_server.stores.contents import Map

MAX_CACHED_REVISIONS = 32


@dataclass
class _Compiled:
    rules: Rules
    # By language.
    for_players: dict[str, bytes] = field(default_factory=dict)


def is_intact(id: str, data: bytes) -> bool:
    return isinstance(data, bytes) and revision_id(data) == id


class StoredRevisions:
    def __init__(self, store: Store, jobs: LongJobs) -> None:
        self._store = store
        self._jobs = jobs
        # The most recently used is last.
        self._cache: dict[str, _Compiled] = {}

    async def rules(self, id: str) -> Rules:
        return (await self._find(id)).rules

    async def read_bytes(self, id: str) -> bytes:
        """The bytes whose hash is `id`."""
        try:
            data = await self._store.get(Map.REVISIONS, id)
        except StoreDamaged as damage:
            raise damaged(f"the revision {id}", damage) from None
        if data is None:
            raise Refusal("not_found", "there is no such revision")
        if not is_intact(id, data):
            raise damaged(f"the revision {id}", "its bytes have another hash")
        return data

    async def for_players(self, id: str, language: str) -> bytes:
        """The pack's JSON in one of its languages, without its scenarios."""
        compiled = await self._find(id)
        if language not in compiled.for_players:
            pack = compiled.rules.pack
            encode = partial(self._jobs.run_in_thread, lambda: encode_pack(translate_pack(pack, language)))
            compiled.for_players[language] = await self._jobs.run_shared(("encode", id, language), encode)
        return compiled.for_players[language]

    async def has(self, id: str) -> bool:
        return await self._store.get(Map.REVISIONS, id) is not None

    async def save(self, revision: Revision) -> None:
        # The images come first, so that no node has a revision without them.
        await save_images(self._store, revision.images)
        await self.save_bytes(revision.data)
        self._remember(revision.id, self._cache.get(revision.id) or _Compiled(revision.rules))

    async def save_bytes(self, data: bytes) -> None:
        """This also replaces a damaged copy."""
        id = revision_id(data)
        if await self._store.get(Map.REVISIONS, id) != data:
            await self._store.put(Map.REVISIONS, id, data)

    async def _find(self, id: str) -> _Compiled:
        if compiled := self._cache.get(id):
            return self._remember(id, compiled)
        return await self._jobs.run_shared(("compile", id), partial(self._compile, id))

    async def _compile(self, id: str) -> _Compiled:
        data = await self.read_bytes(id)
        rules = await self._jobs.run_in_thread(lambda: compile_pack(decode_pack(data)))
        return self._remember(id, _Compiled(rules))

    def _remember(self, id: str, compiled: _Compiled) -> _Compiled:
        self._cache.pop(id, None)
        self._cache[id] = compiled
        if len(self._cache) > MAX_CACHED_REVISIONS:
            del self._cache[next(iter(self._cache))]
        return compiled
