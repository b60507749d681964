"""What is recorded of each game for the statistics."""

from collections import ChainMap, Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, get_args

from tiltyard_bots.evaluation import result_for
from tiltyard_bots.match import Command
from tiltyard_engine import Rules, seat_results
from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.mechanics.zones import contents
from tiltyard_engine.model.frames import Frame
from tiltyard_engine.model.references import Key
from tiltyard_engine.model.rows import Entity, Flow, Outcome
from tiltyard_engine.model.rules import ABILITIES, RELICS
from tiltyard_engine.model.state import FLOW, RUN, State, commander_of, zone_key
from tiltyard_protocol.results import ServerReason

_POINTS = {"won": 1.0, "draw": 0.5, "lost": 0.0, "void": None}


@dataclass(frozen=True)
class ScheduledGame:
    number: int
    seed: str
    # The bot in each seat.
    bots: dict[str, str]
    # By seat: a preset that it brings in place of the arena's loadout.
    presets: dict[str, str] = field(default_factory=dict)


@dataclass
class BattleRecord:
    """One seat in one battle, with its units. The counters and sets are of ids of definitions."""

    seat: str
    encounter: str
    # It counts from 1 through the game.
    number: int
    # 1 for a win, 0.5 for a draw; None if the battle never ended, or is void.
    points: float | None = None
    drawn: Counter[str] = field(default_factory=Counter)
    played: Counter[str] = field(default_factory=Counter)
    relics: set[str] = field(default_factory=set)
    abilities: set[str] = field(default_factory=set)
    abilities_used: Counter[str] = field(default_factory=Counter)


@dataclass
class GameRecord:
    game: ScheduledGame
    ending: Literal["finished", "error", "stuck"] = "finished"
    # The outcome's reason, or what went wrong.
    reason: str = ""
    rewards: dict[str, int] = field(default_factory=dict)
    # By seat, for those that brought a preset as it is.
    presets: dict[str, str] = field(default_factory=dict)
    # The first seat that had a turn. With simultaneous turns there is none.
    first_player: str | None = None
    turns: int = 0
    has_reached_turn_cap: bool = False
    battles: list[BattleRecord] = field(default_factory=list)
    # By all actors, including those of the built-in AI.
    cards_played: Counter[str] = field(default_factory=Counter)
    abilities_used: Counter[str] = field(default_factory=Counter)
    actions: Counter[str] = field(default_factory=Counter)
    nodes: list[str] = field(default_factory=list)
    # By bot. A forced move does not count as a decision.
    decisions: Counter[str] = field(default_factory=Counter)
    cpu_seconds: dict[str, float] = field(default_factory=dict)
    # Kept only for a game that needs a replay. After an error, the last command is the one that failed.
    commands: list[Command] | None = None

    def count_play(self, kind: str, id: str, battle: BattleRecord | None) -> None:
        """`battle` is that of the seat that made the play, if a seat did."""
        if kind == "card":
            self.cards_played[id] += 1
            if battle:
                battle.played[id] += 1
        elif kind == "ability":
            self.abilities_used[id] += 1
            if battle:
                battle.abilities.add(id)
                battle.abilities_used[id] += 1


PlayKind = Literal["card", "ability", "action"]


class Play(NamedTuple):
    """One use of a card, an ability or a pack's own action."""

    kind: PlayKind
    id: str
    actor: str
    # The actor itself, unless it is a unit.
    commander: str
    # Both count from 1 through the whole game.
    battle: int
    turn: int
    # For a card: the pack's own action that named it, if one did.
    action: str | None


