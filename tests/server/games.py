"""Short games of the sample pack, for tests that need a run with some history."""


async def play_duel(server, finished=False):
    """Sequence 3 is a jab and 4 and 5 end turns. With `finished`, 6 is p1's win."""
    game = await server.create_and_join("spar")
    game.jab = await game.p1.execute(game.p1.card("jab", "p2") | {"commandId": "a/jab"})
    await game.p1.execute(game.p1.command("END_TURN"))
    await game.p2.receive_until(4)
    await game.p2.execute(game.p2.command("END_TURN"))
    await game.p1.receive_until(5)
    if finished:
        await game.p1.execute(game.p1.card("finisher", "p2"))
    return game


async def play_solo(server, turns=0):
    """A live solo game. Sequence 3 is a jab, and each after it ends a turn."""
    game = await server.create_and_join("drill")
    await game.p1.execute(game.p1.card("jab", "dummy"))
    for _ in range(turns):
        await game.p1.execute(game.p1.command("END_TURN"))
    return game


async def get(server, game, path, holder="p1"):
    return await server.ok("GET", f"combats/{game.combat_id}/{path}", token=game.tokens[holder])


async def branch(server, run_id, token, sequence):
    """A branch, with a joined socket of the seat that asked for it as `peer`."""
    made = await server.ok("POST", f"runs/{run_id}/timeline/{sequence}/branches", token=token)
    return made | {"peer": await server.join(made["runId"], made.get("token", made["ownerToken"]))}
