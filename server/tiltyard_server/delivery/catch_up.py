"""Sends a socket the resolutions that it missed. Each is encoded once for all who catch up together."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from weakref import WeakValueDictionary

from tiltyard_server.auth.revocation import require_unrevoked
from tiltyard_server.delivery.delay import last_visible_sequence
from tiltyard_server.delivery.encoding import EncodedBatch, EncodedMessage
from tiltyard_server.delivery.messages import build_resolution
from tiltyard_server.delivery.subscribers import Subscriber
from tiltyard_server.journal.journal import PAGE_SIZE, Journal

# A page stays cached while it is being sent, and this long afterwards for the sockets that are just behind.
CACHE_SECONDS = 2
BATCH_BYTES = 64 * 1024
# The game goes on while a socket catches up. This is how often the socket reads on to the newest sequence.
MAX_ROUNDS = 8


class _Page:
    """Up to `PAGE_SIZE` consecutive resolutions, encoded for one holder as they are asked for."""

    def __init__(self, journal: Journal, holder: str, details: bool) -> None:
        self._journal = journal
        self._holder = holder
        self._details = details
        self._messages: dict[int, EncodedMessage] = {}
        self.filling = asyncio.Lock()

    async def messages(self, sequences: range, *, urgent: bool) -> list[EncodedMessage]:
        """Some are left out only if the run was deleted."""
        if missing := [sequence for sequence in sequences if sequence not in self._messages]:
            async for change in self._journal.iter_changes(missing[0] - 1, missing[-1], urgent=urgent):
                # An old prompt is of no use, since the game has moved on.
                resolution = build_resolution(change, self._holder, details=self._details, with_prompt=False)
                self._messages[resolution.sequence] = EncodedMessage(resolution)
            # The timer's reference keeps this page in the weak cache.
            asyncio.get_running_loop().call_later(CACHE_SECONDS, lambda: self)
        return [self._messages[sequence] for sequence in sequences if sequence in self._messages]


# By journal, holder, `details` and page number.
_cached_pages: WeakValueDictionary[tuple[Journal, str, bool, int], _Page] = WeakValueDictionary()


async def catch_up(
    journal: Journal,
    subscriber: Subscriber,
    after: int,
    now: Callable[[], float],
    drain: Callable[[], Awaitable[bool]],
) -> int:
    """Send what is stored, at the client's pace and without holding up the actor. Return the last sequence.

    `drain` waits until the client has read most of what it was sent, and returns False once it has gone.
    """
    group = journal.run_id, subscriber.holder

    async def read_newest() -> int:
        await require_unrevoked(journal.store, journal.run_id, subscriber.holder, subscriber.generation)
        return await last_visible_sequence(journal, subscriber.holder, now())

    for _ in range(MAX_ROUNDS):
        await journal.jobs.yield_to_games(group)
        # The read is shared, or many sockets' reads would delay the commits in the store's queue.
        last = await journal.jobs.run_shared(("newest", *group, subscriber.generation), read_newest)
        for page, sequences in _pages(journal, subscriber, after, last):
            async with page.filling:
                messages = await page.messages(sequences, urgent=False)
            for batch in _batches(messages):
                await journal.jobs.yield_to_games(group)
                subscriber.send(batch)
                if not await drain():
                    return after
        was_short, after = last - after <= PAGE_SIZE, max(after, last)
        if was_short:
            break
    return after


async def send_missed(journal: Journal, subscriber: Subscriber, after: int | None, last: int) -> None:
    """Send the little that is left after `catch_up`. The game waits meanwhile, so this never yields."""
    for page, sequences in _pages(journal, subscriber, last if after is None else after, last):
        for batch in _batches(await page.messages(sequences, urgent=True)):
            subscriber.send(batch)


def _pages(journal: Journal, subscriber: Subscriber, after: int, last: int) -> Iterator[tuple[_Page, range]]:
    viewer = journal, subscriber.holder, subscriber.details
    while after < last:
        number = after // PAGE_SIZE
        end = min((number + 1) * PAGE_SIZE, last)
        yield _cached_pages.setdefault((*viewer, number), _Page(*viewer)), range(after + 1, end + 1)
        after = end


def _batches(messages: list[EncodedMessage]) -> Iterator[EncodedBatch]:
    start = size = 0
    for end, message in enumerate(messages, 1):
        size += sum(map(len, message.parts))
        if size >= BATCH_BYTES or end == len(messages):
            yield EncodedBatch(messages[start:end])
            start, size = end, 0
