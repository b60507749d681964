"""As much of a run's past as one token's holder may see."""

from dataclasses import dataclass
from typing import Self

from tiltyard_engine.state import SPECTATOR
from tiltyard_protocol.refusal import Refusal
from tiltyard_server.delay import last_visible
from tiltyard_server.journal import Journal
from tiltyard_server.node import Node
from tiltyard_server.scene import Scene


@dataclass(frozen=True, slots=True)
class Past:
    journal: Journal
    holder: str
    # The last sequence of the run that the holder may see, and the part of it that was asked for.
    horizon: int
    first: int
    last: int

    @classmethod
    async def open(cls, node: Node, run_id: str, holder: str, encounter: int | None = None) -> Self:
        """With `encounter`, from that combat's start until the next one's."""
        journal = node.journal(run_id)
        horizon = await last_visible(journal, holder, node.ambient.now())
        if encounter is None:
            return cls(journal, holder, horizon, 1, horizon)
        last = await journal.last_of(encounter, horizon)
        if (await journal.entry(last)).encounter != encounter:
            raise Refusal("not_found", "there is no such combat")
        before = await journal.last_of(encounter - 1, last)
        first = before + ((await journal.entry(before)).encounter < encounter)
        return cls(journal, holder, horizon, first, last)

    def reach(self, sequence: int | None) -> int:
        """A sequence that was asked for; by default the last."""
        if sequence is not None and not 1 <= sequence <= self.last:
            raise Refusal("not_found", f"there is no sequence {sequence}; the last is {self.last}")
        return sequence or self.last

    async def scene(self, sequence: int | None = None) -> Scene:
        return await self.journal.scene(self.reach(sequence))

    async def why_secret(self) -> str | None:
        """Why the holder may not learn the seed and all that is hidden, if that is so."""
        latest = await self.journal.scene(self.horizon)
        if latest.standing.run_outcome:
            return None
        if not (latest.mode.solo or latest.mode.sandbox):
            return "it would reveal hands and future draws, and this is not a solo or sandbox mode"
        return "a spectator may not see the players' cards" if self.holder == SPECTATOR else None

    async def require_disclosed(self, doing: str) -> None:
        if reason := await self.why_secret():
            raise Refusal("forbidden", f"this run cannot be {doing} until it is over: {reason}")
