"""Reads a formula's text into a syntax tree."""

import ast
import re

MAX_FORMULA_LENGTH = 2000
TOO_DEEP = "the formula is nested too deeply"

# Ids may be keywords or hold hyphens, which Python would misread. Only a resource's id is always
# followed by a dot, so only there can a hyphen not be a minus.
_KEYED = re.compile(
    r"""('[^']*'|"[^"]*")|\b(resources)\.([^\s.()\[\],'"]+)(?=\.)"""
    r"|\b(attributes|zones|statuses|stats|values|tables|options|paid)\.(\w+)"
)


class BadFormula(Exception):
    pass


def parse(formula: str) -> ast.expr:
    source = _KEYED.sub(lambda m: m[1] or f"{m[2] or m[4]}[{m[3] or m[5]!r}]", " ".join(formula.splitlines()))
    try:
        return ast.parse(source.strip(), mode="eval").body
    except (SyntaxError, ValueError) as error:
        is_like_c = re.search(r"&&|\|\||\?|!(?!=)", source)
        hint = "; write and, or, not, and `a if test else b`" if is_like_c else ""
        raise BadFormula(f"cannot read {formula!r}: {error.args[0]}{hint}") from None
    except (RecursionError, MemoryError):
        raise BadFormula(TOO_DEEP) from None


def quoted(node: ast.expr) -> str:
    """A part of a formula, for a message."""
    text = re.sub(r"\['(\w+)'\]", r".\1", ast.unparse(node))
    return f"`{text if len(text) <= 60 else text[:57] + '...'}`"


def listed_texts(formula: str) -> list[str]:
    """The texts of a formula that is a text or a list of them."""
    try:
        return texts_in(parse(formula))
    except BadFormula:
        return []


def texts_in(node: ast.expr) -> list[str]:
    items = node.elts if isinstance(node, ast.List | ast.Tuple) else [node]
    return [i.value for i in items if isinstance(i, ast.Constant) and isinstance(i.value, str) and i.value]


def given_texts(formula: str) -> list[str]:
    """The constant texts that a formula may give, as in `'a' if test else 'b'`."""
    try:
        waiting, texts = [parse(formula)], []
    except BadFormula:
        return []
    while waiting:
        match waiting.pop():
            case ast.IfExp(_, body, orelse):
                waiting += [orelse, body]
            case ast.BoolOp(ast.Or(), options):
                waiting += reversed(options)
            case ast.Constant() as node:
                texts += texts_in(node)
    return texts


def value_named_by(formula: object) -> str:
    """The name, if the formula is just `values.name`."""
    source = str(formula).strip()
    return source.removeprefix("values.") if source.startswith("values.") else ""


def only_lists_zones(node: ast.expr) -> bool:
    """Whether it gives the cards of a zone, or of several, and reads none of them."""
    match node:
        case ast.BinOp(left, ast.Add(), right):
            return only_lists_zones(left) and only_lists_zones(right)
        case ast.Subscript(ast.Attribute(_, "zones"), _):
            return True
    return False
