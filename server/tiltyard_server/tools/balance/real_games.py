"""`tiltyard balance`: the figures of a simulation, from the games that `tiltyard export` wrote."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import msgspec
from typer import Exit, echo

from tiltyard_bots import Arena
from tiltyard_bots.balance.exported import ExportedGame, record_of
from tiltyard_bots.balance.records import GameRecord
from tiltyard_bots.balance.summary import Summary, summarise
from tiltyard_bots.loading import load_arena
from tiltyard_content.loader import UnreadablePack
from tiltyard_server.tools.export_files import read_lines
from tiltyard_server.tools.terminal import count_of

ALL_REVISIONS = "all"
_decode_game = msgspec.json.Decoder(ExportedGame).decode


def summarise_files(
    name: str, files: list[Path], content: list[Path], revision: str | None, against: str | None
) -> Summary:
    try:
        games = _Games(load_arena(name, content))
        for file in files:
            for game in _read_games(file):
                games.add(game)
        summary = games.summarise(revision)
        summary.baseline = games.summarise(against) if against else None
        if summary.baseline and summary.baseline.revision == summary.revision:
            raise ValueError("--against names the games that are being reported; name another revision")
    except (ValueError, OSError, UnreadablePack) as error:
        echo(str(error), err=True)
        raise Exit(2) from None
    if left_out := games.describe_left_out():
        echo(f"Left out: {left_out}.", err=True)
    return summary


def _read_games(file: Path) -> Iterator[ExportedGame]:
    for number, line in enumerate(read_lines(file), 1):
        try:
            if line.strip():
                yield _decode_game(line)
        except msgspec.DecodeError as error:
            raise ValueError(f"{file}:{number}: not a line of `tiltyard export`: {error}") from None


class _Games:
    """The fair contests of one encounter or mode, by revision."""

    def __init__(self, arena: Arena) -> None:
        self._arena = arena
        # By revision and run, since two exports may overlap.
        self._records = defaultdict[str, dict[str, GameRecord]](dict)
        self._first_created: dict[str, float] = {}
        self._summarised: set[str] = set()
        self._unfair: dict[str, str] = {}
        self._other_names: set[str] = set()

    def add(self, game: ExportedGame) -> None:
        arena = self._arena
        if (game.pack_id, game.mode_id, game.encounter_id) != (
            arena.rules.pack.pack_id,
            arena.mode_id,
            arena.encounter_id,
        ):
            self._other_names.add(game.encounter_id or game.mode_id)
        elif reason := _why_unfair(game):
            self._unfair[game.run_id] = reason
        else:
            self._records[game.revision][game.run_id] = record_of(game)
            created = game.created_timestamp
            self._first_created[game.revision] = min(created, self._first_created.get(game.revision, created))

    def summarise(self, revision: str | None) -> Summary:
        ids = self._find_revisions(revision)
        self._summarised.update(ids)
        summary = summarise(self._arena, [record for id in ids for record in self._records[id].values()])
        summary.revision = ids[0] if len(ids) == 1 else ALL_REVISIONS
        return summary

    def describe_left_out(self) -> str:
        counts = Counter(self._unfair.values())
        for id in self._records.keys() - self._summarised:
            counts[f"of revision {id[:12]}"] = len(self._records[id])
        return "; ".join(f"{count_of(count, 'game')} {reason}" for reason, count in sorted(counts.items()))

    def _find_revisions(self, start: str | None) -> list[str]:
        """By default, the revision that was the last to be played for the first time."""
        ids = sorted(self._records, key=self._first_created.__getitem__)
        if not ids:
            others = f" It has games of {', '.join(sorted(self._other_names))}." if self._other_names else ""
            left_out = f" Left out: {self.describe_left_out()}." if self._unfair else ""
            raise ValueError(f"The export has no game of {self._arena.name} to count.{left_out}{others}")
        if start in (None, ALL_REVISIONS):
            return ids if start else ids[-1:]
        if len(found := [id for id in ids if id.startswith(start or "")]) != 1:
            known = ", ".join(id[:12] for id in ids)
            raise ValueError(f"{start!r} must be the start of exactly one of these revisions: {known}")
        return found


def _why_unfair(game: ExportedGame) -> str | None:
    if game.sandbox:
        return "in a sandbox"
    if game.origin:
        return "begun from a branch or a save"
    if any(seat.bot for seat in game.seats):
        return "with the server's bot"
    if any(seat.result == "void" for seat in game.seats):
        return "with no result"
    if not game.battles or any(seat.left == "no_show" for seat in game.seats):
        return "that never began"
    return None
