"""The content reference names every event and every word of formulas, and its examples do what it says."""

import json
import re

import pytest
from msgspec.structs import replace

from tests.content.packs import load
from tests.docs.pages import read_page
from tests.engine.random_play import shipped_rules
from tests.engine.table import Table
from tiltyard_engine import compile_pack
from tiltyard_engine.compiler.formula import vocabulary
from tiltyard_engine.kernel.events import EVENTS
from tiltyard_engine.scenarios import run_scenarios

CONTENT = "".join(read_page(f"reference/{name}") for name in ("entities", "resources", "rules", "modes"))
EFFECTS, FORMULAS = read_page("reference/effects"), read_page("reference/formulas")
EXAMPLE = re.compile(r"```json5\n(.*?)```", re.DOTALL)


def quoted_words(text):
    """The words in code spans, outside the examples."""
    return set(re.findall(r"\w+", " ".join(re.findall(r"`([^`\n]+)`", EXAMPLE.sub("", text)))))


@pytest.fixture(scope="module")
def rules(tmp_path_factory):
    examples = EXAMPLE.findall(CONTENT + EFFECTS + FORMULAS)
    files = {example.partition("\n")[0].removeprefix("// "): example for example in examples}
    assert len(files) == len(examples)
    return compile_pack(load(tmp_path_factory.mktemp("reference"), files | {"pack.json": "{}"}))


@pytest.fixture
def ambush(rules):
    return Table(rules, "skirmish").start()


def given(game, card):
    return game.arrange({"type": "CREATE", "id": card})


def health(game):
    return game.read("[a.resources.health.current for a in actors]")


@pytest.mark.parametrize("event", EVENTS)
def test_every_event_has_a_row_with_its_fields(event):
    (row,) = re.findall(rf"^\| [^|]*`{re.escape(event)}`[^|]*\|.*", CONTENT, re.MULTILINE)
    assert set(EVENTS[event]) <= quoted_words(row.split("|")[3])


def test_every_word_of_the_formula_language_is_named():
    groups = "NAMES", "PROPERTIES", "KEYED_PROPERTIES", "KEYED_NAMES", "POOL_FIELDS", "FUNCTIONS", "RANKINGS"
    assert {word for group in groups for word in getattr(vocabulary, group)} - quoted_words(FORMULAS) == set()


def test_the_example_formulas_give_what_the_page_says(ambush):
    examples = dict(
        re.findall(r"^\| `([^`]+)` \| `([^`]+)` \|$", FORMULAS.partition("## Syntax")[0], re.MULTILINE)
    )
    assert len(examples) > 5
    assert {formula: ambush.read(formula) for formula in examples} == {
        f: json.loads(v) for f, v in examples.items()
    }


def test_the_heavy_blow_deals_13_through_the_buckets_of_the_table(ambush):
    *_, frame = ambush.play("hero", "heavy_blow", "gob").frames("resource.changed", details=True)
    traced = {(bucket["bucket"], str(bucket["value"])) for bucket in frame["calculations"][0]["buckets"]}
    assert traced < set(re.findall(r"^\| `(\w+)` \|.*\| (\d+) \|$", CONTENT, re.MULTILINE))
    assert (len(traced), health(ambush)) == (3, [40, 7, 20])


def test_one_goblin_howls_before_it_bites_and_the_coward_just_bites(ambush):
    assert health(ambush.end_turn()) == [35, 20, 20]
    assert health(ambush.end_turn()) == [23, 20, 20]


def test_thorns_answer_an_attack(ambush):
    ambush.arrange({"type": "APPLY_STATUS", "target": "gob", "statusId": "thorns", "stacks": 3})
    assert health(ambush.play("hero", "heavy_blow", "gob"))[0] == 37


def test_the_leech_heals_what_it_took(ambush):
    given(ambush, "leech").arrange({"type": "MODIFY_RESOURCE", "targetResource": "health", "amount": -20})
    assert health(ambush.play("hero", "leech", "gob")) == [27, 13, 20]


def test_venom_poisons_and_then_stuns(ambush):
    given(given(ambush, "venom"), "venom").play("hero", "venom").play("hero", "venom")
    assert (ambush.statuses("gob"), health(ambush.end_turn())) == (
        [("poison", 3, None), ("stun", 1, 1)],
        [40, 17, 17],
    )


