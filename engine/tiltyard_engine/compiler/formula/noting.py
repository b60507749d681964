"""Translates a formula so that it tells the rules' observer each value that it reads."""

import ast

from tiltyard_engine.compiler.formula.parsing import quoted
from tiltyard_engine.compiler.formula.translation import Declarations, Expression, FormulaContext, Translator

_READS = ast.Name | ast.Attribute | ast.Subscript


class NotingTranslator(Translator):
    """Of `target.resources.health.current` it notes only the whole, and inside a loop nothing."""

    def __init__(self, declarations: Declarations) -> None:
        super().__init__(declarations)
        self._parts_of_reads: set[ast.expr] = set()

    def _expression(self, node: ast.expr, context: FormulaContext) -> Expression:
        part = node
        while isinstance(part, ast.Attribute | ast.Subscript) and isinstance(part.value, _READS):
            part = part.value
            self._parts_of_reads.add(part)
        expression = super()._expression(node, context)
        if context.locals or node in self._parts_of_reads or not isinstance(node, _READS | ast.Call):
            return expression
        return expression._replace(
            python=f"tx.rules.observer.note_read({quoted(node)!r}, {expression.python})"
        )
