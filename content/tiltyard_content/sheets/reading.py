"""Turns sheets into definitions, in which each value knows its cell."""

import re
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple
from unicodedata import normalize

from tiltyard_content.faults import JsonPath
from tiltyard_content.folders import KINDS
from tiltyard_content.inheritance import Written
from tiltyard_content.schema.entities import Upgrade
from tiltyard_content.shapes import Shape, normalize_word, shape_of
from tiltyard_content.sheets.cells import Context, is_error, is_plain_value, read_cell, takes_any_value
from tiltyard_content.sheets.columns import (
    KEY,
    NOTE_MARK,
    VALUE,
    definition_shape,
    is_content,
    read_header,
    write_path,
)
from tiltyard_content.sheets.grid import BadSheet, Row, cell_name, count_filled, read_grid, row_name
from tiltyard_content.sheets.numbers import BadCell, find_decimal_mark, is_number
from tiltyard_content.sheets.spellings import Spellings, fold
from tiltyard_content.sources import LocatedFault, Origin

MAX_COLUMNS = 2000

_TOTAL = re.compile(r"(Grand )?Total|Totale|Totaal|Sum|Summe|Suma|Gesamt|Ergebnis|Итого|合計|合计|总计|합계")


class _Cell(NamedTuple):
    row: int
    column: int
    text: str


# A row's cells, by the parts of their paths.
_Tree = dict[str | int, "_Tree | _Cell"]


