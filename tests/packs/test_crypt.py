"""The crypt pack as a whole. What each card, status, relic and monster does is in its scenarios."""

import re
from functools import cache
from random import Random
from typing import get_args

import msgspec
import pytest

from tests.engine.random_play import random_command, shipped_rules
from tiltyard_bots import arena, start
from tiltyard_content.schema.effects import Call, Effect, ModifyResource
from tiltyard_engine import Views, awaited_seats, new_run, run_status, step
from tiltyard_engine.live_numbers import live_numbers
from tiltyard_engine.model.state import RUN, SPECTATOR
from tiltyard_engine.scenarios.playing import run_scenarios
from tiltyard_engine.scenarios.staging import evaluate, run_effects, start_game

RULES = shipped_rules("crypt")
PACK = RULES.pack
NODES = {node.node_id: node for node in PACK.maps[0].nodes}
PARTIES = {
    "sexton": ("crypt", {"hero": "sexton"}),
    "chandler": ("crypt", {"hero": "chandler"}),
    "both": ("crypt-coop", {}),
}
BOOST = [
    Call(macro_id="toughen", target="players", arguments={"amount": 2000}),
    ModifyResource(target="players", target_resource="obols", amount=500),
    ModifyResource(target="players", target_resource="energy", field="Maximum", amount=5),
]
LONGEST_RUN = 3000


def played_out(state, seed):
    """The last state of a random run, and its commands. A fault of content raises."""
    dice, commands = Random(seed), []
    while command := random_command(RULES, state, dice):
        commands.append((command, state))
        state, _ = step(RULES, state, *command, record=False)
        assert len(commands) < LONGEST_RUN
    assert state[RUN].outcome.reason in ("defeat", "map_completed")
    return state, commands


def begun(party, seed):
    mode, options = PARTIES[party]
    return new_run(RULES, mode, f"{party}-{seed}", options)[0]


@cache
def boosted_runs(party):
    return [played_out(run_effects(RULES, begun(party, seed), BOOST)[1], seed) for seed in range(16)]


def is_won(state):
    return "living" in run_status(state).run_outcome["winners"]


def test_every_scenario_passes():
    assert {id: faults for id, faults in run_scenarios(RULES).items() if faults} == {}


def test_every_card_status_relic_and_monster_has_a_scenario():
    wanted = {
        *(f"card_{card.card_id}" for card in PACK.cards),
        *(f"status_{status.status_id}" for status in PACK.statuses),
        *(f"relic_{relic.relic_id}" for relic in PACK.relics),
        *(f"monster_{entity.entity_id}" for entity in PACK.entities if "monster" in entity.traits),
    }
    assert wanted - {scenario.scenario_id for scenario in PACK.scenarios} == set()


def test_every_card_has_an_upgrade_that_changes_it():
    for card in PACK.cards:
        (upgrade,) = card.upgrades
        changed = (card.values | upgrade.values, upgrade.cost or card.cost)
        assert changed != (card.values, card.cost), card.card_id


def test_texts_state_the_numbers_that_the_rules_use():
    for key, definition in RULES.definitions.items():
        if definition.kind in ("card", "ability"):
            stated = {int(number) for number in re.findall(r"\d+", definition.spec.description)}
            stated |= {number.base for number in definition.numbers.values()}
            assert set(definition.values.values()) - {0} <= stated, key


def test_every_card_with_a_rarity_can_be_won():
    (pool,) = [pool for pool in PACK.reward_pools if pool.pool_id == "cards"]
    offered = {reward.card_id for reward in PACK.rewards if reward.reward_id in pool.rewards}
    assert offered == {card.card_id for card in PACK.cards if {"common", "uncommon", "rare"} & set(card.tags)}


def test_the_pack_uses_every_verb_but_those_of_responses_units_and_secret_cards():
    content = msgspec.json.encode(msgspec.structs.replace(PACK, scenarios=())).decode()
    verbs = {verb.__struct_config__.tag for verb in get_args(Effect)}
    responses, units, secret_cards = (
        {"COUNTER", "CANCEL", "AMEND", "PERFORM"},
        {"DISMISS", "REVIVE"},
        {"REVEAL"},
    )
    assert verbs - set(re.findall(r'"type":"(\w+)"', content)) == responses | units | secret_cards


def test_the_hero_alone_sees_what_is_in_the_draw_pile():
    state = start_game(RULES, encounter_id="crypt-gate")
    views = Views(RULES, state)

    def seen(viewer):
        rows = views.view(viewer)["entities"].values()
        return sorted(row["definitionId"] for row in rows if row["zone"] == "player/deck")

    assert seen("player") == evaluate(RULES, state, "sorted([c.definitionId for c in player.zones.deck])")
    assert len(seen("player")) == 5
    assert seen(SPECTATOR) == []


@pytest.mark.parametrize("hero", ["sexton", "chandler"])
@pytest.mark.parametrize("encounter", sorted(RULES.encounters))
def test_each_battle_plays_on_its_own_with_intents_shown(encounter, hero):
    state = start_game(RULES, encounter_id=encounter, options={"hero": hero})
    assert awaited_seats(state) == ("player",)
    assert evaluate(RULES, state, "all(e.intent for e in enemies)")
    played_out(state, seed=1)


@pytest.mark.parametrize("party", PARTIES)
def test_random_play_loses(party):
    assert sum(is_won(played_out(begun(party, seed), seed)[0]) for seed in range(10)) <= 1


@pytest.mark.parametrize("party", PARTIES)
def test_boosted_runs_reach_every_node_and_beat_both_bosses(party):
    ends = [state for state, _ in boosted_runs(party)]
    assert {node for state in ends for node in state[RUN].path} == set(NODES)
    assert {state[RUN].path[-1] for state in ends if is_won(state)} == {"throne", "nave"}


@pytest.mark.parametrize("party", PARTIES)
def test_boosted_runs_take_every_kind_of_action(party):
    taken = {command.type for _, commands in boosted_runs(party) for command, _ in commands}
    assert taken == {
        *("START_ENCOUNTER", "ENTER_NODE", "TAKE_OFFER", "LEAVE_NODE"),
        *("PLAY_CARD", "CHOOSE", "END_TURN"),
    }


def test_boosted_runs_make_every_choice_on_the_map():
    made = {
        row.definition.partition("/")[2]
        for party in PARTIES
        for _, commands in boosted_runs(party)
        for command, state in commands
        if command.type == "TAKE_OFFER"
        for offer in state[f"{command.seat}/offers"].members
        if (row := state[offer]).handle == command.payload["offerId"] and row.definition.startswith("choice:")
    }
    assert made == {f"{id}/{choice.choice_id}" for id, node in NODES.items() for choice in node.choices}


def test_the_forecast_counts_the_blow_of_a_skeleton_that_has_no_intent_yet():
    effects = [
        {"type": "CALL", "macroId": "raise_skeleton", "arguments": {"extra": 0}},
        {"type": "DAMAGE", "target": "actor('rat_3')", "targetResource": "health", "amount": 10},
    ]
    state = start(arena("crypt-gate"), "1").state
    state = run_effects(RULES, state, msgspec.convert(effects, list[Effect]))[1]
    assert live_numbers(RULES, state, "player")["intents"]["rat_3"]["isSkipped"]
