"""Checks a formula and writes it as a Python expression. Only what is listed here gets through, and
nothing of the author's text is copied but as a quoted constant or a prefixed local name."""

import ast
import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from tiltyard_content.faults import unknown
from tiltyard_engine.formula import vocabulary as words
from tiltyard_engine.numbers import LARGEST, Number

LONGEST_FORMULA = 2000
_LONGEST_TRANSLATION = 100_000

# Ids may be keywords or hold hyphens, which Python would misread. Only a resource's id is always
# followed by a dot, so only there can a hyphen not be a minus.
_KEYED = re.compile(
    r"""('[^']*'|"[^"]*")|\b(resources)\.([^\s.()\[\],'"]+)(?=\.)"""
    r"|\b(attributes|zones|statuses|values|tables|options|paid)\.(\w+)"
)
_OPERATORS: dict[type, str] = {
    ast.Add: "({0} + {1})",
    ast.Sub: "({0} - {1})",
    # Doubles, so that whole numbers do not grow without bound and lists are not repeated.
    ast.Mult: "(1.0 * {0} * {1})",
    ast.Div: "({0} / {1})",
    ast.Mod: "(1.0 * {0} % {1})",
    ast.USub: "(-{0})",
    ast.UAdd: "(+{0})",
    ast.Not: "(not {0})",
}
_COMPARISONS: dict[type, str] = {
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.In: "in",
    ast.NotIn: "not in",
}


class BadFormula(Exception):
    pass


@dataclass(frozen=True)
class Context:
    """What a formula can read where it stands."""

    # Notes a name that must exist in the pack, with what it names.
    refer: Callable[[str, str], None]
    # The Python name and the parameter count of a pack's own formula, or None.
    named_formula: Callable[[str], tuple[str, int] | None]
    variables: frozenset[str] = frozenset()
    values: Mapping[str, Number] = field(default_factory=dict)
    events: tuple[str, ...] = ()
    # The resource that `current`, `minimum`, `maximum` and `percent` stand for.
    pool: str | None = None
    locals: frozenset[str] = frozenset()
    formula_names: frozenset[str] = frozenset()


def translate(formula: str, context: Context) -> str:
    source = _KEYED.sub(lambda m: m[1] or f"{m[2] or m[4]}[{m[3] or m[5]!r}]", " ".join(formula.splitlines()))
    try:
        return _translate(ast.parse(source.strip(), mode="eval").body, context)
    except (SyntaxError, ValueError) as error:
        hint = (
            "; write and, or, not, and `a if test else b`" if re.search(r"&&|\|\||\?|!(?!=)", source) else ""
        )
        raise BadFormula(f"cannot read {formula!r}: {error.args[0]}{hint}") from None
    except (RecursionError, MemoryError):
        raise BadFormula("the formula is nested too deeply") from None


def _translate(node: ast.expr, context: Context) -> str:
    python = _expression(node, context)
    if len(python) > _LONGEST_TRANSLATION:
        raise BadFormula("the formula is nested too deeply")
    return python


def _expression(node: ast.expr, context: Context) -> str:
    def each(*nodes: ast.expr) -> list[str]:
        return [_translate(child, context) for child in nodes]

    match node:
        case ast.Constant(value=bool() | int() | float() | str() as value):
            return constant(value)
        case ast.Name(id=name):
            return _name(name, context)
        case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
            return _OPERATORS[type(op)].format(*each(left, right))
        case ast.UnaryOp(op, operand) if type(op) in _OPERATORS:
            return _OPERATORS[type(op)].format(*each(operand))
        case ast.BoolOp(op, operands):
            return "(" + (" and " if isinstance(op, ast.And) else " or ").join(each(*operands)) + ")"
        case ast.Compare(left, ops, rights) if all(type(op) in _COMPARISONS for op in ops):
            _check_compared_ids(node, context)
            rest = zip(ops, each(*rights), strict=True)
            return f"({each(left)[0]} {' '.join(f'{_COMPARISONS[type(op)]} {right}' for op, right in rest)})"
        case ast.IfExp(test, body, orelse):
            return "({} if {} else {})".format(*each(body, test, orelse))
        case ast.List(items) | ast.Tuple(items):
            return f"[{', '.join(each(*items))}]"
        case ast.ListComp() | ast.GeneratorExp():
            return _comprehension(node, context, keyed=False)
        case ast.Call(ast.Name(id=name), arguments, []):
            return _call(name, arguments, context)
        case ast.Attribute(base, name):
            return _attribute(base, name, context)
        case ast.Subscript(base, ast.Slice(lower, upper, None)):
            start, stop = (f"int({each(bound)[0]})" if bound else "" for bound in (lower, upper))
            return f"{each(base)[0]}[{start}:{stop}]"
        case ast.Subscript(base, key):
            return _subscript(base, key, context)
    raise BadFormula(f"{ast.unparse(node)!r} is not part of the formula language")


def constant(value: bool | Number | str) -> str:
    if isinstance(value, str | bool):
        if isinstance(value, str) and value.startswith(("#", "$")):
            raise BadFormula(f"a text may not start with {value[0]!r}")
        return repr(value)
    if abs(value) > 1e308 or math.isnan(value):
        raise BadFormula("the number is not finite")
    return repr(value if abs(value) <= LARGEST else float(value))


def _name(name: str, context: Context) -> str:
    if name in context.locals:
        return f"v_{name}"
    if name in context.variables:
        return f"s[{name!r}]"
    if context.pool and name in words.POOL_FIELDS:
        return _pool_field("s['source']", repr(context.pool), name)
    if name in words.NAMES:
        return words.NAMES[name]
    raise BadFormula(unknown("variable", name, [*context.locals, *context.variables, *words.NAMES]))


