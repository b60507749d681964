import json
import re

import pyjson5
import pytest
from jsonschema import Draft202012Validator
from typer.testing import CliRunner

from tests.bots.games import write_pack
from tests.content.packs import write
from tiltyard_content.folders import list_files
from tiltyard_content.loader import load_pack
from tiltyard_server.cli import app


def tiltyard(*arguments):
    result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    return result.exit_code, result.output.splitlines()


@pytest.fixture
def game(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert tiltyard("new", "game")[0] == 0
    return tmp_path / "game"


def test_a_new_pack_passes_its_check(game):
    code, [line] = tiltyard("check", "game")
    assert code == 0
    assert re.fullmatch("game: no faults, 4 scenarios passed. Revision [0-9a-f]{64}", line)


def test_each_file_of_a_new_pack_names_a_schema_that_takes_it(game):
    defs = json.loads((game / "pack.schema.json").read_text())["$defs"]
    for file in list_files(game).files:
        document = pyjson5.decode((game / file).read_text())
        part = json.loads(((game / file).parent / document["$schema"]).read_text())
        reference = part["$ref"].removeprefix("../pack.schema.json")
        Draft202012Validator({"$ref": reference, "$defs": defs}).validate(document)


def test_new_overwrites_nothing(game):
    (game / "pack.json").write_text("mine")
    assert tiltyard("new", "game") == (1, ["game exists and is not an empty folder; nothing was written"])
    assert tiltyard("new", "game/pack.json")[0] == 1
    assert (game / "pack.json").read_text() == "mine"


def test_new_writes_beside_hidden_files(game):
    clone = write(game.parent / "my clone", {".git/HEAD": "head", ".vscode/settings.json": "mine"})
    assert tiltyard("new", "my clone")[0] == 0
    assert load_pack(clone).pack.pack_id == "my_clone"
    assert (clone / ".vscode/settings.json").read_text() == "mine"


@pytest.mark.parametrize(("template", "encounter"), [("duel", "duel"), ("game", "sparring")])
def test_new_copies_a_shipped_pack_or_a_folder(game, template, encounter):
    assert tiltyard("new", "copy", "--from", template)[0] == 0
    pack = load_pack(game.parent / "copy").pack
    assert pack.pack_id == "copy"
    assert encounter in [encounter.encounter_id for encounter in pack.encounters]


def test_new_refuses_an_unknown_pack_and_a_copy_into_itself(game):
    code, lines = tiltyard("new", "copy", "--from", "duell")
    assert (code, lines[0]) == (1, "unknown pack 'duell'; did you mean 'duel'?")
    assert tiltyard("new", "game/copy", "--from", "game")[0] == 1
    assert not list(game.parent.glob("**/copy"))


def test_schema_renews_the_generated_files(game):
    (game / "pack.schema.json").write_text("old")
    assert tiltyard("schema", "game")[0] == 0
    assert "cards" in json.loads((game / "pack.schema.json").read_text())["$defs"]


def test_check_lists_faults_of_shape_and_of_meaning_together(game):
    card = """{cardId: "x", cots: {}, effects: [
      {type: "DRAWW"},
      {type: "DAMAGE", targetResource: "helth", amount: "sorce.row", channel: "efect_amount"},
    ]}"""
    status = "{y: {influences: [{bucket: 'flatt', value: 1}]}}"
    write(game, {"cards/x.json": card, "statuses/y.json": status})
    code, lines = tiltyard("check", "game")
    assert (code, lines[-1]) == (1, "6 faults.")
    assert {re.sub(": unknown.*mean", "", line) for line in lines[:-1]} == {
        "game/cards/x.json: $.cots 'cost'?",
        "game/cards/x.json: $.effects[0].type 'DRAW'?",
        "game/cards/x.json: $.effects[1].amount 'source'?",
        "game/cards/x.json: $.effects[1].targetResource 'health'?",
        "game/cards/x.json: $.effects[1].channel 'effect_amount'?",
        "game/statuses/y.json: $.y.influences[0].bucket 'flat'?",
    }


@pytest.mark.parametrize("kind", ["resources", "cards", "statuses", "entities", "modes"])
@pytest.mark.parametrize("mishap", ["syntax", "folder"])
def test_what_could_not_be_read_is_not_also_reported_as_missing(game, kind, mishap):
    files = list((game / kind).iterdir())
    if mishap == "syntax":
        files[0].write_text(files[0].read_text() + "}")
    else:
        (game / kind).rename(game / kind[:-1])
    code, lines = tiltyard("check", "game")
    assert (code, len(lines) - 1) == (1, 1 if mishap == "syntax" else len(files))


def test_a_malformed_part_causes_no_second_fault(game):
    files = {
        "cards/x.json": "{x: {values: {n: NaN}, effects: [{type: 'DRAW', amount: 'values.n'}]}, y: 1}",
        "entities/x.json": "{x: {deck: ['y']}}",
        "modes/x.json": "{x: {turnOrder: {kind: 'Resource', resourceID: 'energy'}}}",
    }
    write(game, files)
    assert tiltyard("check", "game")[1][-1] == "3 faults."


def test_check_fails_on_a_failed_scenario_and_can_pick_scenarios(game):
    write(
        game, {"scenarios/x.json": "[{scenarioId: 'wrong', expect: {'dummy.resources.health.current': 1}}]"}
    )
    assert tiltyard("check", "game") == (
        1,
        [
            "game/scenarios/x.json: $[0].expect: dummy.resources.health.current is 40, expected 1 [wrong]",
            "1 of 5 scenarios failed.",
        ],
    )
    assert "1 scenario passed" in tiltyard("check", "game", "--only", "strike")[1][0]
    assert tiltyard("check", "game", "--only", "nope") == (1, ["No scenario's id holds 'nope'."])


def test_check_warns_of_an_unplayable_card_that_no_deck_holds(game):
    write(game, {"cards/odd.json": "{cardId: 'odd', condition: '1 / count(fallen) > 0'}"})
    result = CliRunner().invoke(app, ["check", "game"])
    assert (result.exit_code, "card:odd.condition caused a division by zero" in result.output) == (0, True)


def test_check_fails_if_an_encounter_cannot_start(tmp_path):
    rule = {
        "on": "encounter.started",
        "effects": [{"type": "LET", "name": "x", "value": "1 / count(fallen)"}],
    }
    write_pack(tmp_path, encounter={"rules": [rule]})
    result = CliRunner().invoke(app, ["check", str(tmp_path)])
    assert (result.exit_code, "so the encounter 'bout' cannot start" in result.output) == (1, True)


def test_check_prints_a_trace_before_its_verdict(game):
    code, lines = tiltyard("check", "game", "--trace", "--only", "strike")
    assert (code, lines[0].startswith("Scenario strike"), "1 scenario passed" in lines[-1]) == (0, True, True)
    assert "    hero plays card:strike on dummy" in lines
