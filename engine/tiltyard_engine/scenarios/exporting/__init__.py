"""Writes a game down as a scenario that reaches the same position."""

from tiltyard_engine.scenarios.exporting.documents import export_scenario

__all__ = ["export_scenario"]
