import pytest

from tests.content.packs import load
from tiltyard_content.revisions import decode_pack, encode_pack, revision_id

CLEAN = """[
{"statusId": "a", "displayName": "Café", "tick": "START_TURN", "maxStacks": 12, "values": {"x": 0, "y": 2},
 "rules": [{"on": "e", "effects": [{"type": "EXTRA_TURN", "repeat": 2}]}], "presentation": {"size": [3]}},
{"statusId": "b"}
]"""


def revision(folder, files):
    return revision_id(encode_pack(load(folder / "game", files)))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("[\n", "\ufeff[ // a comment\n"),
        ("\n", "\r\n"),
        ('"statusId"', "statusId"),
        ('"b"}', "'b',},"),
        ("12", "12.0"),
        ("2}", "2e0}"),
        ("[3]", "[3.0]"),
        (": 0", ": -0.0"),
        ("é", "e\u0301"),
        ("START_TURN", "StartTurn"),
        ("EXTRA_TURN", "extra_turn"),
        ('"x": 0, "y": 2', '"y": 2, "x": 0'),
        ('"b"', '"b", "reapply": "stack", "maxStacks": 999, "description": "", "tags": []'),
    ],
)
def test_spelling_does_not_change_the_revision(tmp_path, old, new):
    assert old in CLEAN
    typed = revision(tmp_path / "typed", {"statuses/a.json": CLEAN.replace(old, new)})
    assert typed == revision(tmp_path, {"statuses/a.json": CLEAN})


def test_files_and_their_order_do_not_change_the_revision(tmp_path):
    apart = revision(tmp_path / "apart", {"cards/1.json": "{b: {}}", "cards/2.json": "{cardId: 'a'}"})
    assert apart == revision(tmp_path, {"cards/all.json": "{a: {}, b: {}}"})


@pytest.mark.parametrize(("old", "new"), [("12", "13"), ("Café", "Cafe"), ('"repeat": 2', '"repeat": true')])
def test_meaning_changes_the_revision(tmp_path, old, new):
    changed = revision(tmp_path / "changed", {"statuses/a.json": CLEAN.replace(old, new)})
    assert changed != revision(tmp_path, {"statuses/a.json": CLEAN})


def test_a_revision_decodes_to_the_same_pack_in_the_same_order(tmp_path):
    pack = load(tmp_path, {"statuses/a.json": CLEAN.replace('"x"', '"z"')})
    data = encode_pack(pack)
    assert repr(decode_pack(data)) == repr(pack)
    assert encode_pack(decode_pack(data)) == data
