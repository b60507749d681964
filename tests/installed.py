"""A venv outside the checkout, into which a test installs the project as a user would."""

import os
import subprocess
import sys
import sysconfig
import venv
from importlib.metadata import distribution, distributions
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name


def run(*argv, cwd, env=None, timeout=300):
    argv = list(map(str, argv))
    result = subprocess.run(argv, cwd=cwd, env=env, capture_output=True, text=True, timeout=timeout)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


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


class Venv:
    def __init__(self, home):
        venv.create(home)
        self.home, self.python, self.tiltyard = home, home / "bin/python", home / "bin/tiltyard"
        self.site = Path(sysconfig.get_path("purelib", "venv", {"base": str(home), "platbase": str(home)}))

    def install(self, *arguments):
        pip = sys.executable, "-m", "pip", "--python", self.python, "install", "--no-index", "--no-deps"
        run(*pip, *arguments, cwd=self.home)
        [project] = distributions(name="tiltyard", path=[str(self.site)])
        lend_dependencies(project.requires, self.site)
        return self


def variables_with(requirements, folder):
    """An environment that adds these packages. The venv stays as it is, so that tests can share it."""
    (packages := folder / ".packages").mkdir()
    lend_dependencies(requirements, packages)
    return os.environ | {"PYTHONPATH": str(packages)}
