"""Saves: a run's whole state as JSON, to be played on with anywhere that has its revision."""

from tiltyard_engine.saves.conversion import checksum, load_save, make_save, read_save
from tiltyard_engine.saves.schema import SAVE_FORMAT, Save

__all__ = ["SAVE_FORMAT", "Save", "checksum", "load_save", "make_save", "read_save"]
