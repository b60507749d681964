"""The ways in which spreadsheets and people save the same rows. Each gives the file's bytes."""

import csv
import io
import re
import unicodedata


def saved(rows, separator=",", encoding="utf-8", newline="\n", above="", quoting=csv.QUOTE_MINIMAL):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator="\n", quoting=quoting).writerows(rows)
    return (above + text.getvalue()).replace("\n", newline).encode(encoding)


def with_header(rows, change):
    return [list(map(change, rows[0])), *rows[1:]]


def with_cells(rows, change):
    return [rows[0], *(list(map(change, row)) for row in rows[1:])]


def with_numbers(rows, thousands, mark):
    def spell(cell):
        is_fraction = re.fullmatch(r"-?\d+\.\d+", cell)
        return f"{float(cell):,}".translate({44: thousands, 46: mark}) if is_fraction else cell

    return with_cells(rows, spell)


def in_german(rows):
    return with_cells(
        with_numbers(rows, ".", ","), lambda cell: {"true": "WAHR", "false": "FALSCH"}.get(cell, cell)
    )


def as_words(name):
    return re.sub("(?<=[a-z])(?=[A-Z])", " ", name).title()


def padded(row, rows):
    return row + [""] * (len(rows[0]) - len(row))


FORMS = {
    "Excel's CSV UTF-8": lambda rows: saved(rows, encoding="utf-8-sig", newline="\r\n"),
    "Excel's Unicode text": lambda rows: saved(rows, "\t", "utf-16", "\r\n"),
    "UTF-16 with no BOM": lambda rows: saved(rows, "\t", "utf-16-be"),
    "Excel in Germany": lambda rows: saved(in_german(rows), ";", "utf-8-sig", "\r\n"),
    "Google Sheets in Germany": lambda rows: saved(in_german(rows), newline="\r\n").rstrip(),
    "Numbers in France": lambda rows: saved(with_numbers(rows, "\u202f", ","), ";", above="Tableau 1\n"),
    "Excel in Switzerland": lambda rows: saved(with_numbers(rows, "’", "."), ";"),
    "thousands commas": lambda rows: saved(with_numbers(rows, ",", ".")),
    "a line that names the separator": lambda rows: saved(rows, "|", "utf-8-sig", "\r\n", "sep=|\n"),
    "old Mac line ends": lambda rows: saved(rows, newline="\r"),
    "all in quotes": lambda rows: saved(rows, quoting=csv.QUOTE_ALL),
    "a title": lambda rows: saved([padded(["Set 1, draft 2"], rows), padded([], rows), *rows], ";"),
    "remarks above": lambda rows: saved(rows, above="# Exported: May 3, 2031\n# By: Ann\n"),
    "names of groups": lambda rows: saved([padded(["Details", "", "Values"], rows), *rows]),
    "empty rows": lambda rows: saved([*rows[:2], [], ["  "], padded([], rows), *rows[2:], padded([], rows)]),
    "a heading": lambda rows: saved([*rows[:2], padded(["# Rare ones"], rows), rows[0], *rows[2:]]),
    "empty columns": lambda rows: saved([["", *row, "", ""] for row in rows]),
    "a column of notes": lambda rows: saved([["#Notes", *rows[0]], *(["#REF!", *row] for row in rows[1:])]),
    "columns in reverse": lambda rows: saved([row[::-1] for row in rows]),
    "header in capitals": lambda rows: saved(with_header(rows, str.upper)),
    "header in lower case": lambda rows: saved(with_header(rows, str.lower)),
    "header in words": lambda rows: saved(with_header(rows, as_words)),
    "padding": lambda rows: saved([[f" {cell}\u00a0\u200b" for cell in row] for row in rows]),
    "no-break spaces": lambda rows: saved(with_cells(rows, lambda cell: cell.replace(" ", "\u00a0"))),
    "separate accents": lambda rows: saved(with_cells(rows, lambda cell: unicodedata.normalize("NFD", cell))),
    "typographic signs": lambda rows: saved(
        with_cells(rows, lambda cell: re.sub(r"^\.\.\.", "…", re.sub(r"^-(?=\d)", "\u2212", cell)))
    ),
    "full-width digits": lambda rows: saved(with_cells(rows, lambda cell: "１２" if cell == "12" else cell)),
}
