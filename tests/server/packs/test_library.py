import pytest

from tests.server import yard
from tests.server.harness import eventually, serving
from tiltyard_protocol.refusal import Refusal


async def jab_deals(server, game=None):
    game = game or await server.create("spar")
    p1 = await server.join(game.run, game.tokens["p1"])
    await p1.do(p1.card("jab", "p2"))
    return 20 - p1.vigour("p2")


async def upload(server, document):
    return (await server.ok("POST", "content/publish", {"pack": document}, server.admin_key))["packs"][0]


async def test_restart_with_edited_files_changes_no_live_game(tmp_path, store_settings):
    async with serving(tmp_path, **store_settings) as server:
        live = await server.create("spar")
    yard.write(tmp_path / "yard", yard.pack(jab=5))
    async with serving(tmp_path, **store_settings) as server:
        assert (await jab_deals(server, live), await jab_deals(server)) == (1, 5)


async def test_reload_makes_a_candidate_which_new_runs_take_once_it_is_published(server, tmp_path):
    yard.write(tmp_path / "yard", yard.pack(jab=5))
    (candidate,) = (await server.ok("POST", "content/reload", token=server.admin_key))["packs"]
    assert await jab_deals(server) == 1
    await server.ok("POST", "content/publish", {"revision": candidate["revision"]}, server.admin_key)
    assert await jab_deals(server) == 5
    assert (await server.ok("GET", "content"))["packs"] == [candidate]


async def test_publishing_needs_the_admin_key_and_a_valid_pack(server):
    game = await server.create("spar")
    for path in "content/reload", "content/publish":
        assert await server.refusal("POST", path) == (401, "unauthorized")
        assert await server.refusal("POST", path, token=game.tokens["p1"]) == (403, "forbidden")
    for document, fault in [
        (yard.pack(jab="nonsense"), "nonsense"),
        (yard.pack() | {"packId": "twin"}, "both have the mode"),
    ]:
        status, error = await server.http("POST", "content/publish", {"pack": document}, server.admin_key)
        assert (status, fault in error["message"]) == (422, True)
    assert await jab_deals(server) == 1


async def test_upload_outlives_a_restart_until_its_folder_changes(tmp_path):
    async with serving(tmp_path) as server:
        await upload(server, yard.pack(jab=7))
    for in_folder, dealt in (1, 7), (5, 5), (1, 1):
        yard.write(tmp_path / "yard", yard.pack(jab=in_folder))
        async with serving(tmp_path) as server:
            assert await jab_deals(server) == dealt


async def test_watch_publishes_a_save_and_keeps_the_last_good_revision(tmp_path, caplog):
    async with serving(tmp_path, watch=True) as server:
        first = server.node.library.in_folders["yard"].id
        yard.write(tmp_path / "yard", yard.pack(jab=5))
        await eventually(lambda: server.node.library.in_folders["yard"].id != first)
        caplog.clear()
        (tmp_path / "yard/cards/all.json").write_text("[{")
        await eventually(lambda: "cards/all.json" in caplog.text)
        assert await jab_deals(server) == 5


async def test_broken_pack_stops_the_start_and_is_named(tmp_path):
    yard.write(tmp_path / "yard", yard.pack(jab="nonsense"))
    with pytest.raises(Refusal, match=r"cards/all\.json: .*nonsense"):
        async with serving(tmp_path):
            pass


async def test_live_run_moves_to_a_revision_only_where_its_mode_allows(tmp_path):
    async with serving(tmp_path) as server:
        fixed, free = await server.table("spar"), await server.table("drill")
        change = {"revision": (await upload(server, yard.pack(jab=5)))["revision"]}
        assert (await fixed.p1.ask(fixed.p1.command("CHANGE_REVISION", change)))["code"] == "forbidden"
        assert (await free.p1.ask(free.p1.command("CHANGE_REVISION", {"revision": "x"})))[
            "code"
        ] == "not_found"
        await free.p1.do(free.p1.card("jab", "dummy"))
        command = free.p1.command("CHANGE_REVISION", change)
        changed = await free.p1.do(command)
        assert changed["revision"] == change["revision"]
        assert (await free.p1.ask(free.p1.command("CHANGE_REVISION", change))).get("code") == "illegal"
    async with serving(tmp_path) as server:
        p1 = await server.join(free.run, free.tokens["p1"])
        assert await p1.ask(command) == changed
        await p1.do(p1.card("jab", "dummy"))
        assert p1.vigour("dummy") == 20 - 1 - 5


async def test_definitions_are_served_for_any_revision_and_ambiguity_is_named(server):
    old = await server.ok("GET", "content/cards/jab")
    await upload(server, yard.pack(jab=5))
    await upload(server, {"packId": "other", "resources": [{"resourceId": "vigour"}]})
    for query, amount in ("", 5), (f"?revision={old['revision']}", 1):
        assert (await server.ok("GET", f"content/cards/jab{query}"))["effects"][0]["amount"] == amount
    assert await server.refusal("GET", "content/resources/vigour") == (400, "ambiguous")
    vigour = await server.ok("GET", "content/resources/vigour?pack=yard")
    assert (vigour["defaultMin"], vigour["defaultMax"]) == (0, 20)
    assert len((await server.ok("GET", "content/resources"))["items"]) == 2
    assert (await server.ok("GET", f"content/revisions/{old['revision']}"))["packId"] == "yard"
    for missing in "card", "cards/jib", "cards?pack=none", "cards?revision=none":
        assert await server.refusal("GET", f"content/{missing}") == (404, "not_found")