def _pool_field(entity: str, resource: str, name: str) -> str:
    if name not in words.POOL_FIELDS:
        raise BadFormula(unknown("field of a resource", name, words.POOL_FIELDS))
    return words.POOL_FIELDS[name].format(f"g.rows[{entity}].resources.get({resource}, NO_POOL)")


def _key(kind: str, key: ast.expr, context: Context) -> str:
    if isinstance(key, ast.Constant) and isinstance(key.value, str):
        context.refer(kind, key.value)
    return _translate(key, context)


def _attribute(base: ast.expr, name: str, context: Context) -> str:
    match base:
        case ast.Subscript(ast.Attribute(entity, "resources"), key):
            return _pool_field(_translate(entity, context), _key("resource", key, context), name)
        case ast.Subscript(ast.Name("resources"), key):
            return _pool_field("s['source']", _key("resource", key, context), name)
        case ast.Attribute(_, "resources") | ast.Name("resources"):
            raise BadFormula(f"resources.{name} must be followed by a field: {', '.join(words.POOL_FIELDS)}")
        case ast.Name("event") if context.events:
            for event in context.events:
                context.refer(f"field of {event}", name)
            return f"s['event'][{name!r}]"
        case ast.Name("statistics"):
            return _subscript(base, ast.Constant(name), context)
    if _is_in_table(base):
        return f"{_translate(base, context)}[{name!r}]"
    if name in words.PROPERTIES:
        return words.PROPERTIES[name].format(_translate(base, context))
    if name == "resources" or name in words.KEYED_PROPERTIES:
        raise BadFormula(
            f"{name} must be followed by an id" + (" and a field" if name == "resources" else "")
        )
    raise BadFormula(unknown("property", name, [*words.PROPERTIES, *words.KEYED_PROPERTIES, "resources"]))


def _is_in_table(node: ast.expr) -> bool:
    while isinstance(node, ast.Subscript | ast.Attribute):
        node = node.value
    return isinstance(node, ast.Name) and node.id == "tables"


def _subscript(base: ast.expr, key: ast.expr, context: Context) -> str:
    match base, key:
        case ast.Name("values"), ast.Constant(str(name)):
            if name not in context.values:
                raise BadFormula(unknown("value", name, context.values))
            return constant(context.values[name])
        case ast.Name("paid"), _ if "paid" in context.variables:
            return f"s['paid'].get({_key('resource', key, context)}, 0)"
        case ast.Name(name), _ if name in words.KEYED_NAMES:
            kind, python = words.KEYED_NAMES[name]
            return python.format(_key(kind, key, context))
        case ast.Attribute(entity, name), _ if name in words.KEYED_PROPERTIES and not _is_in_table(base):
            kind, python = words.KEYED_PROPERTIES[name]
            return python.format(_translate(entity, context), _key(kind, key, context))
    return f"at({_translate(base, context)}, {_translate(key, context)})"


def _check_compared_ids(node: ast.Compare, context: Context) -> None:
    """A misspelt tag or id would otherwise just never match."""
    sides = node.left, node.comparators[0]
    for read, texts in (sides, sides[::-1]):
        match read:
            case ast.Name(word) if word in words.NAMES and word not in context.locals:
                kind = words.KINDS_OF_ID.get(word)
            case ast.Attribute(base, word) if not _is_in_table(base):
                kind = words.KINDS_OF_ID.get(word)
            case _:
                kind = None
        for text in _texts(texts) if kind else ():
            context.refer(str(kind), text)


def listed_texts(formula: str) -> list[str]:
    """The texts of a formula that is a text or a list of them."""
    try:
        return _texts(ast.parse(formula.strip(), mode="eval").body)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return []


def _texts(node: ast.expr) -> list[str]:
    items = node.elts if isinstance(node, ast.List | ast.Tuple) else [node]
    return [i.value for i in items if isinstance(i, ast.Constant) and isinstance(i.value, str) and i.value]


def _call(name: str, arguments: list[ast.expr], context: Context) -> str:
    if name in words.RANKINGS:
        if len(arguments) != 1 or not isinstance(arguments[0], ast.GeneratorExp):
            raise BadFormula(f"{name} takes `key for item in items`")
        return words.RANKINGS[name].format(_comprehension(arguments[0], context, keyed=True))
    if name in words.FUNCTIONS:
        least, most, python = words.FUNCTIONS[name]
    elif named := context.named_formula(name):
        least = most = named[1]
        python = named[0] + "(g, s, {all})"
    else:
        raise BadFormula(
            unknown("function", name, [*words.FUNCTIONS, *words.RANKINGS, *context.formula_names])
        )
    if not least <= len(arguments) <= most:
        wanted = least if least == most else f"{least} or more" if most == 99 else f"{least} or {most}"
        raise BadFormula(f"{name} takes {wanted} arguments, not {len(arguments)}")
    if name == "definitions":
        translated = [
            _key("tag" if index else "kind", argument, context) for index, argument in enumerate(arguments)
        ]
    else:
        translated = [_translate(argument, context) for argument in arguments]
    return python.format(*translated, all=", ".join(translated))


def _comprehension(node: ast.ListComp | ast.GeneratorExp, context: Context, keyed: bool) -> str:
    clauses: list[Any] = []
    for clause in node.generators:
        if not isinstance(clause.target, ast.Name) or clause.is_async:
            raise BadFormula("`for` takes one name")
        item = f"v_{clause.target.id}"
        clauses.append(f"for {item} in loop(g, {_translate(clause.iter, context)})")
        context = replace(context, locals=context.locals | {clause.target.id})
        clauses += [f"if {_translate(test, context)}" for test in clause.ifs]
    element = _translate(node.elt, context)
    return f"[{f'({element}, {item})' if keyed else element} {' '.join(clauses)}]"
