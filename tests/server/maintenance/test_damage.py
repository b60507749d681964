import asyncio
import json
import shutil

import pytest
import redis
from msgspec import Raw, msgpack
from msgspec.structs import replace

from tests.processes import RedisProcess, ServerProcess, tiltyard
from tests.server import sample_pack
from tests.server.games import play_solo
from tests.server.harness import ApiClient, serving, store_options
from tests.server.tampering import Tampering
from tests.stored.renew import FIXTURES
from tiltyard_server.journal.entries import ENTRY_ZERO
from tiltyard_server.journal.integrity import Damage, check_entries, with_checksums
from tiltyard_server.maintenance.inspection import inspect_store
from tiltyard_server.settings import Settings
from tiltyard_server.stores import open_store
from tiltyard_server.stores.sqlite.store import DATABASE

DAMAGED = 500, "damaged"


def other_card(data):
    assert b"jab" in data
    return data.replace(b"jab", b"jib")


def other_type(data):
    assert b"END_TURN" in data
    return data.replace(b"END_TURN", b"END_TURM")


async def state(server, game):
    return await server.request("GET", f"runs/{game.run_id}", token=game.tokens["p1"])


async def test_every_kind_of_damage_is_refused_and_named_and_other_runs_go_on(
    tmp_path, store_settings, caplog
):
    store = Tampering(**store_settings)
    async with serving(tmp_path, **store_settings) as server:
        whole = await play_solo(server, turns=66)
        cases = [
            ("entry", 66, lambda _: None, "entry 66 is missing"),
            ("entry", 69, lambda _: None, "entry 69 is missing"),
            ("entry", 69, lambda data: data[:40], "entry 69 cannot be read"),
            ("entry", 66, other_type, "entry 66 is not as it was committed"),
            (
                "entry",
                66,
                lambda _: store.read(whole.run_id, "entry", 66),
                "entry 66 is not as it was committed",
            ),
            (
                "entry",
                66,
                lambda _: store.read(whole.run_id, "entry", 65),
                "entry 66 is missing or out of its",
            ),
            ("checkpoint", 64, lambda _: None, "checkpoint 64 is missing"),
            ("checkpoint", 64, other_card, "checkpoint 64 is not as it was committed"),
        ]
        games = await asyncio.gather(*(play_solo(server, turns=66) for _ in cases))
    for game, (*damage, _) in zip(games, cases, strict=True):
        store.change(game.run_id, *damage)

    async with serving(tmp_path, **store_settings) as server:
        report = await inspect_store(server.node.store)
        assert report.damaged_runs.keys() == {game.run_id for game in games}
        for game, (*_, fault) in zip(games, cases, strict=True):
            status, error = await state(server, game)
            assert (status, error["code"]) == DAMAGED
            assert f"the run {game.run_id} is damaged: {fault}" in error["message"]
            assert report.damaged_runs[game.run_id].startswith(fault)
            for path in "timeline?after=64", "timeline/69/state", "save":
                assert (
                    await server.refusal("GET", f"runs/{game.run_id}/{path}", token=game.tokens["p1"])
                    == DAMAGED
                )
            peer = await server.open_socket(game.run_id)
            await peer.send({"kind": "hello", "token": game.tokens["p1"]})
            assert ((await peer.receive())["code"], await peer.close_code()) == ("damaged", 4003)
        assert f"the run {games[0].run_id} is damaged" in caplog.text

        p1 = await server.join(whole.run_id, whole.tokens["p1"])
        await p1.execute(p1.command("END_TURN"))
        listed = (await server.ok("GET", "runs", token=server.admin_key))["runs"]
        assert len(listed) == len(games) + 1
        assert {run["runId"] for run in listed if run.get("damaged")} == {games[1].run_id, games[2].run_id}
        await server.ok("DELETE", f"runs/{games[2].run_id}", token=server.admin_key)


def test_a_change_to_any_byte_of_an_entry_is_found():
    entry = with_checksums("run", replace(ENTRY_ZERO, format=1, sequence=1, frames=Raw(b"\x90")))
    check_entries("run", 1, 1, [entry], b"")
    for at in range(len(entry)):
        for damaged in (
            entry[:at],
            *(entry[:at] + bytes([entry[at] ^ 1 << bit]) + entry[at + 1 :] for bit in range(8)),
        ):
            with pytest.raises(Damage):
                check_entries("run", 1, 1, [damaged], b"")


