"""Schemathesis and the generators of clients, in a venv and a `node_modules` of their own.

`make test` runs this module. Otherwise the first test that needs them installs them.
"""

import fcntl
import shutil
import sys
import tomllib
import venv
from pathlib import Path

from tests.installed import run
from tests.processes import ROOT

FOLDER = Path(sys.prefix) / "openapi-tools"
PACKAGE = Path(__file__).with_name("package.json")


def installed_tools():
    """Return their folder, which is brought up to date if a version has changed."""
    group = tomllib.loads((ROOT / "pyproject.toml").read_text())["dependency-groups"]["openapi"]
    own_pins = tuple(f"{one.partition('==')[0]}==" for one in group if "==" in one)
    pins = [pin for pin in (ROOT / "constraints.txt").read_text().split() if not pin.startswith(own_pins)]
    wanted, installed = "\n".join([*group, *pins, PACKAGE.read_text()]), FOLDER / "installed"
    with open(PACKAGE) as lock:
        # Another of pytest's workers may be installing them.
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not installed.exists() or installed.read_text() != wanted:
            _install(group, pins)
            installed.write_text(wanted)
    return FOLDER


def _install(requirements, pins):
    venv.create(FOLDER, symlinks=True)
    (FOLDER / "constraints.txt").write_text("\n".join(pins))
    pip = sys.executable, "-m", "pip", "--python", FOLDER / "bin/python"
    run(*pip, "install", "--constraint", "constraints.txt", *requirements, cwd=FOLDER)
    shutil.copy(PACKAGE, FOLDER)
    run("npm", "install", "--no-audit", "--no-fund", cwd=FOLDER)


if __name__ == "__main__":
    installed_tools()
