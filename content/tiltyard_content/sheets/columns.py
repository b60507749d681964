"""Reads the cells of a header, such as `values.damage`, as paths of fields."""

import re
from functools import cache
from typing import NamedTuple

import msgspec

from tiltyard_content.faults import JsonPath, describe_unknown, format_path
from tiltyard_content.inheritance import ABSTRACT, EXTENDS
from tiltyard_content.shapes import Shape, shape_of
from tiltyard_content.sheets.grid import Row
from tiltyard_content.sheets.numbers import BadCell
from tiltyard_content.sheets.spellings import TABLE_COLUMNS, Spellings, fold
from tiltyard_content.syntax import BadSyntax, parse

NOTE_MARK = "#"
MAX_PATH_LENGTH = 16
# The columns of a table that hold a row's key, and a row that is a single value.
KEY, VALUE = "key", "value"

_PART = re.compile(r"""(?:^|\.)([^.\[\]]+)|\[(\d{1,9})\]|\[('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")\]""")


class _Exact(str):
    """A name that was written in brackets."""


class Header(NamedTuple):
    # Both are by the column's index.
    paths: dict[int, JsonPath]
    faults: dict[int, str]


@cache
def definition_shape(struct: type[msgspec.Struct]) -> Shape:
    """With the fields that the loader takes out."""
    [(tag, whole)] = shape_of(struct).structs.items()
    shape = Shape()
    fields = whole.fields | {EXTENDS: shape_of(str), ABSTRACT: shape_of(bool)}
    shape.structs = {tag: whole._replace(fields=fields)}
    return shape


def is_content(name: str) -> bool:
    """Whether a column or a row with this name is read."""
    return bool(name) and not name.startswith(NOTE_MARK)


def write_path(path: JsonPath) -> str:
    return format_path(path)[1:].removeprefix(".")


def read_header(cells: Row, shape: Shape, spellings: Spellings) -> Header:
    """A column of notes has neither a path nor a fault."""
    header = Header({}, {})
    resolvers = {index: _Resolver(spellings) for index, cell in enumerate(cells) if is_content(cell)}
    for index, resolver in resolvers.items():
        try:
            header.paths[index] = resolver.resolve(_split(cells[index]), shape)
        except BadCell as error:
            header.faults[index] = str(error)
    is_capitalised = any(resolver.has_met_capitals for resolver in resolvers.values())
    seen = set()
    for index, path in header.paths.items():
        if is_capitalised and (name := resolvers[index].unknown_capitalised_name):
            header.faults[index] = (
                f"the pack has {name!r} nowhere else, so its letter case is unclear; "
                f"write {name.lower()}, or ['{name}'] to keep the capitals"
            )
        elif path in seen:
            header.faults[index] = f"an earlier column is {write_path(path)} too"
        seen.add(path)
    return Header(
        {index: path for index, path in header.paths.items() if index not in header.faults}, header.faults
    )


def _split(cell: str) -> list[str | int]:
    parts: list[str | int] = []
    position = 0
    while position < len(cell):
        if not (found := _PART.match(cell, position)) or len(parts) == MAX_PATH_LENGTH:
            raise BadCell(f"{cell!r:.80} is not a path such as values.damage or effects[0].amount")
        name, index, quoted = found.groups()
        try:
            parts.append(name.strip() if name else int(index) if index else _Exact(parse(quoted)))
        except BadSyntax as error:
            raise BadCell(error) from None
        position = found.end()
    return parts


class _Resolver:
    """Spells one column's path as the schema and the pack do."""

    def __init__(self, spellings: Spellings) -> None:
        # Whether a known name was written with other capitals. Then an unknown one may be, too.
        self.has_met_capitals = False
        self.unknown_capitalised_name = ""
        self._spellings = spellings

    def resolve(self, parts: list[str | int], shape: Shape) -> JsonPath:
        path: JsonPath = ()
        # An effect's field may have another shape for each verb.
        shapes = [shape]
        for part in parts:
            lists = [one.item for one in shapes if list in one.types_by_json_type]
            objects = [one for one in shapes if dict in one.types_by_json_type or one.structs]
            if lists and (isinstance(part, int) or (not objects and re.fullmatch(r"[0-9]{1,9}", part))):
                part, shapes = int(part), lists
            elif isinstance(part, int) or not objects:
                hint = f"; name an item, as in {write_path((*path, 0, part))}" if lists else ""
                raise BadCell(f"{write_path(path) or 'a row'} has no part {part!r}{hint}")
            elif any(one.structs for one in objects):
                part, shapes = self._field(part, objects, is_outermost=not path)
            else:
                holder = next((one for one in reversed(path) if isinstance(one, str)), TABLE_COLUMNS)
                part, shapes = self._name(part, holder), [one.item for one in objects]
            path = (*path, part)
        return path

    def _field(self, written: str, shapes: list[Shape], is_outermost: bool) -> tuple[str, list[Shape]]:
        fields: dict[str, list[Shape]] = {}
        for struct in [struct for shape in shapes for struct in shape.structs.values()]:
            for name, shape in struct.fields.items():
                fields.setdefault(name, []).append(shape)
            if struct.info.tag_field:
                fields[struct.info.tag_field] = [shape_of(str)]
        if (field := {fold(name): name for name in fields}.get(fold(written))) is None:
            message = describe_unknown("field", written, fields)
            is_likely_a_note = is_outermost and not message.endswith("?")
            raise BadCell(
                message + f"; the name of a column of notes starts with {NOTE_MARK}" * is_likely_a_note
            )
        self._note_capitals(written, field)
        return field, list(dict.fromkeys(fields[field]))

    def _name(self, written: str, holder: str) -> str:
        known = self._spellings.of(holder, written)
        if holder == TABLE_COLUMNS and fold(written) in (KEY, VALUE):
            known = {fold(written)}
        if isinstance(written, _Exact) or written in known:
            return str(written)
        if len(known) > 1:
            raise BadCell(f"{written!r} may be {' or '.join(map(repr, sorted(known)))}; write one of those")
        if not known and written[:1].isupper():
            self.unknown_capitalised_name = written
        name = next(iter(known), written)
        self._note_capitals(written, name)
        return name

    def _note_capitals(self, written: str, name: str) -> None:
        self.has_met_capitals |= written[:1].isupper() and written != name
