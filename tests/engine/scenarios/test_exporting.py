import json
from random import Random

import pytest
from msgspec.structs import replace

from tests.engine.random_play import Opening, random_command, shipped_rules
from tests.engine.table import Table, pack_of, refused
from tiltyard_content.schema.scenarios import Scenario
from tiltyard_content.validation import convert
from tiltyard_engine import Rejection, Views, compile_pack, seats, step
from tiltyard_engine.model.state import OWNER
from tiltyard_engine.scenarios import run_scenarios
from tiltyard_engine.scenarios.exporting import export_scenario


def faults_in(pack, text):
    pack = replace(pack, scenarios=(convert(json.loads(text), Scenario),))
    return run_scenarios(compile_pack(pack))["it"]


def tiny(sandbox=True, deck=("apple", "bean", "corn")):
    mode = {"sandbox": sandbox, "cards": {"openingHand": 1, "drawPerTurn": 0}}
    return pack_of(mode=mode, p1={"shuffled": deck}, p2={"spark": None, "ward": None})


COMMANDS = [
    (OWNER, "START_ENCOUNTER", {}),
    ("p2", "SANDBOX_ADD_CARD", {"cardId": "jab", "holderId": "p1"}),
    ("p1", "SANDBOX_SET_RESOURCE", {"entityId": "p2", "resourceId": "vigor", "value": 7}),
    ("p1", "PLAY_CARD", {"cardInstanceId": "p1@2", "targetIds": ["p2"]}),
    ("p1", "END_TURN", {}),
]


def edited_game():
    game = Table(compile_pack(tiny()), encounter_id="bout")
    for seat, type, payload in COMMANDS:
        game.send(seat, type, **payload)
    return game


def test_a_position_reads_as_a_designer_would_write_it():
    game = edited_game()
    hand, deck = game.zone("p1", "hand"), game.zone("p1", "deck")
    scenario = json.loads(export_scenario(tiny(), "it", COMMANDS, game.state))
    *steps, last = scenario.pop("steps")
    actors = {"p1": {"zones": {"deck": deck, "hand": hand}}}
    assert scenario == {"scenarioId": "it", "encounterId": "bout", "seed": "seed", "actors": actors}
    assert steps == [
        {"effects": [{"type": "CREATE", "id": "jab", "target": "p1"}]},
        {"set": {"p2": {"vigor": 7}}},
        {"by": "p1", "play": "jab", "target": "p2"},
        {"by": "p1", "do": "END_TURN"},
    ]
    assert last["expect"].items() >= {("active", "p2"), ("p2.resources.vigor.current", 1)}


def test_it_passes_with_other_decks_and_outside_a_sandbox():
    text = export_scenario(tiny(), "it", COMMANDS, edited_game().state)
    assert faults_in(tiny(sandbox=False, deck=["jab"] * 5), text) == []


def test_a_position_that_its_commands_do_not_reach_is_refused():
    with refused("do not reach this position"):
        export_scenario(tiny(), "it", COMMANDS[:-1], edited_game().state)
    with refused("scenarioId must be an id", "malformed"):
        export_scenario(tiny(), "my test", COMMANDS, edited_game().state)


def random_edit(rules, state, dice):
    seat = dice.choice(seats(state))
    entities = Views(rules, state).view(seat)["entities"]
    if dice.random() < 0.5:
        card = dice.choice([one for one in rules.definitions.values() if one.kind == "card"])
        return seat, "SANDBOX_ADD_CARD", {"cardId": card.id, "upgrade": card.upgrade}
    id = dice.choice([id for id, entity in entities.items() if "resources" in entity])
    resource, field = dice.choice(list(entities[id]["resources"])), dice.choice(["Current", "Maximum"])
    edit = {"entityId": id, "resourceId": resource, "field": field, "value": dice.randint(20, 40)}
    return seat, "SANDBOX_SET_RESOURCE", edit


@pytest.mark.parametrize(
    "opening",
    [
        Opening("goblins", "goblins", "goblins"),
        Opening("duel", "duel-teams", "duel-teams"),
        Opening("duel", "duel-constructed", "duel-constructed"),
        Opening("crypt", "crypt-coop"),
        Opening("clover", "clover"),
    ],
    ids=str,
)
def test_a_random_game_with_edits_becomes_a_scenario_that_passes(opening):
    pack = shipped_rules(opening.pack).pack
    pack = replace(pack, modes=tuple(replace(mode, sandbox=True) for mode in pack.modes))
    rules, dice, commands = compile_pack(pack), Random(1), []
    state = opening.begin(1, rules)
    while len(commands) < 40 and (command := random_command(rules, state, dice)):
        is_edit = len(commands) > 3 and dice.random() < 0.3
        command = random_edit(rules, state, dice) if is_edit else command
        try:
            state, _ = step(rules, state, *command)
            commands.append(command)
        except Rejection:
            assert is_edit
    assert any(type.startswith("SANDBOX") for _, type, _ in commands)
    assert faults_in(pack, export_scenario(pack, "it", commands, state)) == []
