import json

import pytest

from tests.content.packs import write
from tests.content.test_new_and_check import game, tiltyard  # noqa: F401


def check(folder, presentation):
    write(folder, {"pack.json": json.dumps({"presentation": presentation})})
    code, lines = tiltyard("check", "game")
    return code, [line.removeprefix("game/pack.json: $.presentation") for line in lines]


@pytest.mark.parametrize(
    ("presentation", "fault"),
    [
        ({"color": "red"}, ".color: expected a hex colour such as '#d9484f', found 'red'"),
        ({"backdrop": "Forest"}, ".backdrop: unknown word 'Forest'; did you mean 'forest'?"),
        ({"results": ["helth"]}, ".results: unknown resource 'helth'; did you mean 'health'?"),
        ({"layout": {"rows": [{"widget": "pile"}]}}, ".layout.rows[0]: missing field 'zone'"),
        ({"layout": {"rows": [{"widget": "hnad"}]}}, ".layout.rows[0].widget: unknown widget 'hnad'"),
        ({"image": "cover.png"}, ".image: unknown file 'cover.png'"),
        ({"image": 3}, ".image: expected"),
    ],
)
def test_check_refuses_what_the_table_cannot_show(game, presentation, fault):  # noqa: F811
    code, [line, summary] = check(game, presentation)
    assert (code, line[: len(fault)], summary) == (1, fault, "1 fault.")


def test_other_keys_pass_at_any_depth(game):  # noqa: F811
    assert check(game, {"sound": [1], "layout": {"rows": [{"widget": "hand", "prefab": {}}]}})[0] == 0
