"""The numbers on cards and intents."""

from tests.web.pages import start_encounter


def test_cards_in_hand_show_numbers_where_their_descriptions_name_them(site, open_page):
    page = start_encounter(open_page(site.url), "goblins")
    texts = page.locator(".hand .text").all_text_contents()
    assert len(texts) == 5
    assert [text for text in texts if "{" in text] == []
