"""Changes what a store holds, behind the server's back."""

import sqlite3
from contextlib import closing

import redis

from tiltyard_server.stores.redis.scripts import map_key, run_keys, sorted_set_key
from tiltyard_server.stores.sqlite.store import DATABASE


class Tampering:
    """`part` is "entry" or "checkpoint". A value of None removes what is named."""

    def __init__(self, data=None, redis=None):
        self._data, self._url = data, redis

    def read(self, run_id, part, sequence):
        if self._url:
            return self.redis("HGET", run_keys(run_id)[0], f"{part[0]}{sequence}")
        return self.sql(f"SELECT {part} FROM journal WHERE run = ? AND sequence = ?", run_id, sequence)[0][0]

    def write(self, run_id, part, sequence, value):
        if self._url:
            self._set_field(run_keys(run_id)[0], f"{part[0]}{sequence}", value)
        elif value is None and part == "entry":
            self.sql("DELETE FROM journal WHERE run = ? AND sequence = ?", run_id, sequence)
        else:
            self.sql(f"UPDATE journal SET {part} = ? WHERE run = ? AND sequence = ?", value, run_id, sequence)

    def change(self, run_id, part, sequence, change):
        self.write(run_id, part, sequence, change(self.read(run_id, part, sequence)))

    def set_head(self, run_id, field, value):
        """`field` is "sequence" or "owner". SQLite can lose only the whole head."""
        if self._url:
            self._set_field(run_keys(run_id)[0], field, value)
        elif value is None:
            self.sql("DELETE FROM runs WHERE run = ?", run_id)
        else:
            self.sql(f"UPDATE runs SET {field} = ? WHERE run = ?", value, run_id)

    def remove_from_index(self, run_id):
        if self._url:
            self.redis("ZREM", sorted_set_key("runs"), run_id)
        else:
            self.set_head(run_id, "sequence", None)

    def set_value(self, map, key, value):
        if self._url:
            self._set_field(map_key(map), key, value)
        elif value is None:
            self.sql("DELETE FROM shelves WHERE shelf = ? AND name = ?", map, key)
        else:
            self.sql("UPDATE shelves SET value = ? WHERE shelf = ? AND name = ?", value, map, key)

    def zero_page(self, table, kind="leaf"):
        """Overwrite the middle one of a SQLite table's pages. No server may be running."""
        pages = self.sql("SELECT pageno, pgsize FROM dbstat WHERE name = ? AND pagetype = ?", table, kind)
        number, size = pages[len(pages) // 2]
        with open(self._data / DATABASE, "r+b") as file:
            file.seek((number - 1) * size)
            file.write(bytes(size))

    def redis(self, *command):
        with redis.Redis.from_url(self._url) as client:
            return client.execute_command(*command)

    def sql(self, query, *values):
        with closing(sqlite3.connect(self._data / DATABASE)) as database, database:
            return database.execute(query, values).fetchall()

    def _set_field(self, key, field, value):
        self.redis(*(("HDEL", key, field) if value is None else ("HSET", key, field, value)))
