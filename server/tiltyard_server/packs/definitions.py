"""Packs and their definitions as clients get them: in their language, and with every default filled in."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from msgspec import Raw
from msgspec.structs import astuple

from tiltyard_content.faults import describe_unknown
from tiltyard_content.folders import ATTRIBUTE_OF_KIND
from tiltyard_content.schema import id_of
from tiltyard_content.schema.base import Spec
from tiltyard_content.translation import Translator, languages_of, translator_for
from tiltyard_engine.model.rules import Definition, Keyword, definition_key
from tiltyard_engine.model.values import normalize_number
from tiltyard_protocol.bodies import PackList, PackSummary
from tiltyard_protocol.numbers import PLACEHOLDER, UNKNOWN, fill_template
from tiltyard_protocol.parts import encode
from tiltyard_protocol.patch import Json
from tiltyard_protocol.refusal import Refusal
from tiltyard_server.limits.long_jobs import LongJobs
from tiltyard_server.packs.languages import choose_language
from tiltyard_server.packs.revisions import Revision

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


def summarise_packs(revisions: Iterable[Revision], wanted: Sequence[str] = ()) -> PackList:
    """`wanted` are the reader's languages."""
    return PackList([_summarise(revision, wanted) for revision in revisions])


def _summarise(revision: Revision, wanted: Sequence[str]) -> PackSummary:
    rules, pack = revision.rules, revision.rules.pack
    language = choose_language(pack, wanted)
    shown = translator_for(pack, language).manifest(pack)
    return PackSummary(
        pack.pack_id,
        revision.id,
        shown.display_name,
        shown.description,
        list(rules.modes),
        list(rules.encounters),
        language,
        languages_of(pack),
    )


async def encode_definitions(
    jobs: LongJobs, revisions: list[Revision], kind: str, languages: Mapping[str, str]
) -> bytes:
    """`languages` are by revision."""
    items = []
    for revision, spec in _definitions(revisions, kind):
        await jobs.yield_to_games(JOB_GROUP)
        items.append(Raw(encode(definition_json(revision, kind, spec, languages[revision.id]))))
    return encode({"items": items})


async def find_definition(
    jobs: LongJobs, revisions: list[Revision], kind: str, id: str
) -> tuple[Revision, Spec]:
    await jobs.yield_to_games(JOB_GROUP)
    of_kind = list(_definitions(revisions, kind))
    found = [(revision, spec) for revision, spec in of_kind if id_of(spec) == id]
    if not found:
        raise Refusal("not_found", describe_unknown("id", id, (id_of(spec) for _, spec in of_kind)))
    if len(found) > 1:
        packs = ", ".join(revision.pack_id for revision, _ in found)
        raise Refusal("ambiguous", f"the packs {packs} all have {id!r}; add ?pack= or ?revision=")
    return found[0]


def _definitions(revisions: list[Revision], kind: str) -> Iterator[tuple[Revision, Spec]]:
    attribute = ATTRIBUTE_OF_KIND[kind]
    return ((revision, spec) for revision in revisions for spec in getattr(revision.rules.pack, attribute))


def definition_json(revision: Revision, kind: str, spec: Spec, language: str = "") -> Json:
    """An entity's definition has its traits merged in, at each level."""
    definitions, entity_kind = revision.rules.definitions, ENTITY_KINDS.get(kind, "")
    base = definitions.get(definition_key(entity_kind, id_of(spec)))
    translator = translator_for(revision.rules.pack, language)
    shown = {
        **_with_defaults(translator.definition(kind, base.spec if base else spec)),
        "packId": revision.pack_id,
        "revision": revision.id,
    }
    for level, target in enumerate([shown, *shown.get("upgrades", ())] if base else ()):
        definition = definitions[definition_key(entity_kind, id_of(spec), level)]
        if level and definition.traits:
            replaced = [name for name in ("cost", "tags", "effects") if target[name] is not None]
            target |= {name: _with_defaults(getattr(definition.spec, name)) for name in replaced}
        target |= _description_fields(
            definition, translator.text(f"{kind}/{id_of(spec)}", definition.description)
        )
        if definition.keywords:
            target["keywords"] = [
                _keyword_json(definition, keyword, translator) for keyword in definition.keywords
            ]
    return shown


def _keyword_json(definition: Definition, keyword: Keyword, translator: Translator) -> Json:
    trait = keyword.trait

    def rename(placeholder: str) -> str | None:
        number = f"{trait.trait_id}:{placeholder}"
        return f"{{{number}}}" if number in definition.numbers else None

    name, reminder = (
        fill_template(translator.text(f"traits/{trait.trait_id}", text), rename)
        for text in (trait.display_name, trait.description)
    )
    return {
        "traitId": trait.trait_id,
        "displayName": _description_fields(definition, name).get("description", name),
        "description": reminder,
        "presentation": trait.presentation,
    } | _description_fields(definition, reminder)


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
