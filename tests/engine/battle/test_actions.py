"""Abilities, and the actions that a pack adds."""

import pytest

from tests.engine.table import attack, cast, gain, hit, note, on, refused, skill


def test_an_ability_is_paid_for_aimed_and_kept(table):
    game = table(abilities={"bite": attack(hit(4), cost={"spark": 1})}, p1={"abilities": ["bite"]})
    assert game.legal("p1")[0] == {
        "type": "EXECUTE_ACTION",
        "payload": {"actorId": "p1", "actionId": "bite", "targetIds": ["p2"]},
    }
    game.use("p1", "bite", "p2").use("p1", "bite", "p2")
    assert (game.current("p2"), game.current("p1", "spark")) == (32, 1)


def test_an_actor_cannot_use_anothers_ability(table):
    with refused("p1 has nothing with that actionId"):
        table(abilities={"bite": attack(hit(4))}, p2={"abilities": ["bite"]}).use("p1", "bite", "p2")


def test_an_ability_without_effects_is_only_passive(table):
    game = table(
        abilities={"hardy": {"rules": [on("turn.started", gain("ward", 2))]}}, p1={"abilities": ["hardy"]}
    )
    assert (game.current("p1", "ward"), [action["type"] for action in game.legal("p1")]) == (2, ["END_TURN"])


def test_an_ability_can_be_learnt():
    game = cast({"type": "CREATE", "kind": "Ability", "id": "bite"}, abilities={"bite": attack(hit(4))})
    assert game.use("p1", "bite", "p2").current("p2") == 36


@pytest.mark.parametrize(
    ("per", "usable"),
    [("Turn", [True, True]), ("Round", [False, True]), ("Encounter", [False] * 2), ("Run", [False] * 2)],
)
def test_a_limit_lifts_with_its_period(table, per, usable):
    """First in an extra turn of the same round, then in the next round."""
    game = table(abilities={"hum": skill(note(1), limit={"times": 2, "per": per})}, p1={"abilities": ["hum"]})
    game.arrange({"type": "EXTRA_TURN"}).use("p1", "hum").use("p1", "hum")
    with refused(f"it is used up for this {per.lower()}"):
        game.use("p1", "hum")
    assert [len(game.end_turn(turns).legal("p1")) == 2 for turns in (1, 2)] == usable


@pytest.fixture
def with_action(table):
    def build(action, **keywords):
        phases = [
            {"phaseId": "start"},
            {"phaseId": "main", "actions": ["trade", "END_TURN"]},
            {"phaseId": "end"},
        ]
        return table(actions={"trade": action}, mode={"phases": phases}, **keywords)

    return build


def test_a_packs_action_is_a_type_of_command(with_action):
    game = with_action(skill(gain("ward", "5 * paid.spark"), cost={"spark": 2}))
    assert game.legal("p1")[0] == {"type": "trade", "payload": {"actorId": "p1"}}
    assert game.send("p1", "trade").resources("p1") == {"vigor": 40, "spark": 1, "ward": 10}


def test_a_packs_action_needs_a_phase_that_lists_it(table):
    with refused("trade is not possible now"):
        table(actions={"trade": {}}).send("p1", "trade")


def test_later_parameters_the_cost_and_the_condition_read_earlier_parameters(with_action):
    parameters = [{"field": "low", "from": "range(1, 5)"}, {"field": "high", "from": "[low + 1, low + 2]"}]
    game = with_action(
        skill(note("[low, high]"), parameters=parameters, cost={"spark": "low"}, condition="high != 3")
    )
    listed = [action["payload"] for action in game.legal("p1")[:-1]]
    assert [(p["low"], p["high"]) for p in listed] == [(1, 2), (2, 4), (3, 4), (3, 5)]
    assert game.send("p1", "trade", low=3.0, high=5).notes == [[3, 5]]


def test_a_parameter_with_a_maximum_is_a_list_to_fill(with_action):
    parameter = {"field": "cards", "from": "source.zones.hand", "min": 1, "max": 5}
    game = with_action(
        skill({"type": "DISCARD", "target": "cards"}, parameters=[parameter]), p1={"hand": ["apple", "bean"]}
    )
    apple, bean = game.handle("p1", "apple"), game.handle("p1", "bean")
    assert game.legal("p1")[0]["choose"] == [{"field": "cards", "options": [apple, bean], "min": 1, "max": 2}]
    assert game.send("p1", "trade", cards=[bean, apple]).zone("p1", "discard") == ["bean", "apple"]


def test_an_actions_frame_names_the_picked_entities_to_those_who_see_them(with_action):
    options = {"card": "source.zones.hand", "ally": "enemies", "word": "['flow']"}
    parameters = [{"field": field, "from": source} for field, source in options.items()]
    game = with_action({"parameters": parameters}, p1={"hand": ["apple"]})
    apple = game.handle("p1", "apple")
    game.send("p1", "trade", card=apple, ally="p2", word="flow")
    picked = [game.frames("action.taken", viewer)[0]["pickedIds"] for viewer in ("p1", "p2")]
    assert picked == [[apple, "p2"], ["p2"]]


@pytest.mark.parametrize("payload", [{}, {"n": 3}, {"n": [1]}, {"n": None}])
def test_a_parameter_must_be_one_of_its_options(with_action, payload):
    with refused("among the options"):
        with_action({"parameters": [{"field": "n", "from": "[1, 2]"}]}).send("p1", "trade", **payload)


def test_a_packs_action_has_cost_options_and_tags(with_action):
    options = [{"costOptionId": id, "parts": [{"resourceId": id, "amount": 1}]} for id in ("spark", "vigor")]
    game = with_action(
        {"costOptions": options, "tags": ["deal"]}, p1={"rules": [on("action.played", note("event.tags"))]}
    )
    assert (game.send("p1", "trade", costOptionId="vigor").current("p1"), game.notes) == (39, [["deal"]])
