import csv
import io
import json
import random
import re
import shutil

import pytest

from tests.content.packs import write
from tests.content.test_new_and_check import tiltyard
from tiltyard_content.loader import load_pack
from tiltyard_content.revisions import encode_pack
from tiltyard_content.shipped import shipped_packs

TEXTS = [
    *[
        "=1+1",
        "+1 mult",
        "-x",
        "@sum",
        "＝1",
        "a;=1",
        "a,@b",
        "\t=1",
        " =1",
        "'=1",
        "'Tis",
        "'",
        '"',
        '"Run!"',
        '""',
    ],
    *[
        "",
        " ",
        "a ",
        "a\r\nb",
        "a\nb",
        "a\\n",
        '"\\n"',
        "\u00a0",
        "a\u00a0b",
        "e\u0301",
        "\u1112\u1161",
        "\ufffd",
        "\0",
    ],
    *[
        "007",
        "1",
        "1,5",
        "1.500",
        "1e5",
        "50%",
        "1/2",
        "MAR1",
        "TRUE",
        "WAHR",
        "SAND",
        "null",
        "#N/A",
        "#abc",
    ],
    *[
        "[a]",
        "{a}",
        "[1]",
        "...",
        "…",
        "“a”",
        "🗡️",
        "🗡️ ",
        "\u200b",
        "\u2028",
        "sep=;",
        "Total",
        "cardId",
        "a, b",
    ],
]
IDS = [
    "a",
    "A",
    "007",
    "true",
    "null",
    "-x",
    "=x",
    "a,b",
    "a.b",
    "a[0]",
    "0",
    "…",
    "Total",
    "cardId",
    "é",
    "‘a",
]
NUMBERS = [0, -1, 1500, 1.5, 1.125, -123.456, 0.001, 1e-7, 2**53 - 1, 1 / 3]


def export_and_replace(folder, *options):
    """Gives the sheet's text."""
    sheet, before = folder.parent / "cards.csv", encode_pack(load_pack(folder).pack)
    assert tiltyard("export-cards", str(folder), str(sheet), *options)[0] == 0
    shutil.rmtree(folder / "cards", ignore_errors=True)
    (folder / "cards").mkdir()
    text = sheet.rename(folder / "cards/all.csv").read_bytes().decode("utf-8-sig")
    assert json.loads(encode_pack(load_pack(folder).pack)) == json.loads(before)
    assert encode_pack(load_pack(folder).pack) == before
    return text


@pytest.mark.parametrize("pack", shipped_packs(), ids=lambda folder: folder.name)
def test_a_shipped_pack_keeps_its_revision(tmp_path, pack):
    export_and_replace(shutil.copytree(pack, tmp_path / "game"))


def random_card(id, rng):
    def anything(depth=0):
        if depth < 3 and rng.random() < 0.3:
            items = {rng.choice(TEXTS + IDS): anything(depth + 1) for _ in range(rng.randrange(3))}
            return rng.choice([items, list(items.values())])
        return rng.choice(rng.choice([TEXTS, NUMBERS, [True, False, None]]))

    fields = {
        "description": rng.choice(TEXTS),
        "displayName": rng.choice(TEXTS),
        "condition": rng.choice([*TEXTS, False]),
        "tags": rng.sample(IDS, rng.randrange(3)),
        "values": {rng.choice(IDS): rng.choice(NUMBERS)},
        "cost": {rng.choice(IDS): rng.choice(TEXTS + NUMBERS)},
        "attributes": {rng.choice(IDS): rng.choice([*TEXTS, *NUMBERS, True, ["a"]])},
        "presentation": {rng.choice(IDS): anything()},
        "resources": rng.choice([{"a": {}}, {"resources": {"a": {"max": 2}}}, {"resources": {"max": 2}}]),
        "effects": [{"type": "DRAW", "amount": rng.choice(TEXTS)}],
        "limit": rng.choice([None, {}, {"$schema": "x", "per": "ROUND"}]),
    }
    return {"cardId": id} | dict(rng.sample(sorted(fields.items()), rng.randrange(len(fields))))


@pytest.mark.parametrize("seed", range(30))
def test_any_cards_keep_their_revision_and_no_cell_is_a_formula(tmp_path, seed):
    rng = random.Random(seed)
    cards = [random_card(id, rng) for id in rng.sample(IDS, rng.randint(1, len(IDS)))]
    folder = write(tmp_path / "game", {"cards/a.json": json.dumps(cards)})
    text = export_and_replace(folder, *["--semicolons"] * (seed % 2))
    # Also if the spreadsheet expects the other separator.
    for separator in ",;":
        cells = [cell for row in csv.reader(io.StringIO(text), delimiter=separator) for cell in row]
        assert [cell for cell in cells if re.match(r"\s*[=+@＝]|-[^\d]", cell)] == []


def test_the_sheet_keeps_bases_and_leaves_out_imported_cards(tmp_path):
    cards = """{
      aimed: {abstract: true, extends: 'strike', tags: ['a', 'b']},
      jab: {extends: 'aimed', description: '=1+1', values: {damage: 1.5}, traits: []},
    }"""
    folder = write(tmp_path / "game", {"pack.json": "{imports: ['goblins']}", "cards/a.json": cards})
    assert export_and_replace(folder, "--semicolons").splitlines() == [
        "cardId;extends;abstract;description;tags;traits;values.damage",
        "aimed;strike;TRUE;;a, b;;",
        "jab;aimed;;'=1+1;;[];1,5",
    ]


def test_a_field_with_many_keys_takes_one_column(tmp_path):
    cards = {f"c{index}": {"values": {f"v{index}": 1}} for index in range(60)}
    text = export_and_replace(write(tmp_path / "game", {"cards/a.json": json.dumps(cards)}))
    assert text.splitlines()[0] == "cardId,values"


@pytest.mark.parametrize(
    ("card", "file", "problem"),
    [
        ("{cardId: 'a'}", "mine.csv", "Cannot write mine.csv: File exists"),
        ("{cardId: 'a', cots: 1}", "new.csv", "game/cards/a.json: $.cots: unknown field"),
        (f"{{cardId: 'a', description: '{'x' * 40_000}'}}", "new.csv", "description of 'a' is longer than"),
    ],
    ids=["exists", "broken", "long"],
)
def test_a_refused_export_writes_nothing(tmp_path, monkeypatch, card, file, problem):
    monkeypatch.chdir(write(tmp_path, {"game/cards/a.json": card, "mine.csv": "mine"}))
    code, lines = tiltyard("export-cards", "game", file)
    assert (code, lines[0][: len(problem)]) == (1, problem)
    assert [file.read_text() for file in tmp_path.glob("*.csv")] == ["mine"]
