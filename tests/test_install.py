"""The project as a user installs it: in a venv of its own, run from outside the checkout."""

import json
import shutil
import subprocess
import sys
import sysconfig
import venv
from importlib.metadata import distribution, distributions
from pathlib import Path

import httpx
import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.processes import ROOT, ServerProcess


def run(*argv, cwd):
    result = subprocess.run(list(map(str, argv)), cwd=cwd, capture_output=True, text=True, timeout=300)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as one commit, so that what is tested is what is about to be committed."""
    folder = tmp_path_factory.mktemp("repository")
    for name in run("git", "ls-files", "-z", "-co", "--exclude-standard", cwd=ROOT).split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    identity = "-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"
    for step in ("init",), ("add", "."), ("commit", "--message", "Everything"):
        run("git", *identity, *step, cwd=folder)
    return folder


def lend_dependencies(requirements, site, extra=""):
    """Link what they need, and nothing else, from the tests' own venv, which saves downloading it."""
    for requirement in map(Requirement, requirements or ()):
        if not requirement.marker or requirement.marker.evaluate({"extra": extra}):
            installed = distribution(canonicalize_name(requirement.name))
            assert installed.version in requirement.specifier
            for top in {file.parts[0] for file in installed.files} - {"..", "__pycache__"}:
                if not (site / top).exists():
                    (site / top).symlink_to(installed.locate_file(top))
            for wanted in requirement.extras or [""]:
                lend_dependencies(installed.requires, site, wanted)


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_it_installs_and_serves_its_packs_and_its_table(source, repository, tmp_path):
    home = tmp_path / "venv"
    venv.create(home)
    site = Path(sysconfig.get_path("purelib", "venv", {"base": str(home), "platbase": str(home)}))
    pip = sys.executable, "-m", "pip", "--python", home / "bin/python", "install", "--no-index", "--no-deps"
    if source == "wheel":
        run(sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, cwd=repository)
        run(*pip, *tmp_path.glob("*.whl"), cwd=tmp_path)
    else:
        lend_dependencies(["hatchling"], site)
        run(*pip, "--no-build-isolation", f"git+{repository.as_uri()}", cwd=tmp_path)
    [project] = distributions(name="tiltyard", path=[str(site)])
    lend_dependencies(project.requires, site)

    for folder in "content/tiltyard_content/packs", "clients/web/tiltyard_web":
        inside = folder[folder.index("tiltyard_") :]
        files = run("git", "ls-files", cwd=repository / folder).splitlines()
        assert files and [name for name in files if not (site / inside / name).is_file()] == []

    tiltyard = home / "bin/tiltyard"
    played = run(tiltyard, "simulate", "goblins", "--games", 1, "--json", cwd=tmp_path)
    assert json.loads(played)["finished"] == 1
    server = ServerProcess(tmp_path / "elsewhere", "--metrics-port", 0)
    server.launcher = [str(tiltyard)]
    with server, httpx.Client(base_url=server.url, trust_env=False, timeout=30) as web:
        assert web.post("/api/v1/combats", json={"encounterId": "duel"}).status_code == 201
        assert web.get("/").content == (ROOT / "clients/web/tiltyard_web/index.html").read_bytes()
