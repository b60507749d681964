"""Commands write UTF-8 to a stream that has a code page, as a pipe or a file does on Windows."""

import os

from tests.bots.games import write_pack
from tests.engine.table import attack, hit
from tests.processes import tiltyard


def on_cp1252(*arguments, cwd):
    return tiltyard(*arguments, cwd=cwd, env=os.environ | {"PYTHONIOENCODING": "cp1252"})


def test_demo_tells_of_a_card_in_any_script(tmp_path):
    write_pack(tmp_path, cards={"doom": attack(hit(99), displayName="龍🐉")}, p1={"hand": ["doom"]})
    result = on_cp1252("demo", "bout", "--content", tmp_path, "--pace", 0, cwd=tmp_path)
    assert (result.returncode, result.stderr) == (0, "")
    assert "p1 plays 龍🐉" in result.stdout


def test_a_folder_in_any_script_is_named_in_a_result_and_in_an_error(tmp_path):
    made, refused = (on_cp1252("new", "龍é", cwd=tmp_path) for _ in range(2))
    assert made.returncode == 0 and "龍é" in made.stdout
    assert refused.returncode != 0 and "龍é" in refused.stderr


def test_check_names_a_field_in_any_script(tmp_path):
    on_cp1252("new", "game", cwd=tmp_path)
    (tmp_path / "game/cards/x.json").write_text("{x: {力: 1}}", encoding="utf-8")
    assert "unknown field '力'" in on_cp1252("check", "game", cwd=tmp_path).stdout
