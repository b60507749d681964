"""Fits parsed JSON to the schema, and finds every place where it does not fit."""

import re
from functools import cache
from math import isfinite
from typing import Any, NamedTuple, TypeVar

import msgspec
from msgspec import inspect

from tiltyard_content.faults import Fault, InvalidPack, JsonPath, nearest, unknown
from tiltyard_content.schema.resources import PoolValues
from tiltyard_content.syntax import MAX_DEPTH

T = TypeVar("T")
MAX_NUMBER = 2**53 - 1
MISFIT: Any = object()

_NOUNS = {
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    str: "text",
    list: "a list",
    dict: "an object",
    type(None): "null",
}
_JSON_TYPES: dict[type[inspect.Type], tuple[type, ...]] = {
    inspect.AnyType: tuple(_NOUNS),
    inspect.NoneType: (type(None),),
    inspect.BoolType: (bool,),
    inspect.IntType: (int,),
    inspect.FloatType: (int, float),
    inspect.StrType: (str,),
    inspect.LiteralType: (str,),
    inspect.ListType: (list,),
    inspect.VarTupleType: (list,),
    inspect.DictType: (dict,),
    inspect.StructType: (dict,),
}


class Shape:
    """A type of the schema, arranged for looking up by the JSON type of a value."""

    def __init__(self) -> None:
        self.members: dict[type, Any] = {}
        self.words: dict[str, str] = {}
        self.records: dict[str, Record] = {}
        self.key: Shape = self
        self.item: Shape = self


class Record(NamedTuple):
    info: inspect.StructType
    fields: dict[str, Shape]
    required: list[str]
    defaults: dict[str, Any]


@cache
def shape_of(annotation: Any) -> Shape:
    return _shape(inspect.type_info(annotation))


_records: dict[type, Record] = {}


def _shape(info: inspect.Type) -> Shape:
    shape = Shape()
    for member in info.types if isinstance(info, inspect.UnionType) else (info,):
        if isinstance(member, inspect.Metadata):
            member = member.type
        shape.members.update(dict.fromkeys(_JSON_TYPES[type(member)], member))
        if isinstance(member, inspect.LiteralType):
            shape.words = {fold(str(word)): str(word) for word in member.values}
        elif isinstance(member, inspect.StructType):
            shape.records[fold(str(member.tag))] = _record(member)
        elif isinstance(member, inspect.DictType):
            shape.key, shape.item = _shape(member.key_type), _shape(member.value_type)
        elif isinstance(member, inspect.ListType | inspect.VarTupleType):
            shape.item = _shape(member.item_type)
    return shape


def _record(info: inspect.StructType) -> Record:
    if info.cls not in _records:
        # Registered before its fields are read, since effects hold effects.
        record = _records[info.cls] = Record(info, {}, [], {})
        for field in info.fields:
            record.fields[field.encode_name] = _shape(field.type)
            if field.required:
                record.required.append(field.encode_name)
            elif field.default is not msgspec.NODEFAULT:
                record.defaults[field.encode_name] = field.default
    return _records[info.cls]


def fold(word: str) -> str:
    """START_TURN, StartTurn and start-turn are one word."""
    return word.lower().replace("_", "").replace("-", "")


def convert(value: Any, annotation: type[T]) -> T:
    """Parsed JSON as a type of the schema, by the rules of a pack's files. Raises InvalidPack."""
    fitting = Fitting()
    fitted = fitting.fit(value, _shape(inspect.type_info(annotation)), ())
    if fitting.faults:
        raise InvalidPack(fitting.faults)
    return msgspec.convert(fitted, annotation)


