import json
from base64 import b64encode

import httpx
import pytest

from tests.content.art import BLUE, RED, svg
from tests.content.packs import write
from tests.content.test_images import name_of
from tests.redis_deployments import redis_command
from tests.server import sample_pack
from tests.server.harness import serving
from tiltyard_server.maintenance.backup import copy_store
from tiltyard_server.maintenance.inspection import inspect_store
from tiltyard_server.packs.revisions import from_folder
from tiltyard_server.settings import Settings
from tiltyard_server.stores import open_store
from tiltyard_server.stores.contents import Map


def pack_with(image):
    return sample_pack.pack() | {"presentation": {"image": image}}


def folder_with(folder, image, files):
    sample_pack.write(folder)
    manifest = json.loads((folder / "pack.json").read_text()) | {"presentation": {"image": image}}
    return write(folder, files | {"pack.json": json.dumps(manifest)})


def encoded(files):
    return {path: b64encode(data).decode() for path, data in files.items()}


async def fetch(server, name):
    async with httpx.AsyncClient(trust_env=False, verify=False) as http:
        return await http.get(f"{server.url}/api/v1/content/images/{name}")


async def publish(server, image, files):
    body = {"pack": pack_with(image), "files": encoded(files)}
    return await server.request("POST", "content/publish", body, server.admin_key)


@pytest.mark.parametrize("is_reloaded", [False, True])
async def test_an_emptied_store_gets_the_images_again(tmp_path, redis_url, shared_redis, is_reloaded):
    folder = folder_with(tmp_path / "art", "a.png", {"a.png": BLUE if is_reloaded else RED})
    async with serving(tmp_path, redis=redis_url, content=(folder,)) as server:
        if is_reloaded:
            write(folder, {"a.png": RED})
            for path in "content/reload", "content/publish":
                await server.ok("POST", path, {}, server.admin_key)
        redis_command(shared_redis, "FLUSHALL")
        await server.create("spar")
        assert (await fetch(server, name_of(RED))).content == RED


async def test_a_node_without_the_folder_serves_its_image_for_good(tmp_path, redis_url):
    folder = folder_with(tmp_path / "art", "a.svg", {"a.svg": svg()})
    async with (
        serving(tmp_path / "b", redis=redis_url) as other,
        serving(tmp_path, redis=redis_url, content=(folder,)),
    ):
        [pack] = (await other.ok("GET", "content"))["packs"]
        served = await other.ok("GET", f"content/revisions/{pack['revision']}")
        image = await fetch(other, served["presentation"]["image"])
    assert (image.content, image.headers["content-type"]) == (svg(), "image/svg+xml")
    assert image.headers["cache-control"] == "public, max-age=31536000, immutable"
    assert image.headers["content-security-policy"].startswith("sandbox; default-src 'none';")


async def test_a_body_gets_the_revision_of_a_folder_with_the_same_art(server, tmp_path):
    revision = from_folder(folder_with(tmp_path / "art", "a.png", {"a.png": RED})).id
    upload = {"files": encoded({"a.png": RED})}
    assert (await server.request("POST", "content/images", upload))[0] == 401
    names = await server.ok("POST", "content/images", upload, server.admin_key)
    assert (await publish(server, names["images"]["a.png"], {}))[1]["packs"][0]["revision"] == revision
    assert (await publish(server, "b.png", {"b.png": RED}))[1]["packs"][0]["revision"] == revision


async def test_a_body_that_lacks_an_image_is_refused(server):
    for image, files, message in [
        ("a.png", {}, "the file 'a.png' was not sent in `files`"),
        ("a.png", {"a.png": b"text"}, "'a.png' is not a PNG, WebP, JPEG or SVG image"),
        (name_of(RED), {}, f"this server lacks the image {name_of(RED)}; send it in `files`"),
    ]:
        status, refusal = await publish(server, image, files)
        assert status == 422 and refusal["message"].endswith(message)
    missing = await fetch(server, name_of(RED))
    assert (missing.status_code, missing.headers["cache-control"]) == (404, "no-store")


async def test_a_folder_of_format_1_whose_image_is_its_clients_own_is_still_served(tmp_path, caplog):
    async with serving(tmp_path, content=(folder_with(tmp_path / "old", "Sprites/a.png", {}),)) as server:
        [pack] = (await server.ok("GET", "content"))["packs"]
        served = await server.ok("GET", f"content/revisions/{pack['revision']}")
    assert served["presentation"] == {"image": "Sprites/a.png"}
    assert "$.presentation.image: unknown file 'Sprites/a.png'" in caplog.text


async def test_a_backup_has_the_images_of_every_revision(either_server, tmp_path):
    for data in RED, BLUE:
        await publish(either_server, "a.png", {"a.png": data})
    async with open_store(Settings(data=tmp_path / "copy")) as copy:
        assert not (await copy_store(either_server.node.store, copy)).damaged_parts
    async with serving(tmp_path / "new", data=tmp_path / "copy") as restored:
        assert [(await fetch(restored, name_of(data))).content for data in (RED, BLUE)] == [RED, BLUE]


async def test_a_damaged_image_is_found_withheld_and_mended_by_publishing(server):
    await publish(server, "a.png", {"a.png": RED})
    await server.node.store.put(Map.IMAGES, name_of(RED), BLUE)
    report = await inspect_store(server.node.store)
    assert report.damaged_parts == {f"image {name_of(RED)}": "its bytes have another hash"}
    assert (await fetch(server, name_of(RED))).json()["code"] == "damaged"
    await publish(server, "a.png", {"a.png": RED})
    assert (await fetch(server, name_of(RED))).content == RED
