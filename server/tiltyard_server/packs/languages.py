"""Which of a pack's languages a reader gets."""

import re
from collections.abc import Sequence

from langcodes import Language, closest_supported_match, tag_is_valid

from tiltyard_content.schema import Pack
from tiltyard_content.translation import languages_of

MAX_WANTED = 20
# In CLDR's units: another region's form of a language will do, but not another script.
MAX_DISTANCE = 9
_RANGE = re.compile(r"\s*([\w-]{2,35})\s*(?:;\s*q\s*=\s*([01](?:\.\d*)?)\s*)?", re.IGNORECASE | re.ASCII)


def read_wanted(accept_language: str) -> list[str]:
    """The tags, from the most wanted. What cannot be read is passed over, as is `*`."""
    ranges = [_RANGE.fullmatch(part) for part in accept_language.split(",", MAX_WANTED)[:MAX_WANTED]]
    weighted = [(match[1], float(match[2] or 1)) for match in ranges if match]
    return [tag for tag, weight in sorted(weighted, key=lambda pair: -pair[1]) if weight]


def choose_language(pack: Pack, wanted: Sequence[str]) -> str:
    offered = languages_of(pack)
    for tag in filter(tag_is_valid, wanted if pack.locales else ()):
        asked = Language.get(tag)
        if str(asked) in offered:
            return str(asked)
        # The library keeps each pair that it has compared. Few tags pass this, so no client can fill it.
        related = [one for one in offered if Language.get(one).language == asked.language]
        short = Language.make(
            asked.language, script=asked.script, territory=None if asked.script else asked.territory
        )
        if related and (language := closest_supported_match(short, related, MAX_DISTANCE)):
            return language
    return pack.language
