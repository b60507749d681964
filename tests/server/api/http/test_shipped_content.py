from tests.engine.random_play import PACKS
from tests.server.harness import serving


async def test_a_mode_that_opens_by_itself_takes_one_start_as_its_first_command(tmp_path):
    async with serving(tmp_path, content=(PACKS["clover"],)) as server:
        run = await server.ok("POST", "runs", {"modeId": "clover"})
        owner = await server.join(run["runId"], run["ownerToken"])
        started = await owner.execute(owner.command("START_ENCOUNTER"))
        assert started["initialHash"] == started["finalHash"]
        assert started["combatId"] == f"{run['runId']}.1"
        assert (await owner.attempt(owner.command("START_ENCOUNTER")))["code"] == "illegal"


async def test_a_definition_is_served_with_its_nested_defaults(tmp_path):
    async with serving(tmp_path, content=(PACKS["bench-duel"],)) as server:
        block = await server.ok("GET", "content/resources/block")
        strike = await server.ok("GET", "content/cards/strike")
    assert (block["regeneration"]["enabled"], block["regeneration"]["timing"]) == (True, "START_TURN")
    assert (strike["effects"][0]["type"], strike["effects"][0]["repeat"]) == ("DAMAGE", 1)


async def test_a_runs_options_may_stand_beside_its_seed(tmp_path):
    async with serving(tmp_path, content=(PACKS["clover"],)) as server:
        run = await server.ok("POST", "runs", {"modeId": "clover", "deck": "gilt_deck"})
        owner = await server.join(run["runId"], run["ownerToken"])
        assert owner.view["run"]["options"]["deck"] == "gilt_deck"
        assert await server.refusal("POST", "runs", {"modeId": "clover", "deck": "?"}) == (422, "illegal")


async def test_null_stands_for_a_field_that_is_not_set(tmp_path):
    binding = {"kind": "Player", "policyId": None}
    hero = {
        "instanceId": "a@1",
        "definitionId": "player_warrior",
        "sideId": "a",
        "controllerBinding": binding,
    }
    async with serving(tmp_path, content=(PACKS["goblins"],)) as server:
        run = await server.ok("POST", "runs", {"modeId": "goblins", "seed": "null", "options": None})
        owner = await server.join(run["runId"], run["ownerToken"])
        refused = await owner.attempt(owner.command("START_ENCOUNTER", {"participants": [hero]}))
        assert "Expected an id, with no space" in refused["message"]
        start = {"participants": [hero | {"instanceId": "a"}], "initialResourceValues": None}
        await owner.execute(owner.command("START_ENCOUNTER", start))
        ended = await owner.execute(owner.command("END_TURN") | {"payload": None})
        play = next(a["payload"] for a in ended["prompt"]["legalActions"] if a["type"] == "PLAY_CARD")
        await owner.execute(
            owner.command("PLAY_CARD", play | {"targetIds": None, "costOptionId": None, "actorId": None})
        )
