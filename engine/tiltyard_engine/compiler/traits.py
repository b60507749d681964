"""What a definition takes from its traits.

A trait's rules, influences, constraints, stats and gambit rows are compiled once, and shared. What it adds to
a play is compiled with each card or ability, since it reads that one's targets and parameters.
"""

from collections.abc import Iterator
from dataclasses import replace

from tiltyard_content.faults import Taker, describe_unknown
from tiltyard_content.schema import entities as schema
from tiltyard_engine.compiler.context import CompileContext
from tiltyard_engine.compiler.formula.parsing import value_named_by
from tiltyard_engine.model.rules import Definition, Rules
from tiltyard_engine.model.values import normalize_number


def inherit(definition: Definition, trait: Definition) -> None:
    definition.tags |= trait.tags
    definition.values |= trait.values
    definition.attributes |= trait.attributes
    definition.number_formulas |= trait.number_formulas
    definition.constraints += trait.constraints
    definition.gambit += trait.gambit
    definition.stats |= trait.stats
    definition.bears_on_stats |= trait.bears_on_stats
    definition.stat_reads |= trait.stat_reads
    for stat, on_stat in trait.stat_influences.items():
        definition.stat_influences.setdefault(stat, []).extend(on_stat)
    for name, values in trait.pool_values.items():
        definition.pool_values[name] = definition.pool_values.get(name, ()) + values
    for event, triggers in trait.triggers.items():
        definition.triggers.setdefault(event, []).extend(triggers)
    for channel, influences in trait.influences.items():
        definition.influences.setdefault(channel, []).extend(influences)
    definition.trait_amounts[trait.id] = list(trait.amounts)


def inside_trait(context: CompileContext, definition: Definition, trait: schema.Trait) -> CompileContext:
    """`context` is inside the definition. The result has its values, and the place of the trait."""
    return replace(
        context,
        path=context.compiler.trait_paths[trait.trait_id],
        label=f"{definition.key}/trait:{trait.trait_id}",
        amounts=definition.trait_amounts[trait.trait_id],
        taken_by=Taker(f"{definition.kind}:{definition.id}", context.path[:2]),
    )


def supply_values(context: CompileContext, definition: Definition, spec: schema.Holder) -> None:
    """Check that the definition has the values that its traits read. `spec` has its traits merged in."""
    for trait in definition.traits:
        here = inside_trait(context, definition, trait)
        for name, path in context.compiler.values_wanted[trait.trait_id].items():
            if name not in definition.values:
                replace(here, path=path).fault(describe_unknown("value", name, definition.values))
    for name, source in spec.stats.items():
        if (value := definition.values.get(value_named_by(source))) is not None:
            definition.stats[name] = replace(definition.stats[name], constant=normalize_number(value))


def ignored_values(rules: Rules) -> Iterator[str]:
    """Warnings of a value that a definition gives in vain, since a trait's rule reads its own."""
    for definition in rules.definitions.values():
        for trait in definition.traits:
            for name in sorted(rules.own_values_read.get(trait.trait_id, ())):
                if definition.values[name] != trait.values[name]:
                    yield (
                        f"{definition.key} changes the value {name!r}, but the rules, influences, constraints"
                        f" and gambit of the trait {trait.trait_id!r} read its own; write self.values.{name}"
                    )
