"""`tiltyard export`: writes a store's finished games as JSON Lines. It runs no rule."""

import sys
import time
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import IO

import msgspec

from tiltyard_bots.balance.exported import (
    PLAYERS,
    ExportedGame,
    ExportedPlay,
    ExportedSeat,
    export_battle,
)
from tiltyard_bots.balance.records import GameRecord, Play, Recorder, ScheduledGame
from tiltyard_bots.loadouts import preset_of
from tiltyard_bots.match import Command
from tiltyard_engine.model.frames import apply_frames
from tiltyard_engine.model.state import State
from tiltyard_protocol.refusal import Refusal
from tiltyard_protocol.support import RunSummary
from tiltyard_server.archive.archive import open_archive
from tiltyard_server.archive.journal_store import JournalStore
from tiltyard_server.auth.keys import RunKeys
from tiltyard_server.history.summary import describe_players, game_fields_of
from tiltyard_server.journal.entries import read_frames
from tiltyard_server.journal.journal import Journal
from tiltyard_server.journal.position import RunPosition
from tiltyard_server.maintenance.inspection import MAX_RUNS_AT_ONCE
from tiltyard_server.maintenance.reading import gather_to_the_end, read_with_retries
from tiltyard_server.matches.server_bots import bot_claim_id
from tiltyard_server.packs.library import Library
from tiltyard_server.runs.notes import read_notes
from tiltyard_server.settings import Settings
from tiltyard_server.stores import open_store
from tiltyard_server.stores.base import Head, pages
from tiltyard_server.stores.contents import CLAIM_NOTE, TOKEN_SECRET_KEY, Map
from tiltyard_server.tools.store_commands import require_used
from tiltyard_server.tools.terminal import count_of


@dataclass
class GameExport:
    output: IO[bytes]
    # A game is written if it ended at `since` or later, and before `until`.
    since: datetime | None = None
    until: datetime | None = None
    written: int = 0
    unreadable: int = 0

    async def run(self, settings: Settings) -> int:
        """Return the exit status."""
        async with open_store(settings, serving=False) as store:
            await require_used(store)
            journals = JournalStore(store, await open_archive(store, settings.archive))
            library = Library(store, journals.jobs, time.time)
            secret = await store.get(Map.SERVER, TOKEN_SECRET_KEY) or b""
            async for run_ids in pages(lambda after, _: store.run_ids(after, MAX_RUNS_AT_ONCE)):
                runs = [
                    Journal(journals.with_own_cache(), library, RunKeys(secret, run_id)) for run_id in run_ids
                ]
                for game in filter(None, await gather_to_the_end(map(self._read_or_report, runs))):
                    self.output.write(msgspec.json.encode(game) + b"\n")
                    self.written += 1
        self.output.flush()
        left_out = f" Left out, since they cannot be read: {self.unreadable}." if self.unreadable else ""
        print(f"Exported {count_of(self.written, 'game')}.{left_out}", file=sys.stderr)
        return 1 if self.unreadable else 0

    async def _read_or_report(self, journal: Journal) -> ExportedGame | None:
        try:
            with journal.refusing_damage():
                return await read_with_retries(lambda: self._read_if_wanted(journal))
        except Refusal as refusal:
            # A run may be deleted while it is being read.
            if refusal.code != "not_found":
                self.unreadable += 1
                is_named = journal.run_id in refusal.message
                print(
                    refusal.message if is_named else f"{journal.run_id}: {refusal.message}", file=sys.stderr
                )
            return None

    async def _read_if_wanted(self, journal: Journal) -> ExportedGame | None:
        head = await journal.store.head(journal.run_id)
        if not head or (finished_at := read_notes(head.notes).finished_at) is None:
            return None
        ended_at = _time_of(finished_at)
        if (self.since and ended_at < self.since) or (self.until and ended_at >= self.until):
            return None
        return await _read_game(journal, head, finished_at)


async def _read_game(journal: Journal, head: Head, ended_at: int) -> ExportedGame:
    last = await journal.position(head.sequence)
    summary = RunSummary(journal.run_id, head.sequence, last.entry.revision, last.entry.milliseconds, True)
    await describe_players(summary, journal, head, game_fields_of(last))
    record, plays = await _record_plays(journal, head.sequence, last.seats)
    return ExportedGame(
        run_id=journal.run_id,
        pack_id=last.rules.pack.pack_id,
        revision=last.entry.revision,
        mode_id=last.mode.mode_id,
        encounter_id=summary.encounter_id,
        created_at=_format_time(summary.created_at or (await journal.entry(1)).milliseconds),
        ended_at=_format_time(ended_at),
        reason=summary.reason or "",
        queue=summary.queue,
        rematch_of=summary.rematch_of,
        origin=summary.origin,
        sandbox=summary.sandbox,
        metadata=summary.metadata,
        commands=head.sequence,
        turns=record.turns,
        first_seat_id=record.first_player,
        nodes=record.nodes,
        seats=_export_seats(summary, last, head),
        battles=[export_battle(battle) for battle in record.battles],
        plays=plays,
    )


async def _record_plays(
    journal: Journal, last: int, seats: list[str]
) -> tuple[GameRecord, list[ExportedPlay]]:
    record = GameRecord(ScheduledGame(0, journal.run_id, dict.fromkeys(seats, PLAYERS)))
    new_plays, plays, state = list[Play](), [], State()
    recorder, sequence = Recorder(record, new_plays.append), 0
    async for entry in journal.iter_entries(0, last, urgent=True):
        rules, frames, sequence = await journal.rules(entry), read_frames(entry, state), entry.sequence
        recorder.observe_command(rules, state, Command(entry.seat, entry.type, entry.payload))
        state = apply_frames(state, frames)
        recorder.observe(rules, state, frames)
        for kind, id, actor, commander, battle, turn, action in new_plays:
            seat, played_at = commander if commander in seats else None, _format_time(entry.milliseconds)
            plays.append(ExportedPlay(sequence, played_at, battle, turn, seat, actor, kind, id, action))
        new_plays.clear()
    if sequence < last:
        raise Refusal("not_found", "the run has been deleted")
    return record, plays


def _export_seats(summary: RunSummary, last: RunPosition, head: Head) -> list[ExportedSeat]:
    return [
        ExportedSeat(
            seat_id=id,
            player_id=seat.player_id,
            side_id=seat.side_id,
            result=seat.result or "void",
            left=seat.left,
            ai_commands=seat.ai_commands or 0,
            preset_id=preset_of(last.rules, last.mode.mode_id, seat.loadout),
            loadout=seat.loadout or None,
            report=seat.report or None,
            bot=head.notes.get(CLAIM_NOTE + id) == bot_claim_id(last.keys, id).encode(),
        )
        for id, seat in (summary.seats or {}).items()
    ]


def _format_time(milliseconds: int) -> str:
    return str(msgspec.to_builtins(_time_of(milliseconds)))


def _time_of(milliseconds: int) -> datetime:
    return datetime.fromtimestamp(milliseconds / 1000, UTC)
