from tiltyard_server.runs import audience


async def test_crowd_gets_quick_commits_together_and_a_newcomer_gets_none_twice(server, monkeypatch):
    monkeypatch.setattr(audience, "CROWD_SECONDS", 0.3)
    game = await server.table("spar")
    crowd = [await server.join(game.run, game.tokens["spectator"]) for _ in range(audience.CROWD)]
    for _ in range(2):
        await game.p1.do(game.p1.card("jab", "p2"))
    newcomer = await server.join(game.run, game.tokens["spectator"])
    last = await game.p1.do(game.p1.card("finisher", "p2"))
    for spectator in *crowd, newcomer:
        await spectator.reach(last["sequence"])
    assert [len(spectator.traffic) for spectator in (*crowd, newcomer)] == [4] * audience.CROWD + [2]
