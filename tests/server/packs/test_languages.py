from hashlib import sha256

import httpx
import pytest

from tests.server import sample_pack
from tests.server.packs.test_definitions import TOLL
from tiltyard_content.schema import Pack
from tiltyard_server.packs.languages import choose_language, read_wanted


@pytest.mark.parametrize(
    ("header", "language"),
    [
        ("", "fr"),
        ("*", "fr"),
        ("KO-kr", "ko"),
        ("pt", "pt-BR"),
        ("pt-PT", "pt-BR"),
        ("zh-CN", "zh-Hans"),
        ("zh-TW, ko;q=0.5", "ko"),
        ("de, fr-CA;q=0.9, ko;q=0.8", "fr"),
        ("ko;q=0.2, pt_BR ; q=0.7", "pt-BR"),
        ("ko;q=0", "fr"),
        ("?, ;q=, a-b-c, --, x-own, und, ko;q=many, pt", "pt-BR"),
    ],
)
def test_a_reader_gets_the_first_language_that_the_pack_has(header, language):
    pack = Pack("game", language="fr", locales={"ko": {}, "pt-BR": {}, "zh-Hans": {}})
    assert choose_language(pack, read_wanted(header)) == language


async def test_the_content_routes_follow_the_reader(server):
    card = {"cardId": "fee", "displayName": "Fee", "description": "Pay {toll}.", "traits": ["toll"]}
    korean = {
        "Yard": "마당",
        "Pay {toll}.": "{toll} 지불.",
        "Toll {toll}": "통행료 {toll}",
        "Draw {draw}.": "{draw}장.",
    }
    pack = sample_pack.pack() | {"displayName": "Yard", "traits": [TOLL], "locales": {"ko": korean, "de": {}}}
    pack["cards"] = [*pack["cards"], card | {"values": {"toll": 2}}]
    [published] = (await server.ok("POST", "content/publish", {"pack": pack}, server.admin_key))["packs"]
    whole = f"content/revisions/{published['revision']}"
    options = {"base_url": f"{server.url}/api/v1/", "headers": {"accept-language": "ko-KR,en;q=0.5"}}
    async with httpx.AsyncClient(trust_env=False, verify=False, **options) as http:
        answers = [await http.get(path) for path in ("content", "content/cards", "content/cards/fee", whole)]
        english = (await http.get("content/cards/fee?lang=en")).json()
        stored = await http.get(whole, headers={"authorization": f"Bearer {server.admin_key}"})
    assert {(one.headers["content-language"], one.headers["vary"]) for one in answers} == {
        ("ko", "Accept-Language")
    }
    listing, cards, fee, revision = (one.json() for one in answers)
    assert (listing["packs"][0]["displayName"], listing["packs"][0]["languages"]) == (
        "마당",
        ["en", "de", "ko"],
    )
    assert fee in cards["items"]
    assert (fee["displayName"], fee["description"], fee["descriptionTemplate"]) == (
        "Fee",
        "2 지불.",
        "{toll} 지불.",
    )
    [keyword] = fee["keywords"]
    assert (keyword["displayName"], keyword["descriptionTemplate"]) == ("통행료 2", "{toll:draw}장.")
    assert (revision["displayName"], revision["locales"]) == ("마당", {"ko": korean})
    assert english["description"] == "Pay 2."
    assert sha256(stored.content).hexdigest() == published["revision"]
