"""Finished repetitions on disk. SQLite's transactions make each batch land whole or not at all."""

import json
import os
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from typing import Any

import numpy as np

from rfasym.core.arrays import FloatArray
from rfasym.core.errors import InputError, quoted
from rfasym.io.atomic import PathLike, check_writable

_VERSION = 1
_APPLICATION_ID = int.from_bytes(b"rfas")


class Checkpoint:
    def __init__(self, database: sqlite3.Connection, path: PathLike) -> None:
        self._database, self._path = database, path

    def refusal(self, cause: str) -> InputError:
        return InputError(f"`checkpoint` {quoted(self._path, 200)}: {cause}; name another file")

    def _pragma(self, name: str) -> int:
        return int(self._database.execute(f"PRAGMA {name}").fetchone()[0])

    def claim(self, settings: Mapping[str, Any]) -> None:
        """Start a new file, or check that an old one is for these settings."""
        wanted = {name: json.dumps(value) for name, value in settings.items()}
        # SQLite takes any file of one byte for an empty database, and would overwrite it.
        if self._pragma("page_count") == 0 and os.path.getsize(self._path) == 0:
            with self._database as database:
                # A default page holds only one repetition of 256 rows, and wastes half of itself.
                database.execute("PRAGMA page_size = 32768")
                database.execute("BEGIN")
                database.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
                database.execute(f"PRAGMA user_version = {_VERSION}")
                database.execute("CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT)")
                database.execute(
                    "CREATE TABLE repetitions (number INTEGER PRIMARY KEY, floats BLOB)"
                )
                database.executemany("INSERT INTO settings VALUES (?, ?)", wanted.items())
        if self._pragma("application_id") != _APPLICATION_ID:
            raise self.refusal("it is not an rfasym checkpoint")
        if self._pragma("user_version") > _VERSION:
            raise self.refusal("a newer rfasym wrote it")
        stored = dict(self._database.execute("SELECT name, value FROM settings"))
        if differing := [name for name in wanted | stored if wanted.get(name) != stored.get(name)]:
            raise self.refusal(f"it was made with other settings ({', '.join(differing)})")

    def read(self, reps: int, width: int) -> Iterator[tuple[int, FloatArray]]:
        query = "SELECT number, floats FROM repetitions WHERE number < ?"
        for number, floats in self._database.execute(query, (reps,)):
            if len(floats) != 8 * width:
                raise self.refusal("it is damaged")
            yield number, np.frombuffer(floats, dtype="<f8")

    def first(self) -> tuple[int, FloatArray] | None:
        row = self._database.execute("SELECT * FROM repetitions ORDER BY number").fetchone()
        return None if row is None else (row[0], np.frombuffer(row[1], dtype="<f8"))

    def write(self, numbers: Sequence[int], draws: FloatArray) -> None:
        rows = zip(numbers, (draw.astype("<f8").tobytes() for draw in draws), strict=True)
        with self._database as database:
            database.executemany("INSERT OR REPLACE INTO repetitions VALUES (?, ?)", rows)


@contextmanager
def opened(path: PathLike, settings: Mapping[str, Any]) -> Iterator[Checkpoint]:
    check_writable(path)
    try:
        with closing(sqlite3.connect(os.path.abspath(path))) as database:
            checkpoint = Checkpoint(database, path)
            checkpoint.claim(settings)
            yield checkpoint
    except sqlite3.Error as error:
        raise InputError(f"`checkpoint` {quoted(path, 200)}: {error}; name another file") from error
