"""The embedded store: one SQLite file, used from one thread."""

import asyncio
import sqlite3
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from tiltyard_server.settings import CannotStart
from tiltyard_server.stores.base import Commit, Head, StoreUnavailable, Verdict
from tiltyard_server.stores.batching import Batcher

T = TypeVar("T")

DATABASE = "tiltyard.sqlite"
SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = FULL;
PRAGMA fullfsync = ON;
CREATE TABLE IF NOT EXISTS runs (
    run TEXT PRIMARY KEY, owner TEXT NOT NULL, sequence INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS journal (
    run TEXT, sequence INTEGER, receipt TEXT NOT NULL, entry BLOB NOT NULL, checkpoint BLOB,
    PRIMARY KEY (run, sequence), UNIQUE (run, receipt));
CREATE TABLE IF NOT EXISTS notes (
    run TEXT, name TEXT, value BLOB NOT NULL, PRIMARY KEY (run, name)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS shelves (shelf TEXT, name TEXT, value BLOB NOT NULL, PRIMARY KEY (shelf, name));
CREATE TABLE IF NOT EXISTS lists (list TEXT, item TEXT, PRIMARY KEY (list, item)) WITHOUT ROWID;
"""


class SqliteStore:
    bus = None

    def __init__(self, folder: Path, *, serving: bool = True) -> None:
        """Only one store that is `serving` can have a folder open. One that is not creates nothing."""
        if not serving and not (folder / DATABASE).exists():
            raise CannotStart(
                f"no server has kept its data in {folder}; name the store with --data or --redis"
            )
        with ExitStack() as opened:
            try:
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                if serving:
                    _lock(opened.enter_context(closing(sqlite3.connect(folder / "lock", timeout=0))), folder)
                # It holds every hand and the token secret, and the folder may have been there before.
                if not (folder / DATABASE).exists():
                    (folder / DATABASE).touch(mode=0o600)
                database = sqlite3.connect(folder / DATABASE, isolation_level=None, check_same_thread=False)
                self._database = opened.enter_context(closing(database))
                database.executescript(SCHEMA)
            except (OSError, sqlite3.Error) as error:
                raise CannotStart(f"cannot keep data in {folder}: {error}") from None
            self._thread = opened.enter_context(ThreadPoolExecutor(1, "sqlite"))
            self._opened = opened.pop_all()
        self._batcher: Batcher[Callable[[], Any], Any] = Batcher(
            lambda batch: self._transact(lambda: [work() for work in batch])
        )

    def commit(self, commit: Commit) -> Awaitable[Verdict]:
        return self._batcher.submit(partial(self._append, commit))

    async def take(self, run_id: str, owner: str, replacing: str = "") -> Head | None:
        def take() -> Head | None:
            head = self._head(run_id)
            if not (head and head.owner.startswith(replacing)):
                return head
            self._database.execute("UPDATE runs SET owner = ? WHERE run = ?", (owner, run_id))
            return head._replace(owner=owner)

        return await self._write(take)

    async def head(self, run_id: str) -> Head | None:
        return await self._call(self._head, run_id)

    async def runs(self, after: str, limit: int) -> list[str]:
        query = "SELECT run FROM runs WHERE run > ? ORDER BY run LIMIT ?"
        return [run_id for (run_id,) in await self._call(self._rows, query, after, limit)]

    async def delete(self, run_id: str) -> None:
        tables = "runs", "journal", "notes"
        await self._write(lambda: [self._rows(f"DELETE FROM {one} WHERE run = ?", run_id) for one in tables])

    async def entries(self, run_id: str, first: int, last: int) -> list[bytes]:
        query = "SELECT entry FROM journal WHERE run = ? AND sequence BETWEEN ? AND ? ORDER BY sequence"
        return [entry for (entry,) in await self._call(self._rows, query, run_id, first, last)]

    async def checkpoint(self, run_id: str, sequence: int) -> bytes | None:
        query = "SELECT checkpoint FROM journal WHERE run = ? AND sequence = ?"
        checkpoint: bytes | None = await self._call(self._value, query, run_id, sequence)
        return checkpoint

    async def receipt(self, run_id: str, receipt: str) -> int | None:
        return await self._call(self._receipt, run_id, receipt)

    async def put_note(
        self, run_id: str, name: str, value: bytes, *, replace: bool = True, owner: str = ""
    ) -> bytes | None:
        def put() -> bytes | None:
            held_by = self._value("SELECT owner FROM runs WHERE run = ?", run_id)
            if held_by is None or not held_by.startswith(owner):
                return None
            return self._put("notes", "run", run_id, name, value, replace)

        return await self._write(put)

    async def put(self, shelf: str, name: str, value: bytes, *, replace: bool = True) -> bytes:
        return await self._write(lambda: self._put("shelves", "shelf", shelf, name, value, replace))

    async def swap(self, shelf: str, name: str, expected: bytes | None, value: bytes) -> bool:
        def swap() -> bool:
            if unchanged := self._shelved(shelf, name) == expected:
                self._put("shelves", "shelf", shelf, name, value, replace=True)
            return unchanged

        return await self._write(swap)

    async def get(self, shelf: str, name: str) -> bytes | None:
        return await self._call(self._shelved, shelf, name)

    async def get_all(self, shelf: str) -> dict[str, bytes]:
        return dict(await self._call(self._rows, "SELECT name, value FROM shelves WHERE shelf = ?", shelf))

    async def remove(self, shelf: str, name: str) -> None:
        await self._write(
            partial(self._rows, "DELETE FROM shelves WHERE shelf = ? AND name = ?", shelf, name)
        )

    async def enlist(self, list_name: str, item: str) -> None:
        await self._write(partial(self._rows, "INSERT OR IGNORE INTO lists VALUES (?, ?)", list_name, item))

    async def delist(self, list_name: str, item: str) -> None:
        await self._write(
            partial(self._rows, "DELETE FROM lists WHERE list = ? AND item = ?", list_name, item)
        )

    async def listed(self, list_name: str, after: str, limit: int) -> list[str]:
        query = "SELECT item FROM lists WHERE list = ? AND item > ? ORDER BY item LIMIT ?"
        return [item for (item,) in await self._call(self._rows, query, list_name, after, limit)]

    async def check(self) -> None:
        await self._write(lambda: None)

    async def close(self) -> None:
        await self._batcher.finish()
        self._opened.close()

    def _append(self, commit: Commit) -> Verdict:
        run_id, owner, sequence = commit.run_id, commit.owner, commit.sequence
        head = self._rows("SELECT owner, sequence FROM runs WHERE run = ?", run_id)
        if head != ([(owner, sequence - 1)] if sequence > 1 else []):
            return Verdict.FENCED
        if self._receipt(run_id, commit.receipt):
            return Verdict.DUPLICATE
        self._database.execute("INSERT OR REPLACE INTO runs VALUES (?, ?, ?)", (run_id, owner, sequence))
        row = (run_id, sequence, commit.receipt, commit.entry, commit.checkpoint or None)
        self._database.execute("INSERT INTO journal VALUES (?, ?, ?, ?, ?)", row)
        for name, value in commit.notes.items():
            self._put("notes", "run", run_id, name, value, replace=True)
        return Verdict.COMMITTED

    def _head(self, run_id: str) -> Head | None:
        # One statement, so that a backup beside a server reads the notes of this very sequence.
        query = "SELECT sequence, owner, name, value FROM runs LEFT JOIN notes USING (run) WHERE run = ?"
        rows = self._rows(query, run_id)
        notes = {name: value for _, _, name, value in rows if name is not None}
        return Head(rows[0][0], notes, rows[0][1]) if rows else None

    def _shelved(self, shelf: str, name: str) -> bytes | None:
        value: bytes | None = self._value(
            "SELECT value FROM shelves WHERE shelf = ? AND name = ?", shelf, name
        )
        return value

    def _receipt(self, run_id: str, receipt: str) -> int | None:
        query = "SELECT sequence FROM journal WHERE run = ? AND receipt = ?"
        sequence: int | None = self._value(query, run_id, receipt)
        return sequence

    def _put(self, table: str, column: str, key: str, name: str, value: bytes, replace: bool) -> bytes:
        on_conflict = "REPLACE" if replace else "IGNORE"
        self._database.execute(f"INSERT OR {on_conflict} INTO {table} VALUES (?, ?, ?)", (key, name, value))
        held: bytes = self._value(f"SELECT value FROM {table} WHERE {column} = ? AND name = ?", key, name)
        return held

    def _rows(self, query: str, *values: object) -> list[Any]:
        return self._database.execute(query, values).fetchall()

    def _value(self, query: str, *values: object) -> Any:
        rows = self._rows(query, *values)
        return rows[0][0] if rows else None

    def _write(self, work: Callable[[], T]) -> Awaitable[T]:
        """The writes that are ready together share a transaction, and so an fsync."""
        return self._batcher.submit(work)

    async def _transact(self, work: Callable[[], T]) -> T:
        def transact() -> T:
            with self._database:
                self._database.execute("BEGIN IMMEDIATE")
                return work()

        return await self._call(transact)

    async def _call(self, work: Callable[..., T], *arguments: object) -> T:
        try:
            return await asyncio.get_running_loop().run_in_executor(self._thread, work, *arguments)
        except sqlite3.Error as error:
            raise StoreUnavailable(str(error)) from error


def _lock(lock: sqlite3.Connection, folder: Path) -> None:
    """An open transaction is a file lock on every system, and ends with the process."""
    try:
        lock.execute("BEGIN EXCLUSIVE")
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
            raise
        raise CannotStart(f"another server is using {folder}; stop it, or choose another --data") from None
