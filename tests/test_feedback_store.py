"""The feedback database, without a server."""

import sqlite3
from contextlib import closing
from pathlib import Path, PureWindowsPath
from urllib.parse import unquote, urlsplit

import pytest

from kospace.feedback_store import FeedbackStore, build_database_uri


@pytest.mark.parametrize(
    "name", ["a?mode=ro.db", "a#1.db", "100%41.db", "교정 기록.db", ":memory:"]
)
@pytest.mark.parametrize("prefix", ["", "/"], ids=["one slash", "two slashes"])
def test_path_with_uri_syntax_opens_that_file(tmp_path: Path, prefix: str, name: str) -> None:
    path = Path(f"{prefix}{tmp_path / name}")
    FeedbackStore(path, create=True).add_entry("가나", "가 나", "ko")
    assert [file.name for file in tmp_path.iterdir()] == [name]
    with closing(sqlite3.connect(tmp_path / name)) as connection:
        assert connection.execute("SELECT corrected FROM feedback").fetchall() == [("가 나",)]


@pytest.mark.parametrize(
    "path", [r"\\server\share\a.db", r"\\?\UNC\server\share\a.db", r"\\?\C:\a.db", r"C:\#1\5%.db"]
)
def test_windows_path_becomes_uri_without_host(path: str) -> None:
    uri = urlsplit(build_database_uri(PureWindowsPath(path)))
    assert (uri.netloc, unquote(uri.path), uri.query, uri.fragment) == ("", path, "mode=rw", "")


def test_existing_empty_file_becomes_private(tmp_path: Path) -> None:
    path = tmp_path / "feedback.db"
    path.touch()
    path.chmod(0o644)
    FeedbackStore(path, create=True)
    assert path.stat().st_mode & 0o777 == 0o600


def test_replaced_entry_is_newest_and_its_old_text_is_overwritten(tmp_path: Path) -> None:
    path = tmp_path / "feedback.db"
    store = FeedbackStore(path, create=True)
    first_id = store.add_entry("secret" * 1000, "secret" * 1000, "en")
    second_id = store.add_entry("ab", "a b", "en")
    store.add_entry("ab", "ab", "en", first_id)
    assert [entry.id for entry in store.list_entries()] == [second_id, first_id]
    assert b"secret" not in path.read_bytes()
