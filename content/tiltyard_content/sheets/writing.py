"""Writes definitions as a sheet that gives them back exactly, and in which no text runs as a formula."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from typing import Any, NamedTuple

from tiltyard_content.faults import JsonPath
from tiltyard_content.folders import KINDS
from tiltyard_content.inheritance import ABSTRACT, EXTENDS
from tiltyard_content.shapes import Shape
from tiltyard_content.sheets.cells import Context, looks_like_other_than_text, read_cell, takes_any_value
from tiltyard_content.sheets.columns import definition_shape, write_path
from tiltyard_content.sheets.grid import tidy
from tiltyard_content.sheets.numbers import BadCell, write_number
from tiltyard_content.sheets.spellings import Spellings
from tiltyard_content.validation import wraps_resources

# Excel cuts a longer cell short.
MAX_CELL_LENGTH = 32_767
# A field that would need more columns is written as JSON in one.
MAX_COLUMNS_OF_FIELD = 50
_MAX_PATH_LENGTH = 3
_FIRST_FIELDS = (EXTENDS, ABSTRACT, "displayName", "description", "tags", "traits", "cost", "values")
# A cell would start here if the sheet were opened with another separator.
_INNER_FORMULA = r"(?<=[,;\t])[=+@-]"
# What reading a cell would change or refuse.
_FRAGILE = r"[\x7f-\xa0\u0300-\u036f\ufffd]"


class CellTooLong(Exception):
    pass


class _Value(NamedTuple):
    value: Any
    shape: Shape


def write_sheet(kind: str, definitions: list[dict[str, Any]], spellings: Spellings, separator: str) -> bytes:
    """`definitions` are valid, and as they were written. Semicolons come with decimal commas."""
    id_field, shape = KINDS[kind].__struct_encode_fields__[0], definition_shape(KINDS[kind])
    rows = [dict(_flatten(one, shape, (), set())) for one in definitions]
    widths = Counter(path[0] for path in {path for row in rows for path in row})
    if whole := {field for field, width in widths.items() if width > MAX_COLUMNS_OF_FIELD}:
        rows = [dict(_flatten(one, shape, (), whole)) for one in definitions]
    for row in rows:
        # A row with nothing but an id is taken for a heading.
        if len(row) == 1:
            row.update(_flatten({ABSTRACT: False}, shape, (), set()))
    order = {field: index for index, field in enumerate([id_field, *_FIRST_FIELDS])}
    paths = sorted(
        {(id_field,), *(path for row in rows for path in row)},
        key=lambda path: (order.get(str(path[0]), len(order)), path),
    )
    mark = "," if separator == ";" else "."
    plain = {path for row in rows for path, one in row.items() if isinstance(one.value, int | float)}
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator)
    writer.writerow(_write_column(path, spellings) for path in paths)
    for row in rows:
        cells = {path: _write_cell(*one, Context(mark, path in plain)) for path, one in row.items()}
        for path, cell in cells.items():
            if len(cell) > MAX_CELL_LENGTH:
                where = f"{write_path(path)} of {row[id_field,].value!r}"
                raise CellTooLong(f"{where} is longer than the {MAX_CELL_LENGTH} characters of a cell")
        writer.writerow(cells.get(path, "") for path in paths)
    # Excel knows UTF-8 only by its BOM.
    return text.getvalue().encode("utf-8-sig")


def _flatten(
    value: Any, shape: Shape, path: JsonPath, whole: set[str | int]
) -> Iterator[tuple[JsonPath, _Value]]:
    """Each key of an object gets a column. `whole` are the fields that are not split."""
    if isinstance(value, dict) and path and wraps_resources(value, shape):
        value = value["resources"]
    fields = next(iter(shape.structs.values())).fields if shape.structs else None
    if isinstance(value, dict) and fields is not None:
        value = {key: item for key, item in value.items() if key != "$schema"}
    can_split = (
        isinstance(value, dict)
        and value
        and all(re.fullmatch(r"[\w.-]+", key) and tidy(key) == key for key in value)
    )
    if not can_split or len(path) == _MAX_PATH_LENGTH or (path and path[0] in whole):
        yield path, _Value(value, shape)
        return
    for key, item in value.items():
        yield from _flatten(item, shape.item if fields is None else fields[key], (*path, key), whole)


def _write_column(path: JsonPath, spellings: Spellings) -> str:
    column = str(path[0])
    for holder, name in pairwise(map(str, path)):
        # In brackets, a name is never taken for another spelling of one.
        is_exact = not name.isidentifier() or bool(spellings.of(holder, name) - {name})
        column += f"['{name}']" if is_exact else f".{name}"
    return column


def _write_cell(value: Any, shape: Shape, context: Context) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return write_number(int(value) if value == int(value) else value, context.decimal_mark)
    for cell in _plain_forms(value, shape):
        with suppress(BadCell):
            is_safe = cell and tidy(cell) == cell and not re.search(f"{_INNER_FORMULA}|\ufffd", cell)
            if is_safe and read_cell(cell, shape, context) == value:
                return cell
    cell = _write_json(value)
    if isinstance(value, str) and value and "\\" not in cell:
        # Only an escape tells JSON from a text in quotes.
        return f'"{json.dumps(value[0])[1:-1] if value[0] > "~" else _escape(value[0])}{cell[2:]}'
    return cell


def _plain_forms(value: Any, shape: Shape) -> Iterator[str]:
    """The ways to write it that are easier to read than JSON, the easiest first."""
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        if not looks_like_other_than_text(cell := ", ".join(value)):
            yield cell
    elif isinstance(value, str):
        if not looks_like_other_than_text(value):
            yield value
        # Some spreadsheets drop an apostrophe, which would turn the text '5 into a number here.
        yield f'"{value}"' if takes_any_value(shape) else f"'{value}"


def _write_json(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False)
    text = re.sub(f"{_INNER_FORMULA}|{_FRAGILE}", lambda found: _escape(found[0]), text)
    return text if tidy(text) == text else json.dumps(json.loads(text))


def _escape(character: str) -> str:
    return f"\\u{ord(character):04x}"
