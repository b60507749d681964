from tests.engine.random_play import PACKS
from tests.server.harness import serving


async def test_a_mode_that_opens_by_itself_takes_one_start_as_its_first_command(tmp_path):
    async with serving(tmp_path, content=(PACKS["clover"],)) as server:
        run = await server.ok("POST", "runs", {"modeId": "clover"})
        owner = await server.join(run["runId"], run["ownerToken"])
        started = await owner.do(owner.command("START_ENCOUNTER"))
        assert started["initialHash"] == started["finalHash"]
        assert started["combatId"] == f"{run['runId']}.1"
        assert (await owner.ask(owner.command("START_ENCOUNTER")))["code"] == "illegal"


async def test_a_definition_is_served_with_its_nested_defaults(tmp_path):
    async with serving(tmp_path, content=(PACKS["bench-duel"],)) as server:
        block = await server.ok("GET", "content/resources/block")
        strike = await server.ok("GET", "content/cards/strike")
    assert (block["regeneration"]["enabled"], block["regeneration"]["timing"]) == (True, "START_TURN")
    assert (strike["effects"][0]["type"], strike["effects"][0]["repeat"]) == ("DAMAGE", 1)
