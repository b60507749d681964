"""One timed game through a real server, and then its replay, a save and a branch."""

import asyncio
import json
from random import Random

from tests.engine.random_play import filled
from tests.server.harness import serving
from tiltyard_content.loader import load_pack
from tiltyard_engine import compile_pack
from tiltyard_engine.replays import play_replay, read_replay
from tiltyard_server.environment import Environment
from tiltyard_server.testing.clock import ManualClock
from tiltyard_server.testing.server import CENTURY_SECONDS

TIMED = {
    "pack.json": {"imports": ["tamers"]},
    "modes/timed.json": {
        "timed": {
            "extends": "tamers-doubles",
            "clock": {"turnSeconds": 30, "windowSeconds": 10},
            "openAfterEnd": True,
            "loadout": {"defaultPresetId": "rain"},
        }
    },
    "loadouts/timed.json": {
        "rain": {"extends": "thunderhead", "modeId": "timed"},
        "slow": {"extends": "slow_march", "modeId": "timed"},
    },
    "encounters/timed.json": {"timed": {"extends": "tamers-doubles", "modeId": "timed"}},
}
SEATS = {"p1": {"loadout": {"presetId": "rain"}}, "p2": {"loadout": {"presetId": "slow"}}}


def write_pack(folder):
    for name, document in TIMED.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(json.dumps(document))
    return folder


async def join(server, made):
    """A socket for each seat, whichever way the run gave it."""
    tokens = made.get("tokens", {}).copy()
    for seat, invite in made.get("invites", {}).items():
        claim = {"invite": invite, "claimId": seat}
        tokens[seat] = (await server.ok("POST", f"runs/{made['runId']}/seats", claim))["token"]
    return {seat: await server.join(made["runId"], tokens[seat]) for seat in sorted(tokens)}


async def catch_up(seats, sequence):
    for socket in seats.values():
        await socket.receive_until(sequence)


async def move(seats, seat, type, payload):
    answer = await seats[seat].execute(seats[seat].command(type, payload))
    await catch_up(seats, answer["sequence"])
    return answer["finalHash"]


async def play_to_the_end(seats):
    """Return the commands, each with its sender's hash."""
    dice, played = Random(0), []
    while awaited := [seat for seat, socket in seats.items() if socket.head.get("prompt")]:
        actions = seats[awaited[0]].head["prompt"]["legalActions"]
        action = dice.choice([one for one in actions if one["type"] != "END_TURN"] or actions)
        command = awaited[0], action["type"], filled(action, dice)
        played.append((command, await move(seats, *command)))
    return played


async def test_a_timed_game_is_replayed_saved_and_branched_between_two_commits(tmp_path):
    clock, folder = ManualClock(), write_pack(tmp_path / "timed")
    environment = Environment(now=clock.now, game_clock=lambda: clock, new_seed=lambda: "seed")
    async with serving(tmp_path, environment, content=(folder,), lease_seconds=CENTURY_SECONDS) as server:
        key = server.admin_key
        made = await server.ok("POST", "combats", {"encounterId": "timed", "seats": SEATS}, key)
        seats, run = await join(server, made), f"runs/{made['runId']}"
        p1, p2 = seats.values()

        # Both clocks run, and each stops when its seat has committed for both creatures.
        await move(
            seats, "p1", "EXECUTE_ACTION", {"actorId": "p1_1", "actionId": "breaker", "targetIds": ["p2_2"]}
        )
        assert [one.get("running") for one in p1.head["clocks"].values()] == ["turn", "turn"]
        await move(seats, "p1", "END_TURN", {"actorId": "p1_2"})
        assert [one.get("running") for one in p1.head["clocks"].values()] == [None, "turn"]
        await clock.advance(30, lambda: asyncio.sleep(0))
        await catch_up(seats, p2.head["sequence"] + 1)
        assert p2.head["frames"][0]["type"] == "seat.expired"
        assert p2.view["flow"]["round"] == 2
        assert p2.view["entities"]["p2_2"]["resources"]["health"]["current"] < 100
        assert [round(one["millisecondsLeft"] / 1000) for one in p2.head["clocks"].values()] == [30, 30]

        await move(
            seats,
            "p2",
            "EXECUTE_ACTION",
            {"actorId": "p2_1", "actionId": "switch_out", "targetIds": ["p2_3"]},
        )
        between = p2.head["sequence"]
        played = await play_to_the_end(seats)
        assert p1.head["outcome"]["reason"] == "defeat"
        assert "CHOOSE" in [type for (_, type, _), _ in played]
        assert (await server.ok("POST", f"{run}/verify", token=key))["valid"]

        replay = read_replay(await server.ok("GET", f"{run}/replay", token=made["tokens"]["p1"]))
        *_, last = play_replay(replay, compile_pack(load_pack(folder).pack), "timed")
        assert last.hashes["hash"] == played[-1][1]

        save = await server.ok("GET", f"{run}/save?sequence={between}", token=key)
        imported = await server.ok("POST", "runs/import", save, key)
        branched = await server.ok("POST", f"{run}/timeline/{between}/branches", token=key)
        for copy in imported, branched:
            assert await play_to_the_end(await join(server, copy)) == played
