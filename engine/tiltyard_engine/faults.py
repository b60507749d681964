"""Reporting a fault of content in the middle of a game."""

from traceback import walk_tb

from tiltyard_engine.errors import Rejection, cause_of
from tiltyard_engine.game import Game
from tiltyard_engine.projection import sees
from tiltyard_engine.rules import FORMULA_NAME
from tiltyard_engine.state import State


def rejection_for(
    game: Game, viewer: str, error: Exception, stalls: bool, before: State | None = None
) -> Rejection:
    """Name the content that was running. The command is undone, so a card that it had brought to light
    is hidden again."""
    culprit = f"mode:{game.mode.spec.mode_id}"
    formulas = [frame for frame, _ in walk_tb(error.__traceback__) if frame.f_code.co_name == FORMULA_NAME]
    place = (formulas[-1].f_code.co_filename, 0, formulas[-1].f_locals["s"]) if formulas else game.task
    if place:
        block, _, scope = place
        entity = scope.get("self")
        row = (before or {}).get(entity or "") or game.rows.get(entity or "")
        if row and not sees(viewer, row.seen_by):
            culprit = "a hidden card"
        elif not block.startswith("$"):
            culprit = block
    return Rejection("content_fault", f"{culprit} caused {cause_of(error)}", stalls)
