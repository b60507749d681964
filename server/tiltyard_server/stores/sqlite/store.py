"""`Store` on SQLite. Every statement runs on one thread of its own, so the event loop never waits."""

import asyncio
import os
import sqlite3
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from tiltyard_server.settings import KIB
from tiltyard_server.stores.base import (
    HEAD_BEHIND_JOURNAL,
    HEAD_UNREADABLE,
    NUMBER_DIGITS,
    CannotWrite,
    Commit,
    CommitResult,
    Head,
    IsPacked,
    Location,
    LooseJournal,
    PackedJournal,
    StoreDamaged,
    StoreUnavailable,
    last_sequence_of,
    require_matching,
)
from tiltyard_server.stores.batching import Batcher
from tiltyard_server.stores.contents import Map, SortedSet
from tiltyard_server.stores.sqlite.file import UNWRITABLE_CODES, SqliteFile, is_corruption, primary_code

T = TypeVar("T")

DATABASE = "tiltyard.sqlite"
# More than a usual commit adds to the log.
PROBE_BYTES = 128 * KIB
TRANSACTIONS_PER_RESERVE_CHECK = 64
# The thread takes its work in order, so a commit waits for this many reads at most.
MAX_QUEUED_READS = 4
ADD_MEMBER = "INSERT OR IGNORE INTO lists VALUES (?, ?)"
ADD_ENTRY = "INSERT INTO journal VALUES (?, ?, ?, ?, ?)"
PACKED_ROW = "FROM journal WHERE run = ? AND sequence = 0"


