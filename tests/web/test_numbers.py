"""In random games of every shipped pack, each number that the table shows is what then happens."""

import os
import re
from pathlib import Path
from random import Random

import pytest

from tests.engine.random_play import PACKS, shipped_openings
from tests.web.pages import TableServer
from tests.web.shown_numbers import Comparison

# With `TILTYARD_TABLE_COMMANDS=200`, every game of every pack is played that far.
LONG_GAME = int(os.environ.get("TILTYARD_TABLE_COMMANDS", 0))
SHORT_GAME = 30
# By pack, where the default deck has few cards whose numbers an effect gives.
LOADOUTS = {"warband": {"presetId": "stormwright"}}
OPENINGS = shipped_openings()
PLAYER_SCRIPT = Path(__file__).with_name("random_player.js")
RAW_TEXT = re.compile(r"[{}@]|\w:\w|undefined|NaN|\[object")


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """The random player is much faster than a person."""
    with TableServer(tmp_path_factory.mktemp("site"), "--max-work-milliseconds", 1000) as server:
        yield server


def games_of(pack):
    """A short test plays the pack's first whole run, or else its first encounter."""
    openings = [opening for opening in OPENINGS if opening.pack == pack]
    return openings if LONG_GAME else [min(openings, key=lambda opening: opening.encounter is not None)]


def play(site, open_page, opening, seed):
    mode = opening.rules.modes[opening.mode].spec
    options = {option.option_id: Random(seed).choice(option.values) for option in mode.options}
    request = {"seed": str(seed), "options": options}
    if opening.encounter:
        game = site.call("POST", "/combats", request | {"encounterId": opening.encounter})
    else:
        game = site.call("POST", "/runs", request | {"modeId": opening.mode})
    invites = list(game.get("invites", {}).values())
    loadout = LOADOUTS.get(opening.pack)
    token = claim(site, game, invites.pop(0), loadout) if invites else game.get("token") or game["ownerToken"]
    page = open_page("about:blank")
    page.add_init_script(path=PLAYER_SCRIPT)
    page.goto(site.link(game["runId"], token=token))
    plan = {"runId": game["runId"], "invites": invites, "seed": seed}
    record = page.evaluate("(plan) => playAtRandom(plan)", plan | {"commandCount": LONG_GAME or SHORT_GAME})
    page.close()
    return record


def claim(site, game, invite, loadout):
    request = {"invite": invite, "claimId": invite} | ({"loadout": loadout} if loadout else {})
    return site.call("POST", f"/runs/{game['runId']}/seats", request)["token"]


@pytest.mark.parametrize("pack", PACKS)
def test_each_number_on_a_card_an_intent_or_a_forecast_is_what_then_happens(site, open_page, pack):
    openings = games_of(pack)
    comparison = Comparison(openings[0].rules)
    for seed, opening in enumerate(openings, 1):
        record = play(site, open_page, opening, seed)
        comparison.add_game(record)
        assert record["log"]
        assert [line for line in record["log"] if RAW_TEXT.search(line)] == []
    print(f"compared in {pack}: {dict(comparison.counts)}")
    assert comparison.wrong == []
    assert comparison.counts.total() >= 3
    if any(actor.publishes_intent for actor in openings[0].rules.pack.entities):
        assert comparison.counts["intent"] and comparison.counts["end turn"]