class Recorder:
    """Fills in a record. It must observe the game after every command."""

    def __init__(self, record: GameRecord, on_play: Callable[[Play], None] = lambda play: None) -> None:
        self._record = record
        self._on_play = on_play
        self._battle_count = self._turns_before = 0
        self._open_battles: dict[str, BattleRecord] = {}
        self._hands: dict[str, list[Key]] = {}
        # As of the frame that is being read, since a unit may change over or leave within one command.
        self._commanders: dict[str, str] = {}

    def observe_command(self, rules: Rules, state: State, command: Command) -> None:
        """Call it before the command is applied. A card that a pack's own action names counts as played."""
        if f"action:{command.type}" in rules.actions:
            named = [
                one
                for value in command.payload.values()
                for one in (value if isinstance(value, list) else [value])
            ]
            for row in state.values():
                if type(row) is Entity and row.handle in named and row.definition.startswith("card:"):
                    id = rules.definitions[row.definition].id
                    self._count_play("card", id, command.seat, command.seat, command.type)

    def observe(self, rules: Rules, state: State, frames: list[Frame]) -> None:
        record = self._record
        record.nodes = list(state[RUN].path)
        if FLOW not in state:
            return
        flow, tx = state[FLOW], Transaction(rules, state)
        if state[RUN].encounters != self._battle_count:
            self._battle_count, self._turns_before = state[RUN].encounters, record.turns
            self._open_battles = {
                seat: BattleRecord(seat, flow.encounter, self._battle_count) for seat in record.game.bots
            }
            self._hands = {seat: [] for seat in self._open_battles}
            record.battles += self._open_battles.values()
            for seat, battle in self._open_battles.items():
                battle.relics = _held_ids(tx, seat, RELICS)
        active = commander_of(state, flow.active)
        if record.first_player is None and active in self._open_battles and not tx.mode.is_simultaneous:
            record.first_player = active
        for frame in frames:
            self._observe_frame(state, frame)
        record.turns = self._turns_before + flow.activation
        for seat, battle in self._open_battles.items():
            hands = [contents(tx, actor, tx.mode.spec.cards.hand) for actor in _actors_of(state, seat)]
            held = list(dict.fromkeys([card for hand in hands for card in hand]))
            battle.drawn.update([tx.definition(card).id for card in held if card not in self._hands[seat]])
            battle.abilities |= _held_ids(tx, seat, ABILITIES)
            self._hands[seat] = held
            self._commanders |= dict.fromkeys(state[seat].actor.units, seat)
        if flow.outcome:
            record.has_reached_turn_cap |= flow.outcome.reason == "turn_cap"
            for seat, battle in self._open_battles.items():
                battle.points = _points(rules, state, seat, flow.outcome)
            self._open_battles = {}

    def _observe_frame(self, state: State, frame: Frame) -> None:
        if isinstance(flow := frame.rows.get(FLOW), Flow):
            self._record.turns = self._turns_before + flow.activation
        if frame.type == "actor.commander_changed":
            self._commanders[frame.facts["actorId"]] = frame.facts["commanderId"]
        elif frame.type in ("card.played", "action.taken"):
            # The name of a face-down card, and the id of a hidden ability, are secrets of the frame.
            facts = dict(ChainMap(frame.facts, *frame.secrets.values()))
            actor, id = facts["actorId"], facts["definitionId"]
            commander = self._commanders.get(actor) or commander_of(state, actor)
            if frame.type == "card.played":
                self._count_play("card", id, actor, commander)
            else:
                self._count_play("ability" if "entityId" in facts else "action", id, actor, commander)

    def _count_play(
        self, kind: PlayKind, id: str, actor: str, commander: str, action: str | None = None
    ) -> None:
        self._record.count_play(kind, id, self._open_battles.get(commander))
        self._on_play(Play(kind, id, actor, commander, self._battle_count, self._record.turns, action))


def _points(rules: Rules, state: State, seat: str, outcome: Outcome) -> float | None:
    """A battle that the server has ended is no draw: it has the result of its run."""
    if outcome.reason in get_args(ServerReason) and state[RUN].outcome:
        return _POINTS[seat_results(rules, state)[seat]["result"]]
    return (1 + result_for(state[seat].actor.side, outcome)) / 2


def _actors_of(state: State, seat: str) -> tuple[str, ...]:
    return seat, *state[seat].actor.units


def _held_ids(tx: Transaction, seat: str, zone: str) -> set[str]:
    held = [tx.members(zone_key(actor, zone)) for actor in _actors_of(tx.rows, seat)]
    return {tx.definition(entity).id for entities in held for entity in entities}
