import itertools
import json
import re

import pytest

from tests.server import sample_pack
from tests.server.games import get
from tests.server.harness import serving
from tests.server.ranked import BLUE, KEY, RED, create_match, finish_match, serving_backend
from tiltyard_server.api.http.app import ROUTES
from tiltyard_server.api.http.routes.history import routes
from tiltyard_server.environment import Environment


async def ask_everything(server, game, token, sequences, command_ids, routes=routes):
    """Every route, by default of the past, for every sequence and command."""
    answers = {}
    for route in routes:
        method = route.operation.method
        path = route.path.replace("{runId}", game.run_id).replace("{combatId}", game.combat_id)
        body = {"runId": game.run_id, "token": token, "otherSequence": 2} if "/compare" in path else None
        filled = [path.replace("{sequence}", str(n)) for n in sequences if "{commandId" not in path]
        filled += [path.replace("{commandId:path}", id) for id in command_ids if "{commandId" in path]
        for one in dict.fromkeys(filled):
            answers[one] = await server.request(method, one, body, token)
    return answers


async def test_games_that_differ_only_in_secrets_answer_every_route_with_the_same_bytes(tmp_path):
    async def answers(name, hidden, choice):
        document = sample_pack.pack()
        document["encounters"][0]["participants"][1]["zones"] = {"hand": [hidden], "deck": [hidden, "jab"]}
        ids = (f"id-{number}" for number in itertools.count())
        environment = Environment(now=lambda: 0, new_id=lambda: next(ids), new_seed=lambda: name)
        content = (sample_pack.write(tmp_path / name / "pack", document),)
        async with serving(tmp_path / name, environment, content=content) as server:
            server.node.keys.secret = b"secret"
            game = await server.create_and_join("spar")
            await game.p1.execute(game.p1.card("jab", "p2") | {"commandId": "a"})
            await game.p1.execute(game.p1.card("vote") | {"commandId": "b"})
            await game.p2.receive_until(4)
            await game.p2.execute(game.p2.command("CHOOSE", {"chosen": [choice]}, commandId="c"))
            ids = [item["resolutionCommandId"] for item in (await get(server, game, "timeline"))["items"]]
            answer = await get(server, game, "provenance")
            return {
                holder: json.dumps(await ask_everything(server, game, token, range(1, 6), ids))
                .replace(answer["revision"], "")
                .replace(answer["seedCommitment"], "")
                for holder, token in game.tokens.items()
            }

    one, two = await answers("one", "jab", 1), await answers("two", "finisher", 2)
    assert [holder for holder in one if one[holder] != two[holder]] == ["p2"]


@pytest.mark.parametrize(("token", "status"), [(None, 401), ("wrong", 403)])
async def test_every_route_needs_a_token_of_the_run(server, token, status):
    answers = await ask_everything(server, await server.create("drill"), token, [1], ["a"])
    assert {found for found, _ in answers.values()} == {status}


@pytest.mark.parametrize(("is_sandbox", "refused"), [(False, {"scenario"}), (True, set())])
async def test_no_route_shows_a_delayed_spectator_what_is_newer_than_the_delay(tmp_path, is_sandbox, refused):
    document, clock = sample_pack.pack(), [0]
    document["modes"][0] |= {"spectatorDelaySeconds": 60, "sandbox": is_sandbox}
    content = (sample_pack.write(tmp_path / "pack", document),)
    async with serving(tmp_path, Environment(now=lambda: clock[0]), content=content) as server:
        game = await server.create("spar")
        seat, clock[0] = await server.join(game.run_id, game.tokens["p1"]), 100
        asking = server, game, game.tokens["spectator"], range(1, 4), ["end"]
        before = await ask_everything(*asking)
        await seat.execute(seat.card("finisher", "p2") | {"commandId": "end"})
        assert await ask_everything(*asking) == before
        clock[0] = 161
        after = await ask_everything(*asking)
        assert {path.rpartition("/")[2] for path, (status, _) in after.items() if status > 201} == refused


