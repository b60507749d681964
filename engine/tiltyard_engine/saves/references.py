"""References in a save's JSON: `{"$ref": "#12"}`, which no text or object of a pack can be taken for."""

from typing import Any

from tiltyard_engine.model.references import Ref, parse_key
from tiltyard_engine.model.row_mapping import RowMapping

_REFERENCE = "$ref"
# Wraps an object of the pack's own that has one of these two keys.
_OBJECT = "$object"


def _written(value: Any) -> Any:
    if type(value) is list:
        return [_written(item) for item in value]
    if type(value) is dict:
        fields = {key: _written(item) for key, item in value.items()}
        return {_OBJECT: fields} if _REFERENCE in fields or _OBJECT in fields else fields
    return {_REFERENCE: str(value)} if type(value) is Ref else value


def _read(value: Any) -> Any:
    match value:
        case list():
            return [_read(item) for item in value]
        case {"$ref": str(text)} if len(value) == 1 and type(key := parse_key(text)) is Ref:
            return key
        case {"$object": dict(fields)} if len(value) == 1:
            return {key: _read(item) for key, item in fields.items()}
        case dict():
            return {key: _read(item) for key, item in value.items()}
    return value


TO_JSON = RowMapping(str, _written)
FROM_JSON = RowMapping(parse_key, _read)
