"""Finds what each placeholder of a description, such as `{damage}`, stands for."""

from collections.abc import Callable, Iterator
from functools import partial

from tiltyard_content.faults import describe_unknown
from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.mechanics.stats import stat_of
from tiltyard_engine.model.errors import WRONG_TYPE, ContentFault
from tiltyard_engine.model.rows import Entity, Scope
from tiltyard_engine.model.rules import Definition, EffectAmount, Formula, NamedNumber, Rules
from tiltyard_engine.model.values import Number
from tiltyard_protocol.numbers import PLACEHOLDER


def link_descriptions(rules: Rules) -> None:
    for definition in rules.definitions.values():
        if names := PLACEHOLDER.findall(definition.description):
            offered = _offered_numbers(definition)
            definition.numbers = {name: offered[name] for name in names if name in offered}


def unknown_placeholders(rules: Rules) -> Iterator[str]:
    """These stay in the text as they are. Packs write symbols such as `{T}` too, so only words are named."""
    for definition in rules.definitions.values():
        for name in dict.fromkeys(PLACEHOLDER.findall(definition.description)):
            if name not in definition.numbers and len(name) > 2 and not name.isupper():
                unknown = describe_unknown("number", name, _offered_numbers(definition))
                yield f"the description of {definition.key} has an {unknown}"


def _offered_numbers(definition: Definition) -> dict[str, NamedNumber]:
    """By name. Each kind replaces those before it, and among effects the first has the name."""
    offered = {}
    if definition.kind == "status":
        offered["stacks"] = NamedNumber(None, _from_row(lambda row: row.stacks))
        offered["duration"] = NamedNumber(
            definition.status.duration, _from_row(lambda row: row.duration or 0)
        )
    for name, default in definition.attributes.items():
        if type(default) in (int, float):
            offered[name] = NamedNumber(default, _from_attribute(name, default))
    offered |= {name: NamedNumber(value) for name, value in definition.values.items()}
    for name, stat in definition.stats.items():
        offered[name] = NamedNumber(stat.constant, partial(_from_stat, name))
    for amount in reversed(definition.amounts):
        offered |= {name: _from_amount(definition, name, amount) for name in amount.names}
    for amount in reversed(definition.amounts):
        if (name := _value_named_by(amount)) in definition.values:
            offered[name] = _from_amount(definition, name, amount)
    for name, formula in definition.number_formulas.items():
        offered[name] = NamedNumber(offered[name].base if name in offered else None, formula)
    return offered


def _value_named_by(amount: EffectAmount) -> str:
    """The name, if the amount is just `values.name`."""
    source = str(amount.source).strip()
    return source.removeprefix("values.") if source.startswith("values.") else ""


def _from_amount(definition: Definition, name: str, amount: EffectAmount) -> NamedNumber:
    written = amount.source if isinstance(amount.source, int | float) else None
    base = (
        definition.values.get(_value_named_by(amount), definition.values.get(name))
        if written is None
        else written
    )
    # A rule's amount depends on an event that has not happened, so only what playing does is worked out.
    is_played = amount.label.startswith(f"{definition.key}.effects")
    return NamedNumber(base, amount=amount if is_played else None)


def _from_row(read: Callable[[Entity], Number]) -> Formula:
    return lambda tx, scope: read(tx.rows[scope["self"]])


def _from_stat(name: str, tx: Transaction, scope: Scope) -> Number:
    return stat_of(tx, scope["self"], name)


def _from_attribute(name: str, default: Number) -> Formula:
    def read(tx: Transaction, scope: Scope) -> object:
        value = tx.rows[scope["self"]].attributes.get(name, default)
        if type(value) not in (int, float):
            raise ContentFault(WRONG_TYPE)
        return value

    return read
