"""How a pack spells its own names. So a header in other letter case still names the same value."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from tiltyard_content.schema.presentation import Look
from tiltyard_content.shapes import normalize_word

# Stands for the field that holds a table's columns.
TABLE_COLUMNS = "$table"
_PROSE_FIELDS = {"displayname", "description", "name", "shortname", "reason", "text"}
_FIELDS_BY_ID_FIELD = {"resourceid": ("resources", "cost", "price"), "statusid": ("statuses",)}
_PRESENTATION_KEYS = {key for look in Look.__subclasses__() for key in look.__struct_encode_fields__}
_PLACEHOLDER = re.compile(r"\{(\w+)")
# In a formula: `values.name`, `row['name']` or `pick(rows).name`.
_LOOKUP = re.compile(r"(?<!\w)(\w*+)(?:\.|\[['\"])(?=(\w+))")


@lru_cache(maxsize=1024)
def fold(name: str) -> str:
    """Display Name, display_name and DISPLAYNAME are one name."""
    return normalize_word(name).replace(" ", "")


class Spellings:
    def __init__(self, definitions: Iterable[Any]) -> None:
        """`definitions` are parsed JSON."""
        # By a field and a name in it, both folded.
        self._names: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
        # By their folded form: the texts that a formula might look up in a table.
        self._texts: defaultdict[str, set[str]] = defaultdict(set)
        self._noted: set[tuple[str, str]] = set()
        self._add("presentation", _PRESENTATION_KEYS)
        for definition in definitions:
            self._note("", definition)

    def of(self, field: str, name: str) -> set[str]:
        """All spellings of a name in that field, such as `damage` in `values`."""
        found = self._names.get((fold(field), fold(name)), set())
        if field != TABLE_COLUMNS or name.islower() or name in found:
            return found
        texts = self._texts.get(fold(name), set())
        return found or ({name} if name in texts else texts)

    def example(self, field: str) -> str:
        """One of the names in that field."""
        return min(
            (min(names) for key, names in self._names.items() if key[0] == fold(field)), default="name"
        )

    def _add(self, field: str, names: Iterable[str]) -> None:
        for name in names:
            self._names[field, fold(name)].add(name)

    def _note(self, field: str, value: Any) -> None:
        if isinstance(value, dict):
            self._add(field, value)
            for key, item in value.items():
                self._note(fold(key), item)
        elif isinstance(value, list):
            for item in value:
                self._note(field, item)
        elif isinstance(value, str) and (field, value) not in self._noted:
            self._noted.add((field, value))
            self._note_text(field, value)

    def _note_text(self, field: str, text: str) -> None:
        if field in _PROSE_FIELDS:
            for holder in "values", "numbers":
                self._add(holder, _PLACEHOLDER.findall(text))
            return
        for holder in _FIELDS_BY_ID_FIELD.get(field, ()):
            self._add(holder, [text])
        if field != "type":
            self._texts[fold(text)].add(text)
        for holder, name in _LOOKUP.findall(text):
            self._add(fold(holder), [name])
            self._add(TABLE_COLUMNS, [name])
