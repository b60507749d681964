import asyncio
from contextlib import aclosing
from math import inf, nan

import httpx
import pytest

from tests.clients.lossy_proxy import losing_answers
from tests.processes import free_port
from tests.server import sample_pack
from tests.server.ranked import KEY, WINNING, serving_backend
from tiltyard_client import Api, Disconnected, Refusal, SeatRequest

SEATS = {"p1": SeatRequest(player_id="u/red?", profile={"name": "Red"}), "p2": SeatRequest(player_id="..")}


@pytest.fixture
async def api(open_server):
    async with Api(open_server.url) as api:
        yield api


@pytest.fixture
async def backend(open_server):
    async with Api(open_server.url, admin_key=open_server.admin_key) as api:
        yield api


def hand(view, seat):
    return sorted(view["entities"][id]["definitionId"] for id in view["zones"][f"{seat}/hand"]["ids"])


async def next_events(pages, type, count=1):
    found = []
    while len(found) < count:
        found += [event for event in (await anext(pages)).events if event.type == type]
    return found


async def test_players_bring_profiles_and_loadouts_and_see_who_has_come(api):
    assert (await api.check_loadout("built", WINNING)).valid
    assert "at least 3" in (await api.check_loadout("built", {"deck": []})).faults[0]
    made = await api.create_combat("built", seat="p1", profile={"name": "Red"}, join_seconds=50)
    p1, seen = api.connect(made.run_id, made.token), []
    p1.on_presence = lambda connection: seen.append(connection.waiting_for)
    async with p1:
        assert 0 < p1.join_milliseconds <= 50_000
        claimed = await api.claim(made.run_id, made.invites["p2"], profile={"name": "Blue"}, loadout=WINNING)
        async with api.connect(made.run_id, claimed.token) as p2:
            await p1.until(lambda: p1.present == ["p1", "p2"] and not p1.waiting_for)
    assert (seen[0], seen[-1], p1.join_milliseconds) == (["p2"], [], None)
    assert p1.profiles == {"p1": {"name": "Red"}, "p2": {"name": "Blue"}}
    assert hand(p2.view, "p2") == sorted(WINNING["deck"])


async def test_refused_signal_disturbs_neither_a_command_nor_the_pass_settings(backend):
    made, heard, refused = await backend.create_combat("built", seats=SEATS), [], []
    p1, p2 = [backend.connect(made.run_id, token) for token in made.tokens.values()]
    p1.on_signal_refused, p2.on_signal = refused.append, heard.append
    async with p1, p2:
        await asyncio.gather(p1.signal("unknown"), p1.set_passing(when_no_response=True), p1.send("END_TURN"))
        await p1.signal("hello")
        await p2.until(lambda: heard)
    assert [(signal.seat_id, signal.name) for signal in heard] == [("p1", "hello")]
    assert ([refusal.code for refusal in refused], p1.pass_settings.when_no_response) == (["illegal"], True)


async def test_clocks_are_kept_until_the_end(backend):
    made = await backend.create_combat("turns", seats=SEATS)
    p1, p2 = [backend.connect(made.run_id, token) for token in made.tokens.values()]
    async with p1, p2:
        await p1.until(lambda: "running" in p1.clocks.get("p1", {}))
        await p1.send("END_TURN")
        assert p1.clocks["p2"]["running"] == "turn"
        await p1.send("CONCEDE")
        assert p1.clocks == {}


@pytest.mark.parametrize("claims_victory", [True, False])
async def test_absent_seat_is_replaced_or_beaten(backend, claims_victory):
    made = await backend.create_combat("bout", seats=SEATS, absence_seconds=0.1)
    async with backend.connect(made.run_id, made.tokens["p2"]) as p2:
        with pytest.raises(Refusal, match="illegal"):
            await p2.claim_victory()
        await backend.request("GET", f"/runs/{made.run_id}", token=made.tokens["p1"])
        await p2.until(lambda: "p1" in p2.absent)
        if claims_victory:
            assert (await p2.claim_victory()).run_outcome["winners"] == ["p2"]
        else:
            await p2.replace_with_ai("p1")
            assert p2.view["entities"]["p1"]["controller"] == "AI"


async def test_quick_match_leads_to_a_rematch_whose_wait_can_be_cancelled(api):
    red, blue = await asyncio.gather(
        *(api.quick_match("built", profile={"name": name}, loadout=WINNING) for name in ("Red", "Blue"))
    )
    async with api.connect(red.run_id, red.token) as game:
        await game.send("CONCEDE")
        assert game.allows_rematch
        asking = asyncio.create_task(api.rematch(red.run_id, red.token))
        await game.until(lambda: game.rematch == [red.seat_id])
        assert asking.cancel()
    second, first = [await api.rematch(one.run_id, one.token) for one in (blue, red)]
    assert first.run_id == second.run_id != red.run_id
    async with api.connect(first.run_id, first.token) as game:
        assert game.profiles[red.seat_id] == {"name": "Red"}
        assert hand(game.view, red.seat_id) == sorted(WINNING["deck"])


