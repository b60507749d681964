"""Pure rules: compile a pack, step a state, and show it to a viewer."""

from tiltyard_engine.compiler.packs import check_pack, compile_pack
from tiltyard_engine.model.errors import Rejection
from tiltyard_engine.model.rules import Rules
from tiltyard_engine.play.commands import step
from tiltyard_engine.play.results import seat_results
from tiltyard_engine.play.runs import (
    RunStatus,
    allowed_loadouts,
    are_opposed,
    awaited_seats,
    chosen_encounter,
    is_unattended,
    legal_actions,
    loadout_faults,
    missing_loadouts,
    new_run,
    open_decisions,
    prompt,
    run_status,
    seats,
)
from tiltyard_engine.previews import Previewer, evaluate_cards, preview, with_previews
from tiltyard_engine.sampling.sampler import Sampler, sample
from tiltyard_engine.visibility.view_updates import ViewUpdate
from tiltyard_engine.visibility.views import Views

__all__ = [
    "Previewer",
    "Rejection",
    "Rules",
    "RunStatus",
    "Sampler",
    "ViewUpdate",
    "Views",
    "allowed_loadouts",
    "are_opposed",
    "awaited_seats",
    "check_pack",
    "chosen_encounter",
    "compile_pack",
    "evaluate_cards",
    "is_unattended",
    "legal_actions",
    "loadout_faults",
    "missing_loadouts",
    "new_run",
    "open_decisions",
    "preview",
    "prompt",
    "run_status",
    "sample",
    "seat_results",
    "seats",
    "step",
    "with_previews",
]
