"""Compiles a mode's rules for loadouts, and checks a pack's presets."""

from tiltyard_content.faults import Fault
from tiltyard_content.schema import loadouts as schema
from tiltyard_engine.compiler.context import CompileContext
from tiltyard_engine.compiler.formula import results, types
from tiltyard_engine.model.errors import Rejection
from tiltyard_engine.model.rules import LoadoutRules, PickRules, Rules, TeamRules
from tiltyard_engine.play.runs import loadout_faults

_IDS = types.list_of(types.ANY_TEXT)
_OPTION = {"option": types.ANY_TEXT}


def compile_loadout_rules(context: CompileContext, spec: schema.LoadoutRules) -> LoadoutRules:
    context.at("defaultPresetId").refer("preset", spec.default_preset_id)
    context = context.with_variables({"hero": types.union(types.ANY_TEXT, types.EMPTY)})
    heroes = max_upgrade = None
    if spec.hero:
        context.at("hero", "from").refer_to_listed("actor", spec.hero.options)
        heroes = context.at("hero", "from").formula(spec.hero.options, results.TEXTS)
    if spec.deck and spec.deck.max_upgrade:
        here = context.with_variables(_OPTION).at("deck", "maxUpgrade")
        max_upgrade = here.formula(spec.deck.max_upgrade, results.COUNT)
    here = context.with_variables(
        dict.fromkeys(["deck", "relics", "team", "teamAbilities", "teamRelics"], _IDS)
    ).at("rules")
    return LoadoutRules(
        spec,
        _pick_rules(context.at("deck"), "card", spec.deck) if spec.deck else None,
        max_upgrade,
        heroes,
        _pick_rules(context.at("relics"), "relic", spec.relics) if spec.relics else None,
        _team_rules(context.at("team"), spec.team) if spec.team else None,
        tuple(
            (here.at(index, "condition").formula(rule.condition, results.CONDITION), rule.message)
            for index, rule in enumerate(spec.rules)
        ),
    )


def _team_rules(context: CompileContext, spec: schema.TeamRules) -> TeamRules:
    each = context.with_variables({"unit": types.ANY_TEXT})
    return TeamRules(
        spec,
        _pick_rules(context, "actor", spec),
        _pick_rules(each.at("abilities"), "ability", spec.abilities) if spec.abilities else None,
        _pick_rules(each.at("relics"), "relic", spec.relics) if spec.relics else None,
    )


def _pick_rules(
    context: CompileContext,
    kind: str,
    spec: schema.DeckRules | schema.RelicRules | schema.TeamRules | schema.MemberRules,
) -> PickRules:
    context.at("from").refer_to_listed(kind, spec.options)
    context.at("min").check_within(spec.min, 0, spec.max, "min runs from 0 to max")
    copies = spec.copies if isinstance(spec, schema.DeckRules | schema.TeamRules) else 1
    return PickRules(
        context.at("from").formula(spec.options, results.TEXTS),
        context.at("min").formula(spec.min, results.COUNT),
        context.at("max").formula(spec.max, results.COUNT),
        context.with_variables(_OPTION).at("copies").optional(copies, results.COUNT),
    )


def compile_preset(context: CompileContext, spec: schema.Preset) -> None:
    context.at("modeId").refer("mode", spec.mode_id)
    context.compiler.rules.presets[spec.preset_id] = spec


def preset_faults(rules: Rules) -> list[Fault]:
    """A preset must be legal in each mode whose default it is, and else in at least one that can take it."""
    faults = []
    modes = [mode.spec for mode in rules.modes.values() if mode.loadout]
    for index, preset in enumerate(rules.pack.loadouts):
        broken = {
            mode.mode_id: _broken_rules(rules, mode.mode_id, preset)
            for mode in modes
            if preset.mode_id in (None, mode.mode_id) or _is_default(mode.loadout, preset)
        }
        needed = [mode.mode_id for mode in modes if _is_default(mode.loadout, preset)]
        if not broken:
            faults.append(Fault(("loadouts", index), "no mode with a `loadout` can take this preset"))
        for mode_id in needed or ([*broken][:1] if all(broken.values()) else []):
            faults += [Fault(("loadouts", index), f"in mode {mode_id!r}, {rule}") for rule in broken[mode_id]]
    return faults


def _is_default(spec: schema.LoadoutRules | None, preset: schema.Preset) -> bool:
    return spec is not None and spec.default_preset_id == preset.preset_id


def _broken_rules(rules: Rules, mode_id: str, preset: schema.Preset) -> list[str]:
    try:
        return loadout_faults(rules, mode_id, schema.Loadout(preset_id=preset.preset_id))
    except Rejection as rejection:
        return [rejection.detail]
