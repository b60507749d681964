"""As much of a run's past as one token's holder may see."""

from dataclasses import dataclass
from typing import Self

from tiltyard_engine.model.state import SPECTATOR
from tiltyard_protocol.refusal import Refusal
from tiltyard_server.delivery.delay import last_visible
from tiltyard_server.journal.journal import Journal
from tiltyard_server.journal.position import Scene
from tiltyard_server.node import Node


@dataclass(frozen=True, slots=True)
class Past:
    journal: Journal
    holder: str
    # The last sequence of the run that the holder may see.
    horizon: int
    # The combat that was asked for, if one was, and the last sequence before the next.
    encounter: int | None
    last: int

    @classmethod
    async def open(cls, node: Node, run_id: str, holder: str, encounter: int | None = None) -> Self:
        journal = node.journal(run_id)
        await journal.jobs.give_way(run_id)
        last = horizon = await last_visible(journal, holder, node.ambient.now())
        if encounter and (await journal.entry(last)).encounter != encounter:
            last = await journal.last_of(encounter, horizon)
            if (await journal.entry(last)).encounter != encounter:
                raise Refusal("not_found", "there is no such combat")
        return cls(journal, holder, horizon, encounter, last)

    async def first(self) -> int:
        """The sequence at which the combat started, or 1 for a whole run."""
        if not self.encounter:
            return 1
        before = await self.journal.last_of(self.encounter - 1, self.last)
        return before + ((await self.journal.entry(before)).encounter < self.encounter)

    def reach(self, sequence: int | None) -> int:
        """A sequence that was asked for; by default the last."""
        if sequence is not None and not 1 <= sequence <= self.last:
            raise Refusal("not_found", f"there is no sequence {sequence}; the last is {self.last}")
        return sequence or self.last

    async def scene(self, sequence: int | None = None) -> Scene:
        return await self.journal.scene(self.reach(sequence), urgent=False)

    async def why_secret(self) -> str | None:
        """Why the holder may not learn the seed and all that is hidden, if that is so."""
        latest = await self.journal.scene(self.horizon, urgent=False)
        if latest.standing.run_outcome:
            return None
        if not (latest.mode.solo or latest.mode.sandbox):
            return "it would reveal hands and future draws, and this is not a solo or sandbox mode"
        return "a spectator may not see the players' cards" if self.holder == SPECTATOR else None

    async def require_disclosed(self, doing: str) -> None:
        if reason := await self.why_secret():
            raise Refusal("forbidden", f"this run cannot be {doing} until it is over: {reason}")
