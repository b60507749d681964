"""Sends a socket the resolutions that it missed. Each is encoded once for all who catch up together."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from weakref import WeakValueDictionary

from tiltyard_server.auth.revocation import require_unrevoked
from tiltyard_server.delivery.delay import last_visible
from tiltyard_server.delivery.encoding import Bundle, Parcel
from tiltyard_server.delivery.subscribers import Outbox
from tiltyard_server.journal.journal import PAGE, Journal

# A page is kept for as long as it is being sent, and this long for those who are just behind.
KEPT_SECONDS = 2
WRITE_BYTES = 64 * 1024
# How often a socket reads on to the newest sequence of a game that moves meanwhile.
MOST_ROUNDS = 8


class _Page:
    """As many of `PAGE` resolutions in a row as have been asked for, as one holder gets them."""

    def __init__(self, journal: Journal, holder: str, details: bool) -> None:
        self._journal = journal
        self._holder = holder
        self._details = details
        self._parcels: dict[int, Parcel] = {}
        self.filling = asyncio.Lock()

    async def parcels(self, wanted: range, *, urgent: bool) -> list[Parcel]:
        """There are fewer only if the run was deleted."""
        if missing := [sequence for sequence in wanted if sequence not in self._parcels]:
            async for change in self._journal.changes(missing[0] - 1, missing[-1], urgent=urgent):
                # With no prompt, since the game has moved on.
                resolution = change.resolution(self._holder, details=self._details, prompted=False)
                self._parcels[resolution.sequence] = Parcel(resolution)
            asyncio.get_running_loop().call_later(KEPT_SECONDS, lambda: self)
        return [self._parcels[sequence] for sequence in wanted if sequence in self._parcels]


_pages: WeakValueDictionary[tuple[Journal, str, bool, int], _Page] = WeakValueDictionary()


async def catch_up(
    journal: Journal,
    outbox: Outbox,
    after: int,
    now: Callable[[], float],
    drained: Callable[[], Awaitable[bool]],
) -> int:
    """Send what is stored, at the reader's pace and without holding up the actor. Return the last sequence.

    `drained` waits until the reader has taken most of what it was sent, and is false once it has gone.
    """
    group = journal.keys.run_id, outbox.holder

    async def newest() -> int:
        await require_unrevoked(journal.store, journal.keys.run_id, outbox.holder, outbox.generation)
        return await last_visible(journal, outbox.holder, now())

    for _ in range(MOST_ROUNDS):
        await journal.jobs.give_way(group)
        # A crowd's reads would otherwise stand before the games' commits in the store's queue.
        last = await journal.jobs.shared(("newest", *group, outbox.generation), newest)
        for page, wanted in _pages_for(journal, outbox, after, last):
            async with page.filling:
                parcels = await page.parcels(wanted, urgent=False)
            for bundle in _bundles(parcels):
                await journal.jobs.give_way(group)
                outbox.send(bundle)
                if not await drained():
                    return after
        was_short, after = last - after <= PAGE, max(after, last)
        if was_short:
            break
    return after


async def send_missed(journal: Journal, outbox: Outbox, after: int | None, last: int) -> None:
    """Send the little that is left after `catch_up`. The game waits meanwhile, so this waits for nobody."""
    for page, wanted in _pages_for(journal, outbox, last if after is None else after, last):
        for bundle in _bundles(await page.parcels(wanted, urgent=True)):
            outbox.send(bundle)


def _pages_for(journal: Journal, outbox: Outbox, after: int, last: int) -> Iterator[tuple[_Page, range]]:
    viewer = journal, outbox.holder, outbox.details
    while after < last:
        number = after // PAGE
        end = min((number + 1) * PAGE, last)
        yield _pages.setdefault((*viewer, number), _Page(*viewer)), range(after + 1, end + 1)
        after = end


def _bundles(parcels: list[Parcel]) -> Iterator[Bundle]:
    start = size = 0
    for end, parcel in enumerate(parcels, 1):
        size += sum(map(len, parcel.parts))
        if size >= WRITE_BYTES or end == len(parcels):
            yield Bundle(parcels[start:end])
            start, size = end, 0
