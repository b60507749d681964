import json

from tests.processes import ServerProcess, free_port, tiltyard
from tests.server import sample_pack
from tiltyard_server.tools.loadtest.load import Plan, Results
from tiltyard_server.tools.loadtest.report import summarise


def test_loadtest_plays_its_schedule_and_replaces_finished_combats(tmp_path):
    with ServerProcess(
        tmp_path, "--content", sample_pack.write(tmp_path / "yard"), "--creator-key", "k"
    ) as server:
        load = "loadtest", "spar", "--url", server.url, "--combats", 3, "--spectators", 1
        result = tiltyard(*load, "--key", "k", "--rate", 100, "--seconds", 1, "--json")
        refused = tiltyard(*load)
    report = json.loads(result.stdout)
    assert (result.returncode, report["sockets"], report["commands"], report["failures"]) == (0, 9, 100, {})
    assert report["finished"] > 0
    assert (refused.returncode, refused.stderr.count("\n")) == (1, 1)
    assert "needs the creator key" in refused.stderr


def test_no_server_is_one_clear_line():
    result = tiltyard("loadtest", "--url", f"http://127.0.0.1:{free_port()}")
    assert (result.returncode, result.stderr.count("\n"), "cannot reach" in result.stderr) == (1, 1, True)


def test_percentiles_are_by_nearest_rank():
    tally = Results([n / 1000 for n in range(200, 0, -1)], seconds=2)
    report = summarise(Plan("", "", 1, 0, 100, 2), tally)
    assert report["milliseconds"] == {"p50": 100, "p90": 180, "p99": 198, "p99.9": 200, "max": 200}
