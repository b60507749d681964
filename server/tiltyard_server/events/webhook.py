"""Posts each event to the operator's URL, signed as https://www.standardwebhooks.com says.

One node at a time does it, and keeps its cursor in the store. So a receiver that is down misses nothing.
"""

import asyncio
import hmac
import ssl
import time
from base64 import b64encode
from collections import defaultdict
from copy import deepcopy
from dataclasses import dataclass

import anyio
import httpx
from msgspec import json

from tiltyard_protocol.events import Event
from tiltyard_protocol.refusal import Refusal
from tiltyard_server.cluster.membership import Membership
from tiltyard_server.directory.aliases import restore_player_ids
from tiltyard_server.events.feed import MAX_WAIT_SECONDS, Feed, read_webhook_progress
from tiltyard_server.monitoring.logs import log
from tiltyard_server.stores.base import Store, StoreUnavailable
from tiltyard_server.stores.contents import WEBHOOK_KEY, Map

FIRST_RETRY_SECONDS, MAX_RETRY_SECONDS = 1, 60
TIMEOUT_SECONDS = 15
EVENTS_PER_PAGE = 100
MAX_POSTS_AT_ONCE = 16
# How often a node that does not post looks whether the one that does is still there.
STANDBY_SECONDS = 1


@dataclass
class Webhook:
    url: str
    secret: bytes
    store: Store
    feed: Feed
    membership: Membership

    async def keep_posting(self) -> None:
        http = httpx.AsyncClient(
            timeout=TIMEOUT_SECONDS, trust_env=False, verify=ssl.create_default_context()
        )
        async with http:
            while True:
                try:
                    await self._post_next_page(http)
                except StoreUnavailable:
                    await anyio.sleep(STANDBY_SECONDS)

    async def _post_next_page(self, http: httpx.AsyncClient) -> None:
        stored, node, cursor = await read_webhook_progress(self.store)
        if node == self.membership.node_id:
            cursor = await self._post_after(http, cursor)
        elif node and await self.membership.is_live(node):
            await anyio.sleep(STANDBY_SECONDS)
            return
        if (progress := f"{await self.membership.require_lease()} {cursor}".encode()) != stored:
            await self.store.compare_and_set(Map.SERVER, WEBHOOK_KEY, stored, progress)

    async def _post_after(self, http: httpx.AsyncClient, cursor: str) -> str:
        """Return the next cursor. Runs are posted side by side, and each run's events in their order."""
        try:
            page = await self.feed.read(cursor, EVENTS_PER_PAGE, MAX_WAIT_SECONDS)
        except Refusal:
            log.error("The webhook's place in the feed is gone; it starts again at the oldest event")
            return ""
        by_run, slots = defaultdict[str, list[Event]](list), asyncio.Semaphore(MAX_POSTS_AT_ONCE)
        for event in page.events:
            by_run[event.run_id].append(event)

        async def post_in_order(events: list[Event]) -> None:
            async with slots:
                for event in events:
                    await self._post_until_accepted(http, event)

        await asyncio.gather(*map(post_in_order, by_run.values()))
        # A stopping node's feed answers at once, and must not be asked again in a tight loop.
        await anyio.sleep(0 if page.events else STANDBY_SECONDS / 10)
        return page.next

    async def _post_until_accepted(self, http: httpx.AsyncClient, event: Event) -> None:
        pause = FIRST_RETRY_SECONDS
        while True:
            try:
                body = await self._encode(event)
                response = await http.post(self.url, content=body, headers=self._headers(event, body))
                if response.is_success:
                    return
                cause = f"status {response.status_code}"
            except (httpx.HTTPError, StoreUnavailable) as error:
                # The error's own text may quote the URL, which may hold a password.
                cause = type(error).__name__
            message = "The webhook did not take event %s (%s); trying again in %d s"
            log.warning(message, event.event_id, cause, pause, extra={"runId": event.run_id})
            await anyio.sleep(pause)
            pause = min(pause * 2, MAX_RETRY_SECONDS)

    async def _encode(self, event: Event) -> bytes:
        """The ids are looked up for each attempt, since a player may be erased while the receiver is down."""
        event = deepcopy(event)
        await restore_player_ids(self.store, event.seats.values())
        return json.encode(event)

    def _headers(self, event: Event, body: bytes) -> dict[str, str]:
        # The real time even in a test, since the receiver compares it with its own.
        timestamp = str(int(time.time()))
        signature = hmac.digest(self.secret, f"{event.event_id}.{timestamp}.".encode() + body, "sha256")
        return {
            "content-type": "application/json",
            "webhook-id": event.event_id,
            "webhook-timestamp": timestamp,
            "webhook-signature": f"v1,{b64encode(signature).decode()}",
        }
