"""Runs a translated formula: it pays for it, checks its result and names it if it fails."""

from traceback import walk_tb

from tiltyard_engine.compiler.formula import operations
from tiltyard_engine.compiler.formula.results import Result
from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.model.errors import NOT_FINITE, NOT_THERE, WRONG_TYPE, ContentFault, OverBudget
from tiltyard_engine.model.rows import Scope
from tiltyard_engine.model.rules import Formula

FORMULA_FILE = "<formula>"
_CAUSES: dict[type[Exception], str] = {
    ZeroDivisionError: "a division by zero",
    OverflowError: NOT_FINITE,
    KeyError: NOT_THERE,
    IndexError: NOT_THERE,
    TypeError: WRONG_TYPE,
    ValueError: WRONG_TYPE,
    AttributeError: WRONG_TYPE,
}
_VALUE_ERRORS = tuple(_CAUSES)


def to_function(parameters: str, python: str, namespace: dict[str, object]) -> Formula:
    function: Formula = eval(compile(f"lambda {parameters}: {python}", FORMULA_FILE, "eval"), namespace)
    return function


def with_checks(expression: Formula, work: int, result: Result, label: str) -> Formula:
    convert = result.convert

    def run(tx: Transaction, scope: Scope) -> object:
        try:
            tx.work_left -= work
            if tx.work_left < 0:
                raise OverBudget
            return convert(tx, expression(tx, scope))
        except ContentFault as fault:
            fault.place = label, scope.get("self")
            raise
        except _VALUE_ERRORS as error:
            if not _was_raised_by_formula(error):
                raise
            # Python's own message is left out, since it may quote a hidden value.
            found = ContentFault(_CAUSES.get(type(error), WRONG_TYPE))
            found.place = label, scope.get("self")
            raise found from error

    return run


def _was_raised_by_formula(error: Exception) -> bool:
    """An error in a function of the engine that the formula called is the engine's own."""
    *_, (frame, _) = walk_tb(error.__traceback__)
    return frame.f_code.co_filename == FORMULA_FILE or frame.f_globals is vars(operations)
