"""Finds what each placeholder of a description, such as `{damage}`, stands for."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain
from typing import NoReturn

from tiltyard_content.faults import describe_unknown
from tiltyard_content.schema.entities import Trait
from tiltyard_engine.compiler.formula.parsing import value_named_by
from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.mechanics.calculation import run_buckets
from tiltyard_engine.mechanics.stats import stat_of
from tiltyard_engine.model.budget import MAX_WORK
from tiltyard_engine.model.errors import NOT_THERE, WRONG_TYPE, ContentFault
from tiltyard_engine.model.rows import Entity, Scope
from tiltyard_engine.model.rules import Definition, EffectAmount, Formula, Keyword, NamedNumber, Rules
from tiltyard_engine.model.values import Number, normalize_number
from tiltyard_protocol.numbers import PLACEHOLDER, fill_template


class _NoGame(Transaction):
    """Has the rules and a budget, and nothing else. So only a formula of constants can run in it."""

    def __init__(self, rules: Rules) -> None:
        self.rules, self.work_left = rules, MAX_WORK

    def __getattr__(self, name: str) -> NoReturn:
        raise ContentFault(NOT_THERE)


def link_descriptions(rules: Rules) -> None:
    no_game = _NoGame(rules)
    for definition in _described(rules):
        # An observer would take these runs for a game's.
        for name, formula in () if rules.observer else definition.number_formulas.items():
            with suppress(ContentFault):
                definition.constant_numbers[name] = normalize_number(formula(no_game, {}))
        if names := PLACEHOLDER.findall(definition.description):
            offered = _offered_numbers(definition)
            definition.numbers = {name: offered[name] for name in names if name in offered}
        definition.keywords = tuple(
            _link_keyword(definition, trait)
            for trait in definition.traits
            if trait.display_name and trait.description
        )


def _described(rules: Rules) -> list[Definition]:
    """A trait's texts have the numbers of each definition that takes it."""
    return [definition for definition in rules.definitions.values() if definition.kind != "trait"]


def _link_keyword(definition: Definition, trait: Trait) -> Keyword:
    """Its numbers get names of their own, since its `{damage}` may not be the definition's."""

    def rename(name: str) -> str | None:
        if number := _offered_numbers(definition, trait.trait_id).get(name):
            definition.numbers[f"{trait.trait_id}:{name}"] = number
        return f"{{{trait.trait_id}:{name}}}" if number else None

    return Keyword(trait, fill_template(trait.display_name, rename), fill_template(trait.description, rename))


def unknown_placeholders(rules: Rules) -> Iterator[str]:
    """These stay in the text as they are. Packs write symbols such as `{T}` too, so only words are named."""
    for definition in _described(rules):
        texts = {f"the description of {definition.key}": definition.description}
        for one in definition.keywords:
            texts[f"the trait {one.trait.trait_id!r} of {definition.key}"] = one.name + one.reminder
        for place, text in texts.items():
            for name in dict.fromkeys(PLACEHOLDER.findall(text)):
                if name not in definition.numbers and len(name) > 2 and not name.isupper():
                    yield f"{place} has an {describe_unknown('number', name, _offered_numbers(definition))}"


def shadowed_values(rules: Rules) -> Iterator[str]:
    """Warnings of a placeholder that has a value's name, but shows another number, which is an effect's."""
    for definition in _described(rules):
        for placeholder, number in definition.numbers.items():
            trait_id, _, name = placeholder.rpartition(":")
            # A keyword's text means its own effect, unless its trait has that value.
            values = rules.definitions[f"trait:{trait_id}"].values if trait_id else definition.values
            amounts = chain(definition.amounts, *definition.trait_amounts.values())
            if name not in values or name in definition.number_formulas:
                continue
            if number.base != definition.values[name] and any(name in one.names for one in amounts):
                yield (
                    f"{definition.key} has the value {name!r} of {definition.values[name]}, but {{{name}}}"
                    f" shows an effect's amount of {number.base}; rename the value, or use it in that effect"
                )


def _offered_numbers(definition: Definition, trait_id: str = "") -> dict[str, NamedNumber]:
    """By name. Each kind replaces those before it. Among effects the first has the name, in this order: those
    of the trait whose text it is, the definition's own, and those of its traits."""
    by_trait = definition.trait_amounts
    amounts = [*by_trait.get(trait_id, ()), *definition.amounts, *chain(*by_trait.values())]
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
    for amount in reversed(amounts):
        offered |= {name: _from_amount(definition, name, amount) for name in amount.names}
    for amount in reversed(amounts):
        if (name := value_named_by(amount.source)) in definition.values:
            offered[name] = _from_amount(definition, name, amount)
    for name, formula in definition.number_formulas.items():
        offered[name] = NamedNumber(offered[name].base if name in offered else None, formula)
    return offered | {name: NamedNumber(value) for name, value in definition.constant_numbers.items()}


def _from_amount(definition: Definition, name: str, amount: EffectAmount) -> NamedNumber:
    written = amount.source if isinstance(amount.source, int | float) else None
    base = (
        definition.values.get(value_named_by(amount.source), definition.values.get(name))
        if written is None
        else written
    )
    if base is not None and amount.pipeline and base % 1:
        # Rounding is no influence, so it must not show as a change.
        base = run_buckets(amount.pipeline, base, {})
    # A rule's amount depends on an event that has not happened, so only what playing does is worked out.
    is_played = amount.label.startswith((f"{definition.key}.effects", f"{definition.key}/"))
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
