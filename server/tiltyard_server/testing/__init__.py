"""A pytest plugin for a studio's tests. It has no entry point, so only a project that names it loads it."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from tiltyard_server.testing.games import Game, Seat
from tiltyard_server.testing.scenarios import PackFile, PackUnderTest
from tiltyard_server.testing.server import RunningServer, running_server

__all__ = ["Game", "RunningServer", "Seat"]

PACKS_OPTION = "tiltyard_packs"
_PACKS = pytest.StashKey[list[PackUnderTest]]()


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addini(PACKS_OPTION, "The folders of the packs to serve, and to test.", type="paths")


def pytest_configure(config: pytest.Config) -> None:
    folders = [folder.resolve() for folder in config.getini(PACKS_OPTION)]
    config.stash[_PACKS] = [PackUnderTest(folder) for folder in folders]
    paths = [Path(path).resolve() for path in config.args]
    is_whole_project = (
        config.args_source is pytest.Config.ArgsSource.TESTPATHS or config.rootpath.resolve() in paths
    )
    for folder in folders:
        if not folder.is_dir():
            raise pytest.UsageError(f"{PACKS_OPTION}: there is no folder {folder}")
        # Otherwise a pack outside `testpaths` or the project would be left out without a word.
        if is_whole_project and not any(map(folder.is_relative_to, paths)):
            config.args.append(str(folder))


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> PackFile | None:
    for pack in parent.config.stash[_PACKS]:
        if pack.has_file(file_path):
            return PackFile.from_parent(parent, path=file_path, pack=pack)
    return None


@pytest.fixture
def tiltyard_options() -> dict[str, Any]:
    """The keywords of `Tiltyard` for the `tiltyard` fixture. Override this fixture to set some."""
    return {}


@pytest.fixture
def tiltyard(
    tiltyard_options: dict[str, Any], pytestconfig: pytest.Config, tmp_path_factory: pytest.TempPathFactory
) -> Iterator[RunningServer]:
    """A server of the test's own, with the project's packs, an empty store and a clock that stands still."""
    defaults = {"content": pytestconfig.getini(PACKS_OPTION), "data": tmp_path_factory.mktemp("tiltyard")}
    with running_server(defaults | tiltyard_options) as server:
        yield server
