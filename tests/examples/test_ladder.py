import asyncio
import re
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import UTC, datetime

import httpx
import pytest
from msgspec.structs import replace

from examples.ladder.database import Database
from tests.clients.processes import ADMIN_KEY
from tests.docs.pages import code_blocks, read_page
from tests.processes import ROOT, Process, ServerProcess
from tiltyard_client import Api
from tiltyard_protocol.events import Event, EventPage, SeatSummary

KEY = "the-ladder's-creator-key"


class LadderProcess(Process):
    QUESTION, ANSWER = b"GET /standings HTTP/1.1\r\nHost: test\r\n\r\n", b"HTTP/1.1 200"

    def argv(self):
        command = sys.executable, "-m", "examples.ladder.serve", "--port", str(self.port)
        return ["env", f"PYTHONPATH={ROOT}", *command, *self.arguments]

    async def call(self, method, path, body=None, secret=None, timeout=30):
        headers = {"authorization": f"Bearer {secret}"} if secret else {}
        async with httpx.AsyncClient(trust_env=False, verify=False, timeout=timeout) as http:
            return await http.request(
                method, f"http://127.0.0.1:{self.port}{path}", json=body, headers=headers
            )

    async def sign_up(self, *names):
        return [(await self.call("POST", "/players", {"name": name})).json()["secret"] for name in names]

    async def match(self, *secrets):
        answers = await asyncio.gather(*(self.call("POST", "/queue", secret=secret) for secret in secrets))
        return [answer.raise_for_status().json() for answer in answers]

    async def standings(self, games):
        """Wait until they count this many games for each of two players."""
        async with asyncio.timeout(30):
            while sum(row["games"] for row in (await self.call("GET", "/standings")).json()) < 2 * games:
                await asyncio.sleep(0.02)
        return (await self.call("GET", "/standings")).json()

    def restart_at(self, cursor):
        self.kill()
        with closing(sqlite3.connect(self.folder / "ladder.sqlite")) as db, db:
            db.execute("UPDATE feed SET cursor = ?", (cursor,))
        self.start()


@pytest.fixture(scope="module")
def node(tmp_path_factory):
    keys = "--creator-key", KEY, "--admin-key", ADMIN_KEY
    with ServerProcess(tmp_path_factory.mktemp("node"), *keys, "--match-range", 10_000) as process:
        yield process


@pytest.fixture
def ladder(node, tmp_path):
    with LadderProcess(tmp_path, "--url", node.url, "--key", KEY) as process:
        yield process


@pytest.fixture
async def admin(node):
    async with Api(node.url, ADMIN_KEY) as api:
        yield api


async def concede(api, seat):
    async with api.connect(seat["runId"], seat["token"]) as game:
        await game.send("CONCEDE")


def tally(standings):
    return [(row["name"], row["games"], row["wins"]) for row in standings]


async def test_each_result_counts_once_through_kills_and_repeated_events(ladder, node, admin):
    secrets = await ladder.sign_up("Red", "Blue")
    seats = await ladder.match(*secrets)
    ladder.kill()
    ladder.start()
    assert await ladder.match(*secrets) == seats
    await concede(admin, seats[1])
    first = await ladder.standings(1)
    assert (tally(first), first[0]["rating"] > 1500 > first[1]["rating"]) == (
        [("Red", 1, 1), ("Blue", 1, 0)],
        True,
    )

    # This game ends while the ladder is down, and the whole feed then comes again.
    seats = await ladder.match(*secrets)
    ladder.kill()
    await concede(admin, seats[1])
    ladder.restart_at("")
    assert tally(await ladder.standings(2)) == [("Red", 2, 2), ("Blue", 2, 0)]

    # A cursor from a later time is stale, as after the server was restored from a backup.
    ladder.restart_at("99999-00000000")
    node.kill()
    node.start()
    await concede(admin, (await ladder.match(*secrets))[0])
    assert sorted(tally(await ladder.standings(3))) == [("Blue", 3, 1), ("Red", 3, 2)]
    assert "may have been missed" in ladder.output


async def test_player_returns_to_a_live_game_whose_ticket_the_server_has_forgotten(ladder):
    secrets = await ladder.sign_up("Red", "Blue")
    seats = await ladder.match(*secrets)
    # To the server, a ticket of over an hour ago is the same as a new one.
    with closing(sqlite3.connect(ladder.folder / "ladder.sqlite")) as db, db:
        db.execute("UPDATE players SET ticket = ticket + 1")
    assert await ladder.match(*secrets) == seats


async def test_void_and_deleted_games_and_branches_are_not_rated(ladder, admin):
    secrets = await ladder.sign_up("Red", "Blue")
    void, _ = await ladder.match(*secrets)
    await admin.end_run(void["runId"])
    sequence = (await admin.summary(void["runId"])).sequence - 1
    path = f"/runs/{void['runId']}/timeline/{sequence}/branches"
    await concede(admin, await admin.request("POST", path, token=void["token"]))
    deleted, _ = await ladder.match(*secrets)
    await admin.request("DELETE", f"/runs/{deleted['runId']}")
    await concede(admin, (await ladder.match(*secrets))[0])
    assert tally(await ladder.standings(1)) == [("Blue", 1, 1), ("Red", 1, 0)]


