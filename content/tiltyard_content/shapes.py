"""The schema's types as lookup tables, which the validator walks beside a JSON value."""

from functools import cache
from typing import Any, NamedTuple

import msgspec
from msgspec import inspect

JSON_TYPE_NAMES = {
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    str: "text",
    list: "a list",
    dict: "an object",
    type(None): "null",
}
_JSON_TYPES: dict[type[inspect.Type], tuple[type, ...]] = {
    inspect.AnyType: tuple(JSON_TYPE_NAMES),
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
    """A type of the schema. If it is a union, a value's JSON type selects the member."""

    def __init__(self) -> None:
        self.types_by_json_type: dict[type, Any] = {}
        # These two are keyed by `normalize_word` of the literal or of the struct's tag.
        self.literals: dict[str, str] = {}
        self.structs: dict[str, StructShape] = {}
        # The shapes of a dict's keys, and of a dict's or a list's items.
        self.key: Shape = self
        self.item: Shape = self


class StructShape(NamedTuple):
    info: inspect.StructType
    fields: dict[str, Shape]
    required: list[str]
    defaults: dict[str, Any]


@cache
def shape_of(annotation: Any) -> Shape:
    return build_shape(inspect.type_info(annotation))


_struct_shapes: dict[type, StructShape] = {}


def build_shape(info: inspect.Type) -> Shape:
    shape = Shape()
    for member in info.types if isinstance(info, inspect.UnionType) else (info,):
        if isinstance(member, inspect.Metadata):
            member = member.type
        shape.types_by_json_type.update(dict.fromkeys(_JSON_TYPES[type(member)], member))
        if isinstance(member, inspect.LiteralType):
            shape.literals = {normalize_word(str(word)): str(word) for word in member.values}
        elif isinstance(member, inspect.StructType):
            shape.structs[normalize_word(str(member.tag))] = _struct_shape(member)
        elif isinstance(member, inspect.DictType):
            shape.key, shape.item = build_shape(member.key_type), build_shape(member.value_type)
        elif isinstance(member, inspect.ListType | inspect.VarTupleType):
            shape.item = build_shape(member.item_type)
    return shape


def _struct_shape(info: inspect.StructType) -> StructShape:
    if info.cls not in _struct_shapes:
        # Registered before its fields are read, since effects hold effects.
        struct = _struct_shapes[info.cls] = StructShape(info, {}, [], {})
        for field in info.fields:
            struct.fields[field.encode_name] = build_shape(field.type)
            if field.required:
                struct.required.append(field.encode_name)
            elif field.default is not msgspec.NODEFAULT:
                struct.defaults[field.encode_name] = field.default
    return _struct_shapes[info.cls]


def normalize_word(word: str) -> str:
    """START_TURN, StartTurn and start-turn are one word."""
    return word.lower().replace("_", "").replace("-", "")
