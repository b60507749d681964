"""A payload is stored, so it may hold nothing but what its command means."""

import pytest

from tests.engine.random_play import Opening, sample_games, shipped_openings
from tests.engine.table import cast, refused
from tiltyard_engine import step
from tiltyard_engine.model.state import OWNER, SYSTEM

JUNK = ["x" * 500, None]


def one_of_each_command():
    """A moment at which each type of command is accepted."""
    openings = [one for one in shipped_openings() if one.pack == "crypt" and not one.encounter]
    found = {}
    for opening in [*openings, Opening("duel", "duel", "duel"), Opening("clover", "clover")]:
        for moment in [moment for game in sample_games(opening) for moment in game]:
            found.setdefault(moment.command.type, (opening.rules, moment.before, *moment.command))
    return found


@pytest.mark.parametrize("junk", JUNK, ids=["text", "null"])
def test_every_command_of_a_game_refuses_an_unknown_field_by_name(junk):
    commands = one_of_each_command()
    assert commands.keys() > {
        "END_TURN",
        "PASS_PRIORITY",
        "CHOOSE",
        "ENTER_NODE",
        "LEAVE_NODE",
        "TAKE_OFFER",
        "play",
    }
    for rules, state, seat, type, payload in commands.values():
        with refused(f"{type} has no field 'note'", "malformed"):
            step(rules, state, seat, type, payload | {"note": junk})


@pytest.mark.parametrize(
    ("sender", "type"),
    [
        ("p1", "CONCEDE"),
        ("p1", "RESUME_CONTROL"),
        (OWNER, "CHANGE_REVISION"),
        (SYSTEM, "EXPIRE"),
        (SYSTEM, "STALL"),
    ],
)
def test_so_does_a_command_that_no_prompt_lists(sender, type):
    with refused(f"{type} has no field 'note'", "malformed"):
        cast().send(sender, type, note="x")


@pytest.mark.parametrize("junk", JUNK, ids=["text", "null"])
def test_so_does_a_participant(table, junk):
    game = table(mode={"sandbox": True}, start=False)
    participant = {"instanceId": "a", "definitionId": "p1_kind", "sideId": "a", "row": None}
    with refused("unknown field `note`", "malformed"):
        game.start(participants=[participant | {"note": junk}])
    with refused("actorId", "malformed"):
        game.start(actorId="x" * 500)
    assert game.start(participants=[participant], encounterId=None).view()["entities"]["a"]["row"] == 0


def test_a_misspelt_field_gets_the_nearest():
    with refused("CHOOSE has no field 'choosen'; did you mean 'chosen'?", "malformed"):
        cast({"type": "CHOOSE", "options": "[1]"}).send("p1", "CHOOSE", choosen=[1])
