"""Collects a pack's scenarios as tests, each under the file that holds it."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import pytest

from tiltyard_content.faults import Fault, InvalidPack
from tiltyard_content.folders import JSON_SUFFIXES
from tiltyard_content.loader import UnreadablePack, load_valid_parts
from tiltyard_content.sources import LoadedPack
from tiltyard_engine import Rules, check_pack
from tiltyard_engine.scenarios import run_scenarios


class _Compiled(NamedTuple):
    loaded: LoadedPack
    rules: Rules


class PackUnderTest:
    """It is read once, and only if one of its files is collected."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.has_reported_problems = False
        self._results: dict[str, list[Fault]] = {}

    def has_file(self, path: Path) -> bool:
        return path.suffix.lower() in JSON_SUFFIXES and path.parent.resolve().is_relative_to(self.folder)

    @property
    def problems(self) -> list[str]:
        """What keeps it from being compiled."""
        return [] if isinstance(self._compiled, _Compiled) else self._compiled

    def scenarios_in(self, file: Path) -> Iterator[str]:
        assert isinstance(self._compiled, _Compiled)
        loaded, written = self._compiled.loaded, file.parent.resolve() / file.name
        for index, scenario in enumerate(loaded.pack.scenarios):
            if loaded.sources["scenarios", index].origin.file == written:
                yield scenario.scenario_id

    def run(self, scenario_id: str) -> list[str]:
        """Return its faults."""
        assert isinstance(self._compiled, _Compiled)
        if scenario_id not in self._results:
            # This also runs those whose id holds this one, so their results are kept.
            self._results |= run_scenarios(self._compiled.rules, scenario_id)
        return self._compiled.loaded.locate_all(self._results[scenario_id])

    @cached_property
    def _compiled(self) -> _Compiled | list[str]:
        try:
            loaded = load_valid_parts(self.folder)
            rules = check_pack(loaded.pack)
        except UnreadablePack as error:
            return error.problems
        except InvalidPack as error:
            return loaded.all_problems(error.faults)
        return loaded.all_problems() or _Compiled(loaded, rules)


class PackFile(pytest.File):
    def __init__(self, *, pack: PackUnderTest, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.pack = pack

    def collect(self) -> Iterator[pytest.Item]:
        """A pack with faults is one failed test. An error of collection would stop the other tests too."""
        if not self.pack.problems:
            for scenario_id in self.pack.scenarios_in(self.path):
                yield ScenarioTest.from_parent(self, name=scenario_id, pack=self.pack)
        elif not self.pack.has_reported_problems:
            self.pack.has_reported_problems = True
            yield ScenarioTest.from_parent(self, name="pack", pack=self.pack)


class ScenarioTest(pytest.Item):
    def __init__(self, *, pack: PackUnderTest, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.pack = pack

    def runtest(self) -> None:
        if faults := self.pack.problems or self.pack.run(self.name):
            pytest.fail("\n".join(faults), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name
