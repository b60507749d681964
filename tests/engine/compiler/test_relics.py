from tests.engine.table import cast, gain, hit, note, on, refused


def test_a_relic_triggers_for_its_owner(table):
    game = table(
        relics={"urn": {"rules": [on("encounter.started", gain("ward", 4))]}}, p2={"relics": ["urn"]}
    )
    assert (game.current("p1", "ward"), game.current("p2", "ward")) == (0, 4)


def test_a_relic_influences_and_constrains():
    ring = {
        "influences": [{"bucket": "flat", "value": 2}],
        "constraints": [{"condition": "card.upgrade > 0"}],
    }
    hand = [{"cardId": "apple", "upgrade": 1}]
    game = cast(
        hit(1),
        relics={"ring": ring},
        cards={"apple": {"upgrades": [{}]}},
        p1={"relics": ["ring"], "hand": hand},
    )
    assert game.current("p2") == 37
    with refused("ring forbids it"):
        game.play("p1", "apple")


def test_a_relic_counts_in_a_resource_of_its_own(table):
    tally = on("turn.started", gain("ward", 1, target="self"), note("self.resources.ward.current"))
    game = table(relics={"abacus": {"resources": {"ward": {}}, "rules": [tally]}}, p1={"relics": ["abacus"]})
    assert (game.end_turn(4).notes, game.current("p1", "ward")) == ([1, 2, 3], 0)


def test_a_dispel_leaves_relics():
    assert cast({"type": "DISPEL"}, relics={"urn": {}}, p2={"relics": ["urn"]}).zone("p2", "relics") == [
        "urn"
    ]


def test_an_actor_has_its_definitions_relics_and_its_own_once_each(table):
    game = table(
        relics={"urn": {}, "ring": {}},
        entities={"p1_kind": {"relics": ["urn"]}},
        p1={"relics": ["ring", "urn"]},
    )
    assert game.zone("p1", "relics") == ["urn", "ring"]


def test_a_created_relic_works_at_once_and_a_destroyed_one_no_longer():
    effects = (
        {"type": "CREATE", "kind": "Relic", "id": "ring"},
        hit(1),
        {"type": "DESTROY", "target": "source.zones.relics"},
    )
    game = cast(*effects, hit(1), relics={"ring": {"influences": [{"bucket": "flat", "value": 2}]}})
    assert game.current("p2") == 36