class Sheet:
    """A CSV file in a kind's folder. It holds a definition in each row, or is one table."""

    def __init__(self, kind: str, file: Path, data: bytes) -> None:
        self.kind, self.file = kind, file
        self.faults: list[LocatedFault] = []
        # The words of what could not be read. A reference to one of them is not the designer's mistake.
        self.dropped_words: set[str] = set()
        self._id_field = KINDS[kind].__struct_encode_fields__[0]
        self._header: Row = []
        # The rows below the header that hold something, by index.
        self._rows: dict[int, Row] = {}
        self._paths: dict[int, JsonPath] = {}
        self._contexts: dict[int, Context] = {}
        self._is_table = False
        try:
            self._split(data)
        except BadSheet as error:
            self._report(error.place, error.message)
            self._header, self._rows = [], {}
            self._drop(f"{file.stem} {data.decode(errors='ignore')}".replace("\0", ""))

    def texts(self) -> Iterator[dict[str, str]]:
        """Each cell under the last name of its column, for `Spellings`."""
        names = [cell.rpartition(".")[2] for cell in self._header]
        for row in self._rows.values():
            yield from ({name: cell} for name, cell in zip(names, row, strict=False) if cell)

    def read(self, spellings: Spellings) -> list[Written]:
        if not self._header:
            return []
        self._example_key = cache(spellings.example)
        self._read_columns(
            shape_of(dict[str, Any]) if self._is_table else definition_shape(KINDS[self.kind]), spellings
        )
        return self._read_table() if self._is_table else self._read_definitions()

    def _split(self, data: bytes) -> None:
        rows, index, self._separator = read_grid(data, partial(_find_header, self.kind, self._id_field))
        if index is None:
            named = f"{KEY}, {VALUE} or two others" if self.kind == "tables" else self._id_field
            raise BadSheet(row_name(0), f"the sheet needs a header: a row that names the column {named}")
        self._header, self._header_index = rows[index], index
        self._is_table = fold(self._id_field) not in map(fold, self._header)
        # The column of ids or keys. A table that is a list has none.
        names = [fold(cell) for cell in self._header]
        label = KEY if self._is_table else fold(self._id_field)
        self._id_column = names.index(label) if label in names else None
        if self._is_table and self._id_column is None and any(map(is_number, self._header)):
            raise BadSheet(
                row_name(index), "the sheet needs a header above this row, with a name for each column"
            )
        if (width := count_filled(self._header)) > MAX_COLUMNS:
            raise BadSheet(row_name(index), f"a sheet has at most {MAX_COLUMNS} columns")
        for above, row in enumerate(rows[:index]):
            # Too full for a title. The header may have been sorted along with the rows.
            if count_filled(row) > (2 if width > 3 else 1) and is_content(self._id_in(row)):
                hint = f"move it below, or start {self._id_in(row)!r:.40} with {NOTE_MARK}"
                self._report(row_name(above), f"it stands above the header, so it is not read; {hint}")
        for below, row in enumerate(rows[index + 1 :], index + 1):
            id = self._id_in(row)
            if count_filled(row) and row != self._header and (is_error(id) or not id.startswith(NOTE_MARK)):
                self._rows[below] = row

    def _id_in(self, row: Row) -> str:
        return row[self._id_column] if self._id_column is not None and self._id_column < len(row) else ""

    def _read_columns(self, shape: Shape, spellings: Spellings) -> None:
        self._paths, faults = read_header(self._header, shape, spellings)
        for column, message in faults.items():
            self._report(cell_name(self._header_index, column), message)
            self._drop(f"{self._header[column]} {self._header[column].lower()}")
        cells: dict[int, list[_Cell]] = {}
        for index, row in self._rows.items():
            for column, text in enumerate(row):
                if text:
                    cells.setdefault(column, []).append(_Cell(index, column, text))
        texts = {column: {cell.text for cell in cells.get(column, ())} for column in self._paths}
        mark = find_decimal_mark((text for some in texts.values() for text in some), self._separator)
        self._contexts = {column: Context(mark, any(map(is_plain_value, texts[column]))) for column in texts}
        for column, (first, *_) in cells.items():
            if column >= len(self._header) or not self._header[column]:
                hint = f"name it, or put a text that holds {self._separator!r} in quotes"
                self._report(cell_name(first.row, column), f"its column has no name; {hint}")
        last_index, last_row = next(reversed(self._rows.items()), (0, []))
        label = next((cell for cell in last_row if cell), "")
        if _TOTAL.fullmatch(label) and sum(map(is_number, last_row)) == count_filled(last_row) - 1:
            self._report(
                row_name(last_index), f"it looks like a row of totals; remove it, or write {NOTE_MARK}{label}"
            )
            del self._rows[last_index]

    def _read_definitions(self) -> list[Written]:
        definitions, shape = [], definition_shape(KINDS[self.kind])
        for index, row in self._rows.items():
            tree, id = self._tree_of(index, row), self._id_in(row)
            if tree and not id:
                self._report(cell_name(index, self._id_column or 0), f"the row has no {self._id_field}")
            elif len(tree) == 1 and len(self._paths) > 1 and count_filled(row) == 1:
                hint = f"start a heading with {NOTE_MARK}, or give the definition a field"
                self._report(row_name(index), f"it has only a {self._id_field}; {hint}")
            elif tree:
                written = self._build(tree, shape, Origin(self.file, (), id, place=row_name(index)))
                if written and self._id_field in written.value:
                    definitions.append(written)
                    continue
            self._drop(id)
        return definitions

    def _read_table(self) -> list[Written]:
        id = normalize("NFC", self.file.stem)
        is_list = self._id_column is None
        has_lost_columns = len(self._paths) < sum(map(is_content, self._header))
        are_single = [path for path in self._paths.values() if path != (KEY,)] == [(VALUE,)]
        rows: dict[str | int, Written] = {}
        for index, row in self._rows.items():
            tree, origin = self._tree_of(index, row), Origin(self.file, (), id, place=row_name(index))
            if not tree:
                continue
            key = len(rows) if is_list else self._read_key(tree.pop(KEY, None), origin)
            if key in rows:
                self._report(origin.place, f"duplicate key {key!r}, also in {rows[key].origin.place}")
            elif not tree and not has_lost_columns:
                self._report(origin.place, f"it has only a {KEY}; start a heading with {NOTE_MARK}")
            elif key is not None and (
                written := self._build(tree.get(VALUE, tree) if are_single else tree, shape_of(Any), origin)
            ):
                rows[key] = written
        value = (
            [row.value for row in rows.values()] if is_list else {key: row.value for key, row in rows.items()}
        )
        parts: dict[str | int, Origin] = {
            self._id_field: Origin(self.file, (), id, place="its name"),
            "rows": Origin(self.file, (), id, {key: row.origin for key, row in rows.items()}),
        }
        return [Written({self._id_field: id, "rows": value}, Origin(self.file, (), id, parts))]

    def _read_key(self, cell: _Tree | _Cell | None, origin: Origin) -> str | None:
        if not isinstance(cell, _Cell):
            self._report(origin.place, f"it has no {KEY}")
            return None
        written = self._build(cell, shape_of(str), origin.at(KEY))
        return written and (written.value if isinstance(written.value, str) else cell.text)

    def _tree_of(self, index: int, row: Row) -> _Tree:
        tree: _Tree = {}
        for column, text in enumerate(row):
            if (
                text
                and (path := self._paths.get(column))
                and not _put(tree, path, _Cell(index, column, text))
            ):
                message = "another cell of this row gives the whole of it, or a part; empty one of them"
                self._report(cell_name(index, column), message, path)
        return tree

    def _build(self, node: _Tree | _Cell, shape: Shape, origin: Origin) -> Written | None:
        if isinstance(node, _Cell):
            origin = origin._replace(place=cell_name(node.row, node.column))
            try:
                return Written(self._read_cell(node, shape, origin.path), origin)
            except BadCell as error:
                self.faults.append(LocatedFault(origin, str(error)))
                self._drop(f"{write_path(origin.path)} {node.text}")
                return None
        fields = _fields_of(node, shape)
        is_list = any(isinstance(key, int) for key in node)
        parts: dict[str | int, Written] = {}
        if is_list and _is_read_by_index(shape):
            self._refuse_gap(node, origin)
        for key in sorted(node) if is_list else node:
            inner = shape.item if fields is None else fields.get(str(key), shape_of(str))
            if part := self._build(node[key], inner, origin.at(key)):
                # A list has no gaps where cells are empty.
                parts[len(parts) if is_list else key] = part
        values = {key: part.value for key, part in parts.items()}
        origin = origin._replace(parts={key: part.origin for key, part in parts.items()})
        return Written(list(values.values()) if is_list else values, origin)

    def _read_cell(self, cell: _Cell, shape: Shape, path: JsonPath) -> Any:
        value = read_cell(cell.text, shape, self._contexts[cell.column])
        if (
            isinstance(value, str)
            and dict in shape.types_by_json_type
            and str not in shape.types_by_json_type
        ):
            struct = next(iter(shape.structs.values()), None)
            key = (
                struct.info.tag_field or next(iter(struct.fields)) if struct else self._example_key(path[-1])
            )
            raise BadCell(f"expected an object; give each part a column, such as {write_path((*path, key))}")
        return value

    def _refuse_gap(self, items: _Tree, origin: Origin) -> None:
        for empty, index in enumerate(sorted(items)):
            if index != empty:
                cell = items[index]
                while not isinstance(cell, _Cell):
                    cell = next(iter(cell.values()))
                message = (
                    f"{write_path((*origin.path, empty))} is empty; fill it, since this list can have no gap"
                )
                self._report(cell_name(cell.row, cell.column), message, (*origin.path, index))
                return

    def _report(self, place: str, message: str, path: JsonPath = ()) -> None:
        self.faults.append(LocatedFault(Origin(self.file, path, place=place), message))

    def _drop(self, text: str) -> None:
        self.dropped_words.update(re.findall(r"\w+", text), re.findall(r"""[^\s,;"']+""", text))


