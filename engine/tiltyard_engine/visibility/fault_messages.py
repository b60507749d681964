"""Reporting a fault of content in the middle of a game."""

from tiltyard_engine.kernel.transaction import Game
from tiltyard_engine.model.errors import ContentFault, Rejection
from tiltyard_engine.model.state import State
from tiltyard_engine.visibility.projection import sees


def describe(game: Game, fault: ContentFault, viewer: str | None = None, before: State | None = None) -> str:
    """Name the content that was running, unless it is hidden from the `viewer`, if there is one.
    The command is undone, so a card that it had brought to light since `before` is hidden again."""
    culprit = f"mode:{game.mode.spec.mode_id}"
    if place := fault.place or (game.task and (game.task[0], game.task[2].get("self"))):
        label, entity = place
        row = entity and ((before or {}).get(entity) or game.rows.get(entity))
        if viewer is not None and row and not sees(viewer, row.seen_by):
            culprit = "a hidden card"
        elif not label.startswith("$"):
            culprit = label
    return f"{culprit} caused {fault}"


def rejection_for(
    game: Game, viewer: str, fault: ContentFault, stalls: bool = False, before: State | None = None
) -> Rejection:
    return Rejection("content_fault", describe(game, fault, viewer, before), stalls, describe(game, fault))


def pass_over(game: Game, fault: ContentFault) -> None:
    """Report a fault that refuses no command."""
    if game.on_fault:
        game.on_fault(describe(game, fault))
