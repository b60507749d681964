"""The plugin in a project's own run of pytest."""

import shutil
import subprocess
import sys

import pytest

from tests.processes import ROOT

CONFIGURATION = (
    "[pytest]\naddopts = -p tiltyard_server.testing\ntestpaths = tests\ntiltyard_packs = good bad\n"
)


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    (tmp_path / "pytest.ini").write_text(CONFIGURATION)
    (tmp_path / "tests").mkdir()
    (tmp_path / "tests/test_own.py").write_text("def test_own(): pass")
    for name in "good", "bad":
        shutil.copytree(ROOT / "content/tiltyard_content/starter", tmp_path / name)
    return tmp_path


def run_pytest(project, *arguments):
    argv = [sys.executable, "-m", "pytest", "-q", *arguments]
    result = subprocess.run(argv, cwd=project, capture_output=True, text=True, timeout=60)
    return result.stdout + result.stderr


def test_a_wrong_scenario_and_a_broken_pack_each_fail_once_and_name_their_place(project):
    (project / "good/scenarios/wrong.json5").write_text(
        '{strike: {encounterId: "sparring", expect: {"dummy.resources.health.current": 1}}}'
    )
    (project / "bad/cards/odd.json").write_text('{"cardId": "odd", "cost": {"enrgy": 1}}')
    output = run_pytest(project)
    assert "2 failed, 5 passed" in output, output
    assert "wrong.json5: $.strike.expect: dummy.resources.health.current is 40, expected 1" in output
    assert "odd.json: $.cost.enrgy: unknown resource" in output
    assert "1 failed in" in run_pytest(project, "good/scenarios/wrong.json5::strike")


def test_a_pack_outside_the_project_is_collected(project):
    (project / "tests/pytest.ini").write_text(
        "[pytest]\naddopts = -p tiltyard_server.testing\ntiltyard_packs = ../good"
    )
    assert "5 passed" in run_pytest(project / "tests")


def test_a_missing_pack_is_named(project):
    shutil.rmtree(project / "bad")
    assert f"tiltyard_packs: there is no folder {project / 'bad'}" in run_pytest(project)
