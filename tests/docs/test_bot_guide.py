import json
import re
import runpy
import shlex

from tests.docs.pages import code_blocks, read_page
from tests.processes import ROOT, tiltyard

PAGE = read_page("guides/train-a-bot")
SNIPPETS = code_blocks(PAGE, "python")


def test_the_pages_python_runs():
    assert len(SNIPPETS) == 6
    for snippet in SNIPPETS:
        exec(snippet, {"__name__": "__main__"})


def test_the_pages_policy_plays_by_the_pages_command(tmp_path):
    (tmp_path / "eager.py").write_text(next(one for one in SNIPPETS if one.startswith("# eager.py")))
    arguments = shlex.split(re.search(r"^tiltyard (simulate .*)", PAGE, re.MULTILINE)[1])
    figures = json.loads(tiltyard(*arguments, "--json", "--workers", 1, cwd=tmp_path).stdout)
    assert (figures["finished"], list(figures["wins"])) == (4, ["eager:Eager", "random"])


def test_the_training_example_trains(capsys):
    runpy.run_path(str(ROOT / "examples/train_duelist.py"))["main"](episodes=10, test_games=2)
    assert re.fullmatch(
        r"before: .*\ntrained on 10 games .*\nafter: wins .* of 2 games\n", capsys.readouterr().out
    )
