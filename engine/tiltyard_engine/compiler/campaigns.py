"""Compiles rewards and maps."""

from collections.abc import Sequence
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter

from msgspec import structs

from tiltyard_content.faults import describe_unknown
from tiltyard_content.schema import campaigns as schema
from tiltyard_content.schema.modes import Encounter
from tiltyard_engine.campaign import offers
from tiltyard_engine.campaign.nodes import choice_definition_id
from tiltyard_engine.compiler.actions import compile_costs
from tiltyard_engine.compiler.context import CompileContext
from tiltyard_engine.compiler.effects import compile_effects
from tiltyard_engine.compiler.modes import compile_battle
from tiltyard_engine.compiler.plans import check_recruit
from tiltyard_engine.model.rules import Action, Cost, Definition, MapNode, Mode, Step, definition_key
from tiltyard_protocol.commands import TAKE_OFFER


def _define_offer(
    context: CompileContext,
    kind: str,
    id: str,
    spec: schema.Reward | schema.NodeChoice,
    costs: Sequence[Cost],
    steps: list[Step],
) -> None:
    rules, key = context.compiler.rules, definition_key(kind, id)
    rules.definitions[key] = Definition(key, kind, id, spec, tags=frozenset(spec.tags))
    context.declare("tag", spec.tags)
    test = context.at("condition").condition(spec.condition)
    if isinstance(spec, schema.Reward):
        test = offers.reward_condition(spec.relic_id, test)
    rules.actions[key] = Action(
        key, id, TAKE_OFFER, frozenset(), (), tuple(costs), test, context.block(steps)
    )


def compile_reward(context: CompileContext, spec: schema.Reward) -> None:
    """A reward is free when it is won, and is a ware with a price in a shop."""
    context = replace(context, label=definition_key("reward", spec.reward_id))
    context.at("cardId").refer("card", spec.card_id)
    context.at("relicId").refer("relic", spec.relic_id)
    if not (spec.card_id or spec.relic_id or spec.support or spec.effects):
        context.fault("a reward needs a cardId, a relicId, a support or effects")
    steps = [offers.grant_step(spec), *compile_effects(context.at("effects"), spec.effects)]
    context.at("price").refer_each("resource", spec.price)
    price = Cost("price", tuple(context.at("price").formulas(spec.price)), None)
    _define_offer(context, "reward", spec.reward_id, spec, compile_costs(context, {}), steps)
    _define_offer(context, "ware", spec.reward_id, spec, [price], steps)
    if support := spec.support:
        check_recruit(context.at("support", "unit"), support.unit)
        if support.battles == 0:
            context.at("support", "battles").fault("battles is -1 for the whole run, or at least 1")
        if not all(mode.plan_words for mode in context.compiler.pack.modes if mode.map_id):
            context.at("support").fault("a support needs planWords in each mode that has a map")
        key, attributes = (
            definition_key("support", spec.reward_id),
            {"name": spec.name or spec.reward_id, "category": support.category},
        )
        context.compiler.rules.definitions[key] = Definition(
            key, "support", spec.reward_id, spec, attributes=attributes
        )


def compile_pool(context: CompileContext, spec: schema.RewardPool) -> None:
    context.at("rewards").refer_each("reward", spec.rewards)
    context.compiler.rules.reward_pools[spec.pool_id] = spec


def compile_map(context: CompileContext, spec: schema.Map) -> None:
    context = replace(context, label=definition_key("map", spec.map_id))
    ids = [node.node_id for node in spec.nodes]
    context.at("nodes").check_unique("nodeId", ids)
    context.declare(f"node of {spec.map_id}", ids)
    context.at("start").refer_each(f"node of {spec.map_id}", spec.start)
    modes = [mode for mode in context.compiler.rules.modes.values() if mode.spec.map_id == spec.map_id]
    if not modes:
        context.at("mapId").fault("no mode has this mapId")
    _check_paths(context, spec)
    for index, node in enumerate(spec.nodes):
        here = replace(context.at("nodes", index), label=f"{context.label}/{node.node_id}")
        block = _compile_node(here, spec, node)
        for mode in modes:
            mode.start = spec.start
            mode.nodes[node.node_id] = MapNode(
                node, block, _battles(here, context.at("bossBattlePlan"), mode, spec, node)
            )
    if spec.boss_battle_plan and not any(map(_takes_boss_plan, spec.nodes)):
        context.at("bossBattlePlan").fault(
            "no Boss node is without a battle of its own, so this is never played"
        )


