"""The SQLite database of confirmed texts, and its export formats."""

import csv
import json
import os
import re
import secrets
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path, PurePath
from typing import NamedTuple, TextIO
from urllib.parse import quote

import numpy as np

from kospace.core.gaps import read_gaps
from kospace.errors import KospaceError

SCHEMA_VERSION = 1
_APPLICATION_ID = int.from_bytes(b"kosp")
_SCHEMA = """
    CREATE TABLE feedback (
        id TEXT PRIMARY KEY, time TEXT NOT NULL, model TEXT NOT NULL,
        text TEXT NOT NULL, corrected TEXT NOT NULL
    )
"""
_BUSY_TIMEOUT_SECONDS = 30
_FORMULA_PREFIX = re.compile(r"\s*[-=+@＝＋－＠]|[\t\r\n]")


class FeedbackEntry(NamedTuple):
    id: str  # random, so that only the client that stored it can delete it over HTTP
    time: str
    model: str
    text: str  # the input, before spacing
    corrected: str


class StoreError(KospaceError):
    """The database is unavailable or incompatible."""


class FeedbackStore:
    """Each method opens its own connection, and commits to disk before it returns."""

    def __init__(self, path: Path, *, create: bool = False) -> None:
        self._path = path
        if create:
            os.close(os.open(path, os.O_CREAT | os.O_RDWR, 0o600))  # the texts are private
        path.stat()
        with self._open_transaction(is_write=create) as connection:
            (application_id,), (version,), (table_count,) = (
                connection.execute(query).fetchone()
                for query in (
                    "PRAGMA application_id",
                    "PRAGMA user_version",
                    "SELECT count(*) FROM sqlite_master",
                )
            )
            if create and not (application_id or version or table_count):
                with suppress(PermissionError):  # another user's file, or no permission bits
                    path.chmod(0o600)  # an existing empty file may be readable by others
                connection.execute(_SCHEMA)
                connection.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
                connection.execute(f"PRAGMA user_version = {SCHEMA_VERSION}")
            elif application_id != _APPLICATION_ID:
                raise StoreError(f"{path} is not a kospace feedback database")
            elif version > SCHEMA_VERSION:
                raise StoreError(
                    f"{path} has schema version {version}, and this kospace reads up to "
                    f"version {SCHEMA_VERSION}: upgrade kospace"
                )

    def add_entry(self, text: str, corrected: str, model: str, entry_id: str | None = None) -> str:
        """Store an entry as the newest, replacing any with `entry_id`, and return its ID."""
        if not text.strip():
            raise KospaceError("text must not be blank")
        if text.replace(" ", "") != corrected.replace(" ", ""):
            raise KospaceError("corrected differs from text in more than spaces")
        if not np.array_equal(
            read_gaps(text).base_code_points, read_gaps(corrected).base_code_points
        ):
            raise KospaceError("corrected has a space inside a character")
        timestamp = datetime.now(UTC).isoformat(timespec="seconds")
        entry = FeedbackEntry(
            entry_id or f"f{secrets.token_hex(16)}", timestamp, model, text, corrected
        )
        with self._open_transaction(is_write=True) as connection:
            connection.execute("INSERT OR REPLACE INTO feedback VALUES (?, ?, ?, ?, ?)", entry)
        return entry.id

    def list_entries(self) -> list[FeedbackEntry]:
        """Return every entry, oldest first."""
        with self._open_transaction(is_write=False) as connection:
            rows = connection.execute("SELECT * FROM feedback ORDER BY rowid")
            return list(map(FeedbackEntry._make, rows))

    def delete_entries(self, ids: Iterable[str] | None) -> int:
        """Delete and overwrite the entries with `ids`, or all for None. Return their count."""
        with self._open_transaction(is_write=True) as connection:
            if ids is None:
                return connection.execute("DELETE FROM feedback").rowcount
            return connection.executemany("DELETE FROM feedback WHERE id = ?", zip(ids)).rowcount

    @contextmanager
    def _open_transaction(self, is_write: bool) -> Iterator[sqlite3.Connection]:
        uri = build_database_uri(self._path.absolute())
        try:
            connection = sqlite3.connect(
                uri, timeout=_BUSY_TIMEOUT_SECONDS, isolation_level=None, uri=True
            )
            with closing(connection), connection:
                connection.execute("PRAGMA synchronous = EXTRA")
                connection.execute("PRAGMA secure_delete = ON")
                connection.execute("BEGIN IMMEDIATE" if is_write else "BEGIN")
                yield connection
        except sqlite3.Error as error:
            raise StoreError(f"{self._path}: {error}") from None


def build_database_uri(path: PurePath) -> str:
    """Return the SQLite URI that opens the absolute `path` without creating it.

    SQLite rejects a URI with a host, which `as_uri` produces for a UNC path. Percent-encoding the
    whole native path, separators included, passes it to the operating system unchanged.
    """
    return f"file:{quote(os.fsencode(path), safe='')}?mode=rw"


def write_csv(entries: Iterable[FeedbackEntry], stream: TextIO) -> None:
    """Write `entries` as CSV, prefixing `'` to cells that a spreadsheet would evaluate."""
    stream.write("\ufeff")  # without a BOM, Excel reads UTF-8 as a legacy encoding
    writer = csv.writer(stream, quoting=csv.QUOTE_ALL)
    writer.writerow(FeedbackEntry._fields)
    writer.writerows(
        ["'" * bool(_FORMULA_PREFIX.match(cell)) + cell for cell in row] for row in entries
    )


def write_json_lines(entries: Iterable[FeedbackEntry], stream: TextIO) -> None:
    stream.writelines(json.dumps(entry._asdict(), ensure_ascii=False) + "\n" for entry in entries)
