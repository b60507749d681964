"""Turns a point of a run, live or stored, into what one token's holder is sent."""

from hashlib import sha256
from typing import Any, NamedTuple

from tiltyard_content.schema.modes import Mode
from tiltyard_engine import Rules, RunStatus, Views, ViewUpdate, prompt
from tiltyard_engine.model.state import ENGINE_VERSION, OWNER, RUN, SPECTATOR, State
from tiltyard_protocol.commands import START_ENCOUNTER
from tiltyard_protocol.messages import Resolution, Snapshot
from tiltyard_protocol.patch import Json
from tiltyard_protocol.prompts import Prompt
from tiltyard_protocol.refusal import Refusal
from tiltyard_server.auth.keys import RunKeys
from tiltyard_server.journal.entries import Entry
from tiltyard_server.refusals import fault_logger


def combat_id(run_id: str, encounter: int) -> str | None:
    return f"{run_id}.{encounter}" if encounter else None


def parse_combat_id(text: str) -> tuple[str, int]:
    """Return the run's id and the encounter's number."""
    run_id, _, number = text.rpartition(".")
    if not (run_id and number.isdecimal() and len(number) < 10 and int(number)):
        raise Refusal("not_found", "there is no such combat")
    return run_id, int(number)


class Scene(NamedTuple):
    """A run after one entry. It shares `views` with the next scene, so it is good only until that is made."""

    keys: RunKeys
    rules: Rules
    state: State
    standing: RunStatus
    views: Views
    entry: Entry
    # As the host read them, in a live scene of a mode with a clock.
    clocks: dict[str, Json] | None = None

    @property
    def mode(self) -> Mode:
        return self.rules.modes[self.state[RUN].mode].spec

    @property
    def seats(self) -> list[str]:
        return [viewer for viewer in self.entry.hashes if viewer != SPECTATOR]

    @property
    def combat_id(self) -> str | None:
        return combat_id(self.keys.run_id, self.entry.encounter)

    @property
    def seed_commitment(self) -> str:
        """The salt keeps a short seed from being guessed, and this from being the engine's random key."""
        return sha256(f"{self.keys.seed_salt()}:{self.state[RUN].seed}".encode()).hexdigest()

    def published_seed(self) -> dict[str, Any]:
        """The fields that open the commitment, once the run is over."""
        is_over = self.standing.run_outcome is not None
        return {"seed": self.state[RUN].seed, "seed_salt": self.keys.seed_salt()} if is_over else {}

    def viewer(self, holder: str) -> str:
        """The seat whose view a holder gets, or `SPECTATOR`."""
        if holder in self.entry.hashes:
            return holder
        if holder == OWNER and self.mode.solo and (seats := self.seats):
            return seats[0]
        return SPECTATOR

    def invites(self) -> dict[str, str]:
        """What the owner hands out."""
        return {seat: self.keys.invite(seat) for seat in self.seats if seat != self.viewer(OWNER)}

    def prompt(self, viewer: str) -> Prompt | None:
        # What an earlier engine allowed is not for this one to say.
        if viewer == SPECTATOR or self.entry.engine != ENGINE_VERSION:
            return None
        asked = prompt(self.rules, self.state, viewer, fault_logger(self.keys.run_id, self.entry.revision))
        return asked | {"clock": self.clocks[viewer]} if asked and self.clocks else asked

    def snapshot(self, holder: str) -> Snapshot:
        viewer = self.viewer(holder)
        return Snapshot(
            self.entry.sequence,
            self.entry.step,
            self.views.view(viewer),
            self.views.hash(viewer),
            run_id=self.keys.run_id,
            seat_id=None if viewer == SPECTATOR else viewer,
            combat_id=self.combat_id,
            prompt=self.prompt(viewer),
            outcome=self.standing.outcome,
            run_outcome=self.standing.run_outcome,
            clocks=self.clocks,
            revision=self.entry.revision,
            seed_commitment=self.seed_commitment,
            origin=self.entry.origin or None,
            **self.published_seed(),
        )


class Change(NamedTuple):
    """The way from the `previous` entry to a scene."""

    previous: Entry
    telling: ViewUpdate
    scene: Scene

    def hashes(self, holder: str) -> tuple[str, str]:
        """Of the holder's view, before and after."""
        before, viewer = self.previous.hashes, self.scene.viewer(holder)
        return before.get(viewer) or before[SPECTATOR], self.scene.entry.hashes[viewer]

    def resolution(self, holder: str, *, details: bool = False, prompted: bool = True) -> Resolution:
        previous, telling, scene = self
        entry, viewer = scene.entry, scene.viewer(holder)
        return Resolution(
            entry.command_id,
            entry.sequence,
            entry.step,
            telling.frames(viewer, details),
            *self.hashes(holder),
            invites=scene.invites() if holder == OWNER and entry.type == START_ENCOUNTER else None,
            combat_id=scene.combat_id,
            prompt=scene.prompt(viewer) if prompted else None,
            outcome=scene.standing.outcome,
            run_outcome=scene.standing.run_outcome,
            clocks=scene.clocks,
            revision=entry.revision if entry.revision != previous.revision else None,
            **scene.published_seed(),
        )
