from tiltyard_server.delivery import subscribers


async def test_crowd_gets_quick_commits_together_and_a_newcomer_gets_none_twice(server, monkeypatch):
    monkeypatch.setattr(subscribers, "BATCH_INTERVAL_SECONDS", 0.3)
    game = await server.create_and_join("spar")
    crowd = [
        await server.join(game.run_id, game.tokens["spectator"]) for _ in range(subscribers.LARGE_GROUP_SIZE)
    ]
    for _ in range(2):
        await game.p1.execute(game.p1.card("jab", "p2"))
    newcomer = await server.join(game.run_id, game.tokens["spectator"])
    last = await game.p1.execute(game.p1.card("finisher", "p2"))
    for spectator in *crowd, newcomer:
        await spectator.receive_until(last["sequence"])
    assert [len(spectator.traffic) for spectator in (*crowd, newcomer)] == [
        4
    ] * subscribers.LARGE_GROUP_SIZE + [2]
