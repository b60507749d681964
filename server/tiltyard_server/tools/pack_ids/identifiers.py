"""Names for ids, which are valid in both TypeScript and C#."""

import unicodedata
from collections import Counter
from collections.abc import Iterable
from hashlib import sha256

_LETTERS = {"Lu", "Ll", "Lt", "Lm", "Lo"}
_LETTERS_MARKS_AND_DIGITS = _LETTERS | {"Mn", "Mc", "Nd"}
# Every C# class inherits these.
_OBJECT_MEMBERS = {
    *("Equals", "Finalize", "GetHashCode", "GetType"),
    *("MemberwiseClone", "ReferenceEquals", "ToString"),
}


def identifiers_for(ids: Iterable[str], class_name: str) -> dict[str, str]:
    """Return each id by its name, in the order of the ids.

    Ids that would share a name all get a suffix. So when an id is added, no name comes to mean another id.
    """
    plain = {id: pascal_case(id) for id in sorted(ids)}
    counts = Counter(plain.values())
    names = {}
    for id, name in plain.items():
        if not name or counts[name] > 1:
            name += f"_{sha256(id.encode()).hexdigest()[:8]}"
        elif name == class_name or name in _OBJECT_MEMBERS:
            name += "_"
        names[name] = id
    return names


def pascal_case(id: str) -> str:
    """Empty if the id has no letter or digit. No keyword of either language starts with a capital."""
    kept = (letter if _is_in(_LETTERS_MARKS_AND_DIGITS, letter) else " " for letter in id)
    name = "".join(map(_capitalize, "".join(kept).split()))
    return name if not name or (_is_in(_LETTERS, name[0]) and name.isidentifier()) else f"_{name}"


def _capitalize(word: str) -> str:
    capitalized = word.capitalize() if word.isupper() else word[0].title() + word[1:]
    return capitalized if all(_is_in(_LETTERS_MARKS_AND_DIGITS, letter) for letter in capitalized) else word


def _is_in(categories: set[str], letter: str) -> bool:
    """Compilers know different versions of Unicode, so an old version must agree."""
    found = {unicodedata.category(letter), unicodedata.ucd_3_2_0.category(letter)}
    return found <= categories and f"_{letter}".isidentifier()
