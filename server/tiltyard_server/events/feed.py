"""The feed: every run's events in one order, which never changes.

A member of its set is a number, a space and an event. A cursor is a member's number and checksum, so it
is refused if that member has gone or, after a restore, is another event. In place of the last event that
has expired stays a marker: its number, a tilde and its checksum.
"""

import asyncio
import re
from contextlib import suppress
from itertools import takewhile
from typing import NamedTuple
from zlib import crc32

import anyio
from msgspec import DecodeError, json

from tiltyard_protocol.events import Event, EventPage
from tiltyard_protocol.refusal import Refusal
from tiltyard_server.monitoring.logs import log
from tiltyard_server.stores.base import NUMBER_DIGITS, PAGE_SIZE, Store, StoreUnavailable
from tiltyard_server.stores.contents import WEBHOOK_KEY, Map, SortedSet

KEPT_SECONDS = 7 * 24 * 3600
# Less than the time after which a proxy gives up on an answer: usually 60 s, and 45 s in deploy/nginx.conf.
MAX_WAIT_SECONDS = 40
# The message that wakes the readers on other nodes may be lost, so they also look at this interval.
POLL_SECONDS = 1
CHANNEL = "events"
# The cursor of a feed that has never had an event.
BEGINNING = "0"
_CURSOR = re.compile(rf"{BEGINNING}|[1-9][0-9]{{0,{NUMBER_DIGITS - 1}}}-[0-9a-f]{{8}}")


class WebhookProgress(NamedTuple):
    stored: bytes | None
    # The node that posts, and the cursor of the last event that the receiver took.
    node: str
    cursor: str


async def read_webhook_progress(store: Store) -> WebhookProgress:
    stored = await store.get(Map.SERVER, WEBHOOK_KEY)
    node, _, cursor = (stored or b"").decode(errors="replace").partition(" ")
    return WebhookProgress(stored, node, cursor if _CURSOR.fullmatch(cursor) else "")


class Feed:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._appended = asyncio.Event()
        self._is_subscribed = False
        self._is_stopping = False

    async def append(self, events: list[str]) -> None:
        """Each is an event's JSON."""
        await self._store.append_members(SortedSet.EVENTS, events)
        self._wake_readers()
        if self._store.bus:
            self._store.bus.publish(CHANNEL, b"")

    async def read(self, after: str, limit: int, wait_seconds: float = 0) -> EventPage:
        """With no cursor `after`, it starts at the oldest event that is kept. Players are still aliases."""
        if after and not _CURSOR.fullmatch(after):
            raise Refusal("malformed", "`after` must be the `next` of an earlier answer")
        deadline = anyio.current_time() + min(wait_seconds, MAX_WAIT_SECONDS)
        while True:
            if wait_seconds:
                await self._subscribe()
            appended, page = self._appended, await self._read_page(after, limit)
            seconds_left = deadline - anyio.current_time()
            if page.events or seconds_left <= 0 or self._is_stopping:
                return page
            after = page.next
            with anyio.move_on_after(min(seconds_left, POLL_SECONDS)):
                await appended.wait()

    def stop_waiting(self) -> None:
        self._is_stopping = True
        self._wake_readers()

    async def remove_expired(self, now: float, last_removable: str | None = None) -> None:
        """Events after the cursor `last_removable` stay, however old they are."""

        def has_expired(member: str) -> bool:
            if last_removable is not None and _number(member) > number_of_cursor(last_removable):
                return False
            event = read_event(member)
            return event is None or event.at.timestamp() < now - KEPT_SECONDS

        while True:
            page = await self._store.members(SortedSet.EVENTS, "", PAGE_SIZE)
            expired = list(takewhile(has_expired, page))
            if all(map(_is_marker, expired)):
                return
            marker = f"{expired[-1][:NUMBER_DIGITS]}~{_checksum(expired[-1])}"
            await self._store.add_member(SortedSet.EVENTS, marker)
            await self._store.remove_members_before(SortedSet.EVENTS, marker)

    async def _read_page(self, after: str, limit: int) -> EventPage:
        number = number_of_cursor(after)
        # The cursor's own member comes first, perhaps with its marker.
        members = await self._store.members(SortedSet.EVENTS, f"{number:0{NUMBER_DIGITS}}", limit + 2)
        newer = [member for member in members if _number(member) > number]
        is_known = not number or (members and _cursor(members[0]) == after)
        if after and (not is_known or any(map(_is_marker, newer))):
            raise Refusal(
                "stale",
                "events after this cursor have expired, or the store has been restored; "
                "read again without `after`, and skip the events that you know by their `eventId`",
            )
        taken = [member for member in newer if not _is_marker(member)][:limit]
        events = list(filter(None, map(read_event, taken)))
        passed = taken or newer
        return EventPage(events, _cursor(passed[-1]) if passed else after or BEGINNING)

    async def _subscribe(self) -> None:
        if self._store.bus and not self._is_subscribed:
            self._is_subscribed = True
            try:
                await self._store.bus.subscribe(CHANNEL, self._on_message)
            except StoreUnavailable:
                self._is_subscribed = False

    def _on_message(self, message: bytes | None) -> None:
        self._is_subscribed = message is not None
        self._wake_readers()

    def _wake_readers(self) -> None:
        self._appended.set()
        self._appended = asyncio.Event()


def number_of_cursor(cursor: str) -> int:
    return int(cursor.partition("-")[0] or 0)


def read_event(member: str) -> Event | None:
    """None for a marker, and for a damaged event, which must not hold up the others."""
    if not _is_marker(member):
        with suppress(DecodeError):
            return json.decode(member[NUMBER_DIGITS + 1 :], type=Event)
        log.error("Event %s of the feed is damaged, and is skipped", _number(member))
    return None


def _number(member: str) -> int:
    return int(member[:NUMBER_DIGITS])


def _is_marker(member: str) -> bool:
    return member.startswith("~", NUMBER_DIGITS)


def _checksum(member: str) -> str:
    return member[NUMBER_DIGITS + 1 :] if _is_marker(member) else f"{crc32(member.encode()):08x}"


def _cursor(member: str) -> str:
    return f"{_number(member)}-{_checksum(member)}"
