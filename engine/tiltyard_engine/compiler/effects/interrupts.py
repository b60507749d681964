"""The verbs of a rule with `before`."""

from collections.abc import Callable

from tiltyard_content.schema import effects as schema
from tiltyard_content.schema.base import Formula as Source
from tiltyard_engine.compiler.context import CompileContext
from tiltyard_engine.compiler.effects.compilation import VerbAction, verb
from tiltyard_engine.compiler.formula import results
from tiltyard_engine.compiler.ids import id_formula
from tiltyard_engine.kernel import attempts
from tiltyard_engine.kernel.queries import present_entities
from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.model.errors import ContentFault
from tiltyard_engine.model.rows import Scope
from tiltyard_engine.model.rules import OPEN_ZONE, before_key
from tiltyard_engine.model.values import normalize_number

# Gives a field's new value, or None to leave it as it is.
_Amendment = Callable[[Transaction, Scope], object]


@verb(schema.Cancel, targets=results.ITEMS)
def _cancel(context: CompileContext, spec: schema.Cancel) -> VerbAction:
    _early_events(context, "CANCEL")
    return lambda tx, scope: attempts.cancel(tx)


@verb(schema.Amend, targets=results.ITEMS)
def _amend(context: CompileContext, spec: schema.Amend) -> VerbAction:
    events, amendments = _early_events(context, "AMEND"), {}
    for name, source in spec.values.items():
        here = context.at("values", name)
        if lacking := [event for event in events if name not in attempts.AMENDABLE.get(event, (name,))]:
            fields = ", ".join(attempts.AMENDABLE[lacking[0]]) or "nothing"
            here.fault(f"AMEND can change {fields} of {lacking[0]}; not {name!r}")
        else:
            amendments[name] = _amendment(here, name, source)

    def act(tx: Transaction, scope: Scope) -> None:
        values = {name: amendment(tx, scope) for name, amendment in amendments.items()}
        attempts.amend(tx, {name: value for name, value in values.items() if value is not None})

    return act


def _early_events(context: CompileContext, verb: str) -> list[str]:
    prefix = before_key("")
    events = [event.removeprefix(prefix) for event in context.events if event.startswith(prefix)]
    if not events:
        context.fault(f"{verb} works only in a rule with `before`")
    return events


def _amendment(context: CompileContext, name: str, source: Source) -> _Amendment:
    if name == "zoneId":
        return _zone(context, str(source))
    if name in ("target", "targets"):
        select = context.formula(source, results.ENTITIES)
        if name == "targets":
            return select
        return lambda tx, scope: next(iter(present_entities(tx, select(tx, scope))), None)
    number = context.formula(source, results.NUMBER if name == "amount" else results.COUNT)
    return lambda tx, scope: normalize_number(number(tx, scope))


def _zone(context: CompileContext, text: str) -> _Amendment:
    formula = id_formula(context, OPEN_ZONE, text)

    def zone(tx: Transaction, scope: Scope) -> object:
        if (id := formula(tx, scope) if formula else text) not in tx.mode.zones:
            raise ContentFault("a use of a zone that this mode lacks")
        return id

    return zone
