"""Plays a battle on in a simulation, with the AI as it is and every player only passing."""

import dataclasses
from itertools import pairwise

from tiltyard_engine.live_numbers.simulation import Simulation
from tiltyard_engine.mechanics import zones
from tiltyard_engine.model.rows import Scope
from tiltyard_engine.model.rules import Formula
from tiltyard_engine.play import gambits
from tiltyard_engine.play.driver import apply_decision, run_to_decision
from tiltyard_engine.play.legality import passing_commands

# With gauges a slow actor may wait several rounds. The simulation gives up after this many turns an actor.
MAX_TURNS_PER_ACTOR = 4


class PassivePlay:
    """It goes on until each actor with an intent has had a turn, and `ending_seat` is at its next one."""

    def __init__(self, tx: Simulation, ending_seat: str | None, with_intents: set[str]) -> None:
        # How many frames there were when the ending seat next had to decide in a turn of its own.
        self.frames_until_next_turn: int | None = None
        self._tx = tx
        self._ending_seat = ending_seat
        self._with_intents = with_intents
        self._first_activation = tx.flow.activation
        # For each turn so far, its actor and the position of its first frame.
        self._turn_starts = [(str(tx.flow.active) if tx.flow.phase else "", 0)]
        self._frames_read = 0
        self._guessed_actors: set[str] = set()
        if draw := tx.mode.draw_per_turn:
            tx.mode = dataclasses.replace(tx.mode, draw_per_turn=self._without_drawing(draw))

    def run(self) -> None:
        tx = self._tx
        last_activation = self._first_activation + MAX_TURNS_PER_ACTOR * len(tx.actors)
        while actor := run_to_decision(tx, unattended_turns=len(tx.actors)):
            self._read_turn_starts()
            if actor == self._ending_seat and self._is_later_turn and not tx.flow.window:
                self.frames_until_next_turn, self._ending_seat = len(tx.frames), None
            if not (self._ending_seat or self._is_intent_unfinished()):
                return
            is_ai, passes = tx.rows[actor].actor.automatic, passing_commands(tx)
            if not (is_ai or passes) or tx.flow.activation > last_activation:
                break
            if self._is_decision_unknown(actor):
                tx.note_guess()
                self._guess_first_intent(actor)
            tx.spend_steps(1)
            apply_decision(
                tx, actor, gambits.decide(tx, actor) if is_ai else gambits.default_decision(tx, [], passes)
            )
        if tx.in_battle:
            tx.note_guess()

    def first_turns(self) -> dict[str, range]:
        """For the actors with intents, in their order: the positions of the frames of their first turns."""
        self._read_turn_starts()
        turns: dict[str, range] = {}
        for (actor, start), (_, stop) in pairwise([*self._turn_starts, ("", len(self._tx.frames))]):
            if actor in self._with_intents:
                turns.setdefault(actor, range(start, stop))
        return turns

    def later_turns(self) -> list[str]:
        """The actors of the turns that have begun in the simulation."""
        self._read_turn_starts()
        return [actor for actor, _ in self._turn_starts[1:]]

    @property
    def _is_later_turn(self) -> bool:
        return self._tx.flow.activation > self._first_activation

    def _read_turn_starts(self) -> None:
        frames = self._tx.frames
        for position in range(self._frames_read, len(frames)):
            if frames[position].type == "turn.started":
                self._turn_starts.append((frames[position].facts["actorId"], position))
        self._frames_read = len(frames)

    def _has_had_turn(self, actor: str) -> bool:
        """The turn that is under way does not count."""
        self._tx.charge(len(self._turn_starts))
        return any(earlier == actor for earlier, _ in self._turn_starts[:-1])

    def _is_intent_unfinished(self) -> bool:
        rows = self._tx.rows
        standing = [actor for actor in self._with_intents if actor in rows and rows[actor].actor.alive]
        self._tx.charge(len(self._with_intents))
        return not all(map(self._has_had_turn, standing))

    def _is_decision_unknown(self, actor: str) -> bool:
        """The player who decides now, and the ending seat, are taken to pass. Any other player may not."""
        tx = self._tx
        if tx.flow.committing:
            return not tx.rows[actor].actor.automatic or actor not in self._with_intents
        if not tx.rows[actor].actor.automatic:
            return actor != self._ending_seat and (self._is_later_turn or actor != tx.flow.active)
        if tx.flow.window or not tx.definition(actor).actor.publishes_intent or not self._is_later_turn:
            return False
        # An intent that has yet to be published is not known.
        return actor not in self._with_intents or self._has_had_turn(actor)

    def _guess_first_intent(self, actor: str) -> None:
        """An actor that has just arrived has no intent yet, and without one it would do nothing."""
        is_new = actor not in self._with_intents and actor not in self._guessed_actors
        if is_new and self._tx.definition(actor).actor.publishes_intent:
            self._guessed_actors.add(actor)
            gambits.publish_intents(self._tx)

    def _without_drawing(self, draw: Formula) -> Formula:
        """What the ending seat draws for its next turn is left out. Another's draw could change things."""

        def count(tx: Simulation, scope: Scope) -> int:
            actor, deck = scope["source"], tx.mode.zones[tx.mode.spec.cards.deck]
            has_cards = any(
                zones.contents(tx, actor, zone) for zone in (deck.zone_id, deck.refill_from) if zone
            )
            if not has_cards:
                # Nothing hidden is drawn, and a rule may answer the failure.
                return int(draw(tx, scope))
            if actor != self._ending_seat and draw(tx, scope) > 0:
                tx.note_guess()
            return 0

        return count
