from tests.server.harness import serving
from tiltyard_content.shipped import shipped_packs
from tiltyard_server.delivery import messages

CONTENT = tuple(pack for pack in shipped_packs() if pack.name in ("goblins", "crypt"))


async def test_only_a_socket_that_asks_gets_numbers_and_pays_for_them(tmp_path, monkeypatch):
    async with serving(tmp_path, content=CONTENT) as server:
        game, calls, work = await server.create("goblins"), [], messages.live_numbers
        monkeypatch.setattr(messages, "live_numbers", lambda *given: calls.append(given[2]) or work(*given))
        watcher = await server.join(game.run_id, game.tokens["spectator"])
        player = await server.join(game.run_id, game.tokens["player"], numbers=True)
        told = player.head["numbers"]["endTurn"]["changes"]["player"]["health"]
        health = player.view["entities"]["player"]["resources"]["health"]["current"]
        answer = await player.execute(player.command("END_TURN"))
        assert player.view["entities"]["player"]["resources"]["health"]["current"] == health + told < health
        assert ("numbers" in await watcher.receive(), calls) == (False, ["player", "player"])

        run, token = f"runs/{game.run_id}", game.tokens["player"]
        for path in "numbers", f"timeline/{answer['sequence']}/state?numbers=true":
            assert (await server.ok("GET", f"{run}/{path}", token=token))["numbers"] == answer["numbers"]


async def test_definition_has_its_base_numbers_filled_in_at_each_level(tmp_path):
    async with serving(tmp_path, content=CONTENT) as server:
        cudgel, slam = [await server.ok("GET", f"content/cards/{id}") for id in ("cudgel", "shield_slam")]
    fields = "description", "descriptionTemplate", "baseNumbers"
    template = "Deal {damage} damage in the front row."
    for level, damage in (cudgel, 6), (cudgel["upgrades"][0], 9):
        assert [level[field] for field in fields] == [
            template.format(damage=damage),
            template,
            {"damage": damage},
        ]
    assert (slam["description"], slam["baseNumbers"]) == (
        "Deal X damage, as much as your block.",
        {"damage": None},
    )
