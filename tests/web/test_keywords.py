"""What the table makes of a trait."""

import json

from tests.engine.table import hit, rules_of, skill
from tests.web import node
from tiltyard_content.revisions import encode_pack
from tiltyard_server.packs.definitions import definition_json
from tiltyard_server.packs.revisions import Revision
from tiltyard_web import FOLDER

PROGRAM = """
    const { loadCatalogue } = await import(`${folder}/catalogue.js`);
    const request = async (method, path) => (path.includes("/revisions/") ? pack : { items: cards });
    const catalogue = await loadCatalogue({ request }, "");
    return ["apple", "bean", "corn"].map((id) => {
      const card = catalogue.appearance("card", id, 0, { numbers: { "recoil:damage": { value: 3 } } });
      const notes = catalogue.keywords.of(card).map(({ name, description }) => `${name}. ${description}`);
      return [card.spec.cost ?? null, catalogue.typeLine(card.spec), notes];
    });
"""


async def test_a_card_shows_the_cost_and_the_keywords_of_its_traits():
    recoil = skill(hit("values.recoil"), displayName="Recoil {recoil}", description="Take {damage}.")
    cards = {
        "apple": {"traits": ["recoil"], "values": {"recoil": 2}},
        "bean": {"description": "Ends recoil."},
        "corn": {"description": "Gives zeal."},
    }
    zeal = {"displayName": "Zeal", "description": "Deal {boost} more.", "values": {"boost": 1}}
    rules = rules_of(traits={"recoil": recoil | {"cost": {"spark": 1}}, "zeal": zeal}, cards=cards)
    assert await node.evaluate(
        PROGRAM,
        folder=(FOLDER / "table").as_uri(),
        pack=json.loads(encode_pack(rules.pack)),
        cards=[definition_json(Revision("", rules), "cards", card) for card in rules.pack.cards],
    ) == [
        [{"spark": 1}, "Recoil 2", ["Recoil 2. Take 3."]],
        [None, "", ["Recoil. Take X."]],
        [None, "", ["Zeal. Deal 1 more."]],
    ]
