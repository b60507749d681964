"""The other supported Pythons of this machine, each with the engine's libraries."""

import os
import re
import subprocess
import sys
from hashlib import sha256
from pathlib import Path

from tests.processes import ROOT

MINORS = range(11, 15)
LIBRARIES = ("langcodes", "msgspec", "pyjson5")
_ASK = "import sys; print(sys.version_info[1] if sys.version_info[3] == 'final' else 0)"


def other_pythons():
    """One program for each minor version but this one, from pyenv, uv and the PATH."""
    home = Path.home()
    folders = [
        *sorted(Path(os.environ.get("PYENV_ROOT", home / ".pyenv")).glob("versions/3*/bin")),
        *sorted(home.glob(".local/share/uv/python/cpython-*/bin")),
        *map(Path, os.get_exec_path()),
    ]
    found = {sys.version_info.minor: None}
    for program in (program for folder in folders for program in sorted(folder.glob("python3.*"))):
        named = re.fullmatch(r"python3\.(\d+)", program.name)
        if named and (minor := int(named[1])) in MINORS and minor not in found:
            # A shim may stand for a version that is not there.
            answer = subprocess.run([program, "-c", _ASK], capture_output=True, text=True)
            if answer.stdout.strip() == named[1]:
                found[minor] = program
    return {minor: program for minor, program in found.items() if program}


def libraries_for(minor, program):
    """A folder in this environment. It is filled once for each set of pinned versions."""
    constraints = ROOT / "constraints.txt"
    pins = [line for line in constraints.read_text().splitlines() if line.lower().startswith(LIBRARIES)]
    folder = Path(sys.prefix) / "other-pythons" / f"3.{minor}-{sha256(str(pins).encode()).hexdigest()[:8]}"
    if not folder.exists():
        filling = folder.with_name(f"{folder.name}-{os.getpid()}")
        install = [
            sys.executable,
            "-m",
            "pip",
            "--python",
            program,
            "install",
            "--quiet",
            "--target",
            filling,
        ]
        subprocess.run([*install, "--constraint", constraints, *LIBRARIES], check=True)
        filling.rename(folder)
    return folder
