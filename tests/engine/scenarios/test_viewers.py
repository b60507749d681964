import msgspec
import pytest

from tests.engine.table import gain, on, rules_of, skill
from tiltyard_content.faults import InvalidPack
from tiltyard_content.schema.scenarios import Scenario
from tiltyard_engine.scenarios.playing import play_scenario

RULES = rules_of(
    cards={
        "spy": skill({"type": "REVEAL", "target": "first(enemies).zones.hand", "to": "source"}),
        "trap": {"rules": [on("damage.taken", gain("spark", 0), zones=["hand"], ruleId="spring")]},
    },
    p1={"hand": ["jab", "spy"], "deck": ["corn"]},
    p2={"hand": ["trap"]},
)
JAB = {"play": "jab", "target": "p2"}
SPRING = {"type": "rule.triggered", "ruleId": "spring", "entityId": "trap"}


def faults(*steps, **viewers):
    document = {"scenarioId": "it", "encounterId": "bout", "steps": steps, "viewers": viewers}
    try:
        play_scenario(RULES, msgspec.convert(document, Scenario), {}, print)
    except InvalidPack as error:
        return [str(fault) for fault in error.faults]
    return []


def test_each_viewer_sees_its_own_hand_and_nobody_a_deck():
    assert not faults(
        p1={"sees": ["jab", "hand[1]", "p2"], "doesNotSee": ["trap", "p2:hand[0]", "corn"]},
        p2={
            "sees": ["trap"],
            "view": {"zones": {"p1/hand": {"count": 2, "ids": None}, "p2/hand": {"ids": ["trap"]}}},
        },
        spectator={"doesNotSee": ["jab", "trap"], "view": {"entities": {"p1": {"alive": True}, "jab": None}}},
    )


def test_a_revealed_card_is_seen_in_that_step_by_that_viewer():
    spies = {"play": "spy", "viewers": {"p1": {"sees": ["trap"]}, "spectator": {"doesNotSee": ["trap"]}}}
    assert not faults(spies, {"viewers": {"p1": {"doesNotSee": ["trap"]}}}, p1={"sees": ["trap"]})


def test_only_its_holder_gets_the_frame_of_a_hidden_rule():
    played = {"type": "card.played", "definitionId": "jab"}
    assert not faults(JAB, p2={"frames": [played, SPRING]}, p1={"frames": [played], "noFrames": [SPRING]})


def test_a_step_s_own_effects_make_frames_too():
    assert not faults(
        {"set": {"p2": {"spark": 5}}}, p1={"frames": [{"type": "resource.changed", "after": 5}]}
    )


@pytest.mark.parametrize(
    ("viewers", "fault"),
    [
        ({"p1": {"sees": ["trap"]}}, "p1.sees[0]: trap is hidden, in p2/hand"),
        ({"p2": {"doesNotSee": ["jab"]}}, "p2.doesNotSee[0]: jab is seen, in p1/discard"),
        ({"p1": {"doesNotSee": ["trapp"]}}, "p1.doesNotSee[0]: unknown name 'trapp'; did you mean 'trap'?"),
        ({"p1": {"doesNotSee": ["p1:trap"]}}, "p1.doesNotSee[0]: there is no p1:trap in the game"),
        ({"spectater": {"sees": ["p1"]}}, "spectater: unknown viewer 'spectater'; did you mean 'spectator'?"),
        ({"p1": {"view": {"flow": {"round": 2}}}}, "p1.view.flow.round: it is 1, expected 2"),
        ({"p1": {"view": {"zones": {"p1/hand": {"ids": None}}}}}, 'ids: it is ["spy"], expected absent'),
        ({"p1": {"frames": [SPRING]}}, 'p1.frames[0]: no frame matches; it got ["card.played",'),
        (
            {"p2": {"frames": [SPRING, {"type": "card.played"}]}},
            "p2.frames[1]: no frame after the one before",
        ),
        ({"p2": {"noFrames": [SPRING]}}, 'p2.noFrames[0]: it got {"type":"rule.triggered"'),
        ({"p1": {"noFrames": [{"type": "rule.trigered"}]}}, "did you mean 'rule.triggered'?"),
        ({"p2": {"noFrames": [{"type": "rule.triggered", "ruleID": "spring"}]}}, "did you mean 'ruleId'?"),
        ({"p1": {"view": {"zones": {"p1/hand": {"idz": None}}}}}, "view.zones['p1/hand'].idz: unknown field"),
        ({"p1": {"noFrames": [{"type": "card.played", "definitionId": "jabb"}]}}, "did you mean 'jab'?"),
        ({"p1": {"noFrames": [{"type": "card.played", "actorId": "P1"}]}}, "unknown actor 'P1'"),
        ({"p1": {"noFrames": [{"type": "card.played", "targetIds": ["p22"]}]}}, "targetIds[0]: unknown name"),
        ({"p1": {"noFrames": [{"ruleId": "sprnig"}]}}, "unknown rule 'sprnig'; did you mean 'spring'?"),
        ({"p1": {"noFrames": [{"ruleID": "spring"}]}}, "unknown field 'ruleID'"),
        (
            {"p1": {"noFrames": [{"type": "card.revealed", "cards": [{"definitionId": "x"}]}]}},
            "definition 'x'",
        ),
        ({"p1": {"view": {"entities": {"trapp": None}}}}, "unknown name 'trapp'; did you mean 'trap'?"),
        ({"p1": {"view": {"entities": {"p2": {"resources": {"sprak": None}}}}}}, "unknown resource 'sprak'"),
        ({"p1": {"view": {"zones": {"p1/discrad": None}}}}, "did you mean 'discard'?"),
        ({"p1": {"view": {"zones": {"p3/discard": None}}}}, "unknown name 'p3'"),
    ],
)
def test_a_failure_says_what_the_viewer_got(viewers, fault):
    [found] = faults(JAB, **viewers)
    assert fault in found
