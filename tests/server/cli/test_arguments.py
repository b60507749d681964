import os
import sys
from types import SimpleNamespace

import pytest
import typer.core

from tiltyard_server.cli import app


def test_a_wildcard_stays_as_it_was_typed_on_windows(tmp_path, monkeypatch, capsys):
    (tmp_path / "serve").touch()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(typer.core, "os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    monkeypatch.setattr(sys, "argv", ["tiltyard", "*", "--help"])
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    with pytest.raises(SystemExit):
        app(prog_name="tiltyard")
    assert "No such command '*'" in capsys.readouterr().err
