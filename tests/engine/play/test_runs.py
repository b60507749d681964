"""New runs, and START_ENCOUNTER."""

import pytest

from tests.engine.table import Table, refused, rules_of
from tiltyard_engine import RunStatus, is_unattended, new_run, run_status, seats
from tiltyard_engine.model.frames import apply_frames
from tiltyard_engine.model.state import SPECTATOR

OPEN = {"allowsParticipants": True}
HERO = {
    "instanceId": "hero",
    "definitionId": "p1_kind",
    "sideId": "good",
    "controllerBinding": {"kind": "Player"},
}
IMP = {
    "instanceId": "imp_1",
    "definitionId": "p2_kind",
    "sideId": "bad",
    "controllerBinding": {"kind": "AI", "policyId": "gambit"},
}


def test_a_new_run_is_one_frame_and_waits_for_its_encounter():
    state, frames = new_run(rules_of(), "tiny", "seed")
    assert (len(frames), apply_frames({}, frames)) == (1, state)
    assert (run_status(state), seats(state), is_unattended(state)) == (
        RunStatus(0, None, None, (), False),
        [],
        False,
    )


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("tiy", "seed"), "unknown mode 'tiy'; did you mean 'tiny'?"),
        (("tiny", "seed", {"pase": "fast"}), "unknown option 'pase'"),
        (("tiny", "seed", {"pace": "fats"}), "did you mean 'fast'?"),
        (("tiny", "seed", {}, "brawl"), "encounterId must be one of ['bout']"),
    ],
)
def test_a_run_of_something_unknown_is_refused(arguments, words):
    with refused(words):
        new_run(rules_of(mode={"options": [{"optionId": "pace", "values": ["slow", "fast"]}]}), *arguments)


def test_an_opening_encounter_starts_with_the_run():
    assert Table(rules_of(mode={"openingEncounterId": "bout"})).awaited == ("p1",)


def test_the_party_is_in_every_encounter_and_an_option_can_pick_a_hero(table):
    option = {
        "optionId": "class",
        "displayName": "Class",
        "values": ["p2_kind", "mage"],
        "definitionOf": "hero",
    }
    keywords = {
        "mode": {"party": [HERO | {"definitionId": "mage"}], "options": [option]},
        "entities": {"mage": {}},
        "p1": None,
    }
    assert table(**keywords).read("[actors, hero.definitionId]") == [["hero", "p2"], "p2_kind"]
    assert (
        table(**keywords, options={"class": "mage"}).read("[hero.definitionId, options.class]")
        == ["mage"] * 2
    )


def test_a_mode_with_several_encounters_must_be_told_which(table):
    game = table(encounters={"brawl": {"modeId": "tiny", "participants": [HERO, IMP]}}, start=False)
    with refused("encounterId must be one of ['bout', 'brawl']"):
        game.start()
    assert game.start(encounterId="brawl").awaited == ("hero",)


def test_an_encounter_starts_once_and_not_at_a_spectators_word(table):
    with refused("only a seat can do that", "forbidden"):
        table(start=False).send(SPECTATOR, "START_ENCOUNTER")
    with refused("already started"):
        table().start()


def test_participants_share_a_definition_under_their_own_ids_and_values(table):
    game = table(mode=OPEN, start=False)
    game.start(
        participants=[HERO, IMP, IMP | {"instanceId": "imp_2"}],
        initialResourceValues={"imp_2": {"spark": 7.0}},
    )
    assert (seats(game.state), game.read("[e.resources.spark.current for e in enemies]")) == (
        ["hero"],
        [3, 7],
    )


def test_an_initial_value_keeps_the_bounds_and_is_normalised(table):
    game = table(mode=OPEN, p1={"spark": {"max": 5}}, start=False).start(
        initialResourceValues={"p1": {"spark": 99}}
    )
    assert game.pool("p1", "spark") == (5, 0, 5)


@pytest.mark.parametrize(
    "payload", [{"participants": [HERO, IMP]}, {"initialResourceValues": {"p1": {"spark": 9}}}]
)
def test_only_a_mode_that_allows_it_takes_participants_or_values(table, payload):
    with refused("does not take participants or initialResourceValues", "forbidden"):
        table(start=False).start(**payload)


@pytest.mark.parametrize(
    "own",
    [
        {"zones": {"hand": ["jab"]}},
        {"hand": 2},
        {"statuses": {"x": 1}},
        {"relics": ["x"]},
        {"abilities": ["x"]},
        {"attributes": {"notes": 1}},
    ],
)
def test_only_a_sandbox_lets_participants_choose_their_state(table, own):
    pack = {"statuses": {"x": {}}, "relics": {"x": {}}, "abilities": {"x": {}}, "start": False}
    with refused("only a sandbox mode", "forbidden"):
        table(mode=OPEN, **pack).start(participants=[HERO | own, IMP])
    assert table(mode={"sandbox": True}, **pack).start(participants=[HERO | own, IMP]).awaited == ("hero",)


@pytest.mark.parametrize(
    ("payload", "code", "words"),
    [
        ({"participants": [HERO, IMP | {"definitionId": "p2_kin"}]}, "illegal", "did you mean 'p2_kind'?"),
        ({"participants": [HERO, HERO]}, "illegal", "duplicate instanceId 'hero'"),
        ({"participants": [HERO | {"instanceId": "table"}]}, "illegal", "'table' cannot name an actor"),
        (
            {"participants": [IMP | {"controllerBinding": {"policyId": "sly"}}]},
            "illegal",
            "unknown gambit 'sly'",
        ),
        ({"participants": []}, "illegal", "1 to 8 seats, not 0"),
        ({"participants": [IMP] * 9}, "illegal", "1 to 8 seats, not 9"),
        ({"participants": [HERO | {"instanceId": "$run"}]}, "malformed", "instanceId"),
        ({"participants": [{"instanceId": "hero"}]}, "malformed", "definitionId"),
        ({"initialResourceValues": {"p9": {"spark": 1}}}, "illegal", "unknown participant 'p9'"),
        ({"initialResourceValues": {"p1": {"sparc": 1}}}, "illegal", "did you mean 'spark'?"),
        ({"initialResourceValues": {"p1": {"ward": 1}}}, "illegal", "unknown resource of p1 'ward'"),
        ({"initialResourceValues": {"p1": {"spark": "1"}}}, "malformed", "initialResourceValues"),
        ({"initialEnergy": 3}, "malformed", "initialEnergy"),
    ],
)
def test_one_mistake_refuses_the_whole_start(table, payload, code, words):
    with refused(words, code):
        table(mode=OPEN, p1={"ward": None}, start=False).start(**payload)


def test_a_solo_mode_takes_one_player(table):
    game = table(mode=OPEN | {"solo": True}, p2={"ai": True}, start=False)
    with refused("is solo, so it has one Player"):
        game.start(participants=[HERO, HERO | {"instanceId": "twin"}])


def test_an_encounters_own_resources_and_attributes_are_read_by_its_rules(table):
    rule = {
        "on": "turn.started",
        "effects": [
            {
                "type": "HEAL",
                "targetResource": "ward",
                "amount": "self.attributes.fog + self.resources.spark.current",
            }
        ],
    }
    assert (
        table(encounter={"attributes": {"fog": 2}, "resources": {"spark": {}}, "rules": [rule]}).current(
            "p1", "ward"
        )
        == 5
    )
