"""Checks what a trait adds to a play, when no card or ability takes it and so none compiles that."""

from copy import copy
from dataclasses import replace

from tiltyard_content.schema import entities as schema
from tiltyard_content.traits import with_traits
from tiltyard_engine.compiler.actions import Layer, compile_playable
from tiltyard_engine.compiler.context import CompileContext, Compiler
from tiltyard_engine.compiler.definitions import inside_definition
from tiltyard_engine.model.rules import Definition
from tiltyard_protocol.commands import PLAY_CARD


def check_untaken_traits(root: CompileContext) -> None:
    """Each is compiled for a blank card. What a real one may give, such as a value or a variable, passes."""
    compiler, rules = root.compiler, root.compiler.rules
    playable = [definition for key, definition in rules.definitions.items() if key in rules.actions]
    untaken = compiler.traits.keys() - {trait.trait_id for one in playable for trait in one.traits}
    # Nothing of a blank card may stay in the game's rules.
    scratch = replace(rules, observer=None)
    for name in "actions", "attempt_handlers", "blocks", "card_statuses", "own_events", "words":
        setattr(scratch, name, copy(getattr(rules, name)))
    trial = Compiler(scratch, compiler.max_formula_length)
    for id in sorted(untaken):
        trait, card = compiler.traits[id], schema.Card(id)
        blank = Definition(f"trait:{id}", "card", id, with_traits(card, [trait]))
        context = inside_definition(CompileContext(trial, compiler.trait_paths[id]), blank)
        context = replace(context, trait=id)
        compile_playable(blank, PLAY_CARD, [Layer(trait, context), Layer(card, context)])
    compiler.faults += [one for one in trial.faults if not one.message.startswith("unknown variable")]
    compiler.references += [one for one in trial.references if one[1] in compiler.ids_by_kind]
