"""Runs a pack's own tests."""

from tiltyard_engine.scenarios.playing import run_scenarios

__all__ = ["run_scenarios"]