async def test_games_that_differ_only_in_an_unplayed_deck_send_the_same_bytes_also_after_the_end(tmp_path):
    changes = "/commands", "/seats", "/revocations", "/rematch"
    run_routes = [
        route
        for route in ROUTES
        if re.search("{(run|combat)Id}", route.path) and not route.path.endswith(changes)
    ]

    async def play(name, deck):
        ids = (f"id-{number}" for number in itertools.count())
        environment = Environment(now=lambda: 1, new_id=lambda: next(ids), new_seed=lambda: "seed")
        async with serving_backend(tmp_path / name, environment) as server:
            server.node.keys.secret = b"secret"
            game = await create_match(
                server, "built", RED, BLUE | {"loadout": {"deck": deck}}, joinSeconds=10**8
            )
            await server.arrive(game)
            peers = {
                holder: await server.join(game.run_id, token, after=0, details=True)
                for holder, token in game.tokens.items()
            }
            seen = {holder: [] for holder in peers}
            for command in peers["p1"].card("jab", "p2"), peers["p1"].command("CONCEDE"):
                last = (await peers["p1"].execute(command | {"commandId": command["type"]}))["sequence"]
                timeline = (await get(server, game, "timeline"))["items"]
                asking = range(1, last + 1), [item["resolutionCommandId"] for item in timeline], run_routes
                for holder, peer in peers.items():
                    await peer.receive_until(last)
                    seen[holder].append(await ask_everything(server, game, game.tokens[holder], *asking))
            return {holder: json.dumps([peer.traffic, seen[holder]]) for holder, peer in peers.items()}

    one, two = await play("one", ["jab", "jab", "jab"]), await play("two", ["finisher", "riposte", "riposte"])
    assert [holder for holder in one if one[holder] != two[holder]] == ["p2"]


@pytest.mark.parametrize(
    ("method", "path"), [("GET", "save"), ("GET", "replay"), ("POST", "timeline/4/branches")]
)
async def test_finished_game_with_loadouts_opens_only_to_a_key_unless_its_mode_says_so(
    tmp_path, method, path
):
    async with serving_backend(tmp_path, creator_key=None, admin_key=KEY) as server:
        closed, opened = [await finish_match(server, encounter) for encounter in ("built", "built-open")]
        assert await server.refusal(method, f"runs/{closed.run_id}/{path}", token=closed.tokens["p1"]) == (
            403,
            "forbidden",
        )
        await server.ok(method, f"runs/{opened.run_id}/{path}", token=opened.tokens["p1"])
        await server.ok(
            method, f"runs/{closed.run_id}/{path}", token=closed.tokens["p1"], key=server.admin_key
        )
        await server.ok(method, f"runs/{closed.run_id}/{path}", token=server.admin_key)
        assert (await server.ok("GET", f"runs/{closed.run_id}/provenance", token=closed.tokens["p1"]))["seed"]


async def test_no_route_tells_what_kind_of_action_another_seat_has_committed(tmp_path):
    async def answers(name, commit):
        ids = (f"id-{number}" for number in itertools.count())
        environment = Environment(now=lambda: 0, new_id=lambda: next(ids), new_seed=lambda: "seed")
        document = sample_pack.pack()
        document["modes"][0]["turnOrder"] = {"kind": "Simultaneous"}
        content = (sample_pack.write(tmp_path / name / "pack", document),)
        async with serving(tmp_path / name, environment, content=content) as server:
            server.node.keys.secret = b"secret"
            game = await server.create_and_join("spar")
            await game.p1.execute(commit(game.p1) | {"commandId": "a"})
            return {
                holder: await ask_everything(server, game, token, range(1, 4), ["a"])
                for holder, token in game.tokens.items()
            }

    one = await answers("one", lambda seat: seat.card("jab", "p2"))
    two = await answers("two", lambda seat: seat.command("END_TURN"))
    assert [holder for holder in one if one[holder] != two[holder]] == ["p1"]
    assert ("'COMMIT'" in str(one["p1"]), "'COMMIT'" in str(one["p2"])) == (False, True)
