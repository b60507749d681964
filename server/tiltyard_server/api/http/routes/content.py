"""Reading any revision's definitions, and publishing new revisions."""

from collections.abc import Iterable
from functools import partial
from typing import Any

from starlette.responses import Response

from tiltyard_content.faults import describe_unknown
from tiltyard_content.folders import KINDS
from tiltyard_engine import allowed_loadouts, loadout_faults
from tiltyard_protocol.bodies import (
    ContentQuery,
    LanguageQuery,
    LoadoutCheck,
    LoadoutQuestion,
    LoadoutVerdict,
    PackList,
    Publication,
    RevisionList,
)
from tiltyard_protocol.loadouts import AllowedLoadouts
from tiltyard_protocol.patch import Json
from tiltyard_protocol.refusal import Refusal
from tiltyard_protocol.responses import Definitions
from tiltyard_server.api.http.request import ApiRequest
from tiltyard_server.api.http.responses import json_response
from tiltyard_server.api.http.routing import API, Access, RouteTable
from tiltyard_server.maintenance.indexing import require_indexed
from tiltyard_server.matches.seating import read_loadout
from tiltyard_server.packs import definitions, revisions
from tiltyard_server.packs.history import list_revisions
from tiltyard_server.packs.languages import choose_language, read_wanted
from tiltyard_server.packs.revisions import Revision

CONTENT = f"{API}/content"

routes = RouteTable()


@routes.add("GET", CONTENT, "The current packs", Access.ANYONE, query=ContentQuery, response=PackList)
async def list_packs(request: ApiRequest) -> Response:
    listing = definitions.summarise_packs(await _chosen_revisions(request), _wanted_languages(request))
    return _in_languages(listing, [pack.language for pack in listing.packs])


@routes.add("POST", f"{CONTENT}/reload", "Read the content folders", Access.ADMIN)
async def reload_folders(request: ApiRequest) -> PackList:
    node = request.node
    # The candidates are cleared first, so that a reload that fails leaves none.
    await node.library.set_candidates([])
    found = await node.jobs.run_in_thread(revisions.from_folders, node.content_folders, node.settings.limits)
    await node.library.set_candidates(found)
    return definitions.summarise_packs(found)


@routes.add("POST", f"{CONTENT}/publish", "Publish packs", Access.ADMIN, body=Publication)
async def publish_packs(request: ApiRequest) -> PackList:
    library, jobs, limits = request.node.library, request.node.jobs, request.node.settings.limits
    body = await request.body(Publication, limits.pack_bytes)
    if body.pack is not None:
        uploaded = await jobs.run_in_thread(revisions.from_json, body.pack, limits, body.files)
        await library.publish_upload(uploaded)
        if unsorted := await jobs.run_in_thread(revisions.encode_unsorted, body.pack):
            await library.stored.save_bytes(unsorted)
        return definitions.summarise_packs([uploaded])
    if body.files:
        raise Refusal("malformed", "`files` go with a `pack`")
    chosen = [candidate for candidate in await library.candidates() if body.revision in (None, candidate.id)]
    if body.revision and not chosen:
        return definitions.summarise_packs([await library.publish_stored(body.revision)])
    if not chosen:
        raise Refusal("not_found", "there is no candidate; reload first, or send a `pack` or a `revision`")
    await library.publish_folders(chosen)
    return definitions.summarise_packs(chosen)


@routes.add("POST", f"{CONTENT}/loadouts/check", "Check a loadout", Access.ANYONE, body=LoadoutCheck)
async def check_loadout(request: ApiRequest) -> LoadoutVerdict:
    body = await request.body(LoadoutCheck)
    revision = await request.node.library.find("mode", body.mode_id)
    faults = loadout_faults(revision.rules, body.mode_id, read_loadout(body.loadout), body.options)
    return LoadoutVerdict(not faults, faults)


@routes.add(
    "POST", f"{CONTENT}/loadouts/allowed", "What a loadout may hold", Access.ANYONE, body=LoadoutQuestion
)
async def list_allowed(request: ApiRequest) -> AllowedLoadouts:
    body = await request.body(LoadoutQuestion)
    revision = await request.node.library.find("mode", body.mode_id)
    return allowed_loadouts(revision.rules, body.mode_id, body.hero_id, body.options)


@routes.add("GET", f"{CONTENT}/revisions", "Every revision that has been published", Access.ADMIN)
async def read_revisions(request: ApiRequest) -> RevisionList:
    node = request.node
    await require_indexed(node.store, node.runs, node.jobs)
    return await list_revisions(
        node.store, {revision.id for revision in (await node.library.current()).values()}
    )


@routes.add(
    "GET",
    f"{CONTENT}/revisions/{{revision}}",
    "A whole pack; its scenarios only with the admin key",
    Access.OPTIONAL_KEY,
    query=LanguageQuery,
    response=Json,
)
async def read_revision(request: ApiRequest) -> Response | bytes:
    stored, id = request.node.library.stored, request.path_parameter("revision")
    if request.by_admin and request.query(LanguageQuery).lang is None:
        return await stored.read_bytes(id)
    language = choose_language((await stored.rules(id)).pack, _wanted_languages(request))
    return _in_languages(await stored.for_players(id, language), [language])


@routes.add(
    "GET",
    f"{CONTENT}/{{kind}}",
    "The definitions of a kind",
    Access.ANYONE,
    query=ContentQuery,
    response=Definitions,
)
async def list_definitions(request: ApiRequest) -> Response:
    kind, chosen, jobs = _kind_in_path(request), await _chosen_revisions(request), request.node.jobs
    wanted = _wanted_languages(request)
    languages = {revision.id: choose_language(revision.rules.pack, wanted) for revision in chosen}
    encode = partial(definitions.encode_definitions, jobs, chosen, kind, languages)
    return _in_languages(
        await jobs.run_shared(("definitions", kind, *languages.items()), encode), languages.values()
    )


@routes.add(
    "GET", f"{CONTENT}/{{kind}}/{{id}}", "One definition", Access.ANYONE, query=ContentQuery, response=Json
)
async def read_definition(request: ApiRequest) -> Response:
    kind, chosen = _kind_in_path(request), await _chosen_revisions(request)
    revision, spec = await definitions.find_definition(
        request.node.jobs, chosen, kind, request.path_parameter("id")
    )
    language = choose_language(revision.rules.pack, _wanted_languages(request))
    return _in_languages(definitions.definition_json(revision, kind, spec, language), [language])


def _wanted_languages(request: ApiRequest) -> list[str]:
    header = ",".join(request.http.headers.getlist("accept-language"))
    return read_wanted(request.query(LanguageQuery).lang or header)


def _in_languages(body: Any, languages: Iterable[str]) -> Response:
    response = json_response(body, 200)
    response.headers["vary"] = "Accept-Language"
    if tags := ", ".join(dict.fromkeys(languages)):
        response.headers["content-language"] = tags
    return response


async def _chosen_revisions(request: ApiRequest) -> list[Revision]:
    query, library = request.query(ContentQuery), request.node.library
    if query.revision:
        return [Revision(query.revision, await library.rules(query.revision))]
    current = await library.current()
    if query.pack and query.pack not in current:
        raise Refusal("not_found", describe_unknown("pack", query.pack, current))
    return [current[query.pack]] if query.pack else list(current.values())


def _kind_in_path(request: ApiRequest) -> str:
    kind = request.path_parameter("kind")
    if kind not in KINDS:
        raise Refusal("not_found", describe_unknown("kind", kind, KINDS))
    # A pack's tests can give away the solutions of its puzzles, and no player needs them.
    if kind == "scenarios":
        request.credentials.require_admin()
    return kind
