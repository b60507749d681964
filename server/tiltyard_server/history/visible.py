"""As much of a run's past as one token's holder may see."""

from dataclasses import dataclass
from typing import Self

from tiltyard_content.schema.modes import Mode
from tiltyard_engine.model.frames import Frame
from tiltyard_engine.model.state import SPECTATOR, SYSTEM
from tiltyard_protocol.commands import COMMIT
from tiltyard_protocol.refusal import Refusal
from tiltyard_server.delivery.delay import last_visible_sequence
from tiltyard_server.journal.entries import Entry
from tiltyard_server.journal.journal import Journal
from tiltyard_server.journal.position import RunPosition
from tiltyard_server.refusals import no_such_combat


def visible_type(entry: Entry, frames: list[Frame], viewer: str) -> str:
    """The type of a commit would tell a card from a pass, and name a pack's own action."""
    is_secret = entry.seat not in (viewer, SYSTEM) and frames and frames[0].type == "action.committed"
    return COMMIT if is_secret else entry.type


@dataclass(frozen=True, slots=True)
class VisibleHistory:
    journal: Journal
    holder: str
    # The last sequence of the whole run that the holder may see.
    last_of_run: int
    # The number of the combat that was asked for, if one was.
    encounter: int | None
    # The last visible sequence of that combat, or else of the run.
    last: int
    # Whether the request has the creator key or the admin key.
    has_key: bool = False

    @classmethod
    async def open(
        cls, journal: Journal, holder: str, now: float, encounter: int | None = None, *, has_key: bool = False
    ) -> Self:
        await journal.jobs.yield_to_games(journal.run_id)
        last = last_of_run = await last_visible_sequence(journal, holder, now)
        if encounter and (await journal.entry(last)).encounter != encounter:
            last = await journal.end_of_encounter(encounter, last_of_run)
            if (await journal.entry(last)).encounter != encounter:
                raise no_such_combat()
        return cls(journal, holder, last_of_run, encounter, last, has_key)

    async def first(self) -> int:
        """The sequence at which the combat started, or 1 for a whole run."""
        if not self.encounter:
            return 1
        before = await self.journal.end_of_encounter(self.encounter - 1, self.last)
        return before + ((await self.journal.entry(before)).encounter < self.encounter)

    def require_sequence(self, sequence: int | None) -> int:
        """Return a sequence that was asked for, if it is visible. None stands for the last."""
        if sequence is not None and not 1 <= sequence <= self.last:
            raise Refusal("not_found", f"there is no sequence {sequence}; the last is {self.last}")
        return sequence or self.last

    async def position(self, sequence: int | None = None) -> RunPosition:
        return await self.journal.position(self.require_sequence(sequence), urgent=False)

    async def may_see_seed(self) -> bool:
        return not self._reason_for_secrecy(await self._newest())

    async def require_may_see_secrets(self, action: str) -> None:
        """`action` is a past participle for the message, such as "saved"."""
        newest = await self._newest()
        if reason := self._reason_for_secrecy(newest):
            raise Refusal("forbidden", f"this run cannot be {action} until it is over: {reason}")
        mode = newest.mode
        if mode.loadout and not (mode.open_after_end or self.has_key or self._plays_openly(mode)):
            cause = "that would reveal the players' decks"
            raise Refusal(
                "forbidden", f"this run can be {action} only with the creator key or the admin key: {cause}"
            )

    async def _newest(self) -> RunPosition:
        return await self.journal.position(self.last_of_run, urgent=False)

    def _plays_openly(self, mode: Mode) -> bool:
        return (mode.solo or mode.sandbox) and self.holder != SPECTATOR

    def _reason_for_secrecy(self, newest: RunPosition) -> str | None:
        """Why the holder may not learn the seed and the hidden state yet, or None if it may."""
        if newest.status.run_outcome or self._plays_openly(newest.mode):
            return None
        if newest.mode.solo or newest.mode.sandbox:
            return "a spectator may not see the players' cards"
        return "it would reveal hands and future draws, and this is not a solo or sandbox mode"
