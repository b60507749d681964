import asyncio
import json

import pytest

from tests.processes import ServerProcess
from tests.server import sample_pack
from tests.server.harness import ApiClient, eventually, serving
from tiltyard_content.revisions import revision_id
from tiltyard_protocol.refusal import Refusal
from tiltyard_server.packs import revisions, stored

KEY = "an-admin-key-for-this-test-only"


async def jab_deals(server, game=None):
    game = game or await server.create("spar")
    p1 = await server.join(game.run_id, game.tokens["p1"])
    await p1.execute(p1.card("jab", "p2"))
    return 20 - p1.vigour("p2")


async def upload(server, document):
    return (await server.ok("POST", "content/publish", {"pack": document}, server.admin_key))["packs"][0]


async def test_restart_with_edited_files_changes_no_live_game(tmp_path, store_settings):
    async with serving(tmp_path, **store_settings) as server:
        live = await server.create("spar")
    sample_pack.write(tmp_path / "yard", sample_pack.pack(jab=5))
    async with serving(tmp_path, **store_settings) as server:
        assert (await jab_deals(server, live), await jab_deals(server)) == (1, 5)


async def test_reload_makes_a_candidate_which_new_runs_take_once_it_is_published(server, tmp_path):
    sample_pack.write(tmp_path / "yard", sample_pack.pack(jab=5))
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
        (sample_pack.pack(jab="nonsense"), "nonsense"),
        (sample_pack.pack() | {"packId": "twin"}, "both have the mode"),
    ]:
        status, error = await server.request("POST", "content/publish", {"pack": document}, server.admin_key)
        assert (status, fault in error["message"]) == (422, True)
    assert await jab_deals(server) == 1


async def test_upload_outlives_a_restart_until_its_folder_changes(tmp_path, store_settings):
    async with serving(tmp_path, **store_settings) as server:
        await upload(server, sample_pack.pack(jab=7))
    for in_folder, dealt in (1, 7), (5, 5), (1, 1):
        sample_pack.write(tmp_path / "yard", sample_pack.pack(jab=in_folder))
        async with serving(tmp_path, **store_settings) as server:
            assert await jab_deals(server) == dealt


async def test_a_restarted_node_undoes_no_publication(tmp_path, redis_url):
    def node(name, jab):
        folder = sample_pack.write(tmp_path / name / "yard", sample_pack.pack(jab=jab))
        return ServerProcess(tmp_path / name, "--redis", redis_url, "--content", folder, "--admin-key", KEY)

    with node("a", 1) as a, node("b", 2) as b:
        async with ApiClient(b.url) as client:
            client.admin_key = KEY
            assert await jab_deals(client) == 2
            await upload(client, sample_pack.pack(jab=3))
            a.kill()
            a.start()
            async with ApiClient(a.url) as restarted:
                assert (await jab_deals(restarted), await jab_deals(client)) == (3, 3)


async def test_a_start_on_an_older_folder_undoes_no_upload_until_that_folder_changes(
    tmp_path, store_settings
):
    older, newer = [(sample_pack.write(tmp_path / f"{jab}", sample_pack.pack(jab)),) for jab in (1, 2)]
    async with serving(tmp_path, content=older, **store_settings):
        pass
    async with serving(tmp_path, content=newer, **store_settings) as server:
        await upload(server, sample_pack.pack(jab=3))
    for in_folder, dealt in (1, 3), (2, 3), (1, 1):
        sample_pack.write(*older, sample_pack.pack(jab=in_folder))
        async with serving(tmp_path, content=older, **store_settings) as server:
            assert await jab_deals(server) == dealt


async def test_with_no_upload_the_embedded_store_serves_the_folder_that_it_is_started_on(tmp_path):
    for jab in 1, 2, 1:
        folder = sample_pack.write(tmp_path / f"{jab}", sample_pack.pack(jab))
        async with serving(tmp_path, content=(folder,)) as server:
            assert await jab_deals(server) == jab


async def test_a_start_publishes_only_a_folder_that_has_changed(tmp_path, redis_url):
    for machine, in_folder, dealt in [
        ("a", 1, 1),
        ("b", 2, 2),
        ("a", 1, 2),
        ("new with an old copy", 1, 2),
        ("a", 3, 3),
        ("b", 2, 3),
        ("b", 1, 1),
    ]:
        sample_pack.write(tmp_path / machine / "yard", sample_pack.pack(jab=in_folder))
        async with serving(tmp_path / machine, redis=redis_url) as server:
            assert await jab_deals(server) == dealt, (machine, in_folder)


async def test_a_folder_that_was_published_by_a_reload_is_not_published_again(tmp_path, redis_url):
    async with serving(tmp_path / "a", redis=redis_url) as server:
        sample_pack.write(tmp_path / "a/yard", sample_pack.pack(jab=2))
        for path in "reload", "publish":
            await server.ok("POST", f"content/{path}", token=server.admin_key)
    sample_pack.write(tmp_path / "b/yard", sample_pack.pack(jab=3))
    for machine in "ba":
        async with serving(tmp_path / machine, redis=redis_url) as server:
            assert await jab_deals(server) == 3


async def test_a_pack_has_the_same_revision_from_a_body_as_from_a_folder(server, tmp_path):
    document = sample_pack.pack(jab=4)
    document["cards"][0]["displayName"] = "Pique\u0301"
    folder = sample_pack.write(tmp_path / "same", document)
    (folder / "cards/all.json").write_text(json.dumps(document["cards"], ensure_ascii=False), "utf-8")
    assert (await upload(server, document))["revision"] == revisions.from_folder(folder).id


