import json
import re
import shlex

from tests.docs.pages import code_blocks, read_page
from tests.processes import tiltyard

PAGE = read_page("guides/seat-a-language-model")
TALKER, DESCRIBING = code_blocks(PAGE, "python")


def test_the_page_shows_what_its_code_prints(capsys):
    exec(DESCRIBING, {})
    assert [capsys.readouterr().out] == code_blocks(PAGE, "text")


def test_the_pages_policy_plays_by_the_pages_command(tmp_path):
    (tmp_path / "talker.py").write_text(TALKER)
    arguments = shlex.split(re.search(r"^tiltyard (simulate .*)", PAGE, re.MULTILINE)[1])
    figures = json.loads(tiltyard(*arguments, "--json", "--workers", 1, cwd=tmp_path).stdout)
    assert (figures["finished"], list(figures["wins"])) == (2, ["talker:Talker", "random"])