class Fitting:
    """Gives values their one spelling, with keys sorted. What does not fit is left out, the smallest part
    that can be, so that the rest can still be checked."""

    def __init__(self) -> None:
        self.faults: list[Fault] = []
        self.left_out: dict[JsonPath, Any] = {}
        # For each list that lost items, where the others stood.
        self.kept: dict[JsonPath, list[int]] = {}
        # The sets of pools that were written {"resources": {...}}.
        self.wrapped: set[JsonPath] = set()

    def fit(self, value: Any, shape: Shape, path: JsonPath) -> Any:
        fitted = self._fit(value, shape, path)
        if fitted is MISFIT:
            self.left_out[path] = value
        return fitted

    def _refuse(self, path: JsonPath, message: str) -> Any:
        self.faults.append(Fault(path, message))
        return MISFIT

    def _fit(self, value: Any, shape: Shape, path: JsonPath) -> Any:
        kind = type(value)
        # A whole pack holds each file's definitions two levels down.
        if len(path) > MAX_DEPTH + 2:
            return self._refuse(path, f"nested more than {MAX_DEPTH} levels deep")
        if kind is float or kind is int:
            if kind is float and not isfinite(value):
                return self._refuse(path, f"a number must be finite, not {value}")
            if abs(value) > MAX_NUMBER:
                return self._refuse(path, f"a number must lie between -{MAX_NUMBER} and {MAX_NUMBER}")
            if value == int(value):
                kind, value = int, int(value)
        member = shape.members.get(kind)
        if member is None:
            return self._refuse(path, _mismatch(value, shape))
        if kind is str:
            return self._text(value, member, shape, path)
        if kind is dict:
            return self._struct(value, shape, path) if shape.records else self._dict(value, shape, path)
        if kind is list:
            return self._list(value, member, shape, path)
        if isinstance(member, inspect.IntType | inspect.FloatType):
            return self._number(value, member, path)
        return value

    def _number(self, value: float, bounds: inspect.IntType | inspect.FloatType, path: JsonPath) -> Any:
        if bounds.gt is not None and value <= bounds.gt:
            return self._refuse(path, f"must be more than {bounds.gt}, not {value}")
        if bounds.ge is not None and value < bounds.ge:
            return self._refuse(path, f"must be at least {bounds.ge}, not {value}")
        if bounds.le is not None and value > bounds.le:
            return self._refuse(path, f"must be at most {bounds.le}, not {value}")
        return value

    def _text(self, value: str, member: inspect.Type, shape: Shape, path: JsonPath) -> Any:
        if shape.words:
            word = shape.words.get(fold(value))
            return word or self._refuse(path, _not_one_of("word", value, list(shape.words.values())))
        if not isinstance(member, inspect.StrType):
            return value
        if member.max_length is not None and len(value) > member.max_length:
            return self._refuse(path, f"is longer than {member.max_length} characters")
        if member.pattern is not None and not _pattern(member.pattern).search(value):
            rule = "it must not be empty, or hold a space, an emoji or any of # $ @ / : + ' \" \\"
            return self._refuse(path, f"{value!r} cannot be an id: {rule}")
        return value

    def _list(self, value: list[Any], member: inspect.Type, shape: Shape, path: JsonPath) -> Any:
        items = [self.fit(item, shape.item, (*path, index)) for index, item in enumerate(value)]
        least = getattr(member, "min_length", None) or 0
        if len(items) < least:
            return self._refuse(path, f"needs at least {least} item(s), and has {len(items)}")
        if MISFIT in items:
            self.kept[path] = [index for index, item in enumerate(items) if item is not MISFIT]
            items = [items[index] for index in self.kept[path]]
        return items if len(items) >= least else MISFIT

    def _dict(self, value: dict[str, Any], shape: Shape, path: JsonPath) -> Any:
        if _wraps_resources(value, shape):
            self.wrapped.add(path)
            value, path = value["resources"], (*path, "resources")
        fitted = {
            key: self.fit(item, shape.item, (*path, key))
            for key, item in sorted(value.items())
            if self.fit(key, shape.key, (*path, key)) is not MISFIT
        }
        return {key: item for key, item in fitted.items() if item is not MISFIT}

    def _struct(self, value: dict[str, Any], shape: Shape, path: JsonPath) -> Any:
        record = self._choose(value, shape, path)
        if record is MISFIT:
            return MISFIT
        fitted: dict[str, Any] = {}
        misspelt = set()
        for key, item in value.items():
            if key in record.fields:
                item = self.fit(item, record.fields[key], (*path, key))
                if item is not MISFIT and not _is_same(item, record.defaults.get(key, MISFIT)):
                    fitted[key] = item
            elif key == record.info.tag_field:
                fitted[key] = record.info.tag
            elif key != "$schema":
                self._refuse((*path, key), unknown("field", key, record.fields))
                self.left_out[(*path, key)] = item
                misspelt.add(nearest(key, record.fields))
        missing = [key for key in record.required if key not in fitted]
        for key in missing:
            if key not in value and key not in misspelt:
                self._refuse(path, f"missing field {key!r}")
        return MISFIT if missing else fitted

    def _choose(self, value: dict[str, Any], shape: Shape, path: JsonPath) -> Any:
        """The record that an object's tag, if the shape has one, says that it is."""
        first = next(iter(shape.records.values()))
        field = first.info.tag_field
        if field is None:
            return first
        if field not in value:
            return self._refuse(path, f"missing field {field!r}")
        tag = str(value[field])
        if fold(tag) in shape.records:
            return shape.records[fold(tag)]
        tags = [str(record.info.tag) for record in shape.records.values()]
        return self._refuse((*path, field), _not_one_of(field, tag, tags))


_pattern = cache(re.compile)


def _is_same(value: Any, default: Any) -> bool:
    return bool(value == default) and isinstance(value, bool) == isinstance(default, bool)


def _wraps_resources(value: dict[str, Any], shape: Shape) -> bool:
    """Whether a set of pools is written {"resources": {...}}. A pool of that name would hold numbers."""
    inner = value.get("resources")
    return (
        len(value) == 1
        and isinstance(inner, dict)
        and any(record.info.cls is PoolValues for record in shape.item.records.values())
        and all(isinstance(pool, dict) for pool in inner.values())
    )


def _not_one_of(what: str, word: str, known: list[str]) -> str:
    message = unknown(what, word, known)
    return message if nearest(word, known) else f"{message}; expected one of {', '.join(known)}"


def _mismatch(value: Any, shape: Shape) -> str:
    wanted = [_NOUNS[kind] for kind in shape.members if kind is not int or float not in shape.members]
    found = _NOUNS[type(value)] if isinstance(value, list | dict) else msgspec.json.encode(value).decode()
    return f"expected {' or '.join(wanted)}, found {found[:60]}"
