"""What Debian 12's Python 3.11.2 gets wrong stays out of the source, whichever Python runs the tests."""

import ast

from tests.processes import ROOT


def exits_inside_except_star(source):
    blocks = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.TryStar)]
    inside = [node for block in blocks for handler in block.handlers for node in ast.walk(handler)]
    return {
        node.lineno
        for node in inside
        if (isinstance(node, ast.Raise) and node.exc)
        or (isinstance(node, ast.Call) and ast.unparse(node.func) == "sys.exit")
    }


def test_nothing_is_raised_inside_except_star_where_it_would_become_a_group():
    assert exits_inside_except_star("try: pass\nexcept* OSError:\n sys.exit(1)\n raise Exit(1)") == {3, 4}
    files = [*ROOT.glob("[a-z]*/tiltyard_*/**/*.py"), *ROOT.glob("clients/python/**/*.py")]
    found = {file.name: lines for file in files if (lines := exits_inside_except_star(file.read_bytes()))}
    assert found == {}
