"""The timeline, journal and resolutions of a run, as one token's holder may see them."""

from collections.abc import Callable
from typing import TypeVar

from msgspec.structs import asdict

from tiltyard_engine.model.state import OWNER, SPECTATOR, SYSTEM
from tiltyard_protocol.canonical import view_hash
from tiltyard_protocol.commands import SET_LOADOUT
from tiltyard_protocol.history import JournalItem, Page, PageQuery, StoredResolution, TimelineItem
from tiltyard_protocol.messages import Resolution
from tiltyard_protocol.patch import Json
from tiltyard_protocol.refusal import Refusal
from tiltyard_protocol.views import View
from tiltyard_server.delivery.messages import build_resolution
from tiltyard_server.history.visible import VisibleHistory, visible_type
from tiltyard_server.journal.entries import Entry
from tiltyard_server.journal.position import Change

T = TypeVar("T")


async def read_page(
    history: VisibleHistory, query: PageQuery, make_item: Callable[[Change, str], T]
) -> Page[T]:
    after = max(query.after, await history.first() - 1)
    until = min(after + query.limit, history.last)
    items = [make_item(change, history.holder) async for change in history.journal.iter_changes(after, until)]
    return Page(items, until if until < history.last else None)


def history_item(change: Change, holder: str) -> Resolution:
    return build_resolution(change, holder, with_prompt=False)


def timeline_item(change: Change, holder: str) -> TimelineItem:
    position, entry = change.position, change.position.entry
    flow = position.views.view(SPECTATOR).get("flow", {})
    return TimelineItem(
        *_heading(change, holder),
        hash=entry.hashes[position.viewer(holder)],
        combat_id=position.combat_id,
        round=flow.get("round"),
        turn=flow.get("turn"),
        active_id=flow.get("activeId"),
    )


def journal_item(change: Change, holder: str) -> JournalItem:
    position, entry = change.position, change.position.entry
    # A payload may name cards in its sender's hand, or hold a choice that is never revealed.
    may_see_payload = entry.holder == holder or entry.seat in (position.viewer(holder), SYSTEM)
    if entry.seat == SYSTEM and entry.type == SET_LOADOUT:
        may_see_payload = entry.payload.get("seatId") == position.viewer(holder)
    starts_encounter = entry.encounter > change.previous.encounter
    return JournalItem(
        *_heading(change, holder),
        *change.hashes(change.position.viewer(holder)),
        revision=entry.revision,
        engine=entry.engine,
        milliseconds=entry.milliseconds,
        combat_id=position.combat_id,
        payload=entry.payload if may_see_payload else None,
        participants=_participants(position.views.view(SPECTATOR)) if starts_encounter else None,
    )


def _heading(change: Change, holder: str) -> tuple[int, int, str, str, str]:
    entry, viewer = change.position.entry, change.position.viewer(holder)
    return (
        entry.sequence,
        entry.step,
        visible_type(entry, change.frames, viewer),
        entry.seat,
        entry.command_id,
    )


def _participants(view: View) -> list[Json]:
    actors = {id: view["entities"][id] for id in view["zones"]["table/actors"]["ids"]}
    shown = ("definitionId", "sideId", "controller", "resources")
    return [
        {"instanceId": id} | {field: value for field, value in row.items() if field in shown}
        for id, row in actors.items()
    ]


async def find_resolution(history: VisibleHistory, command_id: str, sequence: int | None) -> StoredResolution:
    """Two senders may have used one id. The holder's own command is preferred, unless `sequence` is given."""
    entries = (
        [await history.journal.entry(history.require_sequence(sequence))]
        if sequence
        else await _entries_with_id(history, command_id)
    )
    for entry in entries:
        is_within = entry.sequence <= history.last and history.encounter in (None, entry.encounter)
        if entry.command_id == command_id and is_within:
            change = await history.journal.change(entry, urgent=False)
            resolution = build_resolution(change, history.holder, details=True)
            fingerprint = view_hash([resolution.initial_hash, resolution.frames, resolution.final_hash])
            return StoredResolution(**asdict(resolution), fingerprint=fingerprint)
    raise Refusal("not_found", "no command with that id was accepted here")


async def _entries_with_id(history: VisibleHistory, command_id: str) -> list[Entry]:
    senders = dict.fromkeys(
        [history.holder, OWNER, SYSTEM, *(await history.journal.entry(history.last)).hashes]
    )
    found = [entry for sender in senders if (entry := await history.journal.find_command(sender, command_id))]
    return sorted(found, key=lambda entry: (entry.holder != history.holder, entry.sequence))
