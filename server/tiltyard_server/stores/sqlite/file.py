"""The embedded store's folder: its database, its lock, and the space set aside for a full disk."""

import os
import re
import shutil
import sqlite3
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from tiltyard_server.settings import MIB, CannotStart

# `shelves` holds the maps, and `lists` the sorted sets. A packed journal is one row of `journal`, with the
# sequence 0, its name as the receipt, its data as the entry and its summary as the checkpoint.
SCHEMA = """
CREATE TABLE runs (run TEXT PRIMARY KEY, owner TEXT NOT NULL, sequence INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE journal (
    run TEXT, sequence INTEGER, receipt TEXT NOT NULL, entry BLOB NOT NULL, checkpoint BLOB,
    PRIMARY KEY (run, sequence), UNIQUE (run, receipt));
CREATE TABLE notes (run TEXT, name TEXT, value BLOB NOT NULL, PRIMARY KEY (run, name)) WITHOUT ROWID;
CREATE TABLE shelves (shelf TEXT, name TEXT, value BLOB NOT NULL, PRIMARY KEY (shelf, name));
CREATE TABLE lists (list TEXT, item TEXT, PRIMARY KEY (list, item)) WITHOUT ROWID;
"""
TABLES = {"runs", "journal", "notes", "shelves", "lists"}
# Of a new store. SQLite's default page holds only two usual entries, and leaves a third of itself empty.
PAGE_BYTES = 8192
MAX_RESERVE_BYTES = 32 * MIB
# The size of SQLite's write-ahead log between checkpoints. The reserve leaves it that, or half of the space.
LOG_BYTES = 4 * MIB
UNWRITABLE_CODES = sqlite3.SQLITE_FULL, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN


