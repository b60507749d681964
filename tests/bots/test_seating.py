import asyncio
import threading

import pytest

from tests.bots.games import write_pack
from tests.bots.genres import team_game
from tests.processes import ServerProcess, tiltyard
from tests.server.harness import serving
from tiltyard_bots import RandomPolicy
from tiltyard_bots.seating import Stable
from tiltyard_client import Api

JABS = {"hand": ["jab"] * 4, "vigor": 12}


class Blocked(RandomPolicy):
    """Thinks about its first move until the test lets it go."""

    has_begun, may_go_on = threading.Event(), threading.Event()

    def act(self, view, actions):
        self.has_begun.set()
        assert self.may_go_on.wait(60)
        return super().act(view, actions)


class WaitsForAll(RandomPolicy):
    """Makes the game's first move only once a hundred policies are thinking at once."""

    everyone = threading.Barrier(100)

    def act(self, view, actions):
        if view["flow"]["turn"] == 1 and view["zones"]["p1/hand"]["count"] == 4:
            self.everyone.wait(60)
        return actions[0]


@pytest.fixture(scope="module")
def pack(tmp_path_factory):
    return write_pack(tmp_path_factory.mktemp("pack"), p1=JABS, p2=JABS)


@pytest.fixture(scope="module")
def url(tmp_path_factory, pack):
    with ServerProcess(tmp_path_factory.mktemp("server"), "--content", pack) as server:
        yield server.url


async def duel(api, stable, first, second):
    combat = await api.create_combat("bout", seat="p1")
    opponent = await api.claim(combat.run_id, combat.invites["p2"])
    seats = [(combat.token, first), (opponent.token, second)]
    return await asyncio.gather(*[stable.play(combat.run_id, token, bot, seed=1) for token, bot in seats])


async def test_search_plays_in_a_worker_process_beside_the_server(tmp_path, pack):
    async with serving(tmp_path, content=(pack,)) as server, Api(server.url) as api:
        results = await duel(api, Stable(api, workers=1), "search", "greedy")
    assert [(result["seatId"], result["won"]) for result in results] == [("p1", True), ("p2", False)]


async def test_a_bot_takes_a_seat_whose_moves_are_its_units(tmp_path):
    pack = write_pack(tmp_path / "pack", **team_game(on_field=2))
    async with serving(tmp_path / "data", content=(pack,)) as server, Api(server.url) as api:
        results = await duel(api, Stable(api), "random", "greedy")
    assert [(result["seatId"], result["won"]) for result in results] == [("p1", False), ("p2", True)]


async def test_a_policy_that_blocks_holds_up_no_socket(url):
    async with Api(url) as api:
        stable = Stable(api)
        waiting = asyncio.create_task(duel(api, stable, f"{__name__}:Blocked", "random"))
        assert await asyncio.to_thread(Blocked.has_begun.wait, 60)
        other_game = await duel(api, stable, "random", "random")
        assert not waiting.done()
        Blocked.may_go_on.set()
        assert [result["reason"] for result in (*other_game, *await waiting)] == ["defeat"] * 4


async def test_one_process_plays_two_hundred_seats(url):
    async with Api(url) as api:
        stable, bot = Stable(api), f"{__name__}:WaitsForAll"
        games = await asyncio.gather(*[duel(api, stable, bot, bot) for _ in range(100)])
    assert [first["won"] for first, _ in games] == [True] * 100


async def test_the_command_seats_a_shipped_bot_by_invite(url):
    async with Api(url) as api:
        combat = await api.create_combat("bout")
    invites = [word for code in (*combat.invites.values(), "forged") for word in ("--invite", code)]
    result = tiltyard("bot", "search", "--url", url, "--run", combat.run_id, *invites)
    assert f"search won run {combat.run_id} as p1 (defeat)." in result.stdout
    assert f"search lost run {combat.run_id} as p2 (defeat)." in result.stdout
    assert (result.returncode, result.stderr) == (1, "search: forbidden: this is not an invite to this run\n")


def test_the_command_seats_a_users_class_by_quick_match(url, tmp_path):
    (tmp_path / "mine.py").write_text("from tiltyard_bots import RandomPolicy as Bot")
    result = tiltyard(
        "bot", "mine:Bot", "--url", url, "--match", "bout", "--seats", 4, "--games", 2, cwd=tmp_path
    )
    assert (result.returncode, result.stderr) == (0, "")
    assert (result.stdout.count("mine:Bot won"), result.stdout.count("mine:Bot lost")) == (4, 4)
