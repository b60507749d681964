"""References in a save's JSON: `{"$ref": "#12"}`, which no text or object of a pack can be taken for."""

from tiltyard_engine.model.references import Ref, parse_key
from tiltyard_engine.model.row_mapping import RowMapping

_REFERENCE = "$ref"
# Wraps an object of the pack's own that has one of these two keys.
_OBJECT = "$object"


def _written(value: object) -> object:
    if type(value) is list:
        return [_written(item) for item in value]
    if type(value) is dict:
        fields = {key: _written(item) for key, item in value.items()}
        return {_OBJECT: fields} if _REFERENCE in fields or _OBJECT in fields else fields
    return {_REFERENCE: str(value)} if type(value) is Ref else value


def _read(value: object) -> object:
    if type(value) is list:
        return [_read(item) for item in value]
    if type(value) is not dict:
        return value
    match list(value.items()):
        case [("$ref", str(text))] if type(key := parse_key(text)) is Ref:
            return key
        case [("$object", dict(fields))]:
            value = fields
    return {name: _read(item) for name, item in value.items()}


TO_JSON = RowMapping(str, _written)
FROM_JSON = RowMapping(parse_key, _read)
