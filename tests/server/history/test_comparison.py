from tests.server.games import branch, play_duel, play_solo


async def compare(server, run_id, token, other, **fields):
    body = {"runId": other["runId"], "token": other["token"], **fields}
    return await server.ok("POST", f"runs/{run_id}/compare", body, token=token)


async def test_a_comparison_shows_where_a_branch_parts_and_what_differs(server):
    game = await play_solo(server, turns=1)
    made = await branch(server, game.run_id, game.tokens["p1"], 2)
    for _ in range(2):
        await made["peer"].execute(made["peer"].card("jab", "dummy"))
    answer = await compare(server, game.run_id, game.tokens["p1"], made)
    assert (answer["fork"], answer["sameCommands"]) == ({"runId": game.run_id, "sequence": 2}, 1)
    assert answer["thisPartsAt"] == {"runId": game.run_id, "sequence": 4, "type": "END_TURN", "sender": "p1"}
    assert answer["otherPartsAt"] == {
        "runId": made["runId"],
        "sequence": 3,
        "type": "PLAY_CARD",
        "sender": "p1",
    }
    vigour = {"path": ["entities", "dummy", "resources", "vigour", "current"], "this": 19, "other": 18}
    assert vigour in answer["differences"]

    earlier = await compare(server, game.run_id, game.tokens["p1"], made, sequence=3, otherSequence=2)
    assert (earlier["differences"], "thisPartsAt" in earlier) == ([], False)


async def test_cousins_part_within_their_common_ancestor(server):
    game = await play_solo(server, turns=1)
    late, early = [await branch(server, game.run_id, game.tokens["p1"], sequence) for sequence in (4, 3)]
    cousin = await branch(server, early["runId"], early["token"], 1)
    answer = await compare(server, late["runId"], late["token"], cousin)
    assert (answer["fork"]["sequence"], answer["thisPartsAt"]["sequence"]) == (3, 4)
    assert "otherPartsAt" not in answer


async def test_a_comparison_needs_a_token_of_each_run(server):
    one, other = await play_duel(server), await play_duel(server)
    answer = await compare(
        server, one.run_id, one.tokens["p1"], {"runId": other.run_id, "token": other.tokens["p2"]}
    )
    assert answer == {"sequence": 5, "otherSequence": 5, "differences": []}
    body = {"runId": other.run_id, "token": one.tokens["p1"]}
    assert await server.refusal("POST", f"runs/{one.run_id}/compare", body, one.tokens["p1"]) == (
        403,
        "forbidden",
    )

    await server.ok("POST", f"runs/{other.run_id}/revocations", {}, other.tokens["p2"])
    body["token"] = other.tokens["p2"]
    assert await server.refusal("POST", f"runs/{one.run_id}/compare", body, one.tokens["p1"]) == (
        403,
        "forbidden",
    )