def _find_header(kind: str, id_field: str, rows: list[Row]) -> int | None:
    names = [[fold(cell) for cell in row if cell] for row in rows]
    for index, row in enumerate(rows):
        if fold(id_field) in names[index]:
            return index
        if kind == "tables" and (names[index] == [VALUE] or KEY in names[index]):
            return index
        # A table's columns can have any names, so this tells its header from titles and names of groups.
        if kind == "tables" and len(names[index]) > 1:
            is_remark = row[0].startswith(NOTE_MARK) and len(row) != len(rows[-1])
            below = names[index + 1] if index + 1 < len(rows) else []
            if not is_remark and not (KEY in below and len(below) > len(names[index])):
                return index
    return None


def _is_read_by_index(shape: Shape) -> bool:
    """An upgrade's index is its level, and a formula may read any item of an attribute or a table."""
    return takes_any_value(shape.item) or any(one.info.cls is Upgrade for one in shape.item.structs.values())


def _put(tree: _Tree, path: JsonPath, cell: _Cell) -> bool:
    """Whether the cell's place was free."""
    for depth, part in enumerate(path, 1):
        if tree and isinstance(next(iter(tree)), int) != isinstance(part, int):
            return False
        node = tree.setdefault(part, cell if depth == len(path) else {})
        if isinstance(node, _Cell):
            return node is cell
        tree = node
    return False


def _fields_of(tree: _Tree, shape: Shape) -> dict[str, Shape] | None:
    """If the tree is a struct: its fields. An effect's depend on its `type`."""
    if not shape.structs:
        return None
    first = next(iter(shape.structs.values()))
    tag = tree.get(first.info.tag_field or "")
    return shape.structs.get(normalize_word(tag.text) if isinstance(tag, _Cell) else "", first).fields
