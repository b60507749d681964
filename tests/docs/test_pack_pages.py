import re

from tests.content.packs import load
from tests.docs.pages import code_blocks, read_page
from tests.processes import tiltyard
from tiltyard_content.folders import KINDS, LOCALES


def test_the_page_of_packs_lists_every_folder():
    assert set(re.findall(r"`(\w+)/`", read_page("reference/packs"))) == {*KINDS, LOCALES}


def test_the_example_scenarios_pass_in_a_new_pack(tmp_path):
    [scenarios] = code_blocks(read_page("reference/scenarios").partition("\n## ")[0], "json5")
    tiltyard("new", "game", cwd=tmp_path)
    (tmp_path / "game/scenarios/basics.json").write_text(scenarios)
    assert "2 scenarios passed" in tiltyard("check", "game", cwd=tmp_path).stdout


def test_the_example_battle_plan_brings_its_second_wave(tmp_path):
    [plan] = [
        block for block in code_blocks(read_page("reference/campaigns"), "json5") if "last-stand" in block
    ]
    tiltyard("new", "game", "--from", "warlords", cwd=tmp_path)
    (tmp_path / "game/encounters/example.json").write_text(plan)
    (tmp_path / "game/scenarios/example.json").write_text("""{
      scenarioId: "the_example", encounterId: "last-stand",
      steps: [{ expect: { "count(actors)": 2 } }, { set: { chief: { hp: 2 } } }],
      expect: { "count(actors)": 3 },
    }""")
    assert "1 scenario passed" in tiltyard("check", "game", "--only", "the_example", cwd=tmp_path).stdout


def test_the_example_sheets_work_in_a_new_pack(tmp_path):
    page = read_page("reference/sheets")
    tiltyard("new", "game", cwd=tmp_path)
    blocks = [*code_blocks(page, "text"), *code_blocks(page, "json5")]
    pack = load(tmp_path / "game", {block.split()[1]: block for block in blocks})
    [jab] = [card for card in pack.cards if card.card_id == "jab"]
    assert (jab.tags, jab.values, jab.cost) == (("attack", "quick"), {"damage": 4}, {"energy": 1})
    assert pack.tables[0].rows["king"] == {"chips": 10, "isFace": True}
    assert "no faults" in tiltyard("check", "game", cwd=tmp_path).stdout


def test_the_example_minion_joins_a_line_of_warband(tmp_path):
    tiltyard("new", "game", "--from", "warband", cwd=tmp_path)
    for block in code_blocks(read_page("reference/warband"), "json5"):
        (tmp_path / "game" / block.split()[1]).write_text(block)
    (tmp_path / "game/scenarios/example.json").write_text("""{
      scenarioId: "the_example", like: "table", actors: { p1: { hand: ["hedge_warden"] } },
      steps: [{ choose: [] }, { set: { p1: { health: 10 } }, play: "hedge_warden" }],
      expect: { "p1.resources.health.current": 12, "hedge_warden_1.statuses.guard": 1 },
    }""")
    assert "1 scenario passed" in tiltyard("check", "game", "--only", "the_example", cwd=tmp_path).stdout
