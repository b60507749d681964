import asyncio

from tests.server.harness import serving
from tests.server.ranked import KEY, WINNING, serving_backend
from tiltyard_server.settings import Limits
from tiltyard_server.tools.server_bot.party import PartyApi
from tiltyard_server.tools.server_bot.search import SearchBot


async def challenge(server):
    """A joined `p1`, and the request that seats the bot as `p2`."""
    combat = await server.ok("POST", "combats", {"encounterId": "spar", "seat": "p1"})
    p1 = await server.join(combat["runId"], combat["token"])
    return p1, ("POST", f"runs/{combat['runId']}/bots", {"invite": combat["invites"]["p2"]})


async def until_present(peer, seats):
    while (peer.presence or {}).get("seats") != seats:
        await peer.receive(presence=True)


async def test_the_bot_plays_its_seat_however_often_it_is_asked(tmp_path):
    async with serving(tmp_path, server_bot=SearchBot) as server:
        p1, request = await challenge(server)
        assert await asyncio.gather(server.ok(*request), server.ok(*request)) == [{"seatId": "p2"}] * 2
        await p1.execute(p1.command("END_TURN"))
        while "prompt" not in p1.head:
            await p1.receive()
        assert (p1.view["flow"]["turn"], p1.view["flow"]["activeId"]) == (3, "p1")


async def test_the_bot_brings_the_loadout_that_it_is_given(tmp_path):
    async with serving_backend(tmp_path, server_bot=SearchBot) as server:
        combat = await server.ok("POST", "combats", {"encounterId": "built", "seat": "p1"}, KEY)
        path, invite = f"runs/{combat['runId']}", {"invite": combat["invites"]["p2"]}
        illegal = invite | {"loadout": {"deck": ["jab"]}}
        assert await server.refusal("POST", f"{path}/bots", illegal, KEY) == (422, "illegal")
        await server.ok("POST", f"{path}/bots", invite | {"loadout": WINNING}, KEY)
        p1 = await server.join(combat["runId"], combat["token"])
        await p1.execute(p1.command("END_TURN"))
        while "runOutcome" not in p1.head:
            await p1.receive()
        # Only the chosen deck has a card that wins at once.
        assert (p1.head["runOutcome"]["winners"], p1.view["flow"]["turn"]) == (["p2"], 2)


async def test_the_invite_does_not_open_the_bot_s_seat_nor_the_bot_a_taken_one(tmp_path):
    async with serving(tmp_path, server_bot=SearchBot) as server:
        for is_bot_first in True, False:
            _, (method, path, body) = await challenge(server)
            requests = [
                (method, path, body),
                (method, path.replace("bots", "seats"), body | {"claimId": "a"}),
            ]
            first, second = requests if is_bot_first else reversed(requests)
            await server.ok(*first)
            assert await server.refusal(*second) == (409, "conflict")
        assert await server.refusal(method, path, {"invite": "wrong"}) == (403, "forbidden")


async def test_a_bot_that_nobody_asks_for_leaves_and_makes_room(tmp_path):
    async with serving(tmp_path, server_bot=SearchBot, limits=Limits(bot_seats=1)) as server:
        (p1, request), (_, other_request) = await challenge(server), await challenge(server)
        await server.ok(*request)
        await until_present(p1, ["p1", "p2"])
        assert await server.refusal(*other_request) == (429, "busy")

        object.__setattr__(server.node.settings, "bot_stay_seconds", 0)
        await server.ok(*request)
        await until_present(p1, ["p1"])
        while (answer := await server.request(*other_request))[0] == 429:
            await asyncio.sleep(0.01)
        assert answer == (200, {"seatId": "p2"})


async def test_a_server_without_a_bot_says_so(server):
    _, request = await challenge(server)
    assert await server.refusal(*request) == (404, "not_found")


async def test_the_bot_leaves_the_road_to_a_person_who_can_choose_it(server):
    run = await server.ok("POST", "runs", {"modeId": "tour"})
    async with PartyApi(server.url) as api:
        a, b = [await api.claim(run["runId"], invite) for invite in run["invites"].values()]
        person = await server.join(run["runId"], a.token)
        async with api.connect(run["runId"], b.token) as bot:
            assert bot.head.prompt["legalActions"] and bot.legal_actions == []
            await person.execute(person.command("CONCEDE"))
            await bot.until(lambda: bot.head.sequence == person.head["sequence"])
            assert [action["type"] for action in bot.legal_actions] == ["START_ENCOUNTER"]


async def test_a_refused_request_for_the_bot_leaves_the_invite_to_a_person(tmp_path):
    async with serving(tmp_path, server_bot=SearchBot, limits=Limits(bot_seats=0)) as server:
        _, (method, path, body) = await challenge(server)
        assert await server.refusal(method, path, body) == (429, "busy")
        await server.ok(method, path.replace("bots", "seats"), body | {"claimId": "a"})
