import pyjson5
import pytest
from typer.testing import CliRunner

from tests.content.packs import load, problems, write
from tests.content.test_new_and_check import tiltyard
from tests.docs.pages import code_blocks, read_page
from tiltyard_content.loader import load_document, load_pack
from tiltyard_content.revisions import encode_pack
from tiltyard_content.shipped import shipped_packs
from tiltyard_content.texts import owners_by_text
from tiltyard_content.translation import translate_pack
from tiltyard_server.cli import app
from tiltyard_server.packs.languages import choose_language

CARDS = {
    "cards/all.json": """{
      guard: {displayName: "Guard"},
      sentry: {displayName: "Guard", upgrades: [{displayName: "Strike"}]},
      strike: {displayName: "Strike", description: "Deal {damage} damage.", values: {damage: 6}},
    }"""
}


def names(pack, language):
    return [card.display_name for card in translate_pack(pack, language).cards]


def test_the_example_translates_a_text_everywhere_or_for_one_definition(tmp_path):
    [example] = code_blocks(read_page("reference/languages"), "json5")
    pack = load(tmp_path, CARDS | {"locales/pt-BR.json": example})
    assert names(pack, "pt-BR") == ["Defender", "Guard", "Golpe"]
    assert translate_pack(pack, "pt-BR").cards[1].upgrades[0].display_name == "Golpe"
    assert names(pack, "en") == ["Guard", "Guard", "Strike"]


@pytest.mark.parametrize(
    "files",
    [
        {"locales/pt_br.JSON": '\ufeff{"Strike": "Golpe",\r\n"Guard": "Protec\u0327a\u0303o"}'},
        {
            "locales/pt-BR/a.json": '{Strike: "Golpe", Later: ""}',
            "locales/pt-BR/b.json": '{Guard: "Proteção"}',
        },
    ],
)
def test_a_locale_gives_one_revision_however_it_is_saved(tmp_path, files):
    clean = load(tmp_path / "a/game", CARDS | {"locales/pt-BR.json": '{Guard: "Proteção", Strike: "Golpe"}'})
    assert encode_pack(load(tmp_path / "b/game", CARDS | files)) == encode_pack(clean)


@pytest.mark.parametrize(
    ("name", "text", "problem"),
    [
        ("korean", "{}", "'korean' is not a language's tag, such as 'ko', 'pt-BR' or 'zh-Hant'"),
        ("ko", "[]", 'expected an object, such as {"Strike": "Golpe"}'),
        ("ko", "{Strike: 1}", "expected text: the translation"),
        ("ko", '{"Deal {damage} damage.": "{피해}"}', "the translation has {피해} in place of {damage}"),
        ("ko", '{"Deal {damage} damage.": "피해 6"}', "the translation lacks {damage}"),
    ],
)
def test_a_bad_locale_is_explained(tmp_path, name, text, problem):
    [line] = problems(tmp_path, CARDS | {f"locales/{name}.json": text})
    assert line.startswith(f"locales/{name}.json: $") and line.endswith(problem)


def test_an_importers_translation_replaces_the_imported_one(tmp_path):
    write(tmp_path / "base", CARDS | {"locales/ko.json": '{Guard: "수비", Strike: "타격"}'})
    pack = load(
        tmp_path / "frost", {"pack.json": "{imports: ['../base']}", "locales/ko.json": '{Guard: "경비"}'}
    )
    assert names(pack, "ko") == ["경비", "경비", "타격"]


def test_check_lists_what_is_missing_and_prints_it_as_a_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "game", CARDS | {"locales/ko.json": '{"cards/guard": {Guard: "수비"}, Strik: "타격"}'})
    code, lines = tiltyard("check", "game")
    assert code == 0
    assert lines[:-1] == [
        "game: warning: ko lacks 3 texts; `--missing ko` prints them as a file",
        '  "Guard" of cards/sentry',
        '  "Strike" of cards/sentry',
        '  "Deal {damage} damage." of cards/strike',
        "game: warning: game/locales/ko.json: $.Strik: the pack has no such text; did you mean 'Strike'?",
    ]
    missing = "\n".join(tiltyard("check", "game", "--missing", "KO")[1])
    assert pyjson5.decode(missing) == {"Guard": "", "Strike": "", "Deal {damage} damage.": ""}


def test_goblins_has_every_text_in_each_language():
    [folder] = [folder for folder in shipped_packs() if folder.name == "goblins"]
    pack = load_pack(folder).pack
    texts = set(owners_by_text(pack))
    translated = {language: set(locale) for language, locale in pack.locales.items()}
    assert translated == {"ko": texts, "pt-BR": texts, "zh-Hans": texts}


def test_an_imported_pack_keeps_its_own_language(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "base", CARDS | {"locales/de.json": '{Guard: "Wache", Strike: "Hieb"}'})
    files = {
        "pack.json": "{language: 'de', imports: ['../base']}",
        "cards/a.json": "{eis: {displayName: 'Eis'}}",
    }
    pack = load(tmp_path / "frost", files)
    assert names(pack, choose_language(pack, ["en-GB"])) == ["Eis", "Guard", "Guard", "Strike"]
    assert names(pack, choose_language(pack, ["de"])) == ["Eis", "Wache", "Wache", "Hieb"]
    assert load_document(encode_pack(pack).decode()).pack == pack
    assert tiltyard("check", "frost")[1][:-1] == [
        "frost: warning: de lacks 1 text; `--missing de` prints them as a file",
        '  "Deal {damage} damage." of cards/strike',
        "frost: warning: en lacks 1 text; `--missing en` prints them as a file",
        '  "Eis" of cards/eis',
    ]


def test_a_bases_own_translation_goes_with_its_text(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cards = """{base: {abstract: true, displayName: 'Guard'}, a: {extends: 'base'}, b: {extends: 'a'},
      c: {extends: 'b'}, d: {extends: 'c', displayName: 'Dodge'}, e: {displayName: 'Guard'}}"""
    locale = "{Guard: 'Wache', Dodge: 'Weg', 'cards/base': {Guard: 'Schutz'}, 'cards/b': {Guard: 'Hut'}}"
    pack = load(tmp_path / "game", {"cards/a.json": cards, "locales/de.json": locale})
    assert names(pack, "de") == ["Schutz", "Hut", "Hut", "Weg", "Wache"]
    assert len(tiltyard("check", "game")[1]) == 1


def test_what_is_missing_can_be_sent_straight_into_the_locales_file(tmp_path):
    def missing():
        return CliRunner().invoke(app, ["check", str(tmp_path / "game"), "--missing", "de"])

    write(tmp_path / "game", CARDS | {"locales/de.json": ""})
    assert "Guard" in pyjson5.decode(missing().stdout)
    write(tmp_path / "game", {"cards/b.json": "{"})
    failed = missing()
    assert (failed.exit_code, failed.stdout) == (1, "") and "cards/b.json" in failed.stderr
