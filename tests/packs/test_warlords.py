import shutil
from dataclasses import replace
from pathlib import Path

import msgspec
import pytest

from tests.engine.campaigning import Campaign
from tests.engine.random_play import play, shipped_rules
from tests.processes import tiltyard
from tiltyard_content.loader import load_pack
from tiltyard_content.schema.resources import PoolValues
from tiltyard_engine import compile_pack, new_run, run_status, seats
from tiltyard_engine.model.state import RUN
from tiltyard_engine.scenarios import run_scenarios

# A plan and a reward as a designer pastes them: bare keys, comments, trailing commas and names in Chinese.
PASTED = Path(__file__).with_name("warlords")
EXAMPLE_SUPPORT = "shared.reward.support.example"


@pytest.fixture(scope="module")
def rules():
    return shipped_rules("warlords")


@pytest.fixture(scope="module")
def own_pack(tmp_path_factory):
    """A designer's copy of the pack, in which the scout offers the pasted reward."""
    folder = tmp_path_factory.mktemp("packs") / "mine"
    assert tiltyard("new", folder, "--from", "warlords").returncode == 0
    shutil.copy(PASTED / "plan.json5", folder / "encounters/x.json")
    shutil.copy(PASTED / "reward.json5", folder / "rewards/example.json")
    pools = folder / "rewardPools/pools.json"
    pools.write_text(pools.read_text().replace('"scout_tally"', f'"{EXAMPLE_SUPPORT}"'))
    return compile_pack(load_pack(folder).pack)


def boosted(rules):
    """The hero starts rich and tough."""
    mode = rules.modes["warlords"]
    (hero,) = mode.spec.party
    more = {"hp": PoolValues(30, max=33), "silver": PoolValues(200)}
    party = (msgspec.structs.replace(hero, resources=hero.resources | more),)
    return replace(
        rules, modes={"warlords": replace(mode, spec=msgspec.structs.replace(mode.spec, party=party))}
    )


def win(game):
    return game.arrange({"type": "DESTROY", "target": "enemies"})


def sit_out_until_round(game, number):
    while game.flow["round"] < number:
        last = game.legal("player")[-1]
        picks = {form["field"]: form["options"][: form["min"]] for form in last.get("choose", ())}
        game.send("player", last["type"], **picks)
    return game


def test_scenarios_pass_and_cover_each_card_skill_and_relic(rules):
    results = run_scenarios(rules)
    assert not any(results.values()), results
    ids = [card.card_id for card in rules.pack.cards] + [skill.ability_id for skill in rules.pack.abilities]
    ids += [relic.relic_id for relic in rules.pack.relics]
    assert [id for id in ids if not any(scenario.startswith(id) for scenario in results)] == []


def test_at_least_eight_characters_have_skills_of_their_own(rules):
    skills = {character.entity_id: character.abilities for character in rules.pack.entities}
    assert skills.keys() >= {"re_xiahoudun", "re_xuzhu", "re_zhangliao"}
    assert all(skills.values()) and len(set(skills.values())) == len(skills) >= 8


def wound_captain_to(health):
    amount = f"captain.resources.hp.current - {health}"
    return {"type": "DAMAGE", "target": "captain", "targetResource": "hp", "amount": amount}


def cut_hand_to(cards):
    return {"type": "DISCARD", "target": f"player.zones.hand[{cards}:]"}


