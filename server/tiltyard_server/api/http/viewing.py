"""Finds the position of a run that a request's holder may see."""

from collections.abc import Callable
from typing import TypeVar

from tiltyard_server.api.http.request import ApiRequest
from tiltyard_server.delivery.delay import delay_seconds, last_committed_by
from tiltyard_server.journal.entries import Entry
from tiltyard_server.journal.position import RunPosition
from tiltyard_server.refusals import no_such_combat

T = TypeVar("T")


async def read_visible(request: ApiRequest, read: Callable[[RunPosition, str], T]) -> T:
    """Call `read` with the holder and its position: the newest, a delayed one, or an earlier combat's last.

    The result must hold no part of the position's views, which the next commit changes.
    """
    holder, encounter = request.holder, request.encounter

    def read_if_newest(position: RunPosition) -> tuple[T] | tuple[Entry, float]:
        delay = delay_seconds(position.mode, position.entry, holder)
        if not delay and encounter in (None, position.entry.encounter):
            return (request.caller.request_budget.call(read, position, holder),)
        return position.entry, delay

    found = await request.actor.read(read_if_newest)
    if len(found) == 1:
        return found[0]
    # An older position comes from the journal, so the actor does not wait for it.
    (newest, delay), journal = found, request.journal
    now = request.node.environment.now()
    last = await last_committed_by(journal, newest, now - delay) if delay else newest.sequence
    position = await journal.position(await journal.end_of_encounter(encounter, last) if encounter else last)
    if encounter not in (None, position.entry.encounter):
        raise no_such_combat()
    return read(position, holder)
