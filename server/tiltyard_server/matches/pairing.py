"""Which of the players in a queue should play each other now."""

from typing import NamedTuple

from msgspec import Struct


class Ticket(Struct, frozen=True, array_like=True):
    """One waiting player. Times are in seconds since the epoch."""

    id: str
    since: float
    # Until when it counts as waiting, unless its request renews it.
    until: float
    rating: float = 0
    alias: str | None = None
    allows_rematch: bool = False


class RatingRange(NamedTuple):
    """How far from its own rating a player accepts opponents."""

    at_first: float
    per_second: float

    def of(self, ticket: Ticket, now: float) -> float:
        return self.at_first + self.per_second * max(now - ticket.since, 0)


def form_groups(tickets: list[Ticket], size: int, accepted: RatingRange, now: float) -> list[list[Ticket]]:
    """The nearest ratings come first, and among equals those who came first. `tickets` is by arrival."""
    arrival = {ticket.id: place for place, ticket in enumerate(tickets)}
    # A player with several tickets waits with only the oldest, and so never meets themself.
    oldest = {ticket.alias or ticket.id: ticket for ticket in reversed(tickets)}
    by_rating = sorted(oldest.values(), key=lambda ticket: (ticket.rating, arrival[ticket.id]))
    candidates = [by_rating[first : first + size] for first in range(len(by_rating) - size + 1)]
    candidates.sort(key=lambda group: (_spread(group), min(arrival[ticket.id] for ticket in group)))
    groups, taken = [], set[str]()
    for group in candidates:
        if all(ticket.id not in taken and _spread(group) <= accepted.of(ticket, now) for ticket in group):
            groups.append(sorted(group, key=lambda ticket: arrival[ticket.id]))
            taken.update(ticket.id for ticket in group)
    return groups


def _spread(group: list[Ticket]) -> float:
    return group[-1].rating - group[0].rating
