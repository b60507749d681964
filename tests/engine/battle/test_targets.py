"""Targeting, selectors and the board."""

import pytest

from tests.engine.table import hit, note, refused, set_table, skill

HORDE = {
    "p2": {"side": "horde"},
    "left": {"side": "horde", "row": 1, "vigor": 7},
    "middle": {"side": "horde", "row": 1},
    "right": {"side": "horde", "row": 1},
    "far": {"side": "horde", "row": 1, "column": 9},
    "friend": {"side": "p1", "row": 3},
}


@pytest.fixture(scope="module")
def board():
    return set_table(**HORDE)


@pytest.fixture
def aiming(table):
    def build(targeting, *effects, **keywords):
        p1 = {"hand": ["aim", *keywords.pop("hand", ())]}
        return table(cards={"aim": skill(*effects, targeting=targeting)}, p1=p1, **keywords)

    return build


@pytest.mark.parametrize(
    ("selector", "expected"),
    [
        ("allies", ["p1", "friend"]),
        ("[a for a in allies if a != source]", ["friend"]),
        ("front(enemies)", ["p2"]),
        ("back(enemies)", ["left", "middle", "right", "far"]),
        ("front(actors)", ["p1", "p2"]),
        ("neighbours(left)", ["p2", "middle"]),
        ("neighbours(middle)", ["left", "right"]),
        ("neighbours(far)", []),
        ("[e.column for e in enemies]", [0, 0, 1, 2, 9]),
        ("lowest(e.resources.vigor.percent for e in enemies)", "left"),
        ("highest(e.resources.vigor.current for e in enemies)", "p2"),
    ],
)
def test_a_selector_reads_the_board(board, selector, expected):
    assert board.read(selector) == expected


def test_the_next_row_is_the_front_once_the_first_has_fallen(aiming):
    game = aiming({"from": "front(enemies)"}, hit(99), hand=["aim"], **HORDE)
    with refused("among the options"):
        game.play("p1", "aim", "left")
    assert not game.play("p1", "aim", "p2").play("p1", "aim", "left").is_alive("left")


def test_an_actor_can_be_moved_on_the_board(table):
    game = table(**HORDE).arrange({"type": "ALTER", "target": "far", "row": "target.row - 1", "column": 1})
    assert game.read("[far.row, far.column, neighbours(p2)]") == [0, 1, ["left", "far"]]


def test_a_cards_neighbours_lie_beside_it(table):
    game = table(p1={"hand": ["apple", "bean", "corn"]})
    assert game.read("[[n.definitionId for n in neighbours(c)] for c in p1.zones.hand]") == [
        ["bean"],
        ["apple", "corn"],
        ["bean"],
    ]


def test_each_single_target_is_a_legal_action_of_its_own(aiming):
    game = aiming({"from": "actors"})
    assert [action["payload"]["targetIds"] for action in game.legal("p1")[:-1]] == [["p1"], ["p2"]]


def test_several_targets_are_a_list_to_fill(aiming):
    game = aiming({"from": "enemies", "min": 1, "max": 5}, hit("count(targets)"), p3={})
    assert game.legal("p1")[0]["choose"] == [
        {"field": "targetIds", "options": ["p2", "p3"], "min": 1, "max": 2}
    ]
    assert (game.play("p1", "aim", ["p3", "p2"]).current("p2"), game.current("p3")) == (38, 38)


@pytest.mark.parametrize(
    ("targets", "words"), [(["p2", "p2"], "distinct"), ([], "1 to 2"), (["p1", "p2", "p3"], "1 to 2")]
)
def test_a_list_of_targets_must_be_distinct_and_of_the_right_size(aiming, targets, words):
    with refused(words):
        aiming({"from": "actors", "max": 2}, p3={}).play("p1", "aim", targets)


def test_with_no_target_picked_an_effect_hits_nobody(aiming):
    game = aiming({"from": "enemies", "min": 0}, hit(5)).play("p1", "aim", [])
    assert (game.current("p1"), game.current("p2")) == (40, 40)


@pytest.mark.parametrize("targeting", [{"from": "fallen"}, {"from": "enemies", "min": 2, "max": 2}])
def test_a_card_with_too_few_possible_targets_is_not_listed(aiming, targeting):
    assert [action["type"] for action in aiming(targeting).legal("p1")] == ["END_TURN"]


def test_a_card_can_target_other_cards_but_not_itself_or_hidden_ones(aiming):
    everything = {"from": "source.zones.hand + first(enemies).zones.hand"}
    game = aiming(everything, note("target.definitionId"), hand=["apple"], p2={"hand": ["bean"]})
    apple = game.handle("p1", "apple")
    assert [action["payload"].get("targetIds") for action in game.legal("p1")] == [[apple], None, None]
    assert game.play("p1", "aim", apple).notes == ["apple"]


def test_a_target_that_a_response_protects_is_dropped():
    cards = {
        "dart": skill(hit(3), targeting={"from": "enemies"}),
        "hide": skill({"type": "ALTER", "addTags": ["hidden"]}, tags=["reaction"]),
    }
    mode = {"priority": {}, "constraints": [{"targets": "[e for e in enemies if 'hidden' in e.tags]"}]}
    game = set_table(mode=mode, cards=cards, p1={"hand": ["dart"]}, p2={"hand": ["hide"]})
    game.play("p1", "dart", "p2").play("p2", "hide").pass_priority("p1", "p2")
    assert [frame["reason"] for frame in game.frames("combat.reaction.fizzled")] == ["no_target"]
