"""The fields of verbs that hold an id, or a formula that gives one."""

import re
from collections.abc import Callable, Collection

from tiltyard_content.faults import closest_match
from tiltyard_content.schema.base import is_id
from tiltyard_engine.compiler.context import CompileContext
from tiltyard_engine.compiler.formula import types
from tiltyard_engine.compiler.formula.parsing import given_texts
from tiltyard_engine.compiler.formula.results import Result
from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.model.errors import UnknownId
from tiltyard_engine.model.rules import Formula

_OPERATOR = re.compile(r"""[.(\['"+]|\s(if|and|or)\s""")


def id_formula(context: CompileContext, kind: str, text: str | None) -> Formula | None:
    """Check the field. The result is None if it is empty or holds an id, which the caller uses as it is."""
    if text is None or not _is_formula(context, kind, text):
        context.refer(kind, text)
        return None
    for id in given_texts(text):
        context.refer(kind, id)
    context.compiler.rules.reads.id_formulas.setdefault(context.path[:2], set()).add((text.strip(), kind))
    return _compile(context, kind, text, lambda tx: tx.rules.names.get(kind, ()))


def side_formula(context: CompileContext, text: str | None) -> Formula | None:
    """Likewise. Any id declares a side, so here a variable's name alone is an id."""
    if text is None or (is_id(text) and not (_OPERATOR.search(text) and _reads_as_formula(context, text))):
        context.declare("side", [text] if text else [])
        return None
    context.declare("side", given_texts(text))
    return _compile(context, "side", text, _sides)


def _sides(tx: Transaction) -> set[str]:
    """A command may have brought participants on sides of its own."""
    return {*tx.rules.names.get("side", ()), *[tx.rows[actor].actor.side for actor in tx.actors]}


def _is_formula(context: CompileContext, kind: str, text: str) -> bool:
    if not (text in context.variables or _OPERATOR.search(text)):
        return False
    known = context.compiler.known_ids(kind)
    if text in known:
        return False
    # An id may hold a dot too. One that is misspelt gets its suggestion.
    return _reads_as_formula(context, text) or not closest_match(text, filter(_OPERATOR.search, known))


def _reads_as_formula(context: CompileContext, text: str) -> bool:
    return text.partition(".")[0] in context.variables or context.can_read(text)


def _compile(
    context: CompileContext, kind: str, text: str, ids_in: Callable[[Transaction], Collection[str]]
) -> Formula:
    def to_id(tx: Transaction, value: object) -> object:
        if type(value) is not str or value not in ids_in(tx):
            raise UnknownId(kind, value, ids_in(tx))
        return value

    return context.formula(text, Result(types.IS_TEXT, to_id))
