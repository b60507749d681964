import re
import subprocess
import sys

from tests.processes import ROOT, ServerProcess


def test_the_manuals_bot_plays_a_duel(tmp_path):
    program = re.search(
        r"```python\n(.*?)```", (ROOT / "docs/guides/write-a-client.md").read_text(), re.DOTALL
    )[1]
    with ServerProcess(tmp_path) as server:
        argv = [sys.executable, "-c", program.replace("http://127.0.0.1:8000", server.url)]
        result = subprocess.run(argv, capture_output=True, text=True, timeout=120)
    assert (result.stderr, result.stdout[:10]) == ("", "winners: [")
