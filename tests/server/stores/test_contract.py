"""What every store promises."""

import asyncio
from contextlib import AsyncExitStack, ExitStack
from functools import cache

import pytest

from tests.redis_deployments import ClusterRedis, SentinelRedis
from tests.server.ranked import BLUE, KEY, RED, result_of, serving_backend
from tiltyard_server.settings import CannotStart, Settings
from tiltyard_server.stores import mark_format, open_store
from tiltyard_server.stores.base import Commit, CommitResult, Head, PackedJournal
from tiltyard_server.stores.contents import SortedSet

EVERY_BYTE = bytes(range(256))


@pytest.fixture(scope="module")
def deployments(tmp_path_factory):
    with ExitStack() as running:
        yield cache(lambda kind: running.enter_context(kind(tmp_path_factory.mktemp("redises"), 8000)))


@pytest.fixture(params=["sqlite", "redis", SentinelRedis, ClusterRedis])
def store_settings(request, deployments, tmp_path):
    if request.param == "sqlite":
        return {"data": tmp_path / "data"}
    if request.param == "redis":
        return {"redis": request.getfixturevalue("redis_url")}
    deployments(request.param).empty()
    return {"redis": deployments(request.param).url}


@pytest.fixture
async def store(store_settings):
    async with open_store(Settings(**store_settings)) as store:
        assert await store.commit(Commit("run", "owner", 1, b"first", "p1 a")) is CommitResult.COMMITTED
        yield store


async def test_commit_writes_entry_receipt_checkpoint_and_notes_together(store):
    commit = Commit("run", "owner", 2, EVERY_BYTE, "p1 b", b"state", {"é": b"\0", "two": b"2"})
    assert await store.commit(commit) is CommitResult.COMMITTED
    assert await store.entries("run", 1, 9) == [b"first", EVERY_BYTE]
    assert await store.receipt("run", "p1 b") == 2
    assert [await store.checkpoint("run", sequence) for sequence in (1, 2)] == [None, b"state"]
    assert await store.take_ownership("run", "next") == Head(2, {"é": b"\0", "two": b"2"}, "next")


@pytest.mark.parametrize(
    ("owner", "sequence", "receipt", "result"),
    [
        ("owner", 1, "new", CommitResult.FENCED),
        ("owner", 3, "new", CommitResult.FENCED),
        ("other", 2, "new", CommitResult.FENCED),
        ("owner", 2, "p1 a", CommitResult.DUPLICATE),
    ],
)
async def test_refused_commit_writes_nothing(store, owner, sequence, receipt, result):
    assert await store.commit(Commit("run", owner, sequence, b"x", receipt, b"x", {"x": b"x"})) is result
    assert await store.entries("run", 1, 9) == [b"first"]
    assert await store.receipt("run", "new") is None
    assert await store.checkpoint("run", sequence) is None
    assert await store.take_ownership("run", "owner") == Head(1, {}, "owner")


async def test_taking_a_run_fences_its_last_owner(store):
    await store.take_ownership("run", "next")
    assert await store.commit(Commit("run", "owner", 2, b"old", "b")) is CommitResult.FENCED
    assert await store.commit(Commit("run", "next", 2, b"new", "b")) is CommitResult.COMMITTED


async def test_nothing_but_a_first_commit_makes_a_run(store):
    assert await store.take_ownership("none", "owner") is None
    assert await store.put_note("none", "name", b"value") is None
    assert await store.commit(Commit("none", "owner", 2, b"x", "a")) is CommitResult.FENCED
    assert await store.entries("none", 1, 2) == []


async def test_commits_of_one_batch_are_judged_each_on_its_own(store):
    rivals = [Commit("run", "owner", 2, name.encode(), name, notes={name: b"!"}) for name in ("won", "lost")]
    others = [Commit(f"run-{number}", "owner", 1, b"%d" % number, "a") for number in range(1200)]
    results = await asyncio.gather(*map(store.commit, rivals + others))
    assert results == [CommitResult.COMMITTED, CommitResult.FENCED] + [CommitResult.COMMITTED] * 1200
    assert await store.take_ownership("run", "owner") == Head(2, {"won": b"!"}, "owner")
    assert await store.entries("run-1199", 1, 1) == [b"1199"]


async def test_a_note_is_replaced_only_when_asked(store):
    assert await store.put_note("run", "claim", b"one", replace=False) == b"one"
    assert await store.put_note("run", "claim", b"two", replace=False) == b"one"
    assert await store.put_note("run", "claim", b"three") == b"three"


async def test_maps_keep_values_by_key(store):
    assert await store.put("map", "a", EVERY_BYTE, replace=False) == EVERY_BYTE
    assert await store.put("map", "a", b"late", replace=False) == EVERY_BYTE
    await store.put("map", "b", b"1")
    await store.put("map", "b", b"2")
    assert await store.get_all("map") == {"a": EVERY_BYTE, "b": b"2"}
    await store.remove("map", "a")
    assert [await store.get("map", name) for name in "ab"] == [None, b"2"]
    assert await store.get("other", "b") is None


async def test_run_is_taken_and_noted_only_from_the_owner_that_was_expected(store):
    assert (
        await store.take_ownership("run", "next", "other") == await store.head("run") == Head(1, {}, "owner")
    )
    assert await store.put_note("run", "name", b"x", owner="other") is None
    assert await store.take_ownership("run", "next", "own") == Head(1, {}, "next")
    assert await store.put_note("run", "name", b"x", owner="next") == b"x"


