import re

from tests.processes import tiltyard


def test_demo_tells_a_duel_to_its_end_and_leaves_nothing_behind(tmp_path):
    result = tiltyard("demo", "--pace", 0, cwd=tmp_path)
    assert (result.returncode, result.stderr) == (0, "")
    assert re.search(r"p[12] plays \w", result.stdout)
    assert re.search(r"p[12] wins|is a draw", result.stdout.splitlines()[-1])
    assert not list(tmp_path.iterdir())
