import os
import pty
import re
import signal
import subprocess

import httpx

from tests.processes import TILTYARD, tiltyard


def test_demo_tells_a_duel_to_its_end_and_leaves_nothing_behind(tmp_path):
    result = tiltyard("demo", "--pace", 0, cwd=tmp_path)
    assert (result.returncode, result.stderr) == (0, "")
    assert re.search(r"p[12] plays \w", result.stdout)
    assert re.search(r"p[12] pays \d+ Mana", result.stdout)
    assert "\n  Mana grows\n    p1's maximum Mana: 3 -> 4\n" in result.stdout
    assert re.search(r"p[12] wins|is a draw", result.stdout.splitlines()[-1])
    assert not list(tmp_path.iterdir())


def test_on_a_terminal_it_serves_the_table_until_ctrl_c(tmp_path):
    terminal, its_end = pty.openpty()
    argv = [*TILTYARD, "demo", "goblins", "--pace", "0"]
    # A test run in the background would pass on that Ctrl-C is ignored.
    heed = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    with (
        subprocess.Popen(argv, cwd=tmp_path, stdout=its_end, stderr=subprocess.PIPE, **heed) as demo,
        open(terminal, encoding="utf-8") as screen,
    ):
        os.close(its_end)
        try:
            link = re.search(r"http://[\d.:]+/", next(line for line in screen if "Your turn" in line))[0]
            assert "<title>Tiltyard</title>" in httpx.get(link, trust_env=False, timeout=60).text
        finally:
            demo.send_signal(signal.SIGINT)
        assert (demo.communicate(timeout=60)[1], demo.returncode) == (b"", 0)
