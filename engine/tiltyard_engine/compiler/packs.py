"""Compiles a whole pack, and finds all its faults at once."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from msgspec import structs

from tiltyard_content.faults import InvalidPack
from tiltyard_content.schema import Pack, entities, id_of
from tiltyard_engine.battle.outcome import STATISTICS
from tiltyard_engine.compiler import actions, campaigns, definitions, loadouts, modes, numeric
from tiltyard_engine.compiler.actions import add_unnamed_costs, note_prices_by_target
from tiltyard_engine.compiler.context import CompileContext, Compiler
from tiltyard_engine.compiler.descriptions import link_descriptions
from tiltyard_engine.compiler.effects import compile_effects
from tiltyard_engine.compiler.effects.control import macro_label
from tiltyard_engine.compiler.effects.numeric import EFFECT_TAGS
from tiltyard_engine.compiler.formula import types, vocabulary
from tiltyard_engine.compiler.formula.library import FormulaLibrary
from tiltyard_engine.compiler.formula.parsing import MAX_FORMULA_LENGTH
from tiltyard_engine.compiler.stats import order_stats
from tiltyard_engine.compiler.untaken_traits import check_untaken_traits
from tiltyard_engine.kernel.attempts import AMENDABLE, EARLY_FIELDS, ENGINE_HANDLERS
from tiltyard_engine.kernel.events import EVENTS
from tiltyard_engine.kernel.transaction import ENGINE_BLOCKS
from tiltyard_engine.model.observer import Observer
from tiltyard_engine.model.rules import Rules, before_key
from tiltyard_engine.play.commands import COMMANDS
from tiltyard_engine.play.gambits import OWN_GAMBIT
from tiltyard_protocol.commands import (
    CLAIM_VICTORY,
    END_PHASE,
    END_RUN,
    END_TURN,
    EXECUTE_ACTION,
    PASS_PRIORITY,
    PLAY_CARD,
    REPLACE_WITH_AI,
    SANDBOX_ADD_CARD,
    SANDBOX_SET_RESOURCE,
    SET_LOADOUT,
)

# These commands came after packs could already have actions of their names, and those packs must load.
_NEWER_THAN_PACKS = {
    CLAIM_VICTORY,
    REPLACE_WITH_AI,
    SET_LOADOUT,
    END_RUN,
    SANDBOX_ADD_CARD,
    SANDBOX_SET_RESOURCE,
}


def _formula(context: CompileContext, spec: entities.NamedFormula) -> None:
    if not spec.formula_id.isidentifier() or spec.formula_id in vocabulary.FUNCTIONS | vocabulary.RANKINGS:
        context.at("formulaId").fault(f"{spec.formula_id!r} is a built-in function, or not one word")
    context.at("parameters").check_unique("parameter", spec.parameters)
    for parameter in spec.parameters:
        context.at("parameters").check_variable(parameter)
    library, context = context.compiler.formulas, context.at("formula")
    context.check_length(spec.formula)
    translation, named = library.define(spec.formula_id), library.named[spec.formula_id]
    context.report(named.references, translation)
    if fault := named.fault or library.exceeded_limit(spec.formula_id):
        context.fault(fault)


def _macro(context: CompileContext, spec: entities.Macro) -> None:
    for index, parameter in enumerate(spec.parameters):
        context.at("parameters", index).check_variable(parameter)
    context = replace(context, label=macro_label(spec.macro_id)).with_variables(
        {"target": types.ENTITY} | dict.fromkeys(spec.parameters, types.ANY)
    )
    context.block(compile_effects(context.at("effects"), spec.effects))


def _gambit(context: CompileContext, spec: entities.Gambit) -> None:
    if spec.policy_id == OWN_GAMBIT:
        context.at("policyId").fault(f"{OWN_GAMBIT!r} stands for an actor's own rows; choose another id")
    context.compiler.rules.gambits[spec.policy_id] = definitions.compile_gambit(context.at("rows"), spec.rows)


def _action(context: CompileContext, spec: entities.Action) -> None:
    if spec.action_id in COMMANDS.keys() - _NEWER_THAN_PACKS:
        context.at("actionId").fault(f"{spec.action_id!r} is a command of the engine; choose another id")
    context.declare("action", [spec.action_id])
    actions.compile_action(context, spec)


# Each list of a pack, with what its ids name. A kind needs those before it to be compiled.
_KINDS: list[tuple[str, str, Callable[[CompileContext, Any], object]]] = [
    ("resources", "resource", numeric.compile_resource),
    ("tables", "table", lambda context, spec: None),
    ("formulas", "formula", _formula),
    ("macros", "macro", _macro),
    ("traits", "trait", definitions.compile_trait),
    ("cards", "card", definitions.compile_card),
    ("abilities", "ability", definitions.compile_ability),
    ("statuses", "status", definitions.compile_status),
    ("relics", "relic", lambda context, spec: definitions.define(context, "relic", spec.relic_id, spec)),
    ("entities", "actor", definitions.compile_actor),
    ("actions", "action type", _action),
    ("gambits", "gambit", _gambit),
    ("modes", "mode", modes.compile_mode),
    ("encounters", "encounter", modes.compile_encounter),
    ("loadouts", "preset", loadouts.compile_preset),
    ("rewards", "reward", campaigns.compile_reward),
    ("rewardPools", "reward pool", campaigns.compile_pool),
    ("maps", "map", campaigns.compile_map),
]


def check_pack(pack: Pack, max_formula_length: int = MAX_FORMULA_LENGTH) -> Rules:
    """Compile a pack that is about to be published. Raises `InvalidPack` with every fault."""
    rules = compile_pack(pack, max_formula_length)
    if faults := rules.type_faults or loadouts.preset_faults(rules):
        raise InvalidPack(faults)
    return rules


def compile_pack(
    pack: Pack, max_formula_length: int = MAX_FORMULA_LENGTH, observer: Observer | None = None
) -> Rules:
    """Compile a stored revision. Like `check_pack`, but wrong types alone do not fail: the revision may be
    older than the type check, and its games must go on."""
    resources = {resource.resource_id: resource for resource in pack.resources}
    rules = Rules(
        pack,
        FormulaLibrary(pack),
        resources,
        blocks=dict(ENGINE_BLOCKS),
        attempt_handlers=dict(ENGINE_HANDLERS),
        observer=observer,
    )
    compiler = Compiler(rules, max_formula_length)
    root = CompileContext(compiler, (), "")
    _declare_builtin_names(root)
    numeric.compile_pipelines(root)
    lists = dict(zip(pack.__struct_encode_fields__, structs.astuple(pack), strict=True))
    for name, kind, compile_one in _KINDS:
        root.at(name).check_unique(f"{kind} id", map(id_of, lists[name]))
        root.declare(kind, map(id_of, lists[name]))
        for index, spec in enumerate(lists[name]):
            compile_one(replace(root.at(name, index), label=f"{kind}:{id_of(spec)}"), spec)
    order_stats(root)
    check_untaken_traits(root)
    rules.type_faults = compiler.with_takers(dict.fromkeys(compiler.type_faults))
    if faults := compiler.with_takers(compiler.all_faults()):
        raise InvalidPack(faults + rules.type_faults)
    add_unnamed_costs(rules)
    note_prices_by_target(rules)
    link_descriptions(rules)
    rules.names = dict(compiler.names)
    rules.reads.references |= {(kind, name) for _, kind, name in compiler.references}
    return rules


def _declare_builtin_names(root: CompileContext) -> None:
    root.declare("event", EVENTS)
    for event, fields in EVENTS.items():
        root.declare(f"field of {event}", ["name", "actor", "entity", *fields])
    for event in AMENDABLE:
        fields = EVENTS[event] + EARLY_FIELDS.get(event, ())
        root.declare(f"field of {before_key(event)}", ["name", "actor", "entity", *fields])
    root.declare("tag", EFFECT_TAGS)
    root.declare("kind", ["card", "relic", "ability", "status", "actor"])
    root.declare("statistic", STATISTICS)
    root.declare("gambit", [OWN_GAMBIT])
    root.declare("action", [END_TURN, END_PHASE, PASS_PRIORITY])
    root.declare("action type", [PLAY_CARD, EXECUTE_ACTION, END_TURN, END_PHASE])
