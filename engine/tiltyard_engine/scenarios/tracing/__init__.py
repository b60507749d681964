"""Writes down all that the engine does in a scenario, for `tiltyard check --trace`."""

from tiltyard_engine.scenarios.tracing.tracer import Tracer

__all__ = ["Tracer"]
