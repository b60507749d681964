import sys

import pytest

from tests.clients.processes import ADMIN_KEY, HERE, compile_csharp
from tests.processes import ROOT, ServerProcess


@pytest.fixture(scope="session")
def csharp_launcher(tmp_path_factory):
    return compile_csharp(HERE / "Driver.cs", tmp_path_factory.mktemp("csharp"))


@pytest.fixture(scope="module")
def node(tmp_path_factory):
    """A server that a test can make crash at its next commit. That test must start it again."""
    process = ServerProcess(tmp_path_factory.mktemp("node"), "--admin-key", ADMIN_KEY)
    process.launcher = (sys.executable, str(ROOT / "tests/server/crashing_cli.py"))
    with process:
        yield process