def test_the_forge_upgrades_the_hand_and_stacks_the_deck(ambush):
    given(ambush, "forge").play("hero", "forge")
    assert ambush.read(
        "[any(c.upgradable and not c.upgrade for c in hero.zones.hand), hero.zones.deck[0].definitionId]"
    ) == [False, "heavy_blow"]


def test_foresee_keeps_a_card_from_the_deck(ambush):
    (card,) = ambush.zone("hero", "deck")
    assert given(ambush, "foresee").play("hero", "foresee").choose("hero", card).zone("hero", "deck") == []


def test_a_mulligan_draws_as_many_as_it_discards(ambush):
    ambush.send("hero", "mulligan", cards=[ambush.handle("hero", "heavy_blow")])
    assert (len(ambush.zone("hero", "hand")), ambush.zone("hero", "discard")) == (5, ["heavy_blow"])


def test_wildfire_spreads_to_a_neighbour(ambush):
    assert 12 <= health(given(ambush, "wildfire").play("hero", "wildfire", "gob"))[2] <= 17


def test_a_loop_s_child_tests_its_condition_before_each_hit(ambush):
    assert health(given(ambush, "flurry").play("hero", "flurry", "nob")) == [40, 20, 12]


def test_a_bubble_stops_the_first_hit_of_a_barrage(ambush):
    given(ambush, "barrage").arrange({"type": "APPLY_STATUS", "target": "nob", "statusId": "bubble"})
    ambush.send("hero", "PLAY_CARD", **ambush.playing("hero", "barrage", "nob"), x=3)
    assert health(ambush)[2] == 20 - 2 * (3 + 2)


@pytest.fixture(scope="module")
def unit_rules(tmp_path_factory):
    examples = EXAMPLE.findall(read_page("reference/units") + read_page("reference/stats"))
    files = {example.partition("\n")[0].removeprefix("// "): example for example in examples}
    seat = {"definitionId": "alpha", "controllerBinding": {"kind": "Player"}}
    cast = [seat | {"instanceId": id, "sideId": id, "zones": {"hand": ["wolf"] * 3}} for id in ("p1", "p2")]
    files["encounters/fight.json"] = json.dumps(
        {"encounterId": "fight", "modeId": "minions", "participants": cast}
    )
    return compile_pack(load(tmp_path_factory.mktemp("units"), files | {"pack.json": "{}"}))


def test_a_wolf_attacks_from_its_second_turn_and_is_struck_back(unit_rules):
    game = Table(unit_rules, "minions").start()
    game.send("p1", "PLAY_CARD", **game.playing("p1", "wolf"), place=0)
    assert [action for action in game.legal("p1") if action["type"] == "EXECUTE_ACTION"] == []
    game.end_turn(2).send("p1", "EXECUTE_ACTION", actorId="wolf_1", actionId="attack", targetIds=["p2"])
    assert (health(game), game.read("p1.units")) == ([4, 2], [])


def test_the_example_of_viewers_passes(tmp_path):
    example = EXAMPLE.findall(read_page("reference/scenarios").partition("## Viewers")[2])[0]
    scenarios = load(tmp_path, {"scenarios/it.json": example, "pack.json": "{}"}).scenarios
    duel = compile_pack(replace(shipped_rules("duel").pack, scenarios=scenarios))
    assert list(run_scenarios(duel).values()) == [[]]


def test_a_ram_recoils_and_a_card_summons_the_boar_of_its_id(tmp_path):
    examples = EXAMPLE.findall(read_page("reference/reuse"))
    files = {example.partition("\n")[0].removeprefix("// "): example for example in examples}
    seat = {
        "definitionId": "hero",
        "controllerBinding": {"kind": "Player"},
        "zones": {"hand": ["ram", "boar"]},
    }
    cast = [seat | {"instanceId": id, "sideId": id} for id in ("p1", "p2")]
    files |= {
        "resources/a.json": "{health: {defaultCurrent: 20}, energy: {defaultCurrent: 3}}",
        "entities/a.json": "{hero: {resources: {health: {}, energy: {}}}}",
        "modes/a.json": "{m: {}}",
        "encounters/a.json": json.dumps({"encounterId": "e", "modeId": "m", "participants": cast}),
    }
    game = Table(compile_pack(load(tmp_path, files)), "m").start().play("p1", "ram", "p2").play("p1", "boar")
    assert (health(game), game.read("boar_1.stats.attack")) == ([18, 11, 20], 3)
    assert game.read("definitions('card')") == ["boar", "jab", "quick_jab", "ram"]
