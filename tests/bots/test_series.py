from types import SimpleNamespace
from unittest.mock import MagicMock

import pytest

from tests.bots.games import tiny_arena
from tiltyard_bots.balance import series


@pytest.mark.parametrize("platform, workers", [("win32", 61), ("linux", 64)])
def test_a_pool_is_no_larger_than_the_system_allows(platform, workers, monkeypatch):
    arena, pool = tiny_arena(), MagicMock()
    monkeypatch.setattr(series, "sys", SimpleNamespace(platform=platform))
    monkeypatch.setattr(series, "ProcessPoolExecutor", pool)
    list(series.play_series(arena, series.schedule_games(arena, ["random"], 100, seed=0), workers=64))
    assert pool.call_args.args[0] == workers