async def test_a_body_also_brings_the_unsorted_revision_that_an_older_save_names(server):
    document = json.loads(json.dumps(sample_pack.pack(jab=4)))
    unsorted = revision_id(revisions.encode_unsorted(document))
    assert (await upload(server, document))["revision"] != unsorted
    assert (await server.ok("GET", f"content/cards?revision={unsorted}"))["items"][0]["cardId"] == "jab"


async def test_a_definition_of_a_body_may_extend_another(server):
    document = sample_pack.pack(jab=4)
    await upload(server, document | {"cards": [*document["cards"], {"cardId": "poke", "extends": "jab"}]})
    assert (await server.ok("GET", "content/cards/poke"))["effects"][0]["amount"] == 4


async def test_a_fault_of_a_body_is_named_by_its_place_in_the_body(server):
    _, error = await server.request(
        "POST", "content/publish", {"pack": sample_pack.pack(jab="x")}, server.admin_key
    )
    assert error["message"].startswith("$.cards[0].effects[0].amount")


async def test_scenarios_are_served_only_with_the_admin_key(server):
    scenario = {"scenarioId": "solution", "encounterId": "spar"}
    id = (await upload(server, sample_pack.pack() | {"scenarios": [scenario]}))["revision"]
    for path in "scenarios", "scenarios/solution", "scenarios/solutio", f"scenarios?revision={id}":
        assert await server.refusal("GET", f"content/{path}") == (401, "unauthorized")
    assert await server.ok("GET", "content/scenarios/solution", token=server.admin_key)
    public = await server.ok("GET", f"content/revisions/{id}")
    whole = await server.ok("GET", f"content/revisions/{id}", token=server.admin_key)
    assert revision_id(json.dumps(whole, separators=(",", ":")).encode()) == id
    assert "scenarios" not in public
    assert public | {"scenarios": [scenario]} == whole


async def test_a_revision_is_compiled_once_however_many_ask(tmp_path, store_settings, monkeypatch):
    async with serving(tmp_path, **store_settings) as server:
        games = [await server.create("spar") for _ in range(5)]
        old = server.node.library.in_folders["yard"].id
    sample_pack.write(tmp_path / "yard", sample_pack.pack(jab=5))
    compiled, compile_pack = [], stored.compile_pack
    monkeypatch.setattr(stored, "compile_pack", lambda pack: compiled.append(pack) or compile_pack(pack))
    async with serving(tmp_path, **store_settings) as server:
        await asyncio.gather(
            *(server.node.library.rules(old) for _ in range(20)),
            *(server.ok("GET", f"content/revisions/{old}") for _ in range(20)),
            *(server.ok("GET", f"runs/{game.run_id}", token=game.tokens["p1"]) for game in games),
        )
    assert len(compiled) == 1


@pytest.mark.parametrize("below", ["", ".venv", "node_modules"])
async def test_watch_publishes_a_save_and_keeps_the_last_good_revision(tmp_path, caplog, below):
    tmp_path /= below
    async with serving(tmp_path, watch=True) as server:
        first = server.node.library.in_folders["yard"].id
        sample_pack.write(tmp_path / "yard", sample_pack.pack(jab=5))
        await eventually(lambda: server.node.library.in_folders["yard"].id != first)
        caplog.clear()
        (tmp_path / "yard/cards/all.json").write_text("[{")
        await eventually(lambda: "cards/all.json" in caplog.text)
        assert await jab_deals(server) == 5


async def test_broken_pack_stops_the_start_and_is_named(tmp_path):
    sample_pack.write(tmp_path / "yard", sample_pack.pack(jab="nonsense"))
    with pytest.raises(Refusal, match=r"cards/all\.json: .*nonsense"):
        async with serving(tmp_path):
            pass


async def test_live_run_moves_to_a_revision_only_where_its_mode_allows(tmp_path):
    async with serving(tmp_path) as server:
        fixed, free = await server.create_and_join("spar"), await server.create_and_join("drill")
        change = {"revision": (await upload(server, sample_pack.pack(jab=5)))["revision"]}
        assert (await fixed.p1.attempt(fixed.p1.command("CHANGE_REVISION", change)))["code"] == "forbidden"
        assert (await free.p1.attempt(free.p1.command("CHANGE_REVISION", {"revision": "x"})))[
            "code"
        ] == "not_found"
        await free.p1.execute(free.p1.card("jab", "dummy"))
        command = free.p1.command("CHANGE_REVISION", change)
        changed = await free.p1.execute(command)
        assert changed["revision"] == change["revision"]
        assert (await free.p1.attempt(free.p1.command("CHANGE_REVISION", change))).get("code") == "illegal"
    async with serving(tmp_path) as server:
        p1 = await server.join(free.run_id, free.tokens["p1"])
        assert await p1.attempt(command) == changed
        await p1.execute(p1.card("jab", "dummy"))
        assert p1.vigour("dummy") == 20 - 1 - 5


async def test_definitions_are_served_for_any_revision_and_ambiguity_is_named(server):
    old = await server.ok("GET", "content/cards/jab")
    await upload(server, sample_pack.pack(jab=5))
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


async def test_an_upload_cannot_import_a_folder_or_learn_whether_it_exists(server, tmp_path):
    messages = set()
    for name in str(tmp_path / "yard"), str(tmp_path / "gone"), "goblins":
        body = {"pack": {"packId": "thief", "imports": [name]}}
        _, answer = await server.request("POST", "content/publish", body, token=server.admin_key)
        messages.add(answer["message"])
    assert messages == {"$.imports: only a pack's folder can import; list all the definitions"}
