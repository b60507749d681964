import pytest

from tests.server.harness import in_own_task
from tests.server.ranked import BLUE, KEY, RED, create_match, finish_match, result_of, serving_backend
from tiltyard_server.environment import Environment
from tiltyard_server.stores.contents import SortedSet

GREEN = {"playerId": "u green/é?&"}


@pytest.fixture
async def backend(tmp_path, store_settings):
    """Its clock never shows one time twice, so that no two runs are equally new."""
    times = iter(range(1_800_000_000_000, 1_900_000_000_000, 2))
    environment = Environment(now=lambda: next(times) / 1000)
    async with in_own_task(serving_backend(tmp_path, environment, **store_settings)) as client:
        yield client


async def found(server, query, token=KEY):
    """The ids of every page."""
    ids, after = [], ""
    while after is not None:
        page = await server.ok("GET", f"runs?{query}&after={after}", token=token)
        ids, after = ids + [run["runId"] for run in page["runs"]], page.get("next")
    return ids


async def test_filters_find_games_newest_first(backend):
    old, live = (await finish_match(backend)).run_id, (await create_match(backend, "bout", RED, GREEN)).run_id
    other = (await finish_match(backend, "bout", BLUE, GREEN)).run_id
    anonymous = (await backend.ok("POST", "combats", {"encounterId": "spar"}, KEY))["runId"]
    for query, expected in {
        "playerId=u-red": [live, old],
        "playerId=u+green/%C3%A9%3F%26&limit=1": [other, live],
        "playerId=u-red&finished=true": [old],
        "playerId=u-blue&encounterId=bout": [other],
        "playerId=u": [],
        "encounterId=spar": [old],
        "encounterId=spa": [],
        "finished=false": [live],
        "finished=true&limit=1": [other, old],
    }.items():
        assert await found(backend, query) == expected, query
    assert await found(backend, "encounterId=spar", backend.admin_key) == [anonymous, old]
    assert await backend.refusal("GET", "runs", token=KEY) == (403, "forbidden")
    assert await backend.refusal("GET", "runs?playerId=u-red") == (401, "unauthorized")


async def test_misspelt_filter_is_refused_and_finds_nobody_elses_games(backend):
    status, error = await backend.request("GET", "runs?player_id=u-red&finished=false", token=KEY)
    assert (status, error["message"]) == (400, "unknown field 'player_id'; did you mean 'playerId'?")


async def test_found_game_has_the_players_and_results_of_its_event(backend):
    game = await finish_match(backend, metadata=[1])
    event = await result_of(backend, game.run_id)
    (run,) = (await backend.ok("GET", "runs?playerId=u-blue", token=KEY))["runs"]
    assert [seat.pop("profile")["name"] for seat in run["seats"].values()] == ["Red", "Blue"]
    shared = "seats", "reason", "metadata", "encounterId", "modeId", "revision", "sequence"
    assert {name: run[name] for name in shared} == {name: event[name] for name in shared}
    (plain,) = (await backend.ok("GET", "runs", token=backend.admin_key))["runs"]
    assert plain.keys() == {"runId", "sequence", "revision", "updatedAt", "finished"}


async def test_run_is_found_by_the_encounter_that_its_owner_starts_later(backend):
    made = await backend.ok("POST", "runs", {"modeId": "plain"}, KEY)
    owner = await backend.join(made["runId"], made["ownerToken"])
    await owner.execute(owner.command("START_ENCOUNTER", {"encounterId": "bout"}))
    assert await found(backend, "encounterId=bout", backend.admin_key) == [made["runId"]]


async def test_deleted_run_leaves_nothing_in_the_index(backend):
    for game in await create_match(backend), await finish_match(backend):
        await backend.ok("DELETE", f"runs/{game.run_id}", token=backend.admin_key)
    assert await backend.node.store.members(SortedSet.SEARCH_INDEX, "", 9) == []