def primary_code(error: sqlite3.Error) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def is_corruption(error: sqlite3.Error) -> bool:
    # Python's own error for a text that is not UTF-8 has no code.
    is_bad_text = str(error).startswith("Could not decode to UTF-8")
    return is_bad_text or primary_code(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


class SqliteFile:
    connection: sqlite3.Connection

    def __init__(self, path: Path, *, serving: bool) -> None:
        """With `serving` it locks the folder against other servers, and creates the store if need be."""
        # Why the database is open for reading only.
        self.write_error: sqlite3.Error | None = None
        self._folder = folder = path.parent
        self._path = path
        self._log = folder / f"{path.name}-wal"
        self._reserve = folder / "reserve"
        self._is_serving = serving
        self._opened = ExitStack()
        if str(folder).lower().startswith(("redis:", "rediss:", "redis+", "rediss+")):
            raise CannotStart("a Redis URL was given in place of a folder; name a Redis with --redis")
        try:
            if re.match(r":memory:$|[a-z+]{2,}:[/\\]", str(folder)) and not path.exists():
                raise CannotStart("--data takes a folder, not a URL or :memory:. A temporary folder will do")
            if not serving and not self._path.exists():
                raise CannotStart(
                    f"no server has kept its data in {folder}; name the store with --data or --redis"
                )
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.open()
            # The inode tells two volumes apart that containers mount at the same path.
            self.location = f"{folder.resolve()} (inode {path.stat().st_ino})"
        except (OSError, sqlite3.Error) as error:
            raise CannotStart(f"cannot keep data in {folder}: {error}") from None

    def open(self) -> None:
        """Open it, or open it again: for writing if that can be done, and otherwise for reading."""
        self.close()
        try:
            self._open_for_writing()
            self.write_error = None
        except sqlite3.Error as error:
            if primary_code(error) not in UNWRITABLE_CODES or not self._path.exists():
                raise
            self.write_error = error
            self._open_for_reading()

    def close(self) -> None:
        self._opened.close()

    def keep_reserve(self) -> None:
        """Even a deletion needs disk space, so a file sets some aside. It grows with the store."""
        with suppress(OSError), self._reserve.open("ab") as reserve:
            room = reserve.tell() + shutil.disk_usage(self._folder).free
            wanted = min(
                _size(self._path) + _size(self._log), MAX_RESERVE_BYTES, max(room - LOG_BYTES, room // 2)
            )
            # Random bytes, since a file system may compress zeros away.
            reserve.write(os.urandom(max(wanted - reserve.tell(), 0)))

    def spend_reserve(self) -> None:
        with suppress(OSError):
            self._reserve.unlink()

    def checkpoint(self) -> None:
        """Move the log into the database if that fits, so that the log's space can be used again."""
        with suppress(sqlite3.Error):
            self.connection.execute("PRAGMA wal_checkpoint(PASSIVE)")

    def _open_for_writing(self) -> None:
        with ExitStack() as opened:
            if self._is_serving:
                self._lock(opened.enter_context(closing(_connect(self._folder / "lock", "mode=rwc", 0))))
                if not self._path.exists():
                    self._create()
            self.connection = opened.enter_context(closing(self._connect_to_store("mode=rw")))
            self.connection.executescript("PRAGMA synchronous = FULL; PRAGMA fullfsync = ON")
            # An erased player must not stay in the file's free space.
            self.connection.execute("PRAGMA secure_delete = ON")
            if self._is_serving:
                self.connection.execute("PRAGMA journal_mode = WAL")
                (page_bytes,) = self.connection.execute("PRAGMA page_size").fetchone()
                self.connection.execute(f"PRAGMA wal_autocheckpoint = {LOG_BYTES // page_bytes}")
            self._opened = opened.pop_all()

    def _open_for_reading(self) -> None:
        """Locks are not needed: a writer would have made the `-shm` file, which cannot be made here."""
        # `immutable` ignores the log. A connection without locks reads the log into its own memory.
        no_locks = f"mode=ro&vfs={'win32' if os.name == 'nt' else 'unix'}-none"
        options = (no_locks, "PRAGMA locking_mode = EXCLUSIVE") if _size(self._log) else ("immutable=1",)
        self.connection = self._opened.enter_context(closing(self._connect_to_store(*options)))

    def _connect_to_store(self, options: str, pragma: str = "") -> sqlite3.Connection:
        # SQLite would take an empty file for a new database, and delete the log beside it.
        if not _size(self._path):
            raise self._not_a_store("is empty")
        with ExitStack() as opened:
            connection = opened.enter_context(closing(_connect(self._path, options)))
            connection.execute(pragma)
            try:
                tables = {name for (name,) in connection.execute("SELECT name FROM sqlite_master")}
            except sqlite3.Error as error:
                if is_corruption(error):
                    raise self._not_a_store(f"is damaged or is not a Tiltyard store ({error})") from None
                raise
            if not tables >= TABLES:
                raise self._not_a_store("is not a Tiltyard store")
            opened.pop_all()
        return connection

    def _create(self) -> None:
        """The file gets its name only when it is whole, so an empty one is always a damaged one."""
        if _size(self._log):
            raise self._not_a_store("is missing, though its log is there")
        new_file = self._folder / f"{self._path.name}.new"
        new_file.unlink(missing_ok=True)
        # It holds every hand and the token secret, and the folder may have been there before.
        new_file.touch(mode=0o600)
        with closing(_connect(new_file, "mode=rw")) as database:
            database.execute(f"PRAGMA page_size = {PAGE_BYTES}")
            database.executescript(f"PRAGMA journal_mode = OFF; BEGIN; {SCHEMA} COMMIT")
        new_file.rename(self._path)

    def _lock(self, lock: sqlite3.Connection) -> None:
        """An open transaction is a file lock on every system, and ends with the process."""
        try:
            lock.executescript("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE")
        except sqlite3.OperationalError as error:
            if primary_code(error) != sqlite3.SQLITE_BUSY:
                raise
            raise CannotStart(
                f"another server is using {self._folder}; stop it, or choose another --data folder. "
                "Several processes can share a store only with --redis"
            ) from None

    def _not_a_store(self, fault: str) -> CannotStart:
        return CannotStart(
            f"{self._path} {fault}. Restore a backup into a new folder, or move this folder away to start "
            "with no games and new keys."
        )


def _connect(path: Path, options: str, seconds: float = 5) -> sqlite3.Connection:
    uri = f"{path.absolute().as_uri()}?{options}"
    return sqlite3.connect(uri, timeout=seconds, uri=True, isolation_level=None, check_same_thread=False)


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0
