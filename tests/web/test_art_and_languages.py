import json

import pytest
from playwright.sync_api import expect

from tests.content.art import BLUE, RED, svg
from tests.content.packs import write
from tests.content.test_images import name_of
from tests.web.pages import button, legal, start_encounter, titled
from tiltyard_server.testing.server import running_server

COVER = svg("<script>document.documentElement.setAttribute('data-ran', '')</script>")
PLAYER = {"instanceId": "p", "definitionId": "hero", "sideId": "a", "controllerBinding": {"kind": "Player"}}
DRAIN = {"type": "DAMAGE", "target": "actors", "targetResource": "health", "amount": 1}
PACK = {
    "pack.json": {"imports": ["goblins"], "presentation": {"image": "cover.svg"}},
    "cards/all.json": {
        "jab": {"extends": "defend", "displayName": "Jab", "presentation": {"image": "red.png"}},
        "dear": {"extends": "strike", "cost": {"energy": 9}},
    },
    "entities/all.json": {
        "hero": {"extends": "player_warrior", "deck": ["jab", "dear"], "presentation": {"image": "blue.png"}}
    },
    "modes/all.json": {"built": {"extends": "goblins", "loadout": {"deck": {"from": "['jab']", "min": 2}}}},
    "encounters/all.json": {
        "arena": {
            "modeId": "goblins",
            "presentation": {"image": "red.png"},
            "rules": [{"name": "Omen", "on": "action.played", "of": "Anyone", "effects": [DRAIN]}],
            "participants": [PLAYER, {"instanceId": "g", "definitionId": "enemy_goblin", "sideId": "b"}],
        },
        "built": {"extends": "arena", "modeId": "built"},
    },
    "locales/ko.json": {"Omen": "전조"},
    "locales/fr.json": {"Jab": "Direct"},
}


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    files = {name: json.dumps(value) for name, value in PACK.items()}
    art = {"cover.svg": COVER, "red.png": RED, "blue.png": BLUE}
    with running_server({"content": [write(tmp_path_factory.mktemp("painted"), files | art)]}) as server:
        yield server.url


def shown_image(page, selector):
    """The name of the image, once the browser has decoded it."""
    script = "async (image) => { await image.decode(); return image.src.split('/').pop(); }"
    return page.locator(selector).first.evaluate(script)


def test_images_are_shown_and_an_svg_runs_no_script(url, open_page):
    page = open_page(url)
    assert shown_image(page, ".cover img") == name_of(COVER, "svg")
    start_encounter(page, "arena")
    shown = [shown_image(page, f"{place} img") for place in (".stage >", ".hand .art", ".portrait")]
    assert shown == [name_of(RED), name_of(RED), name_of(BLUE)]
    art = page.locator(".hand .art:has(img)")
    assert art.locator("img").bounding_box() == pytest.approx(art.bounding_box(), abs=1)

    page.goto(f"{url}/api/v1/content/images/{name_of(COVER, 'svg')}")
    assert page.locator("svg:has(script):not([data-ran])").count() == 1
    open_page.ignore_errors("sandboxed")
    open_page.ignore_errors("favicon")


def test_a_korean_reader_plays_in_korean(url, open_page):
    page = start_encounter(open_page(url, locale="ko-KR"), "arena")
    assert page.get_attribute("html", "lang") == "ko"
    jab = titled(page, "Jab")
    expect(jab.locator(".text")).to_have_text("방어도를 5 얻습니다.")
    assert jab.locator(".keyword, .live-number").all_text_contents() == ["방어도", "5"]
    titled(page, "타격").hover()
    expect(page.locator("#tooltip .reason")).to_have_text("낼 수 없음: 에너지 부족, 비용은 9입니다.")
    legal(page, "Jab").click()
    button(page, "기록").click()
    expect(page.get_by_text("전사: 전조 효과로 체력 −1, 현재 39")).to_be_visible()
    assert "Omen" not in page.locator(".log").text_content()

    page.goto(f"{url}/#decks=built")
    button(page, "새 덱").click()
    expect(page.locator(".verdict")).to_have_text("덱에 카드가 0장 있으며, 최소 2장이 필요합니다.")


def test_a_chosen_language_comes_before_the_browsers_and_a_lacking_word_is_english(url, open_page):
    page = open_page(url, locale="pt-PT")
    expect(page.get_by_text("Traduzido por IA")).to_be_visible()
    lacking = """async () => {
        const { language } = await import("./web/table/language.js");
        const { t } = await import("./web/table/words.js");
        delete language.translated["format.cards"];
        return [0, 1].map((count) => t("format.cards", { count }));
    }"""
    assert page.evaluate(lacking) == ["0 cards", "1 card"]
    with page.expect_navigation():
        page.get_by_role("combobox", name="Idioma").select_option(label="Français")
    start_encounter(page, "arena")
    expect(titled(page, "Direct").locator(".text")).to_have_text("Gain 5 block.")
    expect(legal(page, "Encerrar turno")).to_be_visible()
