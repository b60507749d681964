"""Numbers, as the spreadsheets of any country write them."""

import re
from collections.abc import Iterable

_PLAIN = re.compile(r"[+-]?(?:(?:0|[1-9]\d*)(?:[.,]\d+)?|[.,]\d+)(?:[eE][+-]?\d+)?")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([., '])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
# Its mark may be a decimal one, or set off thousands.
_AMBIGUOUS = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}")
_DECIMAL = re.compile(r"[+-]?\d+([.,])\d+")
# From here on, a spreadsheet shows and saves only six digits.
_ROUNDED = re.compile(r".*E\+(?:1[1-9]|[2-9]\d)")
_USUAL_SIGNS = str.maketrans("\u2212\u2013－＋．，\u066b\u202f\u2009\u2019", "---+.,.  '")


class BadCell(Exception):
    pass


def is_number(cell: str) -> bool:
    text = _in_ascii(cell)
    return bool(_PLAIN.fullmatch(text) or _GROUPED.fullmatch(text))


def read_number(cell: str, decimal_mark: str) -> int | float:
    """`cell` must be a number. `decimal_mark` is the sheet's, if that is known. Raises BadCell."""
    text = _in_ascii(cell)
    if _ROUNDED.fullmatch(text):
        raise BadCell(f"the spreadsheet may have rounded {cell}; format the cell to show all its digits")
    if found := _AMBIGUOUS.fullmatch(text):
        # A spreadsheet drops the last zeros of a fraction, so these may well be thousands after all.
        if found[1] != decimal_mark or text.endswith("0"):
            whole, fraction = text.replace(found[1], ""), f"{float(text.replace(',', '.')):g}"
            raise BadCell(f"{cell} may be {whole} or {fraction}; write {whole}, or {cell}0 for the fraction")
    elif found := _GROUPED.fullmatch(text):
        text = text.replace(found[1], "")
    is_whole = text.lstrip("+-").isdigit() and len(text) < 20
    return int(text) if is_whole else float(text.replace(",", "."))


def write_number(number: float, decimal_mark: str) -> str:
    text = str(number).replace(".", decimal_mark)
    return f"{text}0" if _AMBIGUOUS.fullmatch(text) else text


def find_decimal_mark(cells: Iterable[str], separator: str) -> str:
    """The mark of the sheet's clear fractions, if they agree. Semicolons stand where commas are taken."""
    marks = {
        found[1] for cell in cells if (found := _DECIMAL.fullmatch(cell)) and not _AMBIGUOUS.fullmatch(cell)
    }
    if separator == ";":
        marks.add(",")
    return marks.pop() if len(marks) == 1 else ""


def _in_ascii(cell: str) -> str:
    if cell.isascii():
        return cell
    return re.sub(r"\d", lambda digit: str(int(digit[0])), cell.translate(_USUAL_SIGNS))