@pytest.mark.parametrize(
    ("encounter", "rule", "newcomer", "camp", "hand"),
    [("x", "rescue", "helper", "ally", 4), ("forest-ambush", "reinforcement", "straggler", "enemy", 2)],
)
def test_each_rule_of_an_ambush_fires_once_at_its_moment(own_pack, encounter, rule, newcomer, camp, hand):
    game = Campaign(boosted(own_pack), "warlords", encounter_id=encounter).start()
    assert (seats(game.state), game.actors) == (["player"], ["player", "captain", "guard"])

    assert newcomer not in sit_out_until_round(game, 2).actors
    assert sit_out_until_round(game, 3).fired[-1] == (rule, 3, 6)
    assert (game.read(f"{newcomer}.side"), game.hand_size(newcomer)) == (camp, hand)

    for health, draws in (3, 0), (2, 2), (1, 0):
        before = game.hand_size("captain")
        assert game.arrange(wound_captain_to(health)).hand_size("captain") == before + draws
    for cards, draws in (2, 0), (1, 2), (1, 0), (0, 0):
        assert game.arrange(cut_hand_to(cards)).hand_size("player") == cards + draws

    assert [id for id, *_ in sit_out_until_round(game, 5).fired].count(rule) == 1


def test_ambush_cannot_be_won_before_its_reinforcement(rules):
    game = win(Campaign(rules, "warlords", encounter_id="forest-ambush").start())
    assert sit_out_until_round(game, 3).outcome is None
    assert win(game).outcome["winners"] == ["ally"]
    assert game.run["statistics"]["enemiesDefeated"] == 3


def test_pasted_reward_brings_its_unit_to_every_later_battle(own_pack):
    game = win(Campaign(own_pack, "warlords").enter("road")).leave().enter("woods").take("tend")
    game.enter("scout").take(EXAMPLE_SUPPORT)
    assert game.supports == {EXAMPLE_SUPPORT: {"name": "道具·援令", "category": "item", "battles": -1}}
    game.enter("ford").take("storm")
    assert game.read("[support_1.definitionId, support_1.side, count(support_1.zones.hand)]") == [
        "re_zhangliao",
        "ally",
        4,
    ]
    assert "support_1" in win(game).leave().enter("camp").leave().enter("gate").actors


def random_run(rules, seed):
    heroes = rules.modes["warlords"].spec.options[0].values
    state, _ = new_run(rules, "warlords", str(seed), {"hero": heroes[seed % len(heroes)]})
    moments = list(play(rules, state, seed))
    assert run_status(moments[-1].after).run_outcome["reason"] in ("defeat", "map_completed")
    return moments


def test_random_runs_end_in_a_win_or_a_defeat(rules):
    assert len({random_run(rules, seed)[-1].after[RUN].path for seed in range(20)}) > 2


def test_boosted_random_runs_reach_every_node_command_card_skill_offer_and_rule(rules):
    pack, (march,) = rules.pack, rules.pack.maps
    choices = [f"march/{node.node_id}/{choice.choice_id}" for node in march.nodes for choice in node.choices]
    plan_rules = ["reinforcement", "cornered", "saddlebags", "yields", "fury", "garrison"]
    facts = {
        ("node.entered", "kind"): ["Encounter", "Story", "Reward", "Shop", "Preparation", "Boss"],
        ("card.played", "definitionId"): [card.card_id for card in pack.cards],
        ("action.taken", "definitionId"): [skill.ability_id for skill in pack.abilities if skill.effects],
        ("offer.taken", "definitionId"): choices + [reward.reward_id for reward in pack.rewards],
        ("rule.triggered", "ruleId"): [*plan_rules, "fire_spreads", "brink"],
        ("run.ended", "reason"): ["map_completed"],
    }
    fields = dict(facts.keys())
    unseen = {(type, value) for (type, _), values in facts.items() for value in values}
    unseen |= {"START_ENCOUNTER", "ENTER_NODE", "TAKE_OFFER", "LEAVE_NODE", "CHOOSE"}
    unseen |= {"PLAY_CARD", "EXECUTE_ACTION", "PASS_PRIORITY", "END_TURN"}
    for seed in range(200):
        for moment in random_run(boosted(rules), seed):
            unseen -= {(frame.type, frame.facts.get(fields.get(frame.type))) for frame in moment.frames}
            unseen.discard(moment.command.type)
        if not unseen:
            break
    assert not unseen
