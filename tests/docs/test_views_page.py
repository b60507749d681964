"""docs/reference/views.md names the frames and the fields that the shipped games really send."""

import re
from random import Random

import pytest

import tiltyard_bots
from tests.docs.pages import read_page
from tiltyard_client import complete

VIEWS = read_page("reference/views")
CAMPAIGNS = read_page("reference/campaigns").partition("## What a view shows")[2]
ANNOUNCED = {"boss.roused", "club.raised", "dusk.fell"}


def quoted(text):
    spans = re.findall(r"`([^`\n]+)`", text)
    return {span.removeprefix("run.") for span in spans} | set(spans)


def frame_row(type):
    frames = VIEWS.partition("## Frames")[2] + CAMPAIGNS
    return "".join(re.findall(rf"^\| [^|]*`{re.escape(type)}`.*", frames, re.MULTILINE))


def moments(game):
    chance, match = Random(1), tiltyard_bots.start(game, seed=1, frames=True)
    for _ in range(150):
        yield match
        if not match.awaited:
            return
        seat = match.awaited[0]
        match = match.step(seat, complete(chance.choice(match.legal_actions(seat)), chance))


@pytest.mark.parametrize("game", ["goblins", "duel", "crypt", "warlords"])
def test_every_frame_and_field_of_a_random_game_is_on_the_page(game):
    facts, fields = {}, set()
    for match in moments(game):
        view = match.view(match.seats[0])
        fields |= {*view, *view["run"], *view.get("flow", ()), *view.get("choice", ())}
        fields |= {field for part in ("entities", "zones") for row in view[part].values() for field in row}
        for frame in match.frames(match.seats[0]):
            facts.setdefault(frame["type"], set()).update(frame.keys() - {"type", "patch"})
    assert len(facts) > 5
    assert fields - quoted(VIEWS + CAMPAIGNS) == set()
    missing = {type: {type, *facts[type]} - quoted(frame_row(type)) for type in facts.keys() - ANNOUNCED}
    assert {type: names for type, names in missing.items() if names} == {}
