from json import dumps

import pytest

from tests.content.packs import load, problems, write
from tests.content.sheets.saved_forms import FORMS, saved
from tests.content.test_new_and_check import tiltyard
from tiltyard_content.faults import MAX_SUGGESTIONS
from tiltyard_content.revisions import encode_pack

BASE = {
    "pack.json": "{packId: 'game'}",
    "resources/a.json": "{actionPoints: {}}",
    "cards/base.json": """{attack: {abstract: true, tags: ['attack'], values: {damage: 1},
      effects: [{type: 'DAMAGE', targetResource: 'health', amount: 'values.damage * values.critScale'}]}}""",
}
HEADER = "cardId extends description tags values.damage values.critScale cost.actionPoints faceDown effects"
ROWS = [
    [*HEADER.split(), "presentation.icon"],
    ["007", "attack", "{damage} damage; it’s “sûr”,\n=2", "..., quick", "12", "1234.5", "1", "true", "", "🗡️"],
    ["hook", "attack", "+1, or 1,5", "", "", "-0.25", "round", "false", '["...", {type: "DRAW"}]', "K"],
]
AS_JSON = """{
  '007': {extends: 'attack', description: '{damage} damage; it’s “sûr”,\\n=2', tags: ['...', 'quick'],
    faceDown: true, values: {damage: 12, critScale: 1234.5}, cost: {actionPoints: 1},
    presentation: {icon: '🗡️'}},
  hook: {extends: 'attack', description: '+1, or 1,5', values: {critScale: -0.25},
    cost: {actionPoints: 'round'}, effects: ['...', {type: 'DRAW'}], presentation: {icon: 'K'}},
}"""


def sheet(*rows):
    return {"cards/a.csv": saved(rows)}


@pytest.mark.parametrize("save", [saved, *FORMS.values()], ids=["clean", *FORMS])
def test_a_sheet_has_the_revision_of_its_json_however_it_is_saved(tmp_path, save):
    from_sheet = load(tmp_path / "a", BASE | {"cards/a.CSV": save(ROWS)})
    assert encode_pack(from_sheet) == encode_pack(load(tmp_path / "b", BASE | {"cards/a.json": AS_JSON}))


@pytest.mark.parametrize(
    ("column", "cell", "json"),
    [
        ("displayName", "TRUE", "displayName: 'TRUE'"),
        ("displayName", "1,500", "displayName: '1,500'"),
        ("displayName", "'=A1", "displayName: '=A1'"),
        ("displayName", "'Tis", 'displayName: "\'Tis"'),
        ("displayName", '"Run!"', "displayName: '\"Run!\"'"),
        ("displayName", '"a\\u00a0"', "displayName: 'a\\u00a0'"),
        ("displayName", "[Old]", "displayName: '[Old]'"),
        ("values.a", "1,5", "values: {a: 1.5}"),
        ("values.a", "0,125", "values: {a: 0.125}"),
        ("values.a", "1.1250", "values: {a: 1.125}"),
        ("values.a", "1.234.567", "values: {a: 1234567}"),
        ("values.a", "1.5E+03", "values: {a: 1500}"),
        ("values['a.b']", "1", "values: {'a.b': 1}"),
        ("values.HP", "1", "values: {HP: 1}"),
        ("cost", "{mana: 2}", "cost: {mana: 2}"),
        ("cost.mana", "1 / 2", "cost: {mana: '1 / 2'}"),
        ("condition", "FAUX", "condition: false"),
        ("targeting.from", "[e for e in enemies]", "targeting: {from: '[e for e in enemies]'}"),
        ("tags", "1;true\nc", "tags: ['1', 'true', 'c']"),
        ("attributes.a", '"007"', "attributes: {a: '007'}"),
        ("attributes.a", "sand", "attributes: {a: 'sand'}"),
        ("attributes.a", "[1, 'b']", "attributes: {a: [1, 'b']}"),
        ("presentation.color", "#123456", "presentation: {color: '#123456'}"),
        ("resources.poise.max", "3", "resources: {poise: {max: 3}}"),
        ("limit", "null", "limit: null"),
    ],
)
def test_a_cell_is_read_as_its_field_needs(tmp_path, column, cell, json):
    [card] = load(tmp_path / "a", sheet(["cardId", column], ["a", cell])).cards
    assert [card] == list(load(tmp_path / "b", {"cards/a.json": f"{{cardId: 'a', {json}}}"}).cards)


