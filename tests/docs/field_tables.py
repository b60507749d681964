"""Writes the pack schema's descriptions into the reference pages, below two kinds of marker.

`<!-- fields: Card -->` gets a table of that struct's fields. Inherited fields are left out if another marker
names their class. A nested struct that no marker names is listed in the same table, as `targeting.from`.

`<!-- verbs: Damage Heal -->` gets a section for each verb, up to the next `##` heading. The name of a union,
such as `Effect`, stands for those of its verbs that no marker names. So a new verb appears by itself.
"""

import re
from typing import get_args

import msgspec
from msgspec import NODEFAULT

from tests.docs.pages import DOCS, anchor_of
from tiltyard_content.folders import KINDS
from tiltyard_content.schema import Pack
from tiltyard_content.schema.descriptions import (
    describe_fields,
    describe_struct,
    reachable_structs,
    structs_in,
)
from tiltyard_content.schema.effects import Effect
from tiltyard_content.schema.plans import PlanEffect

FIELDS = re.compile(r"^(<!-- fields: ([\w ]+) -->\n)(?:\n(?:\|.*\n)+)?", re.MULTILINE)
VERBS = re.compile(r"^(<!-- verbs: ([\w ]+) -->\n)(?s:.*?)(?=^\n## |\Z)", re.MULTILINE)
HEADING_OR_MARKER = re.compile(r"^#+ (.*)|^<!-- (?:fields|verbs): ([\w ]+) -->", re.MULTILINE)

STRUCTS = reachable_structs(Pack)
CLASSES = {base.__name__: base for struct in STRUCTS for base in struct.__mro__}
UNIONS = {"Effect": get_args(Effect), "PlanEffect": get_args(PlanEffect)}


def read_reference():
    return {page: page.read_text("utf-8") for page in sorted(DOCS.glob("reference/*.md"))}


class Reference:
    """The reference pages, given as their texts by path."""

    def __init__(self, texts):
        self.texts = texts
        # The page and the heading of each name that a marker has.
        self.places = {}
        # Each struct and field that has been given a row.
        self.listed = set()
        for page, text in texts.items():
            for heading, names in HEADING_OR_MARKER.findall(text):
                if heading:
                    place = page, anchor_of(heading)
                else:
                    self.places |= dict.fromkeys(names.split(), place)

    def renewed(self):
        return {page: self._renew(page, text) for page, text in self.texts.items()}

    def _renew(self, page, text):
        text = FIELDS.sub(lambda found: found[1] + self._table(page, found[2].split()), text)
        return VERBS.sub(lambda found: found[1] + self._verbs(page, found[2].split()), text)

    def _verbs(self, page, names):
        verbs = []
        for name in names:
            unplaced = [verb for verb in UNIONS.get(name, ()) if verb.__name__ not in self.places]
            verbs += unplaced if name in UNIONS else [CLASSES[name]]
        return "".join(
            f"\n### `{STRUCTS[verb].tag}`\n\n{describe_struct(verb)}\n{self._table(page, [verb.__name__])}"
            for verb in verbs
        )

    def _table(self, page, names):
        rows = "".join(row for name in names for row in self._rows(page, CLASSES[name]))
        return rows and f"\n| Field | Description |\n|---|---|\n{rows}"

    def _rows(self, page, struct, prefix=""):
        descriptions = describe_fields(struct)
        placed_bases = [base for base in struct.__mro__[1:] if base.__name__ in self.places]
        elsewhere = {name for base in placed_bases for name in base.__struct_encode_fields__}
        for field in msgspec.inspect.type_info(struct).fields:
            name = field.encode_name
            if name in elsewhere or (struct is Pack and name in KINDS):
                continue
            self.listed.add((struct, name))
            held = [one.cls for one in structs_in(field.type)]
            label, place = f"`{prefix}{name}`", self._place_of(held)
            if place:
                label = f"[{label}]({'' if place[0] == page else place[0].name}#{place[1]})"
            description = " ".join(filter(None, [descriptions[name], _default_of(field)]))
            yield f"| {label} | {description.replace('|', '&#124;')} |\n"
            if held and not place:
                is_list = isinstance(field.type, msgspec.inspect.VarTupleType)
                yield from self._rows(page, held[0], f"{prefix}{name}{'[]' * is_list}.")

    def _place_of(self, structs):
        """Where the type of a field is described, if that has a section of its own."""
        if set(structs) == set(UNIONS["Effect"]):
            return self.places["Verb"]
        if set(structs) == set(UNIONS["PlanEffect"]):
            return self.places["PlanEffect"]
        return self.places.get(structs[0].__name__) if structs else None


def _default_of(field):
    """Says nothing of a default that is empty or false, or that the description has to explain."""
    if field.required:
        return "Required."
    default = field.default
    if default is NODEFAULT or default is None or default is False or default in ("", ()):
        return ""
    if isinstance(default, str):
        return f"Default: `{default}`."
    text = msgspec.json.encode(default).decode()
    return "" if "{" in text else f"Default: `{text}`."
