"""Small packs as a new designer writes them. Each shows one rule, and its scenarios have the values."""

from pathlib import Path

import pytest
from typer.testing import CliRunner

import tiltyard_bots
from tiltyard_server.cli import app

FOLDER = Path(__file__).parent / "small_packs"
FAILING = {
    "position-crash": [
        "cards.json5: $.odd.condition: wrong type: `5` is a number, and position needs a list",
        "formulas.json5: $.formula: wrong type: `5` is a number, and position needs a list",
    ],
    "silent-card": ['p2.zones.hand is ["odd"]', "card:odd.condition caused a division by zero"],
    "wrong-types": [
        "$.entity_as_amount.effects[0].amount: wrong type: `target` gives an entity",
        "$.number_as_target.effects[0].target: wrong type: `1 + 2` gives a number",
    ],
}


def check(name):
    result = CliRunner().invoke(app, ["check", str(FOLDER / name)], catch_exceptions=False)
    return result.exit_code, result.output


def start(name):
    return tiltyard_bots.start(tiltyard_bots.arena(name, content=FOLDER / name))


@pytest.mark.parametrize("name", sorted({folder.name for folder in FOLDER.iterdir()} - FAILING.keys()))
def test_a_pack_passes_its_scenarios(name):
    code, output = check(name)
    assert (code, "no faults" in output) == (0, True), output


@pytest.mark.parametrize(("name", "causes"), FAILING.items())
def test_a_pack_fails_with_its_causes(name, causes):
    code, output = check(name)
    assert (code, [cause for cause in causes if cause not in output]) == (1, []), output


def test_a_text_that_looks_like_a_key_is_shown_and_offered_as_text():
    match = start("hash-text")
    assert match.view()["entities"]["p1"]["attributes"] == {"colour": "#ff0000", "labels": ["#1", "#2"]}
    match = match.step("p1", match.legal_actions("p1")[0])
    assert match.legal_actions("p1")[0]["choose"][0]["options"] == ["#1", "#2"]
    assert "secret" not in str(match.view())


def test_an_action_with_too_many_combinations_is_named_and_not_offered():
    assert "warning: action:dial caused more than 10000 combinations" in check("many-actions")[1]
    assert [action["type"] for action in start("many-actions").legal_actions("p1")] == ["END_TURN"]
