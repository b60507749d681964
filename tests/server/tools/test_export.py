import asyncio
import json
import shutil
import stat
from datetime import UTC, datetime, timedelta
from random import Random
from unittest.mock import AsyncMock

import duckdb
import pytest
from typer.testing import CliRunner

from tests.docs.pages import code_blocks, read_page
from tests.server.games import branch, play_duel
from tests.server.harness import serving
from tests.server.packing import DAY, QUICK, Calendar, until_it_is
from tests.server.ranked import BLUE, KEY, RED, WINNING, finish_match, join_match, result_of, serving_backend
from tests.server.tampering import Tampering
from tests.stored.renew import FIXTURES
from tiltyard_client import complete
from tiltyard_server.cli import app
from tiltyard_server.stores.sqlite.store import DATABASE


class IdleBot:
    def __init__(self, server):
        self.play = self.aclose = AsyncMock()


async def run(*arguments):
    return await asyncio.to_thread(CliRunner().invoke, app, [*map(str, arguments)], catch_exceptions=False)


async def export(folder, *arguments, redis=None):
    store = ("--redis", redis) if redis else ("--data", folder / "data")
    result = await run("export", *store, *arguments)
    assert result.exit_code == 0, result.stderr
    return {game["runId"]: game for game in map(json.loads, result.stdout.splitlines())}


async def balance(folder, name, *arguments):
    result = await run("balance", name, "--content", folder / "pack", "--json", *arguments)
    return result, json.loads(result.stdout or "null")


async def win_with_finisher(server, **fields):
    game = await join_match(server, "built", RED | {"loadout": WINNING}, BLUE, **fields)
    await game.p1.receive_until(game.p2.head["sequence"])
    await game.p1.execute(game.p1.card("jab", "p2"))
    await game.p1.execute(game.p1.card("finisher", "p2"))
    return game


async def test_finished_game_is_the_same_line_wherever_it_is_kept(tmp_path, store_settings):
    archive, redis = tmp_path / "archive", store_settings.get("redis")
    async with serving_backend(tmp_path, **store_settings) as server:
        game = await win_with_finisher(server, metadata={"season": '=1+1\n"é"'})
        await join_match(server)
        (line,) = (await export(tmp_path, redis=redis)).values()
    assert (line["runId"], line["encounterId"], line["firstSeatId"]) == (game.run_id, "built", "p1")
    assert line["metadata"] == {"season": '=1+1\n"é"'}
    seats = [(seat["playerId"], seat["result"], seat["presetId"]) for seat in line["seats"]]
    assert seats == [("u-red", "won", None), ("u-blue", "lost", "jabs")]
    assert [battle["drawn"] for battle in line["battles"]] == [["finisher", "jab", "riposte"], ["jab"] * 3]
    plays = [(play["seatId"], play["kind"], play["definitionId"], play["turn"]) for play in line["plays"]]
    assert plays == [("p1", "card", "jab", 1), ("p1", "card", "finisher", 1)]
    assert line["plays"][-1]["sequence"] == line["commands"]

    async with serving_backend(tmp_path, archive=str(archive), **store_settings | QUICK) as server:
        await until_it_is("archived", server.node.store, game.run_id)
        assert await export(tmp_path, "--archive", archive, redis=redis) == {game.run_id: line}
        await server.ok("DELETE", "players/u-red", token=server.admin_key)
        assert "u-red" not in str(await export(tmp_path, "--archive", archive, redis=redis))


async def test_a_play_has_the_turn_in_which_it_was_made(tmp_path):
    async with serving(tmp_path) as server:
        game = await play_duel(server, finished=True)
        line = (await export(tmp_path))[game.run_id]
    assert [(play["definitionId"], play["turn"]) for play in line["plays"]] == [("jab", 1), ("finisher", 3)]
    assert line["turns"] == 3


