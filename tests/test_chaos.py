import pytest

from tests.chaos import FAULTS, chaos


@pytest.mark.parametrize("kind", FAULTS)
async def test_short_chaos_run_loses_nothing(tmp_path, kind):
    faults = len(FAULTS[kind])
    counts = await chaos(tmp_path, kind, combats=12, faults=faults, seed=0, lease=1.5, think_seconds=0.3)
    assert counts["results audited"] >= counts["journals verified"] >= 12
    assert counts["commands audited"] > 24
