"""Which texts of a pack are for players."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, TypeVar

from msgspec.structs import replace

from tiltyard_content.folders import ATTRIBUTE_OF_KIND
from tiltyard_content.schema import Pack, id_of
from tiltyard_content.schema.base import Spec
from tiltyard_content.schema.campaigns import Reward
from tiltyard_content.schema.effects import Choose
from tiltyard_content.schema.entities import Constraint, Macro, NamedFormula, Rule, Table
from tiltyard_content.schema.loadouts import LoadoutRule
from tiltyard_content.schema.modes import Mode
from tiltyard_content.schema.plans import PlanRule

S = TypeVar("S", bound=Spec)
Rewrite = Callable[[str], str]

# The owner of the texts in pack.json. That of any other is its definition, as in "cards/strike".
MANIFEST_OWNER = "pack"
TEXT_KINDS = {kind: attribute for kind, attribute in ATTRIBUTE_OF_KIND.items() if kind != "scenarios"}

_SHOWN_FIELDS = ("display_name", "short_name", "description")
_DESCRIBED_FOR_DESIGNERS = (Macro, NamedFormula, Table)
# A game repeats these in its frames and answers, which all readers share. So a client looks them up.
_QUOTED_FIELDS: dict[type, str] = {
    Rule: "name",
    PlanRule: "name",
    Choose: "text",
    Constraint: "reason",
    LoadoutRule: "message",
    Mode: "signals",
}

# Where `presentation` has texts. "*" is any key or item, and with `_KEYS` the keys are texts too.
_KEYS = "(keys)"
_BADGE = {"name": str, "description": str}
_WIDGET: dict[str, Any] = {"title": str, "text": str}
_WIDGET["widgets"] = {"*": _WIDGET}
_PRESENTATION_TEXTS = {
    "question": str,
    "progress": str,
    "tags": {"*": str},
    "prompts": {"*": str},
    "keywords": {"*": str, _KEYS: str},
    "endings": {"won": str, "lost": str},
    "words": {"*": {"*": str}},
    "frames": {"*": {"text": str, "log": str}},
    "marks": {"*": _BADGE | {"values": {"*": _BADGE}}},
    "stats": {"*": _BADGE},
    "parameters": {"*": str},
    "layout": {"panel": {"*": _WIDGET}, "rows": {"*": _WIDGET}},
}


def rewrite_texts(spec: S, rewrite: Rewrite, on_quoted: Rewrite = str) -> S:
    """A copy with each shown text rewritten. A text that games quote stays, and is given to `on_quoted`."""

    def visit(value: Any) -> Any:
        if isinstance(value, tuple):
            return tuple(map(visit, value))
        if not isinstance(value, Spec):
            return value
        if quoted := getattr(value, _QUOTED_FIELDS.get(type(value), ""), None):
            for text in [quoted] if isinstance(quoted, str) else quoted:
                on_quoted(text)
        changes = {}
        for name in value.__struct_fields__:
            if not (item := getattr(value, name)):
                continue
            if name in _shown_fields(type(value)):
                changes[name] = rewrite(item)
            elif name == "presentation":
                changes[name] = _rewrite_hints(item, _PRESENTATION_TEXTS, rewrite)
            elif isinstance(item, tuple | Spec):
                changes[name] = visit(item)
        return replace(value, **changes)

    rewritten: S = visit(spec)
    return rewritten


def manifest_of(pack: Pack) -> Pack:
    return Pack(pack.pack_id, pack.display_name, pack.description, pack.presentation)


def owners_by_text(pack: Pack) -> dict[str, list[str]]:
    """Every text for players, with the owners that have it."""
    found: dict[str, list[str]] = {}

    def adding_to(owner: str) -> Rewrite:
        def add(text: str) -> str:
            found.setdefault(text, []).append(owner)
            return text

        return add

    rewrite_texts(manifest_of(pack), adding_to(MANIFEST_OWNER))
    for kind, attribute in TEXT_KINDS.items():
        for spec in getattr(pack, attribute):
            add = adding_to(f"{kind}/{id_of(spec)}")
            rewrite_texts(spec, add, add)
    for table in _tables_of_marks(pack):
        for row in table.rows.values() if isinstance(table.rows, dict) else table.rows:
            if isinstance(row, str):
                adding_to(f"tables/{table.table_id}")(row)
    return found


@cache
def _shown_fields(struct: type) -> tuple[str, ...]:
    if struct in _DESCRIBED_FOR_DESIGNERS:
        return ()
    return (*_SHOWN_FIELDS, "name") if struct is Reward else _SHOWN_FIELDS


def _rewrite_hints(value: Any, pattern: Any, rewrite: Rewrite) -> Any:
    if pattern is str:
        return rewrite(value) if isinstance(value, str) else value
    if pattern and isinstance(value, list):
        return [_rewrite_hints(item, pattern.get("*"), rewrite) for item in value]
    if pattern and isinstance(value, dict):
        rewrite_key = rewrite if _KEYS in pattern else str
        return {
            rewrite_key(key): _rewrite_hints(item, pattern.get(key, pattern.get("*")), rewrite)
            for key, item in value.items()
        }
    return value


def _tables_of_marks(pack: Pack) -> Iterator[Table]:
    """Their rows describe the marks. Formulas may read them too, so they count as quoted."""
    marks = pack.presentation.get("marks")
    ids = (
        [one.get("table") for one in marks.values() if isinstance(one, dict)]
        if isinstance(marks, dict)
        else []
    )
    return (table for table in pack.tables if table.table_id in ids)