async def test_players_act_only_as_themselves_and_names_stay_text(ladder, admin):
    markup = "<script>alert(1)</script>"
    red, other, leaver = await ladder.sign_up("Red", markup, "Leaver")
    for status, path, body, secret in [
        (401, "/queue", {}, None),
        (401, "/queue", {}, "guessed"),
        (400, "/queue", {"playerId": "another"}, red),
        (400, "/queue", {"rating": 0}, red),
        (422, "/queue", {"loadout": {"deck": ["spark"]}}, red),
        (413, "/queue", {"loadout": {"deck": ["spark"] * 5000}}, red),
        (409, "/players", {"name": " RED "}, None),
        (400, "/players", {"name": "\x1b[2J"}, None),
        (400, "/players", {"name": " "}, None),
    ]:
        assert (await ladder.call("POST", path, body, secret)).status_code == status, body
    with pytest.raises(httpx.TimeoutException):
        await ladder.call("POST", "/queue", secret=leaver, timeout=0.3)
    # The closing of the request has to pass through the ladder to the server.
    await asyncio.sleep(1)

    seats = await ladder.match(red, other)
    players = (await admin.summary(seats[0]["runId"])).seats
    assert [players[seat["seatId"]].profile["name"] for seat in seats] == ["Red", markup]
    await concede(admin, seats[0])
    assert tally(await ladder.standings(1))[0] == (markup, 1, 1)
    page = (await ladder.call("GET", "/")).text
    assert "&lt;script&gt;" in page and "<script" not in page


def test_page_is_applied_whole_or_not_at_all_and_only_fair_games_count(tmp_path):
    with closing(Database(tmp_path / "db")) as database, closing(sqlite3.connect(tmp_path / "db")) as raw:
        red, blue = [database.player_with_secret(database.add_player(name)) for name in ("Red", "Blue")]
        seats = {"p1": SeatSummary(red.id, result="won"), "p2": SeatSummary(blue.id, result="lost")}
        event = Event(
            "1", "run.ended", "run", datetime.now(UTC), 9, "mode", "revision", seats, queue="ladder"
        )
        erased = {"seats": seats | {"p2": SeatSummary(result="lost")}}
        changes = [{"sandbox": True}, {"origin": "branch"}, {"queue": None}, {"type": "run.started"}, erased]
        unrated = [replace(event, event_id=str(change), **change) for change in changes]
        page = EventPage([event, *unrated, event], "next")

        raw.execute(
            "CREATE TRIGGER fail BEFORE UPDATE ON players WHEN new.name = 'Blue' "
            "BEGIN SELECT RAISE(ABORT, 'the disk is full'); END"
        )
        with pytest.raises(sqlite3.Error, match="the disk is full"):
            database.apply(page)
        assert (database.cursor(), database.standings()) == (None, [])
        raw.execute("DROP TRIGGER fail")
        database.apply(page)
        assert (database.cursor(), [(one.games, one.wins) for one in database.standings()]) == (
            "next",
            [(1, 1), (1, 0)],
        )


def test_the_guide_quotes_the_ladders_own_code():
    source = " ".join(" ".join(file.read_text() for file in (ROOT / "examples/ladder").glob("*.py")).split())
    blocks = code_blocks(read_page("guides/ship-ranked-play"), "python")
    assert [" ".join(block.split()) in source for block in blocks] == [True, True]


def test_wrong_option_stops_the_ladder_with_its_cause_and_no_traceback(node, tmp_path):
    for options, cause in [
        (("--key", "wrong"), "The server refused the ladder: forbidden"),
        (("--port", str(node.port)), "The ladder cannot listen: Address already in use"),
        (("--url", node.url.removeprefix("http://")), "it must start with http://"),
    ]:
        argv = LadderProcess(tmp_path, "--url", node.url, "--key", KEY, *options).argv()
        result = subprocess.run(argv, cwd=tmp_path, capture_output=True, text=True, timeout=60)
        assert result.returncode and cause in result.stderr and "Traceback" not in result.stderr, (
            result.stderr
        )


def test_one_command_plays_bots_and_prints_the_standings():
    argv = sys.executable, "-m", "examples.ladder", "--bots", "random,greedy", "--rounds", "2"
    result = subprocess.run(argv, cwd=ROOT, capture_output=True, text=True, timeout=120)
    assert (result.returncode, result.stderr) == (0, "")
    rows = re.findall(r"^(\w+) #\d +\d+ +(\d+) +\d+$", result.stdout, re.MULTILINE)
    assert sorted(rows) == [("greedy", "2"), ("random", "2")]
