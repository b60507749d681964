"""Pure rules: compile a pack, step a state, and show it to a viewer."""

from tiltyard_engine.compiler.packs import check_pack, compile_pack
from tiltyard_engine.model.errors import Rejection
from tiltyard_engine.model.rules import Rules
from tiltyard_engine.play.commands import step
from tiltyard_engine.play.runs import (
    Standing,
    awaited,
    is_unattended,
    legal_actions,
    new_run,
    prompt,
    seats,
    standing,
)
from tiltyard_engine.previews import evaluate_cards, preview, with_previews
from tiltyard_engine.sampling.sampler import Sampler, sample
from tiltyard_engine.visibility.views import Telling, Views

__all__ = [
    "Rejection",
    "Rules",
    "Sampler",
    "Standing",
    "Telling",
    "Views",
    "awaited",
    "check_pack",
    "compile_pack",
    "evaluate_cards",
    "is_unattended",
    "legal_actions",
    "new_run",
    "preview",
    "prompt",
    "sample",
    "seats",
    "standing",
    "step",
    "with_previews",
]
