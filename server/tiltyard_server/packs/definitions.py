"""Packs and their definitions as clients get them: with every default filled in."""

from collections.abc import Iterable, Iterator
from typing import Any

from msgspec import Raw
from msgspec.structs import astuple

from tiltyard_content.faults import describe_unknown
from tiltyard_content.schema import Pack, id_of
from tiltyard_content.schema.base import Spec
from tiltyard_engine.model.rules import Definition, Keyword, definition_key
from tiltyard_engine.model.values import normalize_number
from tiltyard_protocol.bodies import PackList, PackSummary
from tiltyard_protocol.numbers import PLACEHOLDER, UNKNOWN, fill_template
from tiltyard_protocol.parts import encode
from tiltyard_protocol.patch import Json
from tiltyard_protocol.refusal import Refusal
from tiltyard_server.limits.long_jobs import LongJobs
from tiltyard_server.packs.revisions import Revision

# A kind is a field of a pack's JSON, such as "rewardPools".
ATTRIBUTE_OF_KIND = dict(zip(Pack.__struct_encode_fields__, Pack.__struct_fields__, strict=True))
# The kinds whose descriptions can name numbers, each with the kind of its entities.
ENTITY_KINDS = {
    "cards": "card",
    "abilities": "ability",
    "statuses": "status",
    "relics": "relic",
    "entities": "actor",
    "modes": "mode",
    "encounters": "encounter",
}
JOB_GROUP = "definitions"


def summarise_packs(revisions: Iterable[Revision]) -> PackList:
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
            for id, rules, *_ in revisions
        ]
    )


async def encode_definitions(jobs: LongJobs, revisions: list[Revision], kind: str) -> bytes:
    items = []
    for revision, spec in _definitions(revisions, kind):
        await jobs.yield_to_games(JOB_GROUP)
        items.append(Raw(encode(definition_json(revision, kind, spec))))
    return encode({"items": items})


async def find_definition(jobs: LongJobs, revisions: list[Revision], kind: str, id: str) -> Json:
    await jobs.yield_to_games(JOB_GROUP)
    of_kind = list(_definitions(revisions, kind))
    found = [(revision, spec) for revision, spec in of_kind if id_of(spec) == id]
    if not found:
        raise Refusal("not_found", describe_unknown("id", id, (id_of(spec) for _, spec in of_kind)))
    if len(found) > 1:
        packs = ", ".join(revision.pack_id for revision, _ in found)
        raise Refusal("ambiguous", f"the packs {packs} all have {id!r}; add ?pack= or ?revision=")
    revision, spec = found[0]
    return definition_json(revision, kind, spec)


def _definitions(revisions: list[Revision], kind: str) -> Iterator[tuple[Revision, Spec]]:
    attribute = ATTRIBUTE_OF_KIND[kind]
    return ((revision, spec) for revision in revisions for spec in getattr(revision.rules.pack, attribute))


def definition_json(revision: Revision, kind: str, spec: Spec) -> Json:
    """An entity's definition has its traits merged in, at each level."""
    definitions, entity_kind = revision.rules.definitions, ENTITY_KINDS.get(kind, "")
    base = definitions.get(definition_key(entity_kind, id_of(spec)))
    shown = {
        **_with_defaults(base.spec if base else spec),
        "packId": revision.pack_id,
        "revision": revision.id,
    }
    for level, target in enumerate([shown, *shown.get("upgrades", ())] if base else ()):
        definition = definitions[definition_key(entity_kind, id_of(spec), level)]
        if level and definition.traits:
            replaced = [name for name in ("cost", "tags", "effects") if target[name] is not None]
            target |= {name: _with_defaults(getattr(definition.spec, name)) for name in replaced}
        target |= _description_fields(definition, definition.description)
        if definition.keywords:
            target["keywords"] = [_keyword_json(definition, keyword) for keyword in definition.keywords]
    return shown


def _keyword_json(definition: Definition, keyword: Keyword) -> Json:
    return {
        "traitId": keyword.trait.trait_id,
        "displayName": _description_fields(definition, keyword.name).get("description", keyword.name),
        "description": keyword.reminder,
        "presentation": keyword.trait.presentation,
    } | _description_fields(definition, keyword.reminder)


def _description_fields(definition: Definition, template: str) -> Json:
    """`description` has the base numbers filled in, so a client that knows no placeholders can show it."""
    numbers = definition.numbers
    base = {name: numbers[name].base for name in PLACEHOLDER.findall(template) if name in numbers}
    if not base:
        return {}
    texts = {name: UNKNOWN if value is None else str(normalize_number(value)) for name, value in base.items()}
    return {
        "description": fill_template(template, texts.get),
        "descriptionTemplate": template,
        "baseNumbers": base,
    }


def _with_defaults(value: Any) -> Any:
    """msgspec would leave the defaults out, and a client cannot know them."""
    if isinstance(value, Spec):
        config = value.__struct_config__
        tag = {config.tag_field: config.tag} if config.tag_field else {}
        return tag | _with_defaults(dict(zip(value.__struct_encode_fields__, astuple(value), strict=True)))
    if isinstance(value, dict):
        return {key: _with_defaults(item) for key, item in value.items()}
    return [_with_defaults(item) for item in value] if isinstance(value, tuple) else value
