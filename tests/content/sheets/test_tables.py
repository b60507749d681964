import pytest

from tests.content.packs import load, problems
from tests.content.sheets.saved_forms import FORMS, saved

FORMULA = "tables.ranks[rank].chips * row['baseScale'] if row['isFace'] else tables.ranks[rank].name"
READER = {"formulas/a.json": f"{{f: {{parameters: ['rank', 'row'], formula: {FORMULA!r}}}}}"}
ROWS = [
    ["key", "name", "chips", "baseScale", "isFace"],
    ["007", "Little, sûr", "12", "-0.25", "false"],
    ["king", "", "1000", "1234.5", "true"],
]
EXPECTED = {
    "007": {"name": "Little, sûr", "chips": 12, "baseScale": -0.25, "isFace": False},
    "king": {"chips": 1000, "baseScale": 1234.5, "isFace": True},
}


@pytest.mark.parametrize("save", [saved, *FORMS.values()], ids=["clean", *FORMS])
def test_a_sheet_with_keys_is_an_object_however_it_is_saved(tmp_path, save):
    [table] = load(tmp_path, READER | {"tables/ranks.csv": save(ROWS)}).tables
    assert (table.table_id, table.rows) == ("ranks", EXPECTED)


@pytest.mark.parametrize("form", [name for name in FORMS if name not in ("a heading", "names of groups")])
def test_a_sheet_without_keys_is_a_list_however_it_is_saved(tmp_path, form):
    data = FORMS[form]([row[1:] for row in ROWS])
    assert load(tmp_path, READER | {"tables/ranks.csv": data}).tables[0].rows == list(EXPECTED.values())


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("Steps\nValue\n1,5\n2", [1.5, 2]),
        ("key,value\na,1\nb,[2]", {"a": 1, "b": [2]}),
        ('value\n2\n"""J"""', [2, "J"]),
        ("item,rarity\nkey,common", [{"item": "key", "rarity": "common"}]),
        ("key,1,2\na,3,4", {"a": {"1": 3, "2": 4}}),
        ("key,Fire,Ice\nFire,1,2\nIce,3,4", {"Fire": {"Fire": 1, "Ice": 2}, "Ice": {"Fire": 3, "Ice": 4}}),
        ("KEY,FIRE,ICE\nfire,1,2\nice,3,4", {"fire": {"fire": 1, "ice": 2}, "ice": {"fire": 3, "ice": 4}}),
        ("key,cost.gold,drops[0]\na,1,gem", {"a": {"cost": {"gold": 1}, "drops": ["gem"]}}),
        ("key,chips", {}),
    ],
)
def test_the_header_gives_a_tables_form(tmp_path, text, rows):
    assert load(tmp_path, {"tables/t.csv": text}).tables[0].rows == rows


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("1,2\n3,4", "row 1: the sheet needs a header above this row"),
        ("chips\n3", "row 1: the sheet needs a header: a row that names the column key, value or two others"),
        ("key,a\nx,1\nx,2", "row 3: duplicate key 'x', also in row 2"),
        ("key,a\n,kg\nx,g", "row 2: it has no key"),
        ("```csv\nkey,a\nx,1\n```", "row 4: it has only a key"),
        ("key,a\nx,1\ny,about 2", "cell B3, a: it is text among numbers"),
        ("key,a\nx,1.500", "cell B2, a: 1.500 may be 1500 or 1.5"),
        ("key,a\nx,1e99", "cell B2, a: a number must lie between"),
        ("key,a\nx,1\ny,2\nSumme,3", "row 4: it looks like a row of totals"),
        ("KEY,NOTE\nx,a", "cell B1: the pack has 'NOTE' nowhere else"),
    ],
)
def test_a_fault_of_a_table_has_its_place(tmp_path, text, problem):
    [line] = problems(tmp_path, {"tables/t.csv": text})
    assert line.startswith(f"tables/t.csv: {problem}")


def test_a_tables_id_is_its_files_name(tmp_path):
    [line] = problems(tmp_path, {"tables/Book - ranks.csv": "key,a"})
    assert line.startswith("tables/Book - ranks.csv: its name: 'Book - ranks' cannot be an id")
