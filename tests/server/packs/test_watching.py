import logging
import os
from functools import partial

import httpx
import pytest

from tests.content.art import BLUE, RED
from tests.content.packs import write
from tests.server import sample_pack
from tests.server.harness import eventually, serving
from tests.server.packs.test_images import fetch
from tiltyard_server.api.callers import Callers
from tiltyard_server.api.http.app import build_app
from tiltyard_server.packs import watching


async def break_pack(server, folder):
    (folder / "cards/odd.json").write_text("{odd: {cots: 1, effects: [{type: 'DRAW', amount: 'sorce.row'}]}}")
    await eventually(lambda: server.node.folder_faults.get(folder))


async def test_the_terminal_and_the_page_get_all_faults_and_hear_of_the_mending(tmp_path, caplog):
    caplog.set_level(logging.INFO, "tiltyard")
    folder = tmp_path / "yard"
    async with serving(tmp_path, watch=True) as server:
        await break_pack(server, folder)
        report = await server.ok("GET", "watch")
        assert [fault.partition(": unknown")[0] for fault in report["faults"]] == [
            "yard/cards/odd.json: $.odd.cots",
            "yard/cards/odd.json: $.odd.effects[0].amount",
        ]
        assert all(fault in caplog.text for fault in report["faults"])
        # The pack is as it was, so nothing is published.
        (folder / "cards/odd.json").unlink()
        await eventually(lambda: f"{folder} is mended" in caplog.text)
        assert await server.ok("GET", "watch") == {"watching": True, "faultCount": 0, "faults": []}


async def test_a_missing_image_is_a_fault_until_its_file_comes(tmp_path):
    folder = tmp_path / "yard"
    async with serving(tmp_path, watch=True) as server:
        write(folder, {"cards/odd.json": "{odd: {presentation: {image: 'odd.png'}}}"})
        await eventually(lambda: server.node.folder_faults.get(folder))
        assert "unknown file 'odd.png'" in server.node.folder_faults[folder][0]
        write(folder, {"odd.png": RED})
        await eventually(lambda: not server.node.folder_faults[folder])
        assert (await server.ok("GET", "content/cards/odd"))["presentation"]["image"].endswith(".png")


async def test_a_save_stores_its_new_images_and_keeps_the_others(tmp_path):
    async with serving(tmp_path, watch=True) as server:
        for id, image in ("red", RED), ("blue", BLUE):
            card = f"{{{id}: {{presentation: {{image: '{id}.png'}}}}}}"
            write(tmp_path / "yard", {f"{id}.png": image, f"cards/{id}.json": card})
            await eventually(lambda id=id: id in server.node.library.in_folders["yard"].rules.names["card"])
        for id, image in ("red", RED), ("blue", BLUE):
            name = (await server.ok("GET", f"content/cards/{id}"))["presentation"]["image"]
            assert (await fetch(server, name)).content == image


@pytest.mark.skipif(os.name != "posix" or os.geteuid() == 0, reason="needs a folder that cannot be read")
async def test_a_hidden_folder_that_cannot_be_read_does_not_end_the_watching(tmp_path):
    folder = sample_pack.write(tmp_path / "game")
    (folder / ".private").mkdir(0o000)
    async with serving(tmp_path, content=(folder,), watch=True) as server:
        await break_pack(server, folder)


@pytest.mark.parametrize(
    "headers",
    [{"x-forwarded-for": "192.0.2.1"}, {"host": "game.example"}, {"origin": "https://other.example"}],
)
async def test_anyone_else_gets_only_the_number_of_faults(tmp_path, headers):
    async with (
        serving(tmp_path, watch=True, allowed_origins=("*",)) as server,
        httpx.AsyncClient(base_url=server.url, headers=headers, trust_env=False, verify=False) as other,
    ):
        await break_pack(server, tmp_path / "yard")
        assert (await other.get("/api/v1/watch")).json() == {"watching": True, "faultCount": 2}
        as_admin = await other.get("/api/v1/watch", headers={"authorization": f"Bearer {server.admin_key}"})
        assert len(as_admin.json()["faults"]) == 2


async def test_a_peer_on_a_unix_socket_gets_only_the_number_of_faults(server):
    app = build_app(server.node, Callers(server.node.settings), sees_connections=False)
    async with httpx.AsyncClient(transport=httpx.ASGITransport(app, client=None)) as proxy:
        assert (await proxy.get("http://localhost/api/v1/watch")).json() == {
            "watching": False,
            "faultCount": 0,
        }


async def test_imported_folders_are_watched_as_they_come_and_go(tmp_path):
    folder, base = tmp_path / "yard", tmp_path / "base"
    async with serving(tmp_path, watch=True) as server:

        def published(card_id):
            cards = server.node.library.in_folders["yard"].rules.pack.cards
            return any(card.card_id == card_id for card in cards)

        write(folder, {"pack.json": "{packId: 'yard', imports: ['../base']}"})
        await eventually(lambda: server.node.folder_faults.get(folder))
        for card_id in "first", "second":
            write(base, {"cards/a.json": f"{{cardId: '{card_id}'}}"})
            await eventually(partial(published, card_id))
        base.rename(tmp_path / "old")
        await eventually(lambda: server.node.folder_faults[folder])
        write(base, {"cards/a.json": "{cardId: 'third'}"})
        await eventually(partial(published, "third"))
        write(base, {"cards/a.json": "{cardId: 'third', cots: {}}"})
        await eventually(lambda: server.node.folder_faults[folder])
        [fault] = (await server.ok("GET", "watch"))["faults"]
        assert fault.startswith("base/cards/a.json: $.cots: unknown field")


def test_an_imported_folder_is_watched_only_once_it_is_a_pack(tmp_path):
    folder = write(tmp_path / "yard", {"pack.json": "{imports: ['../']}"})
    assert list(watching._existing(watching._folders_of(folder))) == [folder]
    write(tmp_path, {"pack.json": "{}"})
    assert list(watching._existing(watching._folders_of(folder))) == [tmp_path, folder]


async def test_a_pack_that_is_broken_at_the_start_is_served_once_it_is_mended(tmp_path):
    folder = write(sample_pack.write(tmp_path / "game"), {"cards/odd.json": "{"})
    async with serving(tmp_path, content=(folder,), watch=True) as server:
        await eventually(lambda: server.node.folder_faults.get(folder))
        (folder / "cards/odd.json").unlink()
        await eventually(lambda: not server.node.folder_faults[folder])
        assert (await server.create("spar")).run_id
