import asyncio

from tests.server.games import play_solo
from tests.server.harness import eventually
from tiltyard_server.history import verification
from tiltyard_server.journal.journal import Journal

CROWD = 20


async def test_a_crowd_shares_a_verification_but_never_across_a_commit(server, monkeypatch):
    game, results, go_on, verify = await play_solo(server), [], asyncio.Event(), verification.verify

    async def held(*arguments):
        results.append(await verify(*arguments))
        result = results[-1]
        await go_on.wait()
        return result

    def ask():
        return asyncio.ensure_future(server.ok("POST", f"runs/{game.run_id}/verify", token=game.tokens["p1"]))

    monkeypatch.setattr(verification, "verify", held)
    asked = count_callers(server, monkeypatch)
    crowd = [ask() for _ in range(CROWD)]
    await eventually(lambda: len(asked) == CROWD and results)
    await game.p1.execute(game.p1.command("END_TURN"))
    late = ask()
    await eventually(lambda: len(asked) > CROWD)
    go_on.set()
    assert [result["sequence"] for result in await asyncio.gather(*crowd, late)] == [3] * CROWD + [4]
    assert len(results) == 2


async def test_a_page_is_shared_only_by_the_same_holder(server, monkeypatch):
    game, go_on, walks, walk = await server.create_and_join("spar"), asyncio.Event(), [], Journal.iter_entries
    holders = ["p1", "p2", "spectator"]

    def history(holder):
        return server.ok("GET", f"runs/{game.run_id}/history", token=game.tokens[holder])

    async def held(*arguments, **options):
        walks.append(arguments)
        await go_on.wait()
        async for entry in walk(*arguments, **options):
            yield entry

    alone = [await history(holder) for holder in holders]
    monkeypatch.setattr(Journal, "iter_entries", held)
    asked = count_callers(server, monkeypatch)
    together = asyncio.gather(*map(history, holders * 3))
    await eventually(lambda: len(asked) == 9)
    go_on.set()
    assert (await together, len(walks)) == (alone * 3, 3)
    assert alone[0] != alone[1] != alone[2]


def count_callers(server, monkeypatch):
    jobs, keys = server.node.jobs, []
    shared = jobs.run_shared
    monkeypatch.setattr(jobs, "run_shared", lambda key, work: keys.append(key) or shared(key, work))
    return keys
