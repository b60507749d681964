import json
from hashlib import sha256

import pytest

from tests.content.art import BLUE, RED, svg
from tests.content.packs import load, problems, write
from tiltyard_content import images
from tiltyard_content.loader import load_pack
from tiltyard_content.presentation import presentation_faults
from tiltyard_content.revisions import encode_pack

WEBP = b"RIFF\n\0\0\0WEBPVP8L\0\0"
# Its first segment ends as a thumbnail does.
JPEG = b"\xff\xd8\xff\xe1\0\4\xff\xd9\xff\xda\0\2\xff\xd9"


def card(path, id="jab"):
    return {f"cards/{id}.json": json.dumps({"cardId": id, "presentation": {"image": path}})}


def name_of(data, kind="png"):
    return f"{sha256(data).hexdigest()}.{kind}"


def faults(folder, files):
    lines = presentation_faults(load_pack(write(folder, files)), {})
    return [line.removeprefix(f"{folder}/cards/jab.json: $.presentation.image: ") for line in lines]


@pytest.mark.parametrize(
    ("data", "kind"),
    [
        (RED, "png"),
        (WEBP, "webp"),
        (JPEG + b"more", "jpg"),
        (svg('<use href="#a"/><image href="data:,"/>'), "svg"),
    ],
)
def test_an_image_is_named_by_its_bytes_and_their_type(tmp_path, data, kind):
    loaded = load_pack(write(tmp_path, card("art/a.JPEG") | {"art/a.JPEG": data, "art/unused.png": b"?"}))
    assert loaded.pack.cards[0].presentation == {"image": name_of(data, kind)}
    assert loaded.images == {name_of(data, kind): data}


def test_only_an_images_bytes_change_the_revision(tmp_path):
    def revision(name, path, files):
        return encode_pack(load(tmp_path / name / "game", card(path) | files))

    clean = revision("clean", "art/a.svg", {"art/a.svg": svg()})
    assert revision("windows", ".\\art\\a.svg", {"art/a.svg": svg().replace(b"\n", b"\r\n")}) == clean
    assert revision("mac", "caf\u00e9.svg", {"cafe\u0301.svg": svg()}) == clean
    assert revision("redrawn", "art/a.svg", {"art/a.svg": svg("<g/>")}) != clean


def test_a_sheet_names_images(tmp_path):
    pack = load(tmp_path, {"cards/all.csv": "cardId,Presentation.Image\njab,a.png\n", "a.png": RED})
    assert pack.cards[0].presentation == {"image": name_of(RED)}


def test_a_path_starts_at_the_pack_that_writes_it(tmp_path):
    write(tmp_path / "base", card("a.png") | {"a.png": RED, "pack.json": "{presentation: {image: 'a.png'}}"})
    files = {"pack.json": "{imports: ['../base']}", "cards/heir.json": "{heir: {extends: 'jab'}}"}
    pack = load(tmp_path / "frost", files | card("a.png", "own") | {"a.png": BLUE})
    named = {one.card_id: one.presentation["image"] for one in pack.cards}
    assert named == {"jab": name_of(RED), "heir": name_of(RED), "own": name_of(BLUE)}
    assert pack.presentation == {"image": name_of(RED)}


@pytest.mark.parametrize(
    ("path", "data", "message"),
    [
        ("art/A.png", RED, "unknown file 'art/A.png'; did you mean 'art/a.png'?"),
        ("../a.png", RED, "'../a.png' is outside the pack; write a path that starts at the pack's folder"),
        ("art/a.png", b"", "'art/a.png' is not a PNG, WebP, JPEG or SVG image"),
        ("art/a.png", b"<svg", "'art/a.png' is not well-formed SVG: unclosed token: line 1, column 0"),
        ("art/a.png", b"<html/>", "'art/a.png' is not SVG: it must start with <svg xmlns="),
        (
            "art/a.png",
            RED.ljust(2 * 2**20 + 1),
            "'art/a.png' has 2.1 MiB, and an image may have 2 MiB",
        ),
        *[("art/a.png", whole[:-1], "'art/a.png' is cut short") for whole in (RED, WEBP, JPEG)],
        (
            "art/a.png",
            svg('<image href="p.jpg"/>'),
            "'art/a.png' links to 'p.jpg', which an image cannot load",
        ),
        (
            "art/a.png",
            svg('<use xmlns:x="http://www.w3.org/1999/xlink" x:href="b.svg#a"/>'),
            "'art/a.png' links",
        ),
        ("art/a.gif", RED, "expected the path of a .png, .webp, .jpg or .svg file of the pack, found"),
        ("https://example.com/a.png", RED, "expected the path of a .png"),
    ],
    ids=range(13),
)
def test_a_path_that_names_no_image_is_explained(tmp_path, path, data, message):
    [fault] = faults(tmp_path, card(path) | {"art/a.png": data})
    assert fault.startswith(message)


def test_a_link_out_of_the_pack_is_not_read(tmp_path):
    write(tmp_path, {"private.png": RED, "game/pack.json": "{}"})
    (tmp_path / "game/a.png").symlink_to(tmp_path / "private.png")
    assert faults(tmp_path / "game", card("a.png")) == ["'a.png' is a link to a file outside the pack"]


def test_an_image_counts_once_towards_the_packs_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(images, "MAX_ART_BYTES", len(RED))
    load(tmp_path, card("a.png") | card("b.png", "twin") | {"a.png": RED, "b.png": RED})
    [problem] = problems(tmp_path, {"b.png": BLUE})
    assert "a pack's images hold at most" in problem
