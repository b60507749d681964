"""Lists the schema's structs, and reads the descriptions of their fields.

Python drops the string under a field, so it is read from the source. Loading a pack never needs it.
"""

import ast
import inspect
import sys
from functools import cache
from itertools import pairwise

from msgspec import Struct, structs
from msgspec import inspect as types


def structs_in(kind: types.Type) -> list[types.StructType]:
    """The structs that a value of this type can be, or can hold as the items of a list or a dict."""
    match kind:
        case types.StructType():
            return [kind]
        case types.UnionType():
            return [struct for member in kind.types for struct in structs_in(member)]
        case types.VarTupleType(item_type=item) | types.DictType(value_type=item):
            return structs_in(item)
    return []


def reachable_structs(root: type[Struct]) -> dict[type[Struct], types.StructType]:
    """`root`, and every struct that it can hold at any depth."""
    found: dict[type[Struct], types.StructType] = {}
    waiting = structs_in(types.type_info(root))
    while waiting:
        struct = waiting.pop()
        if struct.cls not in found:
            found[struct.cls] = struct
            waiting += [held for field in struct.fields for held in structs_in(field.type)]
    return found


def describe_struct(struct: type[Struct]) -> str:
    return _one_line(struct.__doc__ or "")


def describe_fields(struct: type[Struct]) -> dict[str, str]:
    """By the field's name in JSON, inherited fields included. A field with no description has ""."""
    found: dict[str, str] = {}
    for base in reversed(struct.__mro__):
        if issubclass(base, Struct) and base is not Struct:
            found |= _read_module(base.__module__)[base.__name__]
    return {field.encode_name: found.get(field.name, "") for field in structs.fields(struct)}


@cache
def _read_module(name: str) -> dict[str, dict[str, str]]:
    module = ast.parse(inspect.getsource(sys.modules[name]))
    return {node.name: _read_class(node) for node in module.body if isinstance(node, ast.ClassDef)}


def _read_class(node: ast.ClassDef) -> dict[str, str]:
    found = {}
    for statements in pairwise(node.body):
        match statements:
            case ast.AnnAssign(target=ast.Name(id=field)), ast.Expr(value=ast.Constant(value=str(text))):
                found[field] = _one_line(text)
    return found


def _one_line(text: str) -> str:
    return " ".join(text.split())