async def test_backup_and_doctor_name_a_damaged_run_and_the_others_are_restored(tmp_path, store_settings):
    store, named = Tampering(**store_settings), store_options(store_settings)
    async with serving(tmp_path, **store_settings) as server:
        whole, cut, old, rewound = [await play_solo(server, turns) for turns in (1, 1, 66, 1)]
        key = server.admin_key
    healthy = tiltyard("doctor", *named)
    assert (healthy.returncode, healthy.stdout) == (0, "Checked 4 runs: no damage.\n")
    store.change(cut.run_id, "entry", 4, lambda data: data[:40])
    store.write(old.run_id, "entry", 6, None)
    store.set_head(rewound.run_id, "sequence", 3)
    faults = {
        f"The run {cut.run_id} is damaged: entry 4 cannot be read.",
        f"The run {old.run_id} is damaged: entry 6 is missing or out of its place.",
        f"The run {rewound.run_id} is damaged: it has entries after the last sequence in its head.",
    }
    doctor, backup = tiltyard("doctor", *named), tiltyard("backup", tmp_path / "copy", *named)
    assert (doctor.returncode, set(doctor.stdout.splitlines())) == (
        1,
        {*faults, "Checked 4 runs: 3 damaged."},
    )
    assert (backup.returncode, set(backup.stderr.splitlines())) == (1, faults)
    doctor = tiltyard("doctor", tmp_path / "copy")
    assert (doctor.returncode, cut.run_id in doctor.stdout, old.run_id in doctor.stdout) == (1, True, True)

    assert tiltyard("restore", tmp_path / "copy", "--data", tmp_path / "back").returncode == 0
    with ServerProcess(tmp_path, "--data", tmp_path / "back", "--content", tmp_path / "yard") as process:
        async with ApiClient(process.url) as server:
            assert len((await server.ok("GET", "runs", token=key))["runs"]) == 4
            assert (await state(server, cut))[1]["code"] == "damaged"
            # What lies before the last checkpoint is needed only to read the past.
            for game in whole, old:
                p1 = await server.join(game.run_id, game.tokens["p1"])
                await p1.execute(p1.command("END_TURN"))
            assert (
                await server.refusal("GET", f"runs/{old.run_id}/history", token=old.tokens["p1"]) == DAMAGED
            )
        assert f"the run {cut.run_id} is damaged" in process.output


async def test_doctor_reads_a_full_redis_and_a_read_only_one(tmp_path):
    with RedisProcess(tmp_path / "primary") as primary, redis.Redis.from_url(primary.url) as client:
        async with serving(tmp_path, redis=primary.url) as server:
            game = await play_solo(server)
        Tampering(redis=primary.url).write(game.run_id, "entry", 2, None)
        for trouble in ("maxmemory", 1), ("min-replicas-to-write", 1):
            client.config_set(*trouble)
            doctor = tiltyard("doctor", "--redis", primary.url)
            assert (doctor.returncode, game.run_id in doctor.stdout) == (1, True), doctor.stderr
            client.config_set(trouble[0], 0)


async def test_a_damaged_revision_stops_only_its_own_pack_until_it_is_published_again(
    tmp_path, store_settings
):
    other = {"pack": {"packId": "other", "resources": [{"resourceId": "gold"}]}}
    async with serving(tmp_path, **store_settings) as server:
        upload = "POST", "content/publish", {"pack": sample_pack.pack(jab=5)}, server.admin_key
        id = (await server.ok(*upload))["packs"][0]["revision"]
        await server.ok("POST", "content/publish", other, server.admin_key)
        game = await play_solo(server)
        Tampering(**store_settings).set_value(
            "revisions", id, other_card(await server.node.library.stored.read_bytes(id))
        )
    async with serving(tmp_path, **store_settings) as server:
        report = await inspect_store(server.node.store)
        assert (list(report.damaged_revisions), list(report.damaged_runs)) == ([id], [game.run_id])
        assert (await state(server, game))[1]["code"] == "damaged"
        assert [pack["packId"] for pack in (await server.ok("GET", "content"))["packs"]] == ["other"]
        await server.ok(*upload)
        assert (await inspect_store(server.node.store)).lines() == []
        assert (await state(server, game))[0] == 200


@pytest.fixture
def format_1(tmp_path):
    (tmp_path / "data").mkdir()
    shutil.copy(FIXTURES / "format-1" / DATABASE, tmp_path / "data")
    return tmp_path / "data"


def test_a_store_of_format_1_has_no_damage(format_1):
    doctor = tiltyard("doctor", format_1)
    assert (doctor.returncode, doctor.stdout.endswith(": no damage.\n")) == (0, True)


@pytest.mark.parametrize(
    ("part", "sequence", "change"),
    [
        ("entry", 6, lambda _: None),
        ("entry", 6, lambda data: data[:-20]),
        ("entry", 6, other_type),
        ("checkpoint", 64, other_card),
        ("checkpoint", 64, lambda data: msgpack.encode(dict(list(msgpack.decode(data).items())[1:]))),
    ],
)
async def test_damage_to_a_store_of_format_1_is_found(format_1, part, sequence, change):
    runs = json.loads((FIXTURES / "format-1/runs.json").read_bytes()).values()
    longest = max(runs, key=lambda run: run["sequence"])["runId"]
    Tampering(data=format_1).change(longest, part, sequence, change)
    async with open_store(Settings(data=format_1), serving=False) as store:
        ((run_id, fault),) = (await inspect_store(store)).damaged_runs.items()
    assert (run_id, fault.startswith(f"{part} {sequence} ")) == (longest, True)
