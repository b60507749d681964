"""What a cell's text means. That depends on the types that its field takes."""

import json
import re
from contextlib import suppress
from typing import Any, NamedTuple

from tiltyard_content.inheritance import BASE_ITEMS
from tiltyard_content.shapes import Shape
from tiltyard_content.sheets.numbers import BadCell, is_number, read_number
from tiltyard_content.syntax import BadSyntax, duplicate_keys, parse

# A spreadsheet writes these in its own language, and in capitals.
_LOCAL_PAIRS = """
WAHR/FALSCH VRAI/FAUX VERDADERO/FALSO VERDADEIRO/FALSO VERO/FALSO WAAR/ONWAAR PRAWDA/FAŁSZ SANT/FALSKT
SAND/FALSK SANN/USANN TOSI/EPÄTOSI PRAVDA/NEPRAVDA IGAZ/HAMIS DOĞRU/YANLIŞ ИСТИНА/ЛОЖЬ ІСТИНА/ХИБНІСТЬ
ΑΛΗΘΕΣ/ΨΕΥΔΕΣ
"""
_LOCAL_BOOLEANS = {word: pair.startswith(word) for pair in _LOCAL_PAIRS.split() for word in pair.split("/")}
# Danish for true, and a likely text.
_AMBIGUOUS_BOOLEAN = "SAND"
# Such as #DIV/0!, #WERT! and #N/A. A narrow column shows ####.
_ERROR = re.compile(r"#[¡¿]?[^\W\da-z_][^a-z!?]{1,15}[!?]|#(?:N/[ABD]|NV|Н/Д)|#{4,}|Err:\d{3}")
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
# Such as 007, 50%, $5, (5) and 1/2/2024.
_FORMATTED_NUMBER = re.compile(r"[-+(]?[$€£¥₩]? ?-?\d[\d.,/:-]*+ ?[%)$€£¥₩]?|\d\d?(?:-|\. )[^\W\d]{3,4}\.?")
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
_DATE_OR_TIME = re.compile(rf"[\d /.-]*+{_MONTH}[\d ,/.-]*+(?<=\d)|\d++[ /.-]*{_MONTH}|[\d:]++ [ap]m?", re.I)
_FORMULA_SIGNS = "=+-@＝＋－＠"
_LIST_SEPARATOR = re.compile(r"[,;\n，、]")


class Context(NamedTuple):
    """What the other cells tell about a cell."""

    # The sheet's, if that is known.
    decimal_mark: str = ""
    # Whether its column has a number, or true or false. Text among those is likely a mistake.
    has_plain_values: bool = False


def is_plain_value(cell: str) -> bool:
    return is_number(cell) or _read_boolean(cell) is not None


def is_error(cell: str) -> bool:
    return _ERROR.fullmatch(cell) is not None


def takes_any_value(shape: Shape) -> bool:
    """As attributes, `presentation` and tables do."""
    return shape.types_by_json_type.keys() >= {str, int, list}


def looks_like_other_than_text(text: str) -> bool:
    """Whether a spreadsheet, or `read_cell`, may take the text for something else."""
    return (
        text.startswith(("'", *_FORMULA_SIGNS))
        or text == "null"
        or is_plain_value(text)
        or any(pattern.fullmatch(text) for pattern in (_ERROR, _FORMATTED_NUMBER, _DATE_OR_TIME))
    )


def read_cell(cell: str, shape: Shape, context: Context) -> Any:
    """Raises BadCell. Text that does not fit the field is returned as it is, for the validator to refuse."""
    types = shape.types_by_json_type
    if found := _CONTROL_CHARACTER.search(cell):
        raise BadCell(f"it holds the control character U+{ord(found[0]):04X}")
    if is_error(cell):
        raise BadCell(f"it holds the spreadsheet's error {cell}")
    if (text := _marked_text(cell, shape, context)) is not None:
        return _read_list(text) if _is_list_of_ids(text, shape) else text
    if cell == "null":
        return None
    if (cell[0] == "{" and (dict in types or str not in types)) or (cell[0] == "[" and list in types):
        return _read_json(cell, shape)
    if int in types and is_number(cell):
        return read_number(cell, context.decimal_mark)
    if bool in types and (boolean := _read_boolean(cell)) is not None:
        if cell == _AMBIGUOUS_BOOLEAN and takes_any_value(shape):
            raise BadCell(f'{cell} may be Danish for true; write true, or "{cell}" for the text')
        return boolean
    if int in types and str in types:
        _refuse_spoilt_number(cell, shape, context)
    return _read_list(cell) if _is_list_of_ids(cell, shape) else cell


def _marked_text(cell: str, shape: Shape, context: Context) -> str | None:
    """The text inside quotes or after an apostrophe. They stay part of a text that has no need of them."""
    if cell[0] == "'" and looks_like_other_than_text(cell[1:]):
        return cell[1:]
    if cell[0] == cell[-1] == '"':
        with suppress(ValueError):
            text: str = json.loads(cell, strict=False)
            text.encode()
            is_unclear = context.has_plain_values or text.startswith(("[", "{"))
            if not text or "\\" in cell:
                return text
            if takes_any_value(shape) and (is_unclear or looks_like_other_than_text(text)):
                return text
    return None


def _read_boolean(cell: str) -> bool | None:
    return {"true": True, "false": False}.get(cell.lower(), _LOCAL_BOOLEANS.get(cell))


def _read_json(cell: str, shape: Shape) -> Any:
    try:
        value = parse(cell)
    except BadSyntax as error:
        if re.search("[‘’“”„]", cell):
            raise BadCell(f"{error}; JSON needs straight quotes") from None
        raise BadCell(
            f"{error}; if it is text, put it in quotes" if takes_any_value(shape) else error
        ) from None
    for fault in duplicate_keys(cell):
        raise BadCell(fault.message)
    return value


def _refuse_spoilt_number(cell: str, shape: Shape, context: Context) -> None:
    """In a field that takes text too, it would pass as text or as a formula."""
    is_data = takes_any_value(shape)
    fix = f'write a plain number, or "{cell}" for the text' if is_data else "write a plain number"
    if _FORMATTED_NUMBER.fullmatch(cell):
        fix = fix if is_data else f"{fix}, or '{cell} for the formula"
        raise BadCell(f"{cell} looks like a date or a formatted number; {fix}")
    if is_data and context.has_plain_values:
        raise BadCell(
            f'it is text among numbers or true and false; if that is meant, write "{cell:.40}" in quotes'
        )


def _is_list_of_ids(cell: str, shape: Shape) -> bool:
    types = shape.types_by_json_type
    if list not in types or str not in shape.item.types_by_json_type or takes_any_value(shape):
        return False
    return str not in types or (
        bool(getattr(types[str], "pattern", "")) and bool(_LIST_SEPARATOR.search(cell))
    )


def _read_list(cell: str) -> list[str]:
    if re.search("[“”„‘]", cell):
        raise BadCell("write the items of a list without quotes")
    # A spreadsheet corrects three dots to an ellipsis.
    items = [item.strip().replace("…", BASE_ITEMS) for item in _LIST_SEPARATOR.split(cell)]
    return [item for item in items if item]
