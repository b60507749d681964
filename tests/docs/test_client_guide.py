import subprocess
import sys

from tests.docs.pages import code_blocks, read_page
from tests.processes import ROOT, ServerProcess, tiltyard


def run_against(server, program):
    argv = [sys.executable, "-c", program.replace("http://127.0.0.1:8000", server.url)]
    result = subprocess.run(argv, capture_output=True, text=True, timeout=120)
    assert result.stderr == ""
    return result.stdout


def test_the_guides_bot_plays_a_duel(tmp_path):
    program = code_blocks(read_page("guides/write-a-client"), "python")[0]
    with ServerProcess(tmp_path) as server:
        assert run_against(server, program).startswith("winners: [")


def test_the_readmes_card_deals_damage_and_its_client_plays_the_same_pack(tmp_path):
    readme = (ROOT / "README.md").read_text("utf-8")
    [card], [program] = code_blocks(readme, "json"), code_blocks(readme, "python")
    tiltyard("new", "my-game", cwd=tmp_path)
    (tmp_path / "my-game/cards/fireball.json").write_text(card)
    (tmp_path / "my-game/scenarios/fireball.json").write_text("""{
      scenarioId: "fireball", encounterId: "sparring", actors: { hero: { hand: ["fireball"] } },
      steps: [{ play: "fireball" }], expect: { "dummy.resources.health.current": 33 },
    }""")
    assert "5 scenarios passed" in tiltyard("check", "my-game", cwd=tmp_path).stdout
    with ServerProcess(tmp_path, "--content", "my-game") as server:
        shown = program.partition("  # ")[2].partition("...")[0]
        assert "card.played" in shown
        assert run_against(server, program).startswith(shown)
