"""What is recorded of each game for the statistics."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

from tiltyard_bots.evaluation import result_for
from tiltyard_bots.match import Command, Match
from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.mechanics.zones import contents
from tiltyard_engine.model.references import Key
from tiltyard_engine.model.rows import Entity
from tiltyard_engine.model.rules import RELICS
from tiltyard_engine.model.state import FLOW, RUN, zone_key


@dataclass(frozen=True)
class ScheduledGame:
    number: int
    seed: str
    # The bot in each seat.
    bots: dict[str, str]


@dataclass
class BattleRecord:
    """One seat in one battle. The counters are by card or relic id."""

    seat: str
    encounter: str
    # 1 for a win, 0.5 for a draw; None if the battle never ended.
    points: float | None = None
    drawn: Counter[str] = field(default_factory=Counter)
    played: Counter[str] = field(default_factory=Counter)
    relics: set[str] = field(default_factory=set)


@dataclass
class GameRecord:
    game: ScheduledGame
    ending: Literal["finished", "error", "stuck"] = "finished"
    # The outcome's reason, or what went wrong.
    reason: str = ""
    rewards: dict[str, int] = field(default_factory=dict)
    # The first seat that had a turn.
    first_player: str | None = None
    turns: int = 0
    has_reached_turn_cap: bool = False
    battles: list[BattleRecord] = field(default_factory=list)
    # By all actors, including those of the built-in AI.
    cards_played: Counter[str] = field(default_factory=Counter)
    actions: Counter[str] = field(default_factory=Counter)
    nodes: list[str] = field(default_factory=list)
    # By bot. A forced move does not count as a decision.
    decisions: Counter[str] = field(default_factory=Counter)
    cpu_seconds: dict[str, float] = field(default_factory=dict)
    # Kept only for a game that needs a replay. After an error, the last command is the one that failed.
    commands: list[Command] | None = None


class Recorder:
    """Fills in a record. It must observe the match after every command."""

    def __init__(self, record: GameRecord) -> None:
        self._record = record
        self._battle_count = self._turns_before = 0
        self._open_battles: dict[str, BattleRecord] = {}
        self._hands: dict[str, tuple[Key, ...]] = {}

    def observe_command(self, match: Match, command: Command) -> None:
        """A card that a pack's own action names counts as played."""
        if f"action:{command.type}" in match.rules.actions:
            named = [
                one
                for value in command.payload.values()
                for one in (value if isinstance(value, list) else [value])
            ]
            for row in match.state.values():
                if type(row) is Entity and row.handle in named and row.definition.startswith("card:"):
                    self._count_play(command.seat, match.rules.definitions[row.definition].id)

    def observe(self, match: Match) -> None:
        state, record = match.state, self._record
        record.nodes = list(state[RUN].path)
        if FLOW not in state:
            return
        flow, tx = state[FLOW], Transaction(match.rules, state)
        if state[RUN].encounters != self._battle_count:
            self._battle_count, self._turns_before = state[RUN].encounters, record.turns
            self._open_battles = {seat: BattleRecord(seat, flow.encounter) for seat in record.game.bots}
            self._hands = dict.fromkeys(self._open_battles, ())
            record.battles += self._open_battles.values()
            for seat, battle in self._open_battles.items():
                battle.relics = {tx.definition(relic).id for relic in tx.members(zone_key(seat, RELICS))}
        record.turns = self._turns_before + flow.activation
        if record.first_player is None and flow.active in self._open_battles:
            record.first_player = flow.active
        for frame in match.raw_frames:
            if frame.type == "card.played":
                self._count_play(frame.facts["actorId"], frame.facts["definitionId"])
        for seat, battle in self._open_battles.items():
            hand = contents(tx, seat, tx.mode.spec.cards.hand)
            battle.drawn.update([tx.definition(card).id for card in hand if card not in self._hands[seat]])
            self._hands[seat] = hand
        if flow.outcome:
            record.has_reached_turn_cap |= flow.outcome.reason == "turn_cap"
            for seat, battle in self._open_battles.items():
                battle.points = (1 + result_for(state[seat].actor.side, flow.outcome)) / 2
            self._open_battles = {}

    def _count_play(self, actor: str, card: str) -> None:
        self._record.cards_played[card] += 1
        if actor in self._open_battles:
            self._open_battles[actor].played[card] += 1
