import pytest

from tests.engine.table import attack, cast, hit, note, refused, set_table, skill

SAY = note("[self.definitionId] + targets")
ABILITIES = {
    "bite": attack(SAY, tags=["fang"]),
    "claw": attack(SAY),
    "blast": attack(SAY, cost={"spark": 9}),
    "sweep": skill(note("targets", target="table"), targeting={"from": "enemies", "max": 2}),
    "howl": skill(note("'howl'")),
}
ONE_ACTION = {"actionBudget": {"kind": "Count"}}


def facing(*rows, beast=None, mode=ONE_ACTION, **keywords):
    """The AI, p2, acts after p1 and before p3 and p4, who are on p1's side."""
    p2 = {"ai": True, "abilities": list(ABILITIES), "gambit": rows, **(beast or {})}
    return set_table(
        abilities=ABILITIES, mode=mode, p2=p2, p3={"side": "p1", "vigor": 9}, p4={"side": "p1"}, **keywords
    )


def deeds(*rows, **keywords):
    return facing(*rows, **keywords).end_turn().notes


def intent(game):
    return game.view()["entities"]["p2"].get("intent")


def test_the_ai_takes_the_first_row_that_holds_and_is_legal():
    rows = (
        {"action": "bite", "condition": "round > 1"},
        {"action": "blast"},
        {"action": "claw"},
        {"action": "howl"},
    )
    assert deeds(*rows) == [["claw", "p1"]]


def test_the_ai_acts_until_no_row_applies_and_then_ends_its_turn():
    game = facing({"action": "howl", "condition": "count(table.attributes.notes) < 3"}, mode={}).end_turn()
    assert (game.notes, game.awaited) == (["howl"] * 3, ("p3",))


def test_a_row_can_ask_for_a_tag():
    assert deeds({"tag": "fang"}) == [["bite", "p1"]]


def test_a_row_can_end_the_turn():
    assert deeds({"action": "END_TURN", "condition": "round == 1"}, {"action": "howl"}) == []


def test_a_row_can_end_a_phase_in_which_there_is_nothing_to_do():
    main, fight = (
        {"phaseId": "main", "actions": ["END_PHASE", "END_TURN"]},
        {"phaseId": "fight", "actions": ["EXECUTE_ACTION", "END_TURN"]},
    )
    mode = ONE_ACTION | {"phases": [{"phaseId": "start"}, main, fight, {"phaseId": "end"}]}
    assert deeds({"action": "howl"}, {"action": "END_PHASE"}, mode=mode) == ["howl"]


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        ("lowest(e.resources.vigor.current for e in enemies)", [["bite", "p3"]]),
        ("[source] + reversed(enemies)", [["bite", "p4"]]),
        ("source", ["howl"]),
        ("fallen", ["howl"]),
    ],
)
def test_a_row_aims_at_the_first_target_that_it_can_reach_or_does_not_apply(target, expected):
    assert deeds({"action": "bite", "target": target}, {"action": "howl"}) == expected


@pytest.mark.parametrize(
    ("target", "expected"),
    [(None, ["p1", "p3"]), ("last(enemies)", ["p4"]), ("reversed(enemies)", ["p4", "p3"])],
)
def test_a_list_of_targets_is_filled_from_the_rows(target, expected):
    assert deeds({"action": "sweep", "target": target}) == [expected]


def test_a_row_aims_a_packs_action_by_its_parameter():
    shove = skill(note("foe"), parameters=[{"field": "foe", "from": "enemies"}])
    mode = ONE_ACTION | {
        "phases": [{"phaseId": "a"}, {"phaseId": "b", "actions": ["shove", "END_TURN"]}, {"phaseId": "c"}]
    }
    assert deeds({"action": "shove", "target": "last(enemies)"}, mode=mode, actions={"shove": shove}) == [
        "p4"
    ]


def test_a_row_with_a_chance_applies_under_some_seeds():
    rows = {"action": "howl", "chance": 0.5}, {"action": "END_TURN"}
    assert {len(deeds(*rows, seed=seed)) for seed in "abcdef"} == {0, 1}


def test_a_row_can_read_the_last_action():
    game = facing({"action": "howl", "condition": "source.lastAction != 'howl'"}, {"action": "bite"})
    assert game.end_turn(7).notes == ["howl", ["bite", "p1"], "howl"]


def test_a_binding_can_name_a_shared_gambit():
    assert deeds(
        {"action": "bite"}, beast={"ai": "loud"}, gambits={"loud": {"rows": [{"action": "howl"}]}}
    ) == ["howl"]


def test_with_no_rows_the_ai_plays_what_cards_it_can(table):
    game = table(
        cards={"jab": {"cost": {"spark": 2}}}, p2={"ai": True, "hand": ["jab", "jab", "apple"]}
    ).end_turn()
    assert (game.current("p1"), game.zone("p2", "hand")) == (34, ["jab"])


@pytest.mark.parametrize(
    ("condition", "applies"),
    [
        ("enemies[0].zones.hand[0].definitionId == 'apple'", False),
        ("source.zones.deck[0].definitionId == 'apple'", False),
        ("count(enemies[0].zones.hand) == 1", True),
        ("source.zones.hand[0].definitionId == 'apple'", True),
    ],
)
def test_the_ai_sees_only_its_own_view(condition, applies):
    apples = {"hand": ["apple"], "deck": ["apple"]}
    assert deeds({"action": "howl", "condition": condition}, p1=apples, beast=apples) == ["howl"] * applies


def test_an_intent_is_shown_a_turn_ahead_and_kept_whatever_happens():
    rows = (
        {"action": "bite", "condition": "resources.vigor.percent == 100", "target": "last(enemies)"},
        {"action": "howl"},
    )
    game = facing(*rows, beast={"publishesIntent": True}, p1={"hand": ["jab"]})
    assert (intent(game), game.read("p2.intent")) == ({"actionId": "bite", "targetIds": ["p4"]}, "bite")
    game.play("p1", "jab", "p2").end_turn()
    assert (game.notes, intent(game)["actionId"]) == ([["bite", "p4"]], "howl")


def test_an_actor_does_nothing_but_its_intent():
    publishing = {"beast": {"publishesIntent": True}, "mode": {}}
    assert deeds({"action": "howl"}, **publishing) == ["howl"]
    assert deeds({"action": "blast"}, {"action": "howl"}, **publishing) == []


def test_an_intent_whose_target_has_fallen_finds_another():
    game = facing({"action": "bite", "target": "last(enemies)"}, beast={"publishesIntent": True})
    assert game.arrange({"type": "DESTROY", "target": "p4"}).end_turn().notes == [["bite", "p1"]]


def test_a_fallen_actor_shows_no_intent():
    assert (
        intent(cast(hit(40), p2={"ai": True, "publishesIntent": True, "gambit": [{"action": "jab"}]}, p3={}))
        is None
    )


def test_the_moves_that_the_ai_weighs_in_one_command_are_bounded(monkeypatch):
    def holding(count):
        return set_table(cards={"tap": skill(note("1"))}, p2={"ai": True, "hand": ["tap"] * count})

    monkeypatch.setattr("tiltyard_engine.kernel.transaction.MAX_WORK", 200_000)
    assert len(holding(5).end_turn().notes) == 5
    game = holding(40)
    with refused("more work than one command may do", "content_fault"):
        game.end_turn()
