"""Changes what a store holds, behind the server's back."""

import sqlite3
from contextlib import closing

import redis

from tiltyard_server.stores.redis.scripts import map_key, run_keys
from tiltyard_server.stores.sqlite.store import DATABASE


class Tampering:
    """`part` is "entry" or "checkpoint". A value of None removes it."""

    def __init__(self, data=None, redis=None):
        self._data, self._url = data, redis

    def read(self, run_id, part, sequence):
        if self._url:
            return self._redis("HGET", run_keys(run_id)[0], f"{part[0]}{sequence}")
        return self._sql(f"SELECT {part} FROM journal WHERE run = ? AND sequence = ?", run_id, sequence)[0][0]

    def write(self, run_id, part, sequence, value):
        if self._url:
            field = run_keys(run_id)[0], f"{part[0]}{sequence}"
            self._redis(*(("HDEL", *field) if value is None else ("HSET", *field, value)))
        elif value is None and part == "entry":
            self._sql("DELETE FROM journal WHERE run = ? AND sequence = ?", run_id, sequence)
        else:
            self._sql(
                f"UPDATE journal SET {part} = ? WHERE run = ? AND sequence = ?", value, run_id, sequence
            )

    def change(self, run_id, part, sequence, change):
        self.write(run_id, part, sequence, change(self.read(run_id, part, sequence)))

    def set_head(self, run_id, sequence):
        if self._url:
            self._redis("HSET", run_keys(run_id)[0], "sequence", sequence)
        else:
            self._sql("UPDATE runs SET sequence = ? WHERE run = ?", sequence, run_id)

    def set_revision(self, id, value):
        if self._url:
            self._redis("HSET", map_key("revisions"), id, value)
        else:
            self._sql("UPDATE shelves SET value = ? WHERE shelf = 'revisions' AND name = ?", value, id)

    def _redis(self, *command):
        with redis.Redis.from_url(self._url) as client:
            return client.execute_command(*command)

    def _sql(self, query, *values):
        with closing(sqlite3.connect(self._data / DATABASE)) as database, database:
            return database.execute(query, values).fetchall()
