"""Checks parsed JSON against the schema. Unlike msgspec, it reports every fault and not only the first."""

import re
from functools import cache
from math import isfinite
from typing import Any, TypeVar

import msgspec
from msgspec import inspect

from tiltyard_content.faults import Fault, InvalidPack, JsonPath, closest_match, describe_unknown
from tiltyard_content.schema.resources import PoolValues
from tiltyard_content.shapes import JSON_TYPE_NAMES, Shape, build_shape, normalize_word
from tiltyard_content.syntax import MAX_DEPTH

T = TypeVar("T")
MAX_NUMBER = 2**53 - 1
INVALID: Any = object()
MISSING_FIELD = "missing field"


def convert(value: Any, annotation: type[T]) -> T:
    """Parsed JSON as a type of the schema, by the rules of a pack's files. Raises InvalidPack."""
    validator = Validator()
    valid = validator.validate(value, build_shape(inspect.type_info(annotation)), ())
    if validator.faults:
        raise InvalidPack(validator.faults)
    return msgspec.convert(valid, annotation)


class Validator:
    """Returns values in their normal form: standard spellings, sorted keys and no defaults.

    It drops the smallest part that holds a fault, so that the rest can still be checked.
    """

    def __init__(self, other_fields: tuple[str, ...] = ()) -> None:
        """`other_fields` are those that the caller takes out of the outermost object, for suggestions."""
        self.other_fields = other_fields
        self.faults: list[Fault] = []
        self.dropped: dict[JsonPath, Any] = {}
        # The paths of the dropped parts, and of their parents.
        self.incomplete: set[JsonPath] = set()
        # For each list with dropped items: the indexes that its remaining items had.
        self.original_indexes: dict[JsonPath, list[int]] = {}
        # The paths of the sets of pools that were written {"resources": {...}}.
        self.wrapped_pools: set[JsonPath] = set()

    def validate(self, value: Any, shape: Shape, path: JsonPath) -> Any:
        valid = self._validate(value, shape, path)
        if valid is INVALID:
            self._drop(path, value)
        return valid

    def _drop(self, path: JsonPath, value: Any) -> None:
        self.dropped[path] = value
        self.incomplete |= {path, path[:-1]}

    def _report(self, path: JsonPath, message: str) -> Any:
        self.faults.append(Fault(path, message))
        return INVALID

    def _validate(self, value: Any, shape: Shape, path: JsonPath) -> Any:
        kind = type(value)
        # A whole pack holds each file's definitions two levels down.
        if len(path) > MAX_DEPTH + 2:
            return self._report(path, f"nested more than {MAX_DEPTH} levels deep")
        if kind is float or kind is int:
            if kind is float and not isfinite(value):
                return self._report(path, f"a number must be finite, not {value}")
            if abs(value) > MAX_NUMBER:
                return self._report(path, f"a number must lie between -{MAX_NUMBER} and {MAX_NUMBER}")
            if value == int(value):
                kind, value = int, int(value)
        member = shape.types_by_json_type.get(kind)
        if member is None:
            return self._report(path, _describe_wrong_type(value, shape))
        if kind is str:
            return self._validate_text(value, member, shape, path)
        if kind is dict:
            return (
                self._validate_struct(value, shape, path)
                if shape.structs
                else self._validate_dict(value, shape, path)
            )
        if kind is list:
            return self._validate_list(value, member, shape, path)
        if isinstance(member, inspect.IntType | inspect.FloatType):
            return self._validate_number(value, member, path)
        return value

    def _validate_number(
        self, value: float, bounds: inspect.IntType | inspect.FloatType, path: JsonPath
    ) -> Any:
        if bounds.gt is not None and value <= bounds.gt:
            return self._report(path, f"must be more than {bounds.gt}, not {value}")
        if bounds.ge is not None and value < bounds.ge:
            return self._report(path, f"must be at least {bounds.ge}, not {value}")
        if bounds.le is not None and value > bounds.le:
            return self._report(path, f"must be at most {bounds.le}, not {value}")
        return value

    def _validate_text(self, value: str, member: inspect.Type, shape: Shape, path: JsonPath) -> Any:
        if shape.literals:
            word = shape.literals.get(normalize_word(value))
            return word or self._report(path, describe_bad_word("word", value, list(shape.literals.values())))
        if not isinstance(member, inspect.StrType):
            return value
        if member.max_length is not None and len(value) > member.max_length:
            return self._report(path, f"is longer than {member.max_length} characters")
        if member.pattern is not None and not _compile_pattern(member.pattern).search(value):
            rule = "it must not be empty, or hold a space, an emoji or any of # $ @ / : + ' \" \\"
            return self._report(path, f"{value!r} cannot be an id: {rule}")
        return value

    def _validate_list(self, value: list[Any], member: inspect.Type, shape: Shape, path: JsonPath) -> Any:
        items = [self.validate(item, shape.item, (*path, index)) for index, item in enumerate(value)]
        min_length = getattr(member, "min_length", None) or 0
        if len(items) < min_length:
            return self._report(path, f"needs at least {min_length} item(s), and has {len(items)}")
        if INVALID in items:
            self.original_indexes[path] = [index for index, item in enumerate(items) if item is not INVALID]
            items = [items[index] for index in self.original_indexes[path]]
        return items if len(items) >= min_length else INVALID

    def _validate_dict(self, value: dict[str, Any], shape: Shape, path: JsonPath) -> Any:
        if wraps_resources(value, shape):
            self.wrapped_pools.add(path)
            value, path = value["resources"], (*path, "resources")
        valid = {
            key: self.validate(item, shape.item, (*path, key))
            for key, item in sorted(value.items())
            if self.validate(key, shape.key, (*path, key)) is not INVALID
        }
        return {key: item for key, item in valid.items() if item is not INVALID}

    def _validate_struct(self, value: dict[str, Any], shape: Shape, path: JsonPath) -> Any:
        struct = self._struct_for_tag(value, shape, path)
        if struct is INVALID:
            return INVALID
        valid: dict[str, Any] = {}
        misspelt = set()
        for key, item in value.items():
            if key in struct.fields:
                item = self.validate(item, struct.fields[key], (*path, key))
                if item is not INVALID and not _equals_default(item, struct.defaults.get(key, INVALID)):
                    valid[key] = item
            elif key == struct.info.tag_field:
                valid[key] = struct.info.tag
            elif key != "$schema":
                known = [*struct.fields, *(() if path else self.other_fields)]
                self._report((*path, key), describe_unknown("field", key, known))
                self._drop((*path, key), item)
                misspelt.add(closest_match(key, known))
        missing = [key for key in struct.required if key not in valid]
        for key in missing:
            if key not in value and key not in misspelt:
                self._report(path, f"{MISSING_FIELD} {key!r}")
        return INVALID if missing else valid

    def _struct_for_tag(self, value: dict[str, Any], shape: Shape, path: JsonPath) -> Any:
        """The struct that the object's tag names, or the shape's only struct if it has no tag."""
        first = next(iter(shape.structs.values()))
        field = first.info.tag_field
        if field is None:
            return first
        if field not in value:
            return self._report(path, f"{MISSING_FIELD} {field!r}")
        tag = str(value[field])
        if normalize_word(tag) in shape.structs:
            return shape.structs[normalize_word(tag)]
        tags = [str(struct.info.tag) for struct in shape.structs.values()]
        return self._report((*path, field), describe_bad_word(field, tag, tags))


_compile_pattern = cache(re.compile)


def _equals_default(value: Any, default: Any) -> bool:
    return bool(value == default) and isinstance(value, bool) == isinstance(default, bool)


def wraps_resources(value: dict[str, Any], shape: Shape) -> bool:
    """Whether a set of pools is written {"resources": {...}}. A pool of that name would hold numbers."""
    inner = value.get("resources")
    return (
        len(value) == 1
        and isinstance(inner, dict)
        and any(struct.info.cls is PoolValues for struct in shape.item.structs.values())
        and all(isinstance(pool, dict) for pool in inner.values())
    )


def describe_bad_word(what: str, word: str, known: list[str]) -> str:
    message = describe_unknown(what, word, known)
    return message if closest_match(word, known) else f"{message}; expected one of {', '.join(known)}"


def _describe_wrong_type(value: Any, shape: Shape) -> str:
    wanted = [
        JSON_TYPE_NAMES[kind]
        for kind in shape.types_by_json_type
        if kind is not int or float not in shape.types_by_json_type
    ]
    found = (
        JSON_TYPE_NAMES[type(value)]
        if isinstance(value, list | dict)
        else msgspec.json.encode(value).decode()
    )
    return f"expected {' or '.join(wanted)}, found {found[:60]}"
