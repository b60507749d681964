"""A failed install does not block the next `make`. Scripts stand in for Python and npm."""

import os
import shutil
import subprocess

import pytest

from tests.processes import ROOT


@pytest.fixture
def checkout(tmp_path):
    shutil.copytree(ROOT / "scripts", tmp_path / "scripts")
    (tmp_path / "bench").mkdir()
    for name in "Makefile", "pyproject.toml", "constraints.txt", "bench/package.json":
        shutil.copy(ROOT / name, tmp_path / name)
    return tmp_path


def make(checkout, target, **programs):
    """Whether it succeeds with these shell scripts as the programs of their names."""
    for name, script in programs.items():
        (checkout / name).write_text(f"#!/bin/sh\n{script}\n")
        (checkout / name).chmod(0o755)
    environment = {"PATH": f"{checkout}:{os.environ['PATH']}"}
    return subprocess.run(["make", target], cwd=checkout, env=environment).returncode == 0


def python_whose_pip_is(program):
    return f"mkdir -p .venv/bin && ln -s {shutil.which(program)} .venv/bin/pip"


@pytest.mark.parametrize("unfit", ["mkdir .venv; exit 1", python_whose_pip_is("false")], ids=["venv", "pip"])
def test_setup_works_with_a_fit_python_after_it_failed_with_another(checkout, unfit):
    assert not make(checkout, "setup", python3=unfit)
    assert make(checkout, "setup", python3=python_whose_pip_is("true"))


def test_a_venv_that_was_there_before_outlives_a_failure_and_is_completed(checkout):
    (checkout / ".venv/own-package").mkdir(parents=True)
    assert not make(checkout, "setup", python3="exit 1")
    assert make(checkout, "setup", python3=python_whose_pip_is("true"))
    assert (checkout / ".venv/own-package").exists()


def test_a_failed_npm_install_is_tried_again(checkout):
    target = "bench/node_modules/.installed"
    assert not make(checkout, target, npm="mkdir node_modules; exit 1")
    assert make(checkout, target, npm="mkdir node_modules/ws")
    assert (checkout / "bench/node_modules/ws").exists()
