"""Splits a CSV file into rows of cells, and finds its header."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple
from unicodedata import normalize

Row = list[str]
# Gives the index of the header among the first rows.
FindHeader = Callable[[list[Row]], int | None]

_ROWS_SEARCHED = 100
# Excel follows such a first line, and does not count it as a row.
_SEPARATOR_LINE = re.compile(r'"?sep=([^"\n ])"?[,;\t ]*\n', re.IGNORECASE)
# Spaces, and the marks without width that come along with pasted text.
_PADDING = " \t\n\u2007\u2009\u200b\u200e\u200f\u202f\u3000\ufeff"
_NOT_DECODED = "\ufffd"


class BadSheet(Exception):
    def __init__(self, place: str, message: str) -> None:
        self.place, self.message = place, message


class Grid(NamedTuple):
    rows: list[Row]
    # None if no row is one.
    header_index: int | None
    separator: str


def cell_name(row_index: int, column_index: int) -> str:
    letters, number = "", column_index + 1
    while number:
        number, rest = divmod(number - 1, 26)
        letters = chr(ord("A") + rest) + letters
    return f"cell {letters}{row_index + 1}"


def row_name(row_index: int) -> str:
    return f"row {row_index + 1}"


def count_filled(row: Row) -> int:
    return len(row) - row.count("")


def tidy(cell: str) -> str:
    return normalize("NFC", cell).replace("\u00a0", " ").strip(_PADDING)


def read_grid(data: bytes, find_header: FindHeader) -> Grid:
    """Raises BadSheet."""
    text = data.decode(json.detect_encoding(data), errors="replace")
    if named := _SEPARATOR_LINE.match(text := re.sub(r"\r\n?", "\n", text)):
        separator, text = named[1], text[named.end() :]
    else:
        separator = max(",;\t", key=lambda separator: _fit(text, separator, find_header))
    rows: list[Row] = []
    try:
        for row in _split(text, separator):
            if undecoded := [index for index, cell in enumerate(row) if _NOT_DECODED in cell]:
                raise BadSheet(cell_name(len(rows), undecoded[0]), "not UTF-8 text; save it as CSV UTF-8")
            rows.append(row)
    except csv.Error as error:
        hint = "a cell that starts with a quote must end with one, and have its own quotes doubled"
        raise BadSheet(row_name(len(rows)), f"not CSV ({error}): {hint}") from None
    return Grid(rows, find_header(rows[:_ROWS_SEARCHED]), separator)


def _split(text: str, separator: str, strict: bool = True) -> Iterator[Row]:
    for row in csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=strict):
        yield [cell and tidy(cell) for cell in row]


def _fit(text: str, separator: str, find_header: FindHeader) -> tuple[int, int]:
    """The right separator gives a header, and the most rows that are as wide."""
    rows: list[Row] = []
    with suppress(csv.Error):
        rows.extend(islice(_split(text, separator, strict=False), _ROWS_SEARCHED))
    if (index := find_header(rows)) is None:
        return 0, 0
    return sum(len(row) == len(rows[index]) for row in rows[index:]), len(rows[index])