def test_the_items_of_a_list_can_have_columns(tmp_path):
    header = ["cardId", "effects[0].type", "effects[0].amount", "Effects.1.Type", "effects[1].statusId"]
    a, b = load(tmp_path, sheet(header, ["a", "draw", "2"], ["b", "", "", "APPLY_STATUS", "7"])).cards
    assert (a.effects[0].amount, b.effects[0].status_id) == (2, "7")


def test_any_kind_can_have_a_sheet(tmp_path):
    files = {
        "statuses/a.csv": "statusId,duration,rules[0].on,rules[0].effects\nburn,2,a;b,[]",
        "tables/a.csv": 'tableId,rows\nsteps,"[1, 2]"',
    }
    pack = load(tmp_path, files)
    assert (pack.statuses[0].duration, pack.statuses[0].rules[0].on) == (2, ("a", "b"))
    assert (pack.tables[0].table_id, pack.tables[0].rows) == ("steps", [1, 2])


@pytest.mark.parametrize(
    ("text", "value"), [("cardId,values.a,values.b\na,1.125,0.5", 1.125), ("cardId;values.a\na;1,125", 1.125)]
)
def test_three_decimals_are_a_fraction_where_the_sheet_shows_its_decimal_mark(tmp_path, text, value):
    assert load(tmp_path, {"cards/a.csv": text}).cards[0].values["a"] == value


@pytest.mark.parametrize(
    ("column", "cell", "problem"),
    [
        ("values.a", "1.500", "1.500 may be 1500 or 1.5; write 1500, or 1.5000 for the fraction"),
        ("values.a", "1,125", "1,125 may be 1125 or 1.125"),
        ("values.a", "1.23457E+11", "the spreadsheet may have rounded 1.23457E+11"),
        ("values.a", "=B1*2", 'expected a number, found "=B1*2"'),
        ("values.a", "10²", "expected a number"),
        ("values.a", "NaN", "expected a number"),
        ("values.a", "#DIV/0!", "it holds the spreadsheet's error #DIV/0!"),
        ("description", "#NAME?", "it holds the spreadsheet's error #NAME?"),
        ("description", "a\0", "it holds the control character U+0000"),
        *[
            ("cost.a", cell, f"{cell} looks like a date or a formatted number")
            for cell in ("(5)", "5-", "50%", "$5", "1/2/2031", "01. Mai", "2-Jan")
        ],
        (
            "attributes.a",
            "007",
            '007 looks like a date or a formatted number; write a plain number, or "007"',
        ),
        ("attributes.a", "SAND", "SAND may be Danish for true"),
        ("faceDown", "yes", 'expected true or false, found "yes"'),
        ("tags", "“a”, “b”", "write the items of a list without quotes"),
        ("effects", "[{type: “DRAW”}]", "JSON needs straight quotes"),
        ("cost", "{a: 1, a: 2}", "duplicate key 'a'"),
        ("presentation.a", "{odds} in 4", "if it is text, put it in quotes"),
    ],
)
def test_a_cell_that_cannot_be_read_for_sure_is_named(tmp_path, column, cell, problem):
    [line] = problems(tmp_path, sheet(["Title"], ["cardId", column], ["a", cell]))
    assert line.startswith(f"cards/a.csv: cell B3, {column}: ")
    assert problem in line


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("", "row 1: the sheet needs a header: a row that names the column cardId"),
        ("id,displayName\na,A", "row 1: the sheet needs a header"),
        ("cardId,displayName\na,A\nb,Épée".encode("cp1252"), "cell B3: not UTF-8 text; save it as CSV UTF-8"),
        ("sep=;\ncardId;displayName\na;검".encode("cp949"), "cell B2: not UTF-8 text"),
        ('cardId,displayName\na,"A\nb,B', "row 2: not CSV (unexpected end of data)"),
        ("cardId,dispayName\na,A", "cell B1: unknown field 'dispayName'; did you mean 'displayName'?"),
        (
            "cardId,Remarks\na,A",
            "cell B1: unknown field 'Remarks'; the name of a column of notes starts with #",
        ),
        (
            "cardId,effects.type\na,A",
            "cell B1: effects has no part 'type'; name an item, as in effects[0].type",
        ),
        ("cardId,values..a\na,1", "cell B1: 'values..a' is not a path"),
        ("cardId,tags,TAGS\na,b,c", "cell C1: an earlier column is tags too"),
        (
            "CARDID,VALUES.RARITY\na,1",
            "cell B1: the pack has 'RARITY' nowhere else, so its letter case is unclear",
        ),
        ("cardId,values.a\na,1,5", "cell C2: its column has no name"),
        ("cardId;values.a;values.b\na;1.125;0,5", "cell B2, values.a: 1.125 may be 1125 or 1.125"),
        ("cardId,values.a,values.b\na,1.500,0.5", "cell B2, values.a: 1.500 may be 1500 or 1.5"),
        ("cardId,cost,cost.a\na,{},1", "cell C2, cost.a: another cell of this row gives the whole of it"),
        ("cardId,tags\n,a", "cell A2: the row has no cardId"),
        ("cardId,tags\n#REF!,a", "cell A2, cardId: it holds the spreadsheet's error #REF!"),
        ("cardId,tags\n1.00E+05,a", "cell A2, cardId: '1.00E+05' cannot be an id"),
        ("cardId,tags\nAttacks,\na,b", "row 2: it has only a cardId; start a heading with #"),
        ("bash,b\ncardId,tags\njab,a", "row 1: it stands above the header, so it is not read"),
        ("cardId,values.a\na,1\nb,2\nTotal,3", "row 4: it looks like a row of totals"),
        ('cardId,tags\na,"b\nc"\na,d', "cell A3, cardId: duplicate id 'a', also at cards/a.csv: row 2"),
        ("cardId,attributes.a\na,1\nb,n/a", "cell B3, attributes.a: it is text among numbers"),
        ("cardId,effects[3].type\na,MOVE", "row 2, effects[3]: missing field 'zone'"),
        ("cardId" + ",tags" * 2000, "row 1: a sheet has at most 2000 columns"),
    ],
    ids=lambda text: str(text)[:30],
)
def test_a_fault_of_a_sheet_has_its_place(tmp_path, text, problem):
    [line] = problems(tmp_path, {"cards/a.csv": text})
    assert line.startswith(f"cards/a.csv: {problem}")


