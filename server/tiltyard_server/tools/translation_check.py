"""What `tiltyard check` says of a pack's translations."""

import json
import re
from collections.abc import Iterator

from tiltyard_content.faults import closest_match
from tiltyard_content.sources import LoadedPack, LocatedFault, describe_faults
from tiltyard_content.texts import owners_by_text
from tiltyard_content.translation import languages_of, translator_for
from tiltyard_protocol.numbers import PLACEHOLDER
from tiltyard_server.tools.terminal import count_of

MAX_LISTED = 10
_LETTER = re.compile(r"[^\W\d_]")


def translation_warnings(loaded: LoadedPack) -> Iterator[str]:
    pack = loaded.pack
    texts = owners_by_text(pack) if pack.locales else {}
    for language in languages_of(pack):
        if missing := _missing(loaded, texts, language):
            lines = [f"  {_quote(text)} of {owner}" for text, owner in list(missing.items())[:MAX_LISTED]]
            more = [f"  and {len(missing) - MAX_LISTED} more"] if len(missing) > MAX_LISTED else []
            count = count_of(len(missing), "text")
            heading = f"{language} lacks {count}; `--missing {language}` prints them as a file"
            yield "\n".join([heading, *lines, *more])
    yield from _unused(loaded, texts)


def missing_as_file(loaded: LoadedPack, language: str) -> str:
    """A locale's file, with an empty translation for each text that the language lacks."""
    missing = _missing(loaded, owners_by_text(loaded.pack), language)
    return "\n".join(["{", *(f'  {_quote(text)}: "", // {owner}' for text, owner in missing.items()), "}"])


def _missing(loaded: LoadedPack, texts: dict[str, list[str]], language: str) -> dict[str, str]:
    """By text: its first owner that has no translation of it. A text with no word needs none."""
    translator = translator_for(loaded.pack, language)
    written_in_it = (loaded.texts_by_language or {loaded.pack.language: set(texts)}).get(language, ())
    lacking = {
        text: next((owner for owner in owners if not translator.find(owner, text)), None)
        for text, owners in texts.items()
        if text not in written_in_it and _LETTER.search(PLACEHOLDER.sub("", text))
    }
    return {text: owner for text, owner in lacking.items() if owner}


def _unused(loaded: LoadedPack, texts: dict[str, list[str]]) -> Iterator[str]:
    """Most often the pack's own text has changed since it was translated."""
    unused = [
        (owner, text, origin)
        for (_, owner, text), origin in loaded.translations.items()
        if text not in texts or (owner and owner not in texts[text])
    ]
    faults = []
    for owner, text, origin in unused[:MAX_LISTED]:
        nearest = text not in texts and closest_match(text, texts)
        hint = f"; did you mean {nearest!r}?" if nearest else ""
        faults.append(LocatedFault(origin, f"{owner or 'the pack'} has no such text{hint}"))
    yield from (line for _, line in describe_faults(faults))
    if len(unused) > MAX_LISTED:
        yield f"{len(unused) - MAX_LISTED} more translations are of no text of the pack"


def _quote(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
