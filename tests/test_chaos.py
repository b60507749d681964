from tests.chaos import chaos


async def test_short_chaos_run_loses_nothing(tmp_path):
    counts = await chaos(tmp_path, combats=12, faults=4, seed=0, lease=1.5, think_seconds=0.3)
    assert counts["journals verified"] >= 12
    assert counts["commands audited"] > 24
