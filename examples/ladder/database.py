"""The ladder's players, their ratings, and its place in the feed of events, in one SQLite file."""

import secrets
import sqlite3
import unicodedata
import uuid
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from openskill.models import PlackettLuce

from tiltyard_protocol.events import Event, EventPage

QUEUE = "ladder"
# OpenSkill's defaults times 60, which is the scale that the server's `--match-range` assumes.
MODEL = PlackettLuce(mu=1500, sigma=500, beta=250, tau=5)
RANK_BY_RESULT = {"won": 0, "draw": 1, "lost": 2}

SCHEMA = """
CREATE TABLE IF NOT EXISTS players (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    folded_name TEXT NOT NULL UNIQUE,
    secret_hash BLOB NOT NULL UNIQUE,
    mu REAL NOT NULL,
    sigma REAL NOT NULL,
    games INTEGER NOT NULL DEFAULT 0,
    wins INTEGER NOT NULL DEFAULT 0,
    ticket INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE IF NOT EXISTS rated_events (id TEXT PRIMARY KEY);
CREATE TABLE IF NOT EXISTS feed (id INTEGER PRIMARY KEY CHECK (id = 1), cursor TEXT NOT NULL);
"""
SELECT_PLAYERS = "SELECT id, name, mu, sigma, games, wins, ticket FROM players"


class NameTaken(Exception):
    pass


class Player(NamedTuple):
    id: str
    name: str
    # The estimate of the player's skill, and its uncertainty.
    mu: float
    sigma: float
    games: int
    wins: int
    # It numbers the player's requests for a match, and moves on only when that match is over.
    ticket: int


class Database:
    def __init__(self, file: Path) -> None:
        self._db = sqlite3.connect(file)
        self._db.executescript(SCHEMA)

    def close(self) -> None:
        self._db.close()

    def add_player(self, name: str) -> str:
        """Return the player's secret. Only its hash is stored."""
        secret, folded = secrets.token_urlsafe(), unicodedata.normalize("NFKC", name).casefold()
        try:
            with self._db:
                self._db.execute(
                    "INSERT INTO players (id, name, folded_name, secret_hash, mu, sigma) "
                    "VALUES (?, ?, ?, ?, ?, ?)",
                    (str(uuid.uuid4()), name, folded, _hash(secret), MODEL.mu, MODEL.sigma),
                )
        except sqlite3.IntegrityError:
            raise NameTaken from None
        return secret

    def player_with_secret(self, secret: str) -> Player | None:
        row = self._db.execute(f"{SELECT_PLAYERS} WHERE secret_hash = ?", (_hash(secret),)).fetchone()
        return Player(*row) if row else None

    def standings(self, limit: int = 100) -> list[Player]:
        rows = self._db.execute(f"{SELECT_PLAYERS} WHERE games > 0 ORDER BY mu DESC, name LIMIT ?", (limit,))
        return [Player(*row) for row in rows]

    def use_up_ticket(self, player: Player) -> None:
        """Two requests of one player may both call it, and the ticket still moves on by one."""
        with self._db:
            self._db.execute(
                "UPDATE players SET ticket = ticket + 1 WHERE id = ? AND ticket = ?",
                (player.id, player.ticket),
            )

    def cursor(self) -> str | None:
        row = self._db.execute("SELECT cursor FROM feed").fetchone()
        return row[0] if row else None

    def apply(self, page: EventPage) -> None:
        """The cursor, the events' ids and the ratings are one transaction, so each result counts once."""
        with self._db:
            self._db.execute("INSERT OR REPLACE INTO feed VALUES (1, ?)", (page.next,))
            for event in filter(is_rated, page.events):
                if self._db.execute(
                    "INSERT OR IGNORE INTO rated_events VALUES (?)", (event.event_id,)
                ).rowcount:
                    self._rate(event)

    def _rate(self, event: Event) -> None:
        seats = list(event.seats.values())
        rows = [self._db.execute(f"{SELECT_PLAYERS} WHERE id = ?", (s.player_id,)).fetchone() for s in seats]
        # An erased player has no id any more, so there is nobody to rate the other against.
        if not all(rows):
            return
        teams = [[MODEL.rating(player.mu, player.sigma)] for player in map(Player._make, rows)]
        rated = MODEL.rate(teams, ranks=[RANK_BY_RESULT[seat.result or ""] for seat in seats])
        for seat, [rating] in zip(seats, rated, strict=True):
            self._db.execute(
                "UPDATE players SET mu = ?, sigma = ?, games = games + 1, wins = wins + ? WHERE id = ?",
                (rating.mu, rating.sigma, seat.result == "won", seat.player_id),
            )


def is_rated(event: Event) -> bool:
    """In a branch, an import or a sandbox game, somebody may have known the cards."""
    return (
        event.type == "run.ended"
        and event.queue == QUEUE
        and not (event.origin or event.sandbox)
        and all(seat.result in RANK_BY_RESULT for seat in event.seats.values())
    )


def _hash(secret: str) -> bytes:
    return sha256(secret.encode()).digest()
