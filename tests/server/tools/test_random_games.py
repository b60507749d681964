import json
import shlex

import msgspec
from typer.testing import CliRunner

from tests.engine.table import attack, gain, hit, on, pack_of, skill
from tests.server import sample_pack
from tiltyard_server.cli import app

SPARK = gain("spark", 1)


def tiltyard(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    return result.exit_code, result.output.splitlines()


def write(folder, hand=(), **keywords):
    keywords["p1"] = {"hand": [*["jab"] * 7, *hand]} | keywords.get("p1", {})
    pack = pack_of(**{"p2": {"ai": True}} | keywords)
    return sample_pack.write(folder, json.loads(msgspec.json.encode(pack)))


def test_it_lists_what_never_came_up(tmp_path):
    rules = [
        on("turn.started", SPARK),
        on("turn.started", SPARK, condition="round < 0"),
        on("card.exhausted", SPARK),
    ]
    cards = {"dear": skill(SPARK, cost={"spark": 99}), "lost": skill(SPARK, rules=rules)}
    abilities = {"shut": skill(SPARK, condition="round < 0")}
    write(
        tmp_path,
        ["dear", "apple", "bean"],
        cards=cards,
        abilities=abilities,
        p1={"rules": rules, "abilities": ["shut"]},
    )
    code, lines = tiltyard("check", tmp_path, "--play", 2)
    assert code == 0
    assert lines[1:-1] == [
        "Never in a game (2):",
        "  card:corn, card:lost",
        "Never played or used (2):",
        "  ability:shut, card:dear",
        "Never fired, since its condition is false (1):",
        "  actor:p1_kind.rules[1]",
        "Never fired, since it never heard its event (1):",
        "  actor:p1_kind.rules[2]",
    ]
    assert lines[-1].startswith("tiny: 2 random games")
    assert tiltyard("check", tmp_path, "--play", 2) == (code, lines)


def test_a_failed_game_is_a_replay_that_plays_through_once_the_pack_is_mended(tmp_path):
    folder = write(tmp_path / "my game", ["odd"], cards={"odd": attack(hit("1 / source.row"))})
    code, lines = tiltyard("check", folder, "--play", 3)
    fault = "card:odd.effects[0].amount caused a division by zero"
    assert (code, lines[-3].startswith(f"{folder}: {fault} in ")) == (1, True)
    _, *replay = shlex.split(lines[-2])
    code, [line] = tiltyard(*replay)
    assert (code, line.endswith(fault)) == (1, True)
    write(folder, ["odd"], cards={"odd": attack(hit(1))})
    assert tiltyard(*replay)[0] == tiltyard("check", folder)[0] == 0


def test_a_fault_that_only_hides_a_move_is_a_warning(tmp_path):
    write(
        tmp_path,
        ["odd"],
        cards={"odd": skill(SPARK, condition="1 / (40 - 6 - first(enemies).resources.vigor.current) > 9")},
    )
    code, lines = tiltyard("check", tmp_path, "--play", 1)
    assert (code, lines[-2]) == (
        0,
        f"{tmp_path}: warning: card:odd.condition caused a division by zero in 1 game, "
        "so a move was not offered",
    )


def test_random_decks_bring_in_the_cards_that_no_preset_has(tmp_path):
    deck = {"from": "definitions('card')", "min": 3, "max": 3}
    mode = {"loadout": {"deck": deck}, "turnCap": 4, "cards": {"openingHand": 3}}
    sample_pack.write(tmp_path, json.loads(msgspec.json.encode(pack_of(mode=mode))))
    code, lines = tiltyard("check", tmp_path, "--play", 5)
    assert (code, lines[1:-1]) == (0, [])
