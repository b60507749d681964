import json
import re
import subprocess
from unicodedata import is_normalized, normalize

import pytest
from typer.testing import CliRunner

from tests.clients.processes import MCS
from tests.server import sample_pack, timed_pack
from tests.web.node import check_typescript
from tiltyard_content.loader import load_pack
from tiltyard_content.shipped import shipped_packs
from tiltyard_engine import compile_pack
from tiltyard_server.cli import app
from tiltyard_server.tools.pack_ids.files import ids_by_class
from tiltyard_server.tools.pack_ids.identifiers import identifiers_for

AWKWARD_IDS = [
    *(
        "fire_ball",
        "fire-ball",
        "fire.ball",
        "fireBall",
        "FIRE_BALL",
        "FireBall",
        "1",
        "_1",
        "1st",
        "-",
        "*",
        "_",
    ),
    *("class", "default", "namespace", "string", "null", "constructor", "__proto__", "await"),
    *("card_id", "CardId_", "equals", "to_string", "get_type", "finalize", "reference_equals"),
    *(
        "a<b>&c",
        "`{x}`",
        "*x*",
        "a\x7fb",
        "a\u200db",
        "a\u202eb",
        "\u0301a",
        "\ufeffx",
        "é",
        "ß",
        "SS",
        "ǆ",
        "ı",
        "i",
    ),
    *("火球", "огонь", "ცეცხლი", "كرة", "आग", "٣", "x²", "x" * 80),
]


def types(*arguments):
    return CliRunner().invoke(app, ["types", *map(str, arguments)])


def write_pack(folder, ids):
    pack = {"packId": "9-lives", "cards": [{"cardId": id} for id in ids]}
    return sample_pack.write(folder / "pack", pack)


def test_any_ids_give_constants_that_compile_and_hold_those_ids(tmp_path):
    letters = [chr(code) for code in range(0xA1, 0x10000) if not 0xD800 <= code < 0xE000]
    # The loader would compose or replace the others.
    usable = "".join(one for one in letters if not one.isspace() and is_normalized("NFC", f"a{one}a"))
    every_letter = [normalize("NFC", usable[start : start + 60]) for start in range(0, len(usable), 60)]
    ids = sorted({*AWKWARD_IDS, *every_letter})
    result = types(write_pack(tmp_path, ids), tmp_path / "ids.ts", tmp_path / "new/Ids.cs")
    assert result.exit_code == 0, result.output

    (tmp_path / "main.ts").write_text(
        'import { CardId } from "./ids.js";\nconsole.log(JSON.stringify(CardId));'
    )
    check_typescript(tmp_path / "main.ts")
    in_typescript = json.loads(subprocess.check_output(["node", tmp_path / "main.js"], timeout=60))
    (tmp_path / "Main.cs").write_text("""
        class Program { static void Main() {
            var output = new System.IO.StreamWriter(System.Console.OpenStandardOutput()) { AutoFlush = true };
            foreach (var field in typeof(_9LivesIds.CardId).GetFields())
                output.Write(field.Name + " " + field.GetValue(null) + " ");
        } }""")
    subprocess.run([*MCS, "Main.cs", "new/Ids.cs"], cwd=tmp_path, check=True, timeout=60)
    words = subprocess.check_output(["mono", tmp_path / "Main.exe"], timeout=60).decode().split()
    assert dict(zip(words[::2], words[1::2], strict=True)) == in_typescript
    assert sorted(in_typescript.values()) == ids


@pytest.mark.parametrize(
    ("id", "name"),
    [
        ("frost_lance", "FrostLance"),
        ("duel-timed", "DuelTimed"),
        ("SELL_JOKER", "SellJoker"),
        ("maxHP", "MaxHP"),
        ("2nd_wind", "_2ndWind"),
        ("class", "Class"),
        ("equals", "Equals_"),
        ("card.id", "CardId_"),
        ("огонь", "Огонь"),
        ("火球", "火球"),
    ],
)
def test_a_name_is_the_id_in_pascal_case(id, name):
    assert identifiers_for([id], "CardId") == {name: id}


def test_adding_an_id_never_gives_another_id_s_name_a_new_meaning():
    two = identifiers_for(["fire_ball", "fire-ball"], "CardId")
    assert len(two) == 2 and all(re.fullmatch("FireBall_[0-9a-f]{8}", name) for name in two)
    assert two.items() < identifiers_for(["fire!ball", "fire_ball", "fire-ball"], "CardId").items()


def test_ids_inside_definitions_are_found_too(tmp_path):
    [crypt] = [folder for folder in shipped_packs() if folder.name == "crypt"]
    yard, crypt = [
        ids_by_class(compile_pack(load_pack(one).pack)) for one in (timed_pack.write(tmp_path), crypt)
    ]
    assert (yard["SignalId"], yard["EventId"]) == ({"hello", "well_played"}, {"echo"})
    assert (yard["NodeId"], yard["PresetId"]) == ({"ford", "gate", "inn"}, {"jabs"})
    assert {"hero", "p1"} < yard["InstanceId"] and "hand" in yard["ZoneId"] and "RelicId" not in yard
    assert {"AbilityId", "RelicId", "RewardId", "StatusId", "TagId", "PhaseId", "MapId"} < crypt.keys()


def test_it_writes_over_its_own_files_and_no_others(tmp_path):
    pack, ids, script = write_pack(tmp_path, ["jab"]), tmp_path / "ids.ts", tmp_path / "Table.cs"
    script.write_text("class Table {}")
    for file, reason in (
        (script, "did not write it"),
        (tmp_path / "ids.py", ".ts or .cs"),
        (script / "a.cs", "cannot"),
    ):
        result = types(pack, file, ids)
        assert (result.exit_code, reason in result.output, ids.exists()) == (1, True, False), result.output
    assert script.read_text() == "class Table {}"
    for card in "jab", "hook":
        assert types(write_pack(tmp_path, [card]), ids).exit_code == 0
    assert 'Hook: "hook"' in ids.read_text() and "jab" not in ids.read_text()


def test_a_pack_s_faults_are_listed_and_nothing_is_written(tmp_path):
    result = types(write_pack(tmp_path, ["two words"]), tmp_path / "ids.ts")
    assert (result.exit_code, "two words" in result.output, (tmp_path / "ids.ts").exists()) == (
        1,
        True,
        False,
    )