async def test_consecutive_periods_hold_each_game_once(tmp_path):
    calendar, tomorrow = Calendar(), datetime.now(UTC) + timedelta(hours=12)
    async with serving_backend(tmp_path, calendar.environment) as server:
        early = await finish_match(server)
        calendar.skipped = DAY
        late = await finish_match(server)
    assert (await export(tmp_path, "--until", tomorrow)).keys() == {early.run_id}
    ended_at = (await export(tmp_path, "--since", tomorrow))[late.run_id]["endedAt"]
    assert (await export(tmp_path, "--since", ended_at)).keys() == {late.run_id}
    assert (await export(tmp_path, "--until", ended_at)).keys() == {early.run_id}
    for bad in ("--since", "31/12/2026"), ("--since", "2026-02-01", "--until", "2026-01-01"):
        assert (await run("export", *bad)).exit_code == 2


async def test_damaged_run_is_named_and_the_others_are_written(tmp_path):
    async with serving_backend(tmp_path) as server:
        damaged, whole = await finish_match(server), await finish_match(server)
    Tampering(tmp_path / "data").write(damaged.run_id, "entry", 2, None)
    result = await run("export", "--data", tmp_path / "data")
    assert (result.exit_code, json.loads(result.stdout)["runId"]) == (1, whole.run_id)
    assert result.stderr.count(damaged.run_id) == 1


async def test_file_is_private_complete_and_never_replaced(tmp_path):
    file = tmp_path / "out" / "games.jsonl"
    file.parent.mkdir()
    assert (await run("export", "--data", tmp_path / "data", "-o", file)).exit_code == 1
    assert not list(file.parent.iterdir())
    async with serving_backend(tmp_path) as server:
        await finish_match(server)
    await export(tmp_path, "-o", file)
    written = file.read_bytes()
    assert (written.count(b"\n"), stat.S_IMODE(file.stat().st_mode)) == (1, 0o600)
    again = await run("export", "--data", tmp_path / "data", "--since", "2999-01-01", "-o", file)
    assert (again.exit_code, file.read_bytes()) == (1, written)


async def test_game_of_format_1_is_exported(tmp_path):
    (tmp_path / "data").mkdir()
    shutil.copy(FIXTURES / "format-1" / DATABASE, tmp_path / "data")
    solo = json.loads((FIXTURES / "format-1" / "runs.json").read_bytes())["solo"]
    async with serving(tmp_path) as server:
        p1 = await server.join(solo["runId"], solo["tokens"]["p1"])
        await p1.execute(p1.command("CONCEDE"))
        ended = await result_of(server, solo["runId"])
    line = (await export(tmp_path))[solo["runId"]]
    assert (line["commands"], line["seats"][0]["left"]) == (ended["sequence"], "conceded")
    assert line["plays"][0]["definitionId"] == "jab"


async def test_duckdb_runs_the_pages_query(tmp_path, monkeypatch):
    async with serving_backend(tmp_path) as server:
        await win_with_finisher(server, metadata={"season": 1})
        await win_with_finisher(server, metadata="a text")
        await finish_match(server)
    await export(tmp_path, "-o", tmp_path / "games.jsonl")
    monkeypatch.chdir(tmp_path)
    (query,) = code_blocks(read_page("reference/export"), "sql")
    assert duckdb.sql(query).fetchall() == [("finisher", 2, 1), ("jab", 2, 1)]

    duckdb.sql("COPY (FROM read_json('games.jsonl') WHERE metadata IS NOT NULL) TO 'some.jsonl.gz'")
    assert (await balance(tmp_path, "built", "some.jsonl.gz"))[1]["games"] == 2
    for name in "games.jsonl.gz", "games.jsonl.zst":
        await export(tmp_path, "-o", name)
        assert duckdb.sql(f"SELECT count(*) FROM read_json('{name}')").fetchall() == [(3,)]
        assert (await balance(tmp_path, "built", name))[1]["games"] == 2
        (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:-20])
        assert "cut short" in (await balance(tmp_path, "built", name))[0].stderr
    assert len(await export(tmp_path, "-o", "-")) == 3
    assert "an export is not .zip" in str((await run("export", "-o", "games.zip")).exception)