class SqliteStore:
    bus = None

    def __init__(self, folder: Path, *, serving: bool = True, reserving: bool = False) -> None:
        """With `reserving` it sets disk space aside, so that runs can be deleted when the disk is full."""
        self._file = SqliteFile(folder / DATABASE, serving=serving)
        self._is_reserving = reserving
        self._transactions = 0
        self._has_write_failed = False
        self._thread = ThreadPoolExecutor(1, "sqlite")
        self._read_slots = asyncio.Semaphore(MAX_QUEUED_READS)
        self._batcher: Batcher[Callable[[], Any], Any] = Batcher(self._write_batch)

    @property
    def _database(self) -> sqlite3.Connection:
        return self._file.connection

    def commit(self, commit: Commit) -> Awaitable[CommitResult]:
        return self._batcher.submit(partial(self._append, commit))

    async def take_ownership(self, run_id: str, owner: str, replacing: str = "") -> Head | None:
        def take() -> Head | None:
            head = self._head(run_id)
            if not (head and head.owner.startswith(replacing)):
                return head
            self._database.execute("UPDATE runs SET owner = ? WHERE run = ?", (owner, run_id))
            return head._replace(owner=owner)

        return await self._write(take)

    async def head(self, run_id: str) -> Head | None:
        return await self._read(self._head, run_id)

    async def run_ids(self, after: str, limit: int) -> list[str]:
        query = "SELECT run FROM runs WHERE run > ? ORDER BY run LIMIT ?"
        return [run_id for (run_id,) in await self._read(self._rows, query, after, limit)]

    async def salvage_head(self, run_id: str) -> Head | None:
        def salvage() -> Head | None:
            last = self._value("SELECT max(sequence) FROM journal WHERE run = ?", run_id)
            notes = dict(self._rows("SELECT name, value FROM notes WHERE run = ?", run_id))
            packed = str(self._value(f"SELECT receipt {PACKED_ROW}", run_id) or "")
            last = last or last_sequence_of(packed)
            return Head(last, notes, "", packed) if type(last) is int and last else None

        return await self._read(salvage)

    async def scan_run_ids(self) -> set[str]:
        rows = await self._read(self._rows, "SELECT DISTINCT run FROM journal")
        return {run_id for (run_id,) in rows}

    async def delete(self, run_id: str) -> None:
        def delete() -> None:
            for table in "runs", "journal", "notes":
                self._rows(f"DELETE FROM {table} WHERE run = ?", run_id)

        def delete_with_reserve() -> None:
            # This is one call on the store's thread, so that no commit takes the freed space first.
            self._file.spend_reserve()
            try:
                self._transaction(delete)
                self._file.checkpoint()
            finally:
                self._file.keep_reserve()

        try:
            await self._write(delete)
        except CannotWrite:
            if not self._is_reserving:
                raise
            await self._run_on_thread(delete_with_reserve)

    async def entries(self, run_id: str, first: int, last: int) -> list[bytes]:
        return await self._read(self._read_loose, run_id, "entry", "sequence BETWEEN ? AND ?", first, last)

    async def checkpoint(self, run_id: str, sequence: int) -> bytes | None:
        found = await self._read(self._read_loose, run_id, "checkpoint", "sequence = ?", sequence)
        return found[0] if found else None

    async def receipt(self, run_id: str, receipt: str) -> int | None:
        found = await self._read(self._read_loose, run_id, "sequence", "receipt = ?", receipt)
        return found[0] if found else None

    async def packed(self, run_id: str) -> PackedJournal | None:
        rows = await self._read(self._rows, f"SELECT receipt, entry, checkpoint {PACKED_ROW}", run_id)
        return PackedJournal(str(rows[0][0]), rows[0][1], rows[0][2] or b"") if rows else None

    async def rewrite(self, run_id: str, head: Head, journal: LooseJournal | PackedJournal) -> bool:
        def rewrite() -> bool:
            if self._owner_sequence_and_packed(run_id) != [(head.owner, head.sequence, head.packed or None)]:
                return False
            self._rows("DELETE FROM journal WHERE run = ?", run_id)
            if isinstance(journal, PackedJournal):
                self._rows(ADD_ENTRY, run_id, 0, journal.name, journal.data, journal.summary or None)
                return True
            for sequence, row in enumerate(zip(journal.receipts, journal.entries, strict=True), 1):
                self._rows(ADD_ENTRY, run_id, sequence, *row, journal.checkpoints.get(sequence))
            return True

        return await self._write(rewrite)

    async def put_note(
        self, run_id: str, name: str, value: bytes, *, replace: bool = True, owner: str = ""
    ) -> bytes | None:
        def put() -> bytes | None:
            current_owner = self._value("SELECT owner FROM runs WHERE run = ?", run_id)
            if current_owner is None or not current_owner.startswith(owner):
                return None
            return self._put("notes", "run", run_id, name, value, replace)

        return await self._write(put)

    async def remove_note(self, run_id: str, name: str) -> None:
        await self._write(partial(self._rows, "DELETE FROM notes WHERE run = ? AND name = ?", run_id, name))

    async def put(self, map: Map, key: str, value: bytes, *, replace: bool = True) -> bytes:
        return await self._write(lambda: self._put("shelves", "shelf", map, key, value, replace))

    async def compare_and_set(self, map: Map, key: str, expected: bytes | None, value: bytes) -> bool:
        def compare_and_set() -> bool:
            if is_expected := self._get(map, key) == expected:
                self._put("shelves", "shelf", map, key, value, replace=True)
            return is_expected

        return await self._write(compare_and_set)

    async def get(self, map: Map, key: str) -> bytes | None:
        return await self._read(self._get, map, key)

    async def get_all(self, map: Map) -> dict[str, bytes]:
        query = "SELECT name, value FROM shelves WHERE shelf = ?"
        return dict(await self._read(self._rows, query, map))

    async def remove(self, map: Map, key: str) -> None:
        await self._write(partial(self._rows, "DELETE FROM shelves WHERE shelf = ? AND name = ?", map, key))

    async def add_member(self, sorted_set: SortedSet, member: str) -> None:
        await self._write(partial(self._rows, ADD_MEMBER, sorted_set, member))

    async def remove_member(self, sorted_set: SortedSet, member: str) -> None:
        query = "DELETE FROM lists WHERE list = ? AND item = ?"
        await self._write(partial(self._rows, query, sorted_set, member))

    async def append_members(self, sorted_set: SortedSet, texts: list[str]) -> None:
        def append() -> None:
            query = "SELECT CAST(substr(max(item), 1, ?) AS INTEGER) FROM lists WHERE list = ?"
            last = self._value(query, NUMBER_DIGITS, sorted_set) or 0
            members = [f"{number:0{NUMBER_DIGITS}} {text}" for number, text in enumerate(texts, last + 1)]
            self._database.executemany(ADD_MEMBER, [(sorted_set, member) for member in members])

        await self._write(append)

    async def remove_members_before(self, sorted_set: SortedSet, bound: str) -> None:
        query = "DELETE FROM lists WHERE list = ? AND item < ?"
        await self._write(partial(self._rows, query, sorted_set, bound))

    async def members(self, sorted_set: SortedSet, after: str, limit: int) -> list[str]:
        query = "SELECT item FROM lists WHERE list = ? AND item > ? ORDER BY item LIMIT ?"
        rows = await self._read(self._rows, query, sorted_set, after, limit)
        return [member for (member,) in rows]

    async def locate(self) -> Location:
        return Location([self._file.location])

    async def require_writable(self) -> None:
        def probe() -> None:
            # After a failure the probe is large, since a small write may fit where a commit did not.
            value = os.urandom(PROBE_BYTES if self._has_write_failed else 16)
            self._put("shelves", "shelf", Map.WRITE_PROBE, "probe", value, replace=True)

        await self._write(probe)
        self._has_write_failed = False

    async def check_file(self) -> None:
        verdict = await self._read(self._value, "PRAGMA quick_check(1)")
        if verdict != "ok":
            # The lines before the last only name the database.
            raise StoreDamaged(verdict.splitlines()[-1])

    async def close(self) -> None:
        await self._batcher.finish()
        # The slots go in order, so every read that waited for one has reached the thread by then.
        async with self._read_slots:
            self._thread.shutdown()
        self._file.close()

    def _append(self, commit: Commit) -> CommitResult:
        run_id, owner, sequence = commit.run_id, commit.owner, commit.sequence
        if self._owner_sequence_and_packed(run_id) != ([(owner, sequence - 1, None)] if sequence > 1 else []):
            return CommitResult.FENCED
        if self._rows("SELECT 1 FROM journal WHERE run = ? AND receipt = ?", run_id, commit.receipt):
            return CommitResult.DUPLICATE
        self._database.execute("INSERT OR REPLACE INTO runs VALUES (?, ?, ?)", (run_id, owner, sequence))
        row = (run_id, sequence, commit.receipt, commit.entry, commit.checkpoint or None)
        self._database.execute(ADD_ENTRY, row)
        for name, value in commit.notes.items():
            self._put("notes", "run", run_id, name, value, replace=True)
        if commit.members:
            self._database.executemany(ADD_MEMBER, commit.members)
        return CommitResult.COMMITTED

    def _head(self, run_id: str) -> Head | None:
        # One statement, so that the notes belong to this sequence even while another process commits.
        query = f"""
            SELECT last_entry, sequence, owner, (SELECT receipt {PACKED_ROW}), name, value
            FROM (SELECT max(sequence) AS last_entry FROM journal WHERE run = ?)
            LEFT JOIN runs ON runs.run = ? LEFT JOIN notes ON notes.run = runs.run
        """
        rows = self._rows(query, run_id, run_id, run_id)
        last_entry, sequence, owner, packed, *_ = rows[0]
        if last_entry is None and sequence is None:
            return None
        if type(sequence) is not int or sequence < 1 or type(owner) is not str:
            raise StoreDamaged(HEAD_UNREADABLE)
        if type(last_entry) is int and last_entry > sequence:
            raise StoreDamaged(HEAD_BEHIND_JOURNAL)
        notes = {name: value for *_, name, value in rows if name is not None}
        return require_matching(Head(sequence, notes, owner, str(packed or "")))

    def _owner_sequence_and_packed(self, run_id: str) -> list[Any]:
        query = f"SELECT owner, sequence, (SELECT receipt {PACKED_ROW}) FROM runs WHERE run = ?"
        return self._rows(query, run_id, run_id)

    def _read_loose(self, run_id: str, column: str, condition: str, *values: object) -> list[Any]:
        # One statement, since another process may pack the run or unpack it.
        query = f"""
            SELECT 0, receipt {PACKED_ROW} UNION ALL
            SELECT sequence, {column} FROM journal WHERE run = ? AND {condition} AND sequence != 0 ORDER BY 1
        """
        rows = self._rows(query, run_id, run_id, *values)
        if rows and rows[0][0] == 0:
            raise IsPacked(str(rows[0][1]))
        return [value for _, value in rows]

    def _get(self, map: Map, key: str) -> bytes | None:
        value: bytes | None = self._value("SELECT value FROM shelves WHERE shelf = ? AND name = ?", map, key)
        return value

    def _put(self, table: str, column: str, key: str, name: str, value: bytes, replace: bool) -> bytes:
        on_conflict = "REPLACE" if replace else "IGNORE"
        self._database.execute(f"INSERT OR {on_conflict} INTO {table} VALUES (?, ?, ?)", (key, name, value))
        stored: bytes = self._value(f"SELECT value FROM {table} WHERE {column} = ? AND name = ?", key, name)
        return stored

    def _rows(self, query: str, *values: object) -> list[Any]:
        return self._database.execute(query, values).fetchall()

    def _value(self, query: str, *values: object) -> Any:
        rows = self._rows(query, *values)
        return rows[0][0] if rows else None

    def _write(self, work: Callable[[], T]) -> Awaitable[T]:
        """The writes that are ready together share a transaction, and so an fsync."""
        return self._batcher.submit(work)

    async def _write_batch(self, batch: list[Callable[[], Any]]) -> list[Any]:
        try:
            return await self._transact(lambda: [work() for work in batch])
        except StoreDamaged:
            # The transaction was rolled back. Each write now gets its own, so that only the damaged fail.
            return await asyncio.gather(*map(self._transact, batch), return_exceptions=True)

    async def _transact(self, work: Callable[[], T]) -> T:
        return await self._run_on_thread(self._transaction, work)

    def _transaction(self, work: Callable[[], T]) -> T:
        try:
            if self._file.write_error:
                self._file.open()
            if error := self._file.write_error:
                raise CannotWrite(str(error))
            try:
                result = self._run_atomically(work)
            except sqlite3.Error as error:
                if primary_code(error) != sqlite3.SQLITE_FULL:
                    raise
                self._file.checkpoint()
                result = self._run_atomically(work)
        except sqlite3.Error as error:
            if primary_code(error) not in UNWRITABLE_CODES:
                raise
            self._has_write_failed = True
            if primary_code(error) == sqlite3.SQLITE_READONLY:
                # SQLite silently opens a read-only file for reading. It must be opened again to write.
                self._file.write_error = error
            raise CannotWrite(str(error)) from error
        if self._is_reserving and self._transactions % TRANSACTIONS_PER_RESERVE_CHECK == 0:
            self._file.keep_reserve()
        self._transactions += 1
        return result

    def _run_atomically(self, work: Callable[[], T]) -> T:
        with self._database:
            self._database.execute("BEGIN IMMEDIATE")
            return work()

    async def _read(self, work: Callable[..., T], *arguments: object) -> T:
        async with self._read_slots:
            return await self._run_on_thread(work, *arguments)

    async def _run_on_thread(self, work: Callable[..., T], *arguments: object) -> T:
        try:
            return await asyncio.get_running_loop().run_in_executor(self._thread, work, *arguments)
        except sqlite3.Error as error:
            if is_corruption(error):
                # SQLite's own message may quote a stored value.
                raise StoreDamaged("the database file is corrupt") from error
            raise StoreUnavailable(str(error)) from error
