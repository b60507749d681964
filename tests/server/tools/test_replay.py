import json

import pytest
from msgspec.structs import replace
from typer.testing import CliRunner

from tests.processes import ROOT
from tests.server import sample_pack
from tiltyard_content.revisions import encode_pack
from tiltyard_server.cli import app
from tiltyard_server.packs.revisions import from_folder

TYPED = """\ufeff{seed: 7, encounter: "spar", actions: [
  {t: "END_TURN"}, {t: "END_TURN"}, // Nobody dares.
  {t: "PLAY_CARD", cardInstanceId: 0},
]}"""


@pytest.fixture
def replay(tmp_path):
    """Runs the command on `file`, with `pack` as the content."""

    def run(*options, pack=None):
        content = sample_pack.write(tmp_path / "pack", pack)
        result = CliRunner().invoke(app, ["replay", str(run.file), "--content", str(content), *options])
        assert isinstance(result.exception, SystemExit | None), result.exception
        return result.exit_code, result.output

    def edit(change):
        document = json.loads(run.file.read_text())
        change(document)
        run.file.write_text(json.dumps(document))

    run.file, run.edit = tmp_path / "game.json", edit
    run.file.write_text(TYPED, encoding="utf-8")
    return run


def test_a_typed_replay_plays_and_gets_its_hashes(replay):
    assert "3 actions played, 0 with hashes" in replay()[1]
    assert replay("--rewrite")[0] == 0
    assert replay.file.with_suffix(".json.orig").read_text(encoding="utf-8") == TYPED
    code, output = replay()
    assert (code, "3 actions played, 3 with hashes" in output) == (0, True)


def test_an_edit_is_named_until_the_hashes_are_rewritten(replay):
    replay("--rewrite")
    replay.edit(lambda document: document["actions"][2].update(cardInstanceId=2))
    code, output = replay()
    assert (code, "action 3 (actions[2])" in output) == (1, True)
    assert "entities.p2.resources.vigour.current: 20 -> 0" in output
    assert replay("--rewrite")[0] == replay()[0] == 0


def test_an_illegal_action_is_named_and_nothing_is_rewritten(replay):
    replay.file.write_text(text := TYPED.replace("Id: 0", "Id: 3"), encoding="utf-8")
    code, output = replay("--rewrite")
    assert (code, replay.file.read_text(encoding="utf-8")) == (1, text)
    assert "action 3 (actions[2])" in output and "is illegal: cardInstanceId cannot be 3" in output


def test_a_difference_in_hidden_state_alone_is_caught(replay):
    replay("--rewrite")
    replay.edit(lambda document: document.update(seed=8))
    code, output = replay()
    assert (code, "the difference is in what is hidden" in output) == (1, True)


def test_a_missing_revision_is_the_cause_and_one_beside_the_file_shows_the_rows(replay, tmp_path):
    replay("--rewrite")
    pinned = from_folder(tmp_path / "pack")
    code, output = replay(pack=sample_pack.pack(jab=5))
    assert (code, f"Cause: the replay's revision {pinned.id} is missing" in output) == (1, True)

    (tmp_path / f"{pinned.id}.json").write_bytes(encode_pack(pinned.rules.pack))
    assert "entities.p2.resources.vigour.current: 19 -> 15" in replay(pack=sample_pack.pack(jab=5))[1]
    assert CliRunner().invoke(app, ["replay", str(replay.file)]).exit_code == 0


def test_a_revision_that_was_downloaded_without_its_scenarios_will_do(replay, tmp_path):
    replay(
        "--rewrite",
        pack=sample_pack.pack() | {"scenarios": [{"scenarioId": "secret", "encounterId": "spar"}]},
    )
    pinned = from_folder(tmp_path / "pack")
    beside = tmp_path / f"{pinned.id}.json"
    beside.write_bytes(encode_pack(replace(pinned.rules.pack, scenarios=())))
    result = CliRunner().invoke(app, ["replay", str(replay.file)])
    assert (result.exit_code, "cannot be checked against its id" in result.output) == (0, True)

    beside.write_bytes(beside.read_bytes().replace(b'"amount":1,', b'"amount":2,'))
    result = CliRunner().invoke(app, ["replay", str(replay.file)])
    assert (result.exit_code, "cannot be checked against its id" in result.output) == (1, True)


def test_another_engine_version_is_named_and_can_be_accepted(replay):
    replay("--rewrite")
    replay.edit(lambda document: document.update(engine=9))
    code, output = replay()
    assert (code, "engine version 9 recorded it" in output, replay("--unpinned")[0]) == (1, True, 0)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b'{"seed": 1, "actions": [}', "line 1, column 25"),
        (b'{"seed": 1, "seed": 2, "actions": []}', "duplicate key"),
        (b'{"seed": 1, "actions": []}', 'add "mode" or "encounter"'),
        (b'{"seed": 1, "dekc": "red", "actions": []}', "no pack here has the option 'dekc'"),
        (b'{"seed": 1, "mode": "plain", "actions": []}', "the run cannot begin: encounterId must be"),
        ("{}".encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(replay, data, cause):
    replay.file.write_bytes(data)
    code, output = replay()
    assert (code, cause in output) == (1, True), output


def test_the_manual_s_replay_finds_its_mode_by_its_options(tmp_path):
    page = (ROOT / "docs/reference/replays.md").read_text(encoding="utf-8")
    start = page.index('{"seed": "CLOVER-0001"')
    (tmp_path / "game.json").write_text(page[start : page.index("```", start)])
    result = CliRunner().invoke(app, ["replay", str(tmp_path / "game.json")])
    assert (result.exit_code, "3 actions played" in result.output) == (0, True), result.output
