"""A finished game as a line of `tiltyard export`, and the way from there to the statistics.

Every line has every field, and no object is keyed by an id, so that a database can give each a column.
"""

from collections import Counter
from datetime import datetime
from typing import Any

from msgspec import Struct

from tiltyard_bots.balance.records import BattleRecord, GameRecord, PlayKind, ScheduledGame
from tiltyard_protocol.results import Left, Result

# It stands where a simulation names the bot in a seat.
PLAYERS = "players"
_REWARDS = {"won": 1, "lost": -1, "draw": 0, "void": 0}


class ExportedSeat(Struct, rename="camel"):
    seat_id: str
    player_id: str | None
    side_id: str | None
    result: Result
    left: Left | None
    ai_commands: int
    preset_id: str | None
    loadout: Any
    report: Any
    # Whether the server's bot took the seat.
    bot: bool = False


class ExportedBattle(Struct, rename="camel"):
    """One seat in one battle. The lists are of ids of definitions."""

    battle: int
    encounter_id: str
    seat_id: str
    points: float | None
    # One item for each copy.
    drawn: list[str]
    relics: list[str]
    abilities: list[str]


class ExportedPlay(Struct, rename="camel"):
    sequence: int
    played_at: str
    battle: int
    turn: int
    # None for an actor of the built-in AI.
    seat_id: str | None
    actor_id: str
    kind: PlayKind
    definition_id: str
    # For a card: the pack's own action that named it, if one did.
    action_id: str | None = None


class ExportedGame(Struct, rename="camel"):
    run_id: str
    pack_id: str
    revision: str
    mode_id: str
    encounter_id: str | None
    # Times are texts, since a database writes them back in other forms of ISO 8601 than msgspec reads.
    created_at: str
    ended_at: str
    reason: str
    queue: str | None
    rematch_of: str | None
    origin: str | None
    sandbox: bool
    metadata: Any
    commands: int
    turns: int
    first_seat_id: str | None
    nodes: list[str]
    seats: list[ExportedSeat]
    battles: list[ExportedBattle]
    plays: list[ExportedPlay]

    @property
    def created_timestamp(self) -> float:
        return datetime.fromisoformat(self.created_at).timestamp()

    def __post_init__(self) -> None:
        datetime.fromisoformat(self.created_at)


def export_battle(battle: BattleRecord) -> ExportedBattle:
    ids = sorted(battle.drawn.elements()), sorted(battle.relics), sorted(battle.abilities)
    return ExportedBattle(battle.number, battle.encounter, battle.seat, battle.points, *ids)


def record_of(game: ExportedGame) -> GameRecord:
    battles = {
        (one.battle, one.seat_id): BattleRecord(
            one.seat_id,
            one.encounter_id,
            one.battle,
            one.points,
            drawn=Counter(one.drawn),
            relics=set(one.relics),
            abilities=set(one.abilities),
        )
        for one in game.battles
    }
    record = GameRecord(
        # The run's id stands for its seed, since no two real games share one.
        ScheduledGame(0, game.run_id, {seat.seat_id: PLAYERS for seat in game.seats}),
        reason=game.reason,
        rewards={seat.seat_id: _REWARDS[seat.result] for seat in game.seats},
        presets={seat.seat_id: seat.preset_id for seat in game.seats if seat.preset_id},
        first_player=game.first_seat_id,
        turns=game.turns,
        battles=list(battles.values()),
        nodes=game.nodes,
    )
    for play in game.plays:
        record.count_play(play.kind, play.definition_id, battles.get((play.battle, play.seat_id or "")))
    return record
