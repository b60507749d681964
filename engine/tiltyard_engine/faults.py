"""Reporting a fault of content in the middle of a game."""

from tiltyard_engine.errors import Rejection, cause_of
from tiltyard_engine.game import Game
from tiltyard_engine.projection import sees
from tiltyard_engine.state import State


def rejection_for(
    game: Game, viewer: str, error: Exception, stalls: bool, before: State | None = None
) -> Rejection:
    """Name the content that was running. The command is undone, so a card that it had brought to light
    is hidden again."""
    culprit = f"mode:{game.mode.spec.mode_id}"
    if game.task:
        block, _, scope = game.task
        entity = scope.get("self")
        row = (before or {}).get(entity or "") or game.rows.get(entity or "")
        if row and not sees(viewer, row.seen_by):
            culprit = "a hidden card"
        elif not block.startswith("$"):
            culprit = block
    return Rejection("content_fault", f"{culprit} caused {cause_of(error)}", stalls)