def _takes_boss_plan(node: schema.Node) -> bool:
    return node.kind == "Boss" and not (node.encounter_id or node.battle_plan)


def _check_paths(context: CompileContext, spec: schema.Map) -> None:
    ahead = {node.node_id: node.next for node in spec.nodes}
    reached, frontier = set(spec.start), list(spec.start)
    while frontier:
        new = set(ahead.get(frontier.pop(), ())) - reached
        reached |= new
        frontier += new
    for index, node in enumerate(spec.nodes):
        if node.node_id not in reached:
            context.at("nodes", index).fault(f"no path leads to {node.node_id!r}")
    try:
        TopologicalSorter(ahead).prepare()
    except CycleError as error:
        context.at("nodes").fault(
            f"the map has a loop, so a run might never end: {' > '.join(reversed(error.args[1]))}"
        )


def _compile_node(context: CompileContext, map: schema.Map, node: schema.Node) -> str:
    context.at("next").refer_each(f"node of {map.map_id}", node.next)
    context.at("rewardPools").refer_each("reward pool", node.reward_pools)
    context.at("choices").check_unique("choiceId", [choice.choice_id for choice in node.choices])
    if node.kind not in ("Encounter", "Boss") and (node.encounter_id or node.battle_plan):
        context.fault("only an Encounter or a Boss has a battle of its own")
    for index, choice in enumerate(node.choices):
        here = context.at("choices", index)
        here.at("outcome", "rewardPools").refer_each("reward pool", choice.outcome.reward_pools)
        if choice.outcome.battle and node.kind != "Story":
            here.at("outcome", "battle").fault("only a Story's choice can lead to a battle")
        steps = compile_effects(here.at("outcome", "effects"), choice.outcome.effects)
        id = choice_definition_id(map.map_id, node.node_id, choice)
        _define_offer(here, "choice", id, choice, compile_costs(here, choice.cost), steps)
    return context.at("effects").block(compile_effects(context.at("effects"), node.effects))


def _battles(
    context: CompileContext, boss_context: CompileContext, mode: Mode, map: schema.Map, node: schema.Node
) -> dict[str, str]:
    battles, stem = {}, f"{mode.spec.mode_id}:{node.node_id}"
    if map.boss_battle_plan and _takes_boss_plan(node):
        battles[""] = _battle(context, boss_context, mode, stem, schema.Battle(None, map.boss_battle_plan))
    elif node.kind in ("Encounter", "Boss"):
        battles[""] = _battle(
            context, context.at("battlePlan"), mode, stem, schema.Battle(node.encounter_id, node.battle_plan)
        )
    for index, choice in enumerate(node.choices):
        if battle := choice.outcome.battle:
            here = context.at("choices", index, "outcome", "battle")
            battles[choice.choice_id] = _battle(
                here, here.at("battlePlan"), mode, f"{stem}:{choice.choice_id}", battle
            )
    return battles


def _battle(
    context: CompileContext, plan_context: CompileContext, mode: Mode, own_id: str, battle: schema.Battle
) -> str:
    mode_id, rules = mode.spec.mode_id, context.compiler.rules
    # Modes that share a map share its encounters.
    sharing = {spec.mode_id for spec in rules.pack.modes if spec.map_id == mode.spec.map_id}
    known = {spec.encounter_id: spec for spec in rules.pack.encounters if spec.mode_id in sharing}
    if battle.encounter_id and battle.encounter_id not in known:
        context.at("encounterId").fault(
            describe_unknown(f"encounter of mode {mode_id}", battle.encounter_id, known)
        )
    base = known.get(battle.encounter_id or "", Encounter(own_id, mode_id))
    if battle.encounter_id and not battle.battle_plan and base.mode_id == mode_id:
        return battle.encounter_id
    plan = battle.battle_plan or base.battle_plan
    spec = structs.replace(base, encounter_id=own_id, mode_id=mode_id, battle_plan=plan)
    compiled = compile_battle(replace(context, silent=True), mode, spec, plan_context)
    if not (plan or battle.encounter_id or compiled.has_random_enemy):
        context.fault("with no randomEnemies in planWords, this battle needs an encounterId or a battlePlan")
    return own_id