async def test_lost_answers_make_no_second_game_and_lose_no_seat_or_event(open_server, api, backend):
    async with (
        losing_answers(open_server.url) as proxy,
        Api(proxy.url, open_server.admin_key) as with_key,
        Api(proxy.url) as keyless,
        aclosing(with_key.follow_events()) as pages,
    ):
        made = await with_key.create_combat("spar", seats={"p1": SEATS["p1"]})
        assert (await keyless.claim(made.run_id, made.invites["p2"])).seat_id == "p2"
        matched, opponent = await asyncio.gather(keyless.quick_match("spar"), api.quick_match("spar"))
        started = await next_events(pages, "run.started", 2)
        assert [event.run_id for event in started] == [made.run_id, matched.run_id]
        assert (matched.run_id, len((await backend.find_runs()).runs)) == (opponent.run_id, 2)
        # With no key a repeat could make a second game, so there is none.
        with pytest.raises(httpx.TransportError):
            await keyless.create_combat("spar")
    assert (len((await backend.find_runs()).runs), proxy.lost >= 9) == (3, True)


async def test_events_are_followed_across_a_restart_that_outlasts_the_patience(tmp_path, caplog):
    port = free_port()
    async with (
        Api(f"http://127.0.0.1:{port}", creator_key=KEY, patience=0) as api,
        aclosing(api.follow_events()) as pages,
    ):
        following, run_ids = asyncio.create_task(next_events(pages, "run.started", 2)), []
        for is_last in False, True:
            with pytest.raises(httpx.TransportError):
                await api.create_combat("spar")
            async with serving_backend(tmp_path, port=port):
                run_ids.append((await api.create_combat("spar")).run_id)
                if is_last:
                    assert [event.run_id for event in await following] == run_ids
    assert "The server does not answer" in caplog.text and KEY not in caplog.text


async def test_backend_rates_finds_reads_ends_and_erases(api, backend):
    rated, _ = await asyncio.gather(
        *(
            backend.quick_match("built", player_id=seat.player_id, queue="gold", rating=9, loadout=WINNING)
            for seat in SEATS.values()
        )
    )
    assert (await backend.summary(rated.run_id)).queue == "gold"
    assert hand((await backend.read_as(rated.run_id, "p2"))["view"], "p2") == sorted(WINNING["deck"])
    assert len((await backend.read_as(rated.run_id, "p2", "/timeline?limit=1"))["items"]) == 1

    fields = {"seats": SEATS, "request_id": "match-1", "metadata": {"season": 4}}
    made = await backend.create_run("built", **fields)
    assert await backend.create_run("built", **fields) == made
    assert await backend.token(made.run_id, "p1") == made.tokens["p1"]
    async with aclosing(backend.follow_events((await backend.read_events(limit=1)).next)) as pages:
        assert (await backend.end_run(made.run_id, ["p2"])).reason == "admin"
        [result] = await next_events(pages, "run.ended")
    assert (result.seats["p2"].result, result.metadata) == ("won", {"season": 4})

    found = [run.run_id async for run in backend.all_runs(player_id="u/red?", limit=1)]
    assert found == [made.run_id, rated.run_id]
    [live] = (await backend.find_runs(player_id="u/red?", finished=False)).runs
    assert live.run_id == rated.run_id
    # A finished game's deck lists need a key beside the token.
    assert "checksum" in await backend.export_save(made.run_id, made.tokens["p1"])
    assert [await backend.erase_player(seat.player_id) for seat in SEATS.values()] == [2, 2]
    with pytest.raises(Refusal, match="unauthorized"):
        await anext(api.follow_events())


async def test_number_that_json_lacks_is_not_taken_for_a_missing_field(backend):
    with pytest.raises(ValueError, match="not JSON compliant"):
        await backend.quick_match("drill", rating=nan)
    with pytest.raises(ValueError, match="not JSON compliant"):
        await backend.create_combat("spar", join_seconds=inf)


def test_unusable_key_is_refused_without_being_quoted():
    with pytest.raises(ValueError, match=r"^a key cannot hold a line break or another control character$"):
        Api(creator_key="top\nsecret")


async def test_run_id_stays_text_in_a_sockets_address(api):
    made = await api.create_combat("spar", seat="p1")
    with pytest.raises((Refusal, Disconnected)):
        async with api.connect(f"{made.run_id}/ws?", made.token):
            pass


async def test_pack_is_rolled_back(backend):
    [first] = await backend.revisions()
    await backend.request("POST", "/content/publish", {"pack": sample_pack.pack()})
    assert (await backend.publish_revision(first.revision)).revision == first.revision
    assert {one.revision for one in await backend.revisions() if one.current} == {first.revision}
