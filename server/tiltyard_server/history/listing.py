"""The timeline, journal and resolutions of a run, as one holder saw them."""

from collections.abc import Callable
from typing import TypeVar

from msgspec.structs import asdict

from tiltyard_engine.model.state import OWNER, SPECTATOR, SYSTEM
from tiltyard_protocol.canonical import view_hash
from tiltyard_protocol.history import JournalItem, Page, PageQuery, StoredResolution, TimelineItem
from tiltyard_protocol.messages import Resolution
from tiltyard_protocol.patch import Json
from tiltyard_protocol.refusal import Refusal
from tiltyard_protocol.views import View
from tiltyard_server.history.visible import Past
from tiltyard_server.journal.entries import Entry
from tiltyard_server.journal.position import Change

T = TypeVar("T")


async def page(past: Past, paging: PageQuery, item: Callable[[Change, str], T]) -> Page[T]:
    after = max(paging.after, await past.first() - 1)
    until = min(after + paging.limit, past.last)
    items = [item(change, past.holder) async for change in past.journal.changes(after, until)]
    return Page(items, until if until < past.last else None)


def history_item(change: Change, holder: str) -> Resolution:
    return change.resolution(holder, prompted=False)


def timeline_item(change: Change, holder: str) -> TimelineItem:
    scene, entry = change.scene, change.scene.entry
    flow = scene.views.view(SPECTATOR).get("flow", {})
    return TimelineItem(
        *(entry.sequence, entry.step, entry.type, entry.seat, entry.command_id),
        hash=entry.hashes[scene.viewer(holder)],
        combat_id=scene.combat_id,
        round=flow.get("round"),
        turn=flow.get("turn"),
        active_id=flow.get("activeId"),
    )


def journal_item(change: Change, holder: str) -> JournalItem:
    scene, entry = change.scene, change.scene.entry
    # A payload may name cards in its sender's hand, or hold a choice that is never revealed.
    is_known = entry.holder == holder or entry.seat in (scene.viewer(holder), SYSTEM)
    has_started = entry.encounter > change.previous.encounter
    return JournalItem(
        *(entry.sequence, entry.step, entry.type, entry.seat, entry.command_id),
        *change.hashes(holder),
        revision=entry.revision,
        engine=entry.engine,
        milliseconds=entry.milliseconds,
        combat_id=scene.combat_id,
        payload=entry.payload if is_known else None,
        participants=_participants(scene.views.view(SPECTATOR)) if has_started else None,
    )


def _participants(view: View) -> list[Json]:
    actors = {id: view["entities"][id] for id in view["zones"]["table/actors"]["ids"]}
    shown = ("definitionId", "sideId", "controller", "resources")
    return [{"instanceId": id} | {k: v for k, v in row.items() if k in shown} for id, row in actors.items()]


async def resolution(past: Past, command_id: str, sequence: int | None) -> StoredResolution:
    """Two senders may have used one id: the holder's own comes first, unless `sequence` says which."""
    entries = (
        [await past.journal.entry(past.reach(sequence))] if sequence else await _with_id(past, command_id)
    )
    for entry in entries:
        is_within = entry.sequence <= past.last and past.encounter in (None, entry.encounter)
        if entry.command_id == command_id and is_within:
            told = (await past.journal.change(entry, urgent=False)).resolution(past.holder, details=True)
            fingerprint = view_hash([told.initial_hash, told.frames, told.final_hash])
            return StoredResolution(**asdict(told), fingerprint=fingerprint)
    raise Refusal("not_found", "no command with that id was accepted here")


async def _with_id(past: Past, command_id: str) -> list[Entry]:
    senders = dict.fromkeys([past.holder, OWNER, SYSTEM, *(await past.journal.entry(past.last)).hashes])
    found = [entry for sender in senders if (entry := await past.journal.receipt(sender, command_id))]
    return sorted(found, key=lambda entry: (entry.holder != past.holder, entry.sequence))
