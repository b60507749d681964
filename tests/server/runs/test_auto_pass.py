from tests.server.harness import serving


async def set_passing(peer, **settings):
    await peer.send({"kind": "passSettings"} | settings)
    while (answer := await peer.receive())["kind"] == "resolution":
        pass
    return answer


async def test_window_waits_for_a_seat_without_a_response_unless_it_has_opted_out(tmp_path):
    async with serving(tmp_path) as server:
        game = await server.create_and_join("joust")
        await game.p1.execute(game.p1.card("jab", "p2"))
        await game.p2.receive()
        head = game.p2.head
        await set_passing(game.p2, whenNoResponse=True)
    async with serving(tmp_path) as server:
        p2 = await server.join(game.run_id, game.tokens["p2"])
        assert p2.head["passSettings"]["whenNoResponse"] is True
        # It holds a riposte, so the window still waits. The setting took no sequence and changed no view.
        assert (p2.head["sequence"], p2.head["hash"]) == (head["sequence"], head["finalHash"])
        answered = await p2.execute(p2.card("riposte", "p1"))
        p1 = await server.join(game.run_id, game.tokens["p1"])
        await p1.execute(p1.card("riposte", "p2"))
        passed = await p1.receive_until(answered["sequence"] + 2)
        assert passed["frames"][0]["type"] == "combat.priority.passed"
        (entry,) = await server.node.runs.journal(game.run_id).entries(passed["sequence"], passed["sequence"])
        assert (entry.seat, entry.type) == ("p2", "PASS_PRIORITY")


async def test_passing_until_the_end_of_the_turn_is_interrupted_by_an_opposing_action(server):
    game = await server.create_and_join("joust")
    await game.p1.execute(game.p1.card("jab", "p2"))
    assert (await set_passing(game.p2, untilEndOfTurn=True))["untilEndOfTurn"] is True
    await game.p1.receive()
    assert game.p1.vigour("p2") == 19
    proposed = await game.p1.execute(game.p1.card("jab", "p2"))
    await game.p2.receive_until(proposed["sequence"])
    assert (await game.p2.receive())["untilEndOfTurn"] is False
    await game.p2.execute(game.p2.card("riposte", "p1"))


async def test_passing_until_the_end_of_the_turn_ends_with_it(server):
    game = await server.create_and_join("joust")
    await server.ok("PUT", f"runs/{game.run_id}/pass-settings", {"untilEndOfTurn": True}, game.tokens["p2"])
    await game.p1.execute(game.p1.command("END_TURN"))
    assert [(await game.p2.receive()).get("untilEndOfTurn") for _ in range(3)] == [True, None, False]


async def test_spectator_has_no_pass_settings(server):
    game = await server.create_and_join("joust")
    assert (await set_passing(game.spectator, whenNoResponse=True))["code"] == "forbidden"
