"""Compiles effects to steps. Importing a module of verbs registers them."""

from tiltyard_engine.compiler.effects import actors, cards, control, interrupts, numeric, performing, units
from tiltyard_engine.compiler.effects.compilation import compile_effects

__all__ = ["actors", "cards", "compile_effects", "control", "interrupts", "numeric", "performing", "units"]