async def test_void_game_has_no_points_and_a_game_with_the_bot_is_not_counted(tmp_path):
    async with serving_backend(tmp_path, server_bot=IdleBot) as server:
        void, with_bot = (
            await join_match(server),
            await server.ok("POST", "combats", {"encounterId": "spar"}, KEY),
        )
        await server.ok("POST", f"runs/{with_bot['runId']}/bots", {"invite": with_bot["invites"]["p2"]}, KEY)
        for run_id, winners in (void.run_id, []), (with_bot["runId"], ["p1"]):
            await server.ok("POST", f"runs/{run_id}/end", {"winners": winners}, server.admin_key)
    await export(tmp_path, "-o", tmp_path / "games.jsonl")
    games = await export(tmp_path)
    lines = games[void.run_id], games[with_bot["runId"]]
    assert [[battle["points"] for battle in line["battles"]] for line in lines] == [[None, None], [1, 0]]
    assert [[seat["bot"] for seat in line["seats"]] for line in lines] == [[False, False], [False, True]]
    assert (
        "1 game with the server's bot"
        in (await balance(tmp_path, "spar", tmp_path / "games.jsonl"))[0].stderr
    )


async def test_a_card_that_an_action_names_has_that_action(tmp_path):
    async with serving(tmp_path, content=()) as server:
        game = await server.create_and_join("clover")
        for type in "select_blind", "discard":
            (action,) = [one for one in game.player.head["prompt"]["legalActions"] if one["type"] == type]
            await game.player.execute(game.player.command(type, complete(action, Random(0))["payload"]))
        await server.ok("POST", f"runs/{game.run_id}/end", {}, server.admin_key)
    plays = (await export(tmp_path))[game.run_id]["plays"]
    assert {(play["kind"], play["actionId"]) for play in plays} == {("card", "discard"), ("action", None)}


async def test_balance_counts_each_fair_game_of_the_newest_revision_once(tmp_path):
    file, report = tmp_path / "games.jsonl", tmp_path / "report.html"
    async with serving_backend(tmp_path) as server:
        won = await win_with_finisher(server)
        await finish_match(server, "built")
        await finish_match(server)
        copy = await branch(server, won.run_id, server.admin_key, won.p1.head["sequence"] - 1)
        await server.ok("POST", f"runs/{copy['runId']}/end", {"winners": ["p2"]}, server.admin_key)
    games = await export(tmp_path)
    older = games[won.run_id] | {"runId": "old", "revision": "0ld", "createdAt": "2020-01-01 00:00:00"}
    lines = "\r\n".join(map(json.dumps, [*games.values(), older]))
    file.write_bytes(f"\ufeff{lines}\r\n\r\n".encode())

    result, summary = await balance(tmp_path, "built", file, file, "--report", report)
    assert result.stderr == "Left out: 1 game begun from a branch or a save; 1 game of revision 0ld.\n"
    assert (summary["games"], summary["seatWinRates"]["p1"]["value"]) == (2, 1)
    cards = {card["id"]: (card["held"], card["plays"]) for card in summary["cards"] if card["held"]}
    assert cards == {"jab": (4, 1), "finisher": (1, 1), "riposte": (1, 0)}
    assert "played by players" in (page := report.read_text("utf-8")) and "erred" not in page
    written = file.read_bytes()
    for bad in ("--report", file), ("--against", older["revision"], "--revision", older["revision"]):
        assert ((await balance(tmp_path, "built", file, *bad))[0].exit_code, file.read_bytes()) == (
            2,
            written,
        )
    assert (await balance(tmp_path, "built", file, "--revision", "all", "--report", report))[1]["games"] == 3
    assert (await balance(tmp_path, "built", file, "--against", "0l"))[1]["baseline"]["games"] == 1
    result, _ = await balance(tmp_path, "bout", file)
    assert (result.exit_code, "It has games of built, spar." in result.stderr) == (2, True)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b'\n{"runId": "a"}\n', "games.jsonl:2: not a line of `tiltyard export`"),
        ("{}".encode("utf-16"), "it is not UTF-8 text"),
        (b"", "The export has no game of duel"),
    ],
)
async def test_balance_names_what_is_wrong_with_a_file(tmp_path, data, message):
    (tmp_path / "games.jsonl").write_bytes(data)
    result = await run("balance", "duel", tmp_path / "games.jsonl")
    assert (result.exit_code, message in result.stderr) == (2, True), result.stderr
