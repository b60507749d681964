"""Gathers the translations of a pack, and of those that it imports."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from langcodes import standardize_tag, tag_is_valid
from msgspec.structs import replace

from tiltyard_content.inheritance import ABSTRACT, DefinitionId, Flattener, Written
from tiltyard_content.schema import Locale, Pack
from tiltyard_content.sources import LocatedFault, Origin
from tiltyard_content.syntax import strings_in
from tiltyard_protocol.numbers import PLACEHOLDER


def standard_tag(tag: str) -> str | None:
    """`pt_br` is `pt-BR`."""
    return standardize_tag(tag) if tag_is_valid(tag) else None


def describe_bad_tag(tag: str) -> str:
    return f"{tag!r} is not a language's tag, such as 'ko', 'pt-BR' or 'zh-Hant'"


def language_of(manifest: Written) -> str:
    """That in which a pack is written."""
    tag = manifest.value.get("language") if isinstance(manifest.value, dict) else None
    return (isinstance(tag, str) and standard_tag(tag)) or Pack("unnamed").language


class _Entry(NamedTuple):
    translation: Written
    # The folder of the pack that gives it.
    pack: Path | None
    is_inherited: bool = False


class LocaleReader:
    """Add the imported packs' files first, since a later pack's translation replaces an earlier one's."""

    def __init__(self) -> None:
        self.faults: list[LocatedFault] = []
        # By language; then by owner, which is "" for all, and by the pack's own text.
        self._entries: dict[str, dict[tuple[str, str], _Entry]] = {}

    def add(self, tag: str, written: Written, pack: Path | None = None) -> None:
        language = self._standard_tag(tag, written.origin)
        if not (language and self._is_object(written)):
            return
        entries = self._entries.setdefault(language, {})
        for key, value in written.value.items():
            if isinstance(value, dict):
                for text in value:
                    self._add_entry(entries, (key, text), _Entry(written.at(key).at(text), pack))
            elif key != "$schema":
                self._add_entry(entries, ("", key), _Entry(written.at(key), pack))

    def add_each(self, written: Written) -> None:
        """A document has them in one object, by language."""
        for tag in written.value if self._is_object(written) else ():
            self.add(tag, written.at(tag))

    def offer(self, languages: Iterable[str]) -> None:
        """Some texts are written in these, so their readers must not get those translated."""
        for language in languages:
            self._entries.setdefault(language, {})

    def pass_to_heirs(
        self,
        flattener: Flattener,
        flat: Mapping[DefinitionId, Written | None],
        definitions: Mapping[str, Mapping[str, Written]],
    ) -> None:
        """A base's own translation goes with its text. Raises TooLarge."""

        def texts_of(id: DefinitionId) -> set[str]:
            return set(strings_in([written.value] if (written := flat[id]) else []))

        for entries in self._entries.values():
            owners = {owner for owner, _ in entries}
            for heir, base in flattener.bases.items():
                for text in texts_of(heir) if str(base) in owners else ():
                    if (entry := entries.get((str(base), text))) and (str(heir), text) not in entries:
                        flattener.charge([text, entry.translation.value])
                        entries[str(heir), text] = entry._replace(is_inherited=True)
                        owners.add(str(heir))
            for id in flat:
                if str(id) in owners and definitions[id.kind][id.name].value.get(ABSTRACT) is True:
                    for text in texts_of(id):
                        entries.pop((str(id), text), None)

    def add_to(self, pack: Pack, manifest: Origin) -> Pack:
        language = self._standard_tag(pack.language, manifest.at("language"))
        pack = replace(pack, locales=self._locales())
        # msgspec omits a default only if it is the same object. An equal copy would change the revision.
        return replace(pack, language=language) if language and language != pack.language else pack

    def origins(self, manifest: Origin) -> dict[tuple[str, str, str], Origin]:
        """By language, owner and text: where each of the pack's own translations is written."""
        folder = manifest.file.parent if manifest.file else None
        return {
            (language, *key): entry.translation.origin
            for language, entries in self._entries.items()
            for key, entry in entries.items()
            if entry.pack == folder and not entry.is_inherited
        }

    def _standard_tag(self, tag: str, origin: Origin) -> str | None:
        if not (language := standard_tag(tag)):
            self._report(origin, describe_bad_tag(tag))
        return language

    def _locales(self) -> dict[str, Locale]:
        locales: dict[str, dict[str, Any]] = {language: {} for language in sorted(self._entries)}
        for language, locale in locales.items():
            for (owner, text), (translation, *_) in sorted(self._entries[language].items()):
                if owner and not isinstance(locale.setdefault(owner, {}), dict):
                    self._report(translation.origin, f"{owner!r} is also translated as a text")
                else:
                    (locale[owner] if owner else locale)[text] = translation.value
        return locales

    def _add_entry(self, entries: dict[tuple[str, str], _Entry], key: tuple[str, str], entry: _Entry) -> None:
        (translation, origin), earlier = entry.translation, entries.get(key)
        if not isinstance(translation, str | None):
            self._report(origin, "expected text: the translation")
        elif not translation or translation.isspace():
            # It is yet to be translated.
            return
        elif problem := _compare_placeholders(key[1], translation):
            self._report(origin, problem)
        elif earlier and earlier.pack == entry.pack and earlier.translation.value != translation:
            self._report(
                origin, f"has another translation in {earlier.translation.origin.file or 'this pack'}"
            )
        else:
            entries[key] = entry

    def _is_object(self, written: Written) -> bool:
        if not isinstance(written.value, dict):
            self._report(written.origin, 'expected an object, such as {"Strike": "Golpe"}')
        return isinstance(written.value, dict)

    def _report(self, origin: Origin, message: str) -> None:
        self.faults.append(LocatedFault(origin, message))


def _compare_placeholders(text: str, translation: str) -> str:
    wanted, found = (set(PLACEHOLDER.findall(one)) for one in (text, translation))
    unknown, lacking = (
        ", ".join(f"{{{name}}}" for name in sorted(names)) for names in (found - wanted, wanted - found)
    )
    if unknown and lacking:
        return f"the translation has {unknown} in place of {lacking}"
    if unknown:
        return f"the translation has {unknown}, which the text lacks"
    return lacking and f"the translation lacks {lacking}"
