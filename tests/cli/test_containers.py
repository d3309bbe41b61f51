"""What the command does for any binary format, tested with a stub in place of the .docx module."""

import io
import os
import sys
from contextlib import nullcontext
from pathlib import Path
from types import SimpleNamespace

import pytest

from kospace import KospaceError
from kospace.errors import OptionError
from kospace.formats.markup import DocumentChunk, ParsedField
from kospace.formats.registry import read_items
from kospace.io.reading import STDIO_PATH
from kospace.io.writing import open_binary_output
from kospace.parallel import process_pool
from tests.helpers import assert_cli_error, invoke_cli

INPUT, SPACED = "비\n밥을먹었다\n", "비\n밥을 먹었다\n"


def parse_plain_field(text):
    return ParsedField(text, str)


def read_chunks(path, options):
    for line in path.read_text("utf-8").splitlines(keepends=True):
        if line == "damaged":
            raise KospaceError(f"{path}: damaged")
        start = line.rfind("x") + 1  # an `x` is padding
        yield DocumentChunk(line, [(start, len(line) - 1)], parse_plain_field)


def rewrite_file(path, output, options, space_chunks):
    output.write(b"tracked:" if options.track_changes else b"rewritten:")
    output.writelines(text.encode() for text in space_chunks(read_chunks(path, options)))


@pytest.fixture(autouse=True)
def stub_format(tmp_path, monkeypatch):
    module = SimpleNamespace(read_chunks=read_chunks, rewrite_file=rewrite_file)
    monkeypatch.setitem(sys.modules, "kospace.formats.office.docx", module)
    monkeypatch.chdir(tmp_path)
    for name, content in {"a": INPUT * 2, "same": SPACED, "bad": INPUT + "damaged"}.items():
        Path(f"{name}.docx").write_bytes(content.encode())


def test_changed_file_is_rewritten_and_unchanged_one_is_copied():
    Path("b.txt").write_bytes("밥을먹었다".encode())
    result = invoke_cli("space", "a.docx", "bad.docx", "b.txt", "same.docx", "-o", "out")
    assert_cli_error(result, "bad.docx: damaged")
    assert {path.name: path.read_bytes().decode() for path in Path("out").iterdir()} == {
        "a.docx": "rewritten:" + SPACED * 2,
        "b.txt": "밥을 먹었다",
        "same.docx": SPACED,
    }


def test_unchanged_file_is_untouched_in_place():
    os.utime("same.docx", (1000, 1000))
    assert invoke_cli("space", "same.docx", "--in-place").returncode == 0
    assert os.stat("same.docx").st_mtime == 1000


def test_standard_output_receives_only_a_complete_file():
    assert invoke_cli("space", "a.docx", "--track-changes").stdout.startswith(b"tracked:")
    assert invoke_cli("space", "same.docx").stdout.decode() == SPACED
    assert invoke_cli("space", "bad.docx").stdout == b""


def test_terminal_is_rejected(monkeypatch):
    class Terminal(io.BytesIO):
        def isatty(self):
            return True

    monkeypatch.setattr(sys, "stdout", SimpleNamespace(buffer=Terminal()))
    with pytest.raises(OptionError, match="terminal"), open_binary_output(STDIO_PATH):
        pass


def test_diff_check_and_corpus_use_the_plain_text():
    hunks = (f"@@ -{line},1 +{line},1 @@\n-밥을먹었다\n+밥을 먹었다\n" for line in (2, 4))
    expected = "--- a.docx\n+++ a.docx\n" + "".join(hunks)
    assert invoke_cli("space", "a.docx", "same.docx", "--diff").stdout.decode() == expected
    result = invoke_cli("space", "a.docx", "same.docx", "--check")
    assert (result.returncode, result.stderr) == (1, b"would change a.docx\n")
    assert list(read_items(Path("same.docx"), None, (), None)) == ["비", "밥을 먹었다"]


def test_large_file_uses_the_pool(monkeypatch):
    submitted_chunks = []

    def open_pool(processor, worker_count):
        def submit_chunk(chunk):
            submitted_chunks.append(chunk)
            return SimpleNamespace(result=lambda: processor(chunk))

        return nullcontext(SimpleNamespace(worker_count=worker_count, submit_chunk=submit_chunk))

    monkeypatch.setattr(process_pool, "open_local_pool", open_pool)
    line = "x" * 200_000 + INPUT
    Path("a.docx").write_bytes(line.encode() * 20)
    output = invoke_cli("space", "a.docx", "--jobs", 2).stdout.decode()
    assert output == "rewritten:" + line.replace(INPUT, SPACED) * 20
    assert 0 < len(submitted_chunks) < 40


@pytest.mark.parametrize(
    ("command_line", "message"),
    [
        ("a.docx -o a.txt", "does not convert docx to text"),
        ("a.docx -o a.hwpx", "does not convert docx to hwpx"),
        ("a.docx -o a.zip", "cannot write"),
        ("a.docx -o a.docx.gz", "its own compression"),
        ("a.docx same.docx", "cannot share standard output"),
        ("a.docx --column text", "--column is for tables"),
        ("a.docx --unwrap", "--unwrap"),
        ("--format docx", "standard input: docx needs a regular file"),
        ("absent.docx", "No such file"),
    ],
)
def test_invalid_command_is_rejected(command_line, message):
    assert_cli_error(invoke_cli("space", *command_line.split()), message)


def test_column_applies_to_the_tables_among_named_files():
    Path("b.txt").write_text("밥을먹었다", "utf-8")
    Path("c.csv").write_text("id,text\n1,밥을먹었다", "utf-8")
    result = invoke_cli("space", "a.docx", "b.txt", "c.csv", "--column", "text", "-o", "out")
    assert (result.returncode, result.stderr) == (0, b"")
    assert ["밥을 먹었다" in path.read_text("utf-8") for path in Path("out").iterdir()] == [
        True
    ] * 3
    assert invoke_cli("clean", "tweets", "b.txt", "c.csv", "--column", "text").returncode == 0
    result = invoke_cli("space", "a.docx", "--column", "text")
    assert_cli_error(result, "json, xlsx, parquet", "read as docx; remove --column")


@pytest.mark.parametrize("names", [["~$a.docx"], ["a.docx", "~$a.docx"]])
def test_lock_file_is_skipped(names):
    Path("~$a.docx").write_bytes(b"\5owner")
    result = invoke_cli("space", *names, "-o", "out")
    assert result.returncode == 0
    assert b"skipped ~$a.docx: the lock file" in result.stderr
    assert [path.name for path in Path().glob("out/*")] == names[:-1]


@pytest.mark.parametrize("suffix", [".docm", ".dotx"])
def test_macro_and_template_variants_keep_their_suffix(suffix):
    path = Path("a.docx").rename(f"a{suffix}")
    assert invoke_cli("space", path, "-o", f"b{suffix}").returncode == 0
    assert_cli_error(invoke_cli("space", path, "-o", "b.docx"), f"convert {suffix} to .docx")
