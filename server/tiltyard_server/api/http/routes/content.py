"""Reading any revision's definitions, and publishing new revisions."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

from msgspec import Raw
from msgspec.structs import astuple

from tiltyard_content.faults import describe_unknown
from tiltyard_content.folders import KINDS
from tiltyard_content.schema import Pack, id_of
from tiltyard_content.schema.base import Spec
from tiltyard_protocol.bodies import PackList, PackSummary, Publication
from tiltyard_protocol.parts import encode
from tiltyard_protocol.patch import Json
from tiltyard_protocol.refusal import Refusal
from tiltyard_server.api.http.request import Exchange
from tiltyard_server.limits.long_jobs import LongJobs
from tiltyard_server.packs import revisions
from tiltyard_server.packs.revisions import Revision

FIELDS = dict(zip(Pack.__struct_encode_fields__, Pack.__struct_fields__, strict=True))


async def packs(exchange: Exchange) -> PackList:
    return _summarise(await _chosen(exchange))


async def whole_revision(exchange: Exchange) -> bytes:
    stored, id = exchange.node.library.stored, exchange.request.path_params["revision"]
    return await (stored.whole(id) if exchange.by_admin else stored.without_scenarios(id))


async def definitions(exchange: Exchange) -> bytes:
    kind, chosen, jobs = _kind(exchange), await _chosen(exchange), exchange.node.library.jobs
    key = "definitions", kind, *(revision.id for revision in chosen)
    return await jobs.shared(key, partial(_encoded, jobs, _of_kind(kind, chosen)))


async def definition(exchange: Exchange) -> Json:
    id, kind, chosen = exchange.request.path_params["id"], _kind(exchange), await _chosen(exchange)
    await exchange.node.library.jobs.give_way("definitions")
    of_kind = list(_of_kind(kind, chosen))
    found = [(revision, spec) for revision, spec in of_kind if id_of(spec) == id]
    if not found:
        raise Refusal("not_found", describe_unknown("id", id, (id_of(spec) for _, spec in of_kind)))
    if len(found) > 1:
        holders = ", ".join(revision.pack_id for revision, _ in found)
        raise Refusal("ambiguous", f"the packs {holders} all have {id!r}; add ?pack= or ?revision=")
    return _spelled_out(*found[0])


async def reload(exchange: Exchange) -> PackList:
    exchange.require_admin()
    library = exchange.node.library
    # A reload that fails leaves no candidate.
    await library.propose([])
    found = await library.jobs.in_thread(
        revisions.from_folders, exchange.node.folders, exchange.node.settings.limits
    )
    await library.propose(found)
    return _summarise(found)


async def publish(exchange: Exchange) -> PackList:
    exchange.require_admin()
    library = exchange.node.library
    wanted = await exchange.body(Publication, exchange.node.settings.limits.pack_bytes)
    if wanted.pack is not None:
        uploaded = await library.jobs.in_thread(
            revisions.from_json, wanted.pack, exchange.node.settings.limits
        )
        await library.publish_upload(uploaded)
        await library.stored.save_bytes(await library.jobs.in_thread(revisions.as_sent, wanted.pack))
        return _summarise([uploaded])
    chosen = [one for one in await library.candidates() if wanted.revision in (None, one.id)]
    if not chosen:
        raise Refusal("not_found", "there is no such candidate; reload first, or send a `pack`")
    await library.publish_folders(chosen)
    return _summarise(chosen)


async def _chosen(exchange: Exchange) -> list[Revision]:
    query, library = exchange.request.query_params, exchange.node.library
    if revision := query.get("revision"):
        return [Revision(revision, await library.rules(revision))]
    current = await library.current()
    if (pack_id := query.get("pack")) and pack_id not in current:
        raise Refusal("not_found", describe_unknown("pack", pack_id, current))
    return [current[pack_id]] if pack_id else list(current.values())


def _kind(exchange: Exchange) -> str:
    kind: str = exchange.request.path_params["kind"]
    if kind not in KINDS:
        raise Refusal("not_found", describe_unknown("kind", kind, KINDS))
    # A pack's tests can give away the solutions of its puzzles, and no player needs them.
    if kind == "scenarios":
        exchange.require_admin()
    return kind


def _of_kind(kind: str, chosen: list[Revision]) -> Iterator[tuple[Revision, Spec]]:
    return ((revision, spec) for revision in chosen for spec in getattr(revision.rules.pack, FIELDS[kind]))


async def _encoded(jobs: LongJobs, found: Iterable[tuple[Revision, Spec]]) -> bytes:
    items = []
    for revision, spec in found:
        await jobs.give_way("definitions")
        items.append(Raw(encode(_spelled_out(revision, spec))))
    return encode({"items": items})


def _spelled_out(revision: Revision, spec: Spec) -> Json:
    return {**_with_defaults(spec), "packId": revision.pack_id, "revision": revision.id}


def _with_defaults(value: Any) -> Any:
    """A client cannot know them."""
    if isinstance(value, Spec):
        config = value.__struct_config__
        tag = {config.tag_field: config.tag} if config.tag_field else {}
        return tag | _with_defaults(dict(zip(value.__struct_encode_fields__, astuple(value), strict=True)))
    if isinstance(value, dict):
        return {key: _with_defaults(item) for key, item in value.items()}
    return [_with_defaults(item) for item in value] if isinstance(value, tuple) else value


def _summarise(chosen: Iterable[Revision]) -> PackList:
    return PackList(
        [
            PackSummary(
                rules.pack.pack_id,
                id,
                rules.pack.display_name,
                rules.pack.description,
                list(rules.modes),
                list(rules.encounters),
            )
            for id, rules, *_ in chosen
        ]
    )
