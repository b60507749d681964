"""The bots and the tools, in a game whose seats bring their own decks."""

import asyncio
import json
import pickle
from collections import Counter

import pytest
from typer.testing import CliRunner

import tiltyard_bots
from tests.clients.processes import ADMIN_KEY
from tests.processes import ServerProcess, free_port, tiltyard
from tiltyard_bots.balance.games import play_game
from tiltyard_bots.balance.records import ScheduledGame
from tiltyard_bots.balance.replays import save_replay
from tiltyard_client import Api
from tiltyard_engine import Views
from tiltyard_server.cli import app

GAME = "duel-constructed"
CARDS = "spark firebolt drain barrage jinx barrier mend study empower ignite"
OWN = {"deck": [{"cardId": card, "count": 3} for card in CARDS.split()]}
LOADOUTS = {"p1": {"presetId": "frost"}, "p2": OWN}


@pytest.fixture(scope="module")
def arena():
    return tiltyard_bots.arena(GAME, loadouts=LOADOUTS, boosts={"health": 12})


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    with ServerProcess(tmp_path_factory.mktemp("server"), "--admin-key", ADMIN_KEY) as server:
        yield server.url


@pytest.fixture
def own_file(tmp_path):
    """As Notepad saves it, with a comment."""
    (file := tmp_path / "My deck.JSON").write_text(f"// mine\r\n{json.dumps(OWN)}", encoding="utf-8-sig")
    return file


def run(*arguments):
    return CliRunner().invoke(app, [*map(str, arguments)], catch_exceptions=False, env={"COLUMNS": "500"})


def cards_of(match, seat):
    rows = [row for row in match.state.values() if str(getattr(row, "zone", "")).startswith(f"{seat}/")]
    return Counter(row.definition.removeprefix("card:") for row in rows if row.definition.startswith("card:"))


def test_each_seat_is_dealt_its_own_loadout_also_after_pickling(arena):
    match = tiltyard_bots.start(pickle.loads(pickle.dumps(arena)))
    assert cards_of(match, "p2") == dict.fromkeys(CARDS.split(), 3)
    assert cards_of(match, "p1")["frost_lance"] == 3
    assert cards_of(tiltyard_bots.start(GAME), "p1")["combust"] == 3


def test_guess_knows_the_seats_own_deck_and_not_the_opponents(arena):
    match = tiltyard_bots.start(arena)
    guess = tiltyard_bots.Match(arena, tiltyard_bots.sample(match.rules, match.view("p1"), seed=1), False)
    assert Views(match.rules, guess.state).view("p1") == match.view("p1")
    assert cards_of(guess, "p1") == cards_of(match, "p1")
    assert cards_of(guess, "p2").keys() - set(CARDS.split())


def test_bots_play_it_to_an_end_that_replays(arena, tmp_path, monkeypatch):
    record = play_game(arena, ScheduledGame(0, "0", {"p1": "search:40", "p2": "greedy"}))
    assert (record.ending, record.battles[1].drawn.keys() <= {*CARDS.split(), "curse"}) == ("finished", True)
    monkeypatch.setattr("tiltyard_bots.balance.games.MAX_COMMANDS", 12)
    result = run("replay", save_replay(arena, play_game(arena, record.game), tmp_path))
    assert (result.exit_code, "11 actions played, 11 with hashes" in result.output) == (0, True), (
        result.output
    )


def test_environments_play_the_chosen_decks(arena):
    env = tiltyard_bots.gym_env(arena, seat="p2", opponent="greedy", strict=True)
    env.reset(seed=1)
    env.action_space.seed(1)
    offered, is_over = set(), False
    while not is_over:
        offered |= {
            name for name, is_legal in zip(env.action_names, env.action_masks(), strict=True) if is_legal
        }
        _, reward, is_over, *_ = env.step(env.action_space.sample())
    cards = {name.removeprefix("card:") for name in offered if name.startswith("card:")}
    assert (reward in (1, -1), bool(cards), cards <= set(CARDS.split())) == (True, True, True)


def test_simulate_takes_a_preset_or_a_file_and_its_report_names_them(own_file, tmp_path):
    loadouts = "--loadout", "p1=frost", "--loadout", f"p2={own_file}"
    page = tmp_path / "report.html"
    result = run("simulate", GAME, *loadouts, "--games", 2, "--workers", 1, "--json", "--report", page)
    summary = json.loads(result.stdout)
    assert (summary["finished"], summary["loadouts"], "combust" in summary["neverPlayed"]) == (
        2,
        LOADOUTS,
        True,
    )
    assert "p1 (frost)" in page.read_text("utf-8") and "p2 (own loadout)" in page.read_text("utf-8")


@pytest.mark.parametrize(
    ("game", "option", "text", "message"),
    [
        (GAME, "p3=frost", "", "p3"),
        (GAME, "p1=frots", "", "did you mean 'frost'"),
        (GAME, "frost", "", "NAME=VALUE"),
        ("duel", "p1=frost", "", "takes no loadout"),
        (GAME, "p1=missing.json", "", "cannot read it"),
        (GAME, "p1=deck.json", "3 Spark", "not JSON"),
        (GAME, "p1=deck.json", '["spark"]', "a loadout is an object"),
        (GAME, "p1=deck.json", "{deck: [], deck: []}", "duplicate key"),
        (GAME, "p1=deck.json", "{cards: []}", "cards"),
        (GAME, "p2=deck.json", "{deck: ['spark']}", "p2: the loadout is not legal: the deck has 1 card"),
    ],
)
def test_simulate_names_what_is_wrong_with_a_loadout(tmp_path, monkeypatch, game, option, text, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "deck.json").write_text(text)
    result = run("simulate", game, "--loadout", option)
    assert (result.exit_code, message in result.output) == (2, True), result.output


async def test_bot_command_brings_its_loadouts_and_the_servers_replay_plays(url, own_file, tmp_path):
    seats = "--seats", 2, "--loadout", "wisps", "--loadout", own_file
    result = await asyncio.to_thread(tiltyard, "bot", "greedy", "--url", url, "--match", GAME, *seats)
    assert (result.returncode, result.stderr) == (0, "")
    async with Api(url, ADMIN_KEY) as api:
        [game] = (await api.find_runs(encounter_id=GAME, finished=True)).runs
        replay = await api.request("GET", f"/runs/{game.run_id}/replay")
    assert sorted((seat.loadout for seat in game.seats.values()), key=str) == [OWN, {"presetId": "wisps"}]
    (tmp_path / "replay.json").write_text(json.dumps(replay))
    assert "none differs" in run("replay", tmp_path / "replay.json").output


def test_bot_command_names_an_illegal_loadout_and_an_absent_server(url):
    result = run("bot", "random", "--url", url, "--match", GAME, "--loadout", "frots")
    assert (result.exit_code, "did you mean 'frost'" in result.output) == (1, True)
    result = run("bot", "random", "--url", f"http://127.0.0.1:{free_port()}", "--match", GAME)
    assert (result.exit_code, "cannot use the server" in result.output) == (1, True)


def test_loadtest_and_demo_play_it(url):
    load = tiltyard("loadtest", GAME, "--url", url, "--combats", 2, "--rate", 40, "--seconds", 0.5, "--json")
    assert (load.returncode, json.loads(load.stdout)["commands"]) == (0, 20)
    demo = tiltyard("demo", GAME, "--pace", 0)
    assert (demo.returncode, demo.stderr, "Health" in demo.stdout.partition("Turn 1")[0]) == (0, "", True)