async def test_deleted_run_leaves_nothing_and_takes_no_commit(store):
    await store.commit(Commit("other", "owner", 1, b"x", "a"))
    await store.put_note("run", "name", b"x")
    assert [await store.run_ids(after, 1) for after in ("", "other", "run")] == [["other"], ["run"], []]
    await store.delete("run")
    assert await store.commit(Commit("run", "owner", 2, b"x", "b")) is CommitResult.FENCED
    assert (await store.head("run"), await store.run_ids("", 9)) == (None, ["other"])
    await store.commit(Commit("run", "owner", 1, b"again", "p1 a"))
    assert await store.head("run") == Head(1, {}, "owner")


async def test_runs_and_their_heads_are_also_found_from_their_journals_alone(store):
    run_ids = {f"run-{number}" for number in range(1200)}
    await asyncio.gather(*(store.commit(Commit(run_id, "owner", 1, b"x", "a")) for run_id in run_ids))
    await store.commit(Commit("run", "owner", 2, b"second", "b", notes={"name": b"value"}))
    assert await store.scan_run_ids() == run_ids | {"run"}
    assert await store.salvage_head("run") == Head(2, {"name": b"value"}, "")
    assert await store.salvage_head("none") is None
    await store.check_file()


async def test_compare_and_set_needs_the_value_that_it_expects(store):
    attempts = [(b"a", b"x"), (None, b"a"), (None, b"x"), (b"b", b"x"), (b"a", b"b")]
    assert [await store.compare_and_set("map", "name", *attempt) for attempt in attempts] == [0, 1, 0, 0, 1]
    assert await store.get("map", "name") == b"b"


async def test_a_sorted_set_is_read_in_order(store):
    for item in "b 2", "a", "b 1", "c", "a":
        await store.add_member("set", item)
    await store.remove_member("set", "c")
    assert await store.members("set", "", 2) == ["a", "b 1"]
    assert await store.members("set", "b 1", 2) == ["b 2"]


async def test_older_format_is_marked_as_this_one_and_a_newer_is_refused(store_settings):
    async with open_store(Settings(**store_settings)) as store:
        await store.put("server", "format", b"1")
    async with open_store(Settings(**store_settings)) as store:
        assert await store.get("server", "format") == b"1"
        await mark_format(store)
        assert await store.get("server", "format") == b"2"
        await store.put("server", "format", b"3")
    with pytest.raises(CannotStart, match="has format 3, and this release reads up to format 2"):
        async with open_store(Settings(**store_settings)):
            pass


async def test_commit_adds_its_members_and_a_note_can_be_removed(store):
    commit = Commit(
        "run", "owner", 2, b"second", "p1 b", notes={"a": b"1", "b": b"2"}, members=[(SortedSet.LOBBY, "é")]
    )
    assert await store.commit(commit) is CommitResult.COMMITTED
    await asyncio.gather(store.remove_note("run", "a"), store.remove_note("gone", "a"))
    assert ((await store.head("run")).notes, await store.members(SortedSet.LOBBY, "", 9)) == (
        {"b": b"2"},
        ["é"],
    )


async def test_appended_members_are_numbered_on_from_the_last_that_is_left(store):
    await asyncio.gather(*(store.append_members(SortedSet.EVENTS, ["b é", "a"]) for _ in range(5)))
    members = await store.members(SortedSet.EVENTS, "", 99)
    assert members == [f"{number:015} {'b é' if number % 2 else 'a'}" for number in range(1, 11)]
    await store.remove_members_before(SortedSet.EVENTS, members[-1])
    await store.append_members(SortedSet.EVENTS, ["c"])
    assert await store.members(SortedSet.EVENTS, "", 99) == [members[-1], f"{11:015} c"]


async def test_ranked_game_is_played_from_either_of_two_nodes(tmp_path, store_settings):
    async with AsyncExitStack() as running:
        first = second = await running.enter_async_context(serving_backend(tmp_path, **store_settings))
        if "redis" in store_settings:
            second = await running.enter_async_context(serving_backend(tmp_path, **store_settings))
        body = {"encounterId": "built", "claimId": "a", "rating": 1000, "allowRematch": True}
        asking = first.ok("POST", "matches", body | RED, KEY), second.ok("POST", "matches", body | BLUE, KEY)
        red, blue = await asyncio.gather(*asking)
        peer = await first.join(blue["runId"], blue["token"])
        await peer.execute(peer.command("CONCEDE"))
        seats = (await result_of(second, red["runId"]))["seats"].values()
        assert {seat["playerId"]: seat["result"] for seat in seats} == {"u-red": "won", "u-blue": "lost"}
        for server, seat in (first, red), (second, blue):
            await server.request("POST", f"runs/{seat['runId']}/rematch", token=seat["token"])
        assert await first.ok("DELETE", "players/u-red", token=first.admin_key) == {"runs": 2}
        runs = (await second.ok("GET", "runs?playerId=u-blue", token=KEY))["runs"]
        assert [(run["finished"], "u-red" in str(run)) for run in runs] == [(False, False), (True, False)]


async def test_an_archived_journal_keeps_its_summary(store):
    archived = PackedJournal("1-name", summary=EVERY_BYTE)
    assert await store.rewrite("run", await store.head("run"), archived)
    assert await store.packed("run") == archived


async def test_a_store_is_found_at_the_same_location_again(store, store_settings):
    async with open_store(Settings(**store_settings), serving=False) as again:
        assert await again.locate() == (location := await store.locate())
    assert location.names and bool(location.process) == ("redis" in store_settings)