def test_a_header_in_capitals_names_the_keys_that_the_table_reads(tmp_path):
    files = {"actions/a.csv": "ACTIONID,PRESENTATION.ICON,PRESENTATION.QUESTION\nfold,F,Sure?"}
    assert load(tmp_path, files).actions[0].presentation == {"icon": "F", "question": "Sure?"}


def test_a_header_that_fits_two_of_the_packs_names_is_refused(tmp_path):
    files = {"cards/b.json": "{b: {values: {hp: 1, Hp: 2}}}", "cards/a.csv": "cardId,values.HP\na,1"}
    assert problems(tmp_path, files) == ["cards/a.csv: cell B1: 'HP' may be 'Hp' or 'hp'; write one of those"]


@pytest.fixture
def game(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tiltyard("new", "game")
    return tmp_path / "game"


def test_check_names_the_cell_of_a_bad_formula_once(game):
    rows = [["cardId", "extends", "condition"], ["a", "", "“x” in tags"], ["b", "a"], ["c", "", "=B2>1"]]
    write(game, sheet(*rows))
    assert [line.partition(": cannot read")[0] for line in tiltyard("check", "game")[1]] == [
        "game/cards/a.csv: cell C2, condition",
        "game/cards/a.csv: cell C4, condition",
        "2 faults.",
    ]


@pytest.mark.parametrize(("column", "name"), [("extends", "base"), ("effects[0].id", "card")])
def test_a_column_of_unknown_names_gets_only_so_many_suggestions(game, column, name):
    rows = [[f"card{number}", "CREATE", f"crad{number}"] for number in range(30)]
    write(game, sheet(["cardId", "effects[0].type", column], *rows))
    *lines, _ = tiltyard("check", "game")[1]
    assert [f"unknown {name} 'crad" in line for line in lines] == [True] * 30
    assert sum("did you mean 'card" in line for line in lines) == MAX_SUGGESTIONS


@pytest.mark.parametrize("cell", ["1.500", "é"])
def test_what_a_sheet_loses_is_not_also_reported_as_missing(game, cell):
    text = f"cardId,values.n,cost.energy\nodd,{cell},values.n".encode("cp1252")
    write(game, {"cards/a.csv": text, "entities/a.json": "{x: {deck: ['odd']}}"})
    assert tiltyard("check", "game")[1][-1] == "1 fault."


def test_a_csv_outside_the_kinds_folders_is_left_alone(game):
    [before] = tiltyard("check", "game")[1]
    names = ["notes/balance.csv", "results.csv", "cards/changelog.csv", "cards/~$a.csv", "cards.csv"]
    write(game, dict.fromkeys(names, "?") | {"large.csv": "?" * 9_000_000})
    warning = "game: warning: cards.csv is not read; a sheet of cards goes in the folder cards/"
    assert tiltyard("check", "game") == (0, [warning, before])


def test_a_translation_that_is_not_json_gets_a_warning_at_any_depth(game):
    [before] = tiltyard("check", "game")[1]
    names = ["de.po", "ko/cards.csv", "ko/title.png", "ko.json~", "README.txt"]
    write(game / "locales", dict.fromkeys(names, "?"))
    warnings = [
        f"game: warning: locales/{name} is not read, as its name does not end in .json" for name in names[:2]
    ]
    assert tiltyard("check", "game") == (0, [*warnings, before])


def test_a_sheet_is_not_skipped_for_its_name_and_a_workbook_is_refused(tmp_path):
    assert len(load(tmp_path, {"cards/licensed.csv": "cardId\na"}).cards) == 1
    assert problems(tmp_path, {"cards/a.xlsx": "PK"}) == [
        "cards/a.xlsx: not read; save it as CSV UTF-8, and keep this file outside cards/"
    ]


@pytest.mark.parametrize(
    ("first", "second", "item"),
    [
        ("upgrades[0].values.n", "upgrades[1].values.n", "upgrades"),
        ("attributes.odds[0]", "attributes.odds[1]", "attributes.odds"),
    ],
)
def test_a_list_that_is_read_by_index_has_no_gap(tmp_path, first, second, item):
    rows = ["cardId", first, second], ["full", "1", "2"], ["short", "1", ""], ["gap", "", "2"]
    assert problems(tmp_path, sheet(*rows)) == [
        f"cards/a.csv: cell C4, {item}[1]: {item}[0] is empty; fill it, since this list can have no gap"
    ]


@pytest.mark.parametrize(
    ("column", "hint"),
    [
        ("cost", "give each part a column, such as cost.actionPoints"),
        ("targeting", "give each part a column, such as targeting.from"),
        ("effects[0].amount", "missing field 'type'; a list replaces the base's, so give its items whole"),
    ],
)
def test_a_column_for_too_much_or_too_little_is_explained(tmp_path, column, hint):
    [problem] = problems(tmp_path, BASE | sheet(["cardId", "extends", column], ["a", "attack", "2"]))
    assert problem.endswith(hint)


@pytest.mark.parametrize(
    ("column", "place"), [("values.n", "row 3, values.count"), ("values.cuont", "cell C3, values.cuont")]
)
@pytest.mark.parametrize(("field", "folder"), [("extends", "cards"), ("traits", "traits")])
def test_what_a_base_or_a_trait_needs_is_told_of_the_first_row_that_lacks_it(
    game, field, folder, column, place
):
    base = {"abstract": folder == "cards", "effects": [{"type": "DRAW", "amount": "values.count"}]}
    rows = [["c1", "count", "", "1"], ["c9", "count", "1"], ["c10", "count", "1"]]
    write(game, {f"{folder}/a.json": dumps({"count": base})})
    write(game, sheet(["cardId", field, column, "values.count"], *rows))
    line, _ = tiltyard("check", "game")[1]
    assert line.startswith(f"game/cards/a.csv: {place}: unknown value 'count'")
    assert f"(read at game/{folder}/a.json: $.count.effects[0].amount," in line
    assert line.endswith("c9 and 1 more)") and "abstract" not in line


def test_a_sheets_faults_come_in_the_order_of_its_rows(game):
    rows = [["z", "1 +"], ["y", "", "many"], ["x", "", "", "red"], ["w", "2 +"]]
    write(game, sheet(["cardId", "condition", "values.n", "presentation.color"], *rows))
    *lines, _ = tiltyard("check", "game")[1]
    assert [line.split()[2] for line in lines] == ["B2,", "C3,", "D4,", "B5,"]
