"""Reporting a fault of content in the middle of a game."""

from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.model.errors import ContentFault, Rejection
from tiltyard_engine.model.rows import Entity
from tiltyard_engine.model.state import FLOW, State
from tiltyard_engine.visibility.audiences import can_see


def describe_fault(
    tx: Transaction, fault: ContentFault, viewer: str | None = None, before: State | None = None
) -> str:
    """Name the content that was running, unless it is hidden from the `viewer`, if there is one.
    The command is undone, so a card that it had revealed since `before` is hidden again."""
    cause = f"mode:{tx.mode.spec.mode_id}"
    if viewer is not None and before and _was_playing_commits(tx, before):
        cause = "the committed turns"
    elif place := fault.place or (tx.task and (tx.task[0], tx.task[2].get("self"))):
        label, entity = place
        row = (before and before.get(entity)) or tx.rows.get(entity)
        if viewer is not None and isinstance(row, Entity) and not can_see(viewer, row.seen_by):
            cause = "a hidden card"
        elif not label.startswith("$"):
            cause = label
    detail = fault.secret_detail() if viewer is None else ""
    return f"{cause} caused {fault} ({detail})" if detail else f"{cause} caused {fault}"


def _was_playing_commits(tx: Transaction, before: State) -> bool:
    """Whatever was running may tell what another has committed, and the viewer is about to choose again."""
    flow = before.get(FLOW)
    return bool(flow and (flow.committing or flow.committed) and not tx.flow.committing)


def rejection_for(
    tx: Transaction, viewer: str, fault: ContentFault, stalls: bool = False, before: State | None = None
) -> Rejection:
    return Rejection(
        "content_fault", describe_fault(tx, fault, viewer, before), stalls, describe_fault(tx, fault)
    )


def report_fault(tx: Transaction, fault: ContentFault) -> None:
    """Report a fault that refuses no command."""
    if tx.on_fault:
        tx.on_fault(describe_fault(tx, fault))
