"""A pack in one of its languages. A text with no translation stays as it is."""

from dataclasses import dataclass
from functools import partial

from msgspec.structs import replace

from tiltyard_content.schema import Locale, Pack, id_of
from tiltyard_content.texts import MANIFEST_OWNER, TEXT_KINDS, S, manifest_of, rewrite_texts


@dataclass(frozen=True)
class Translator:
    locale: Locale

    def text(self, owner: str, text: str) -> str:
        return self.find(owner, text) or text

    def find(self, owner: str, text: str) -> str | None:
        own = self.locale.get(owner)
        found = (isinstance(own, dict) and own.get(text)) or self.locale.get(text)
        return found if isinstance(found, str) else None

    def definition(self, kind: str, spec: S) -> S:
        if not self.locale or kind not in TEXT_KINDS:
            return spec
        return rewrite_texts(spec, partial(self.text, f"{kind}/{id_of(spec)}"))

    def manifest(self, pack: Pack) -> Pack:
        """It has no definitions."""
        return rewrite_texts(manifest_of(pack), partial(self.text, MANIFEST_OWNER))


def translator_for(pack: Pack, language: str) -> Translator:
    return Translator(pack.locales.get(language, {}))


def languages_of(pack: Pack) -> list[str]:
    """Its own comes first."""
    return list(dict.fromkeys([pack.language, *pack.locales]))


def translate_pack(pack: Pack, language: str) -> Pack:
    """It has no scenarios, and only this language's locale, in which a client looks up what games quote."""
    translator = translator_for(pack, language)
    lists = {
        attribute: tuple(translator.definition(kind, spec) for spec in getattr(pack, attribute))
        for kind, attribute in TEXT_KINDS.items()
    }
    locales = {language: translator.locale} if translator.locale else {}
    return replace(translator.manifest(pack), language=language, locales=locales, **lists)
