"""Output files, exit statuses, standard streams and signals, across the commands."""

import json
import os
import shutil
import signal
import subprocess
import sys
from compression import bz2, gzip, lzma, zstd
from pathlib import Path
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

import hashseg.cli
import kospace.cli
from kospace.errors import WorkerError
from kospace.feedback_store import FeedbackStore
from kospace.inference.model import find_model
from kospace.parallel import process_pool
from kospace.parallel.task import SpacingTask
from tests.helpers import COMMAND, assert_cli_error, invoke_cli, run_command

INPUT_TEXT, SPACED_TEXT = "밥을먹었다\n", "밥을 먹었다\n"
posix_only = pytest.mark.skipif(os.name != "posix", reason="requires POSIX signals and modes")


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("input.txt").write_bytes(INPUT_TEXT.encode())
    Path("spaced.txt").write_bytes(SPACED_TEXT.encode())
    Path("names.txt").write_bytes("노을진언덕식당\n".encode())
    Path("table.csv").write_bytes(f"id,text\n1,{INPUT_TEXT}".encode())
    FeedbackStore(Path("kospace-feedback.db"), create=True).add_entry(INPUT_TEXT, SPACED_TEXT, "ko")


def invoke_command_line(command_line):
    arguments = command_line.split()
    if arguments[0] == "hashseg":
        return invoke_cli(*arguments[1:], program=hashseg.cli.main)
    return invoke_cli(*arguments)


def read_all_files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def assert_usage_error(command_line, message):
    expected_files = read_all_files()
    result = invoke_command_line(command_line)
    assert (result.returncode, result.stdout) == (2, b"")
    assert_cli_error(result, message)
    assert read_all_files() == expected_files


@pytest.mark.parametrize(
    "command", ["space input.txt", "clean tweets spaced.txt", "feedback export"]
)
@pytest.mark.parametrize(
    ("suffix", "module"), [("gz", gzip), ("GZ", gzip), ("bz2", bz2), ("xz", lzma), ("zst", zstd)]
)
def test_compression_suffix_is_honoured(command, suffix, module):
    assert invoke_command_line(f"{command} -o out.txt.{suffix}").returncode == 0
    compressed = Path(f"out.txt.{suffix}").read_bytes()
    assert module.decompress(compressed) == invoke_command_line(command).stdout
    assert b".part" not in compressed


def test_export_format_follows_the_inner_suffix():
    invoke_command_line("feedback export -o out.JSONL.gz")
    assert json.loads(gzip.decompress(Path("out.JSONL.gz").read_bytes()))["text"] == INPUT_TEXT


@pytest.mark.parametrize(
    "command", ["space input.txt", "clean tweets input.txt", "feedback export"]
)
@pytest.mark.parametrize("name", ["a.parquet", "a.XLSX", "a.docx", "a.tar.gz", "a.txt.lz4"])
def test_binary_suffix_is_rejected(command, name):
    assert_usage_error(f"{command} -o {name}", "cannot write")


@pytest.mark.parametrize("options", ["--in-place", "-o spaced.txt", "-o ."])
@pytest.mark.parametrize("mode", [0o644, 0o444])
def test_unchanged_file_is_untouched(options, mode):
    os.utime("spaced.txt", (1000, 1000))
    os.chmod("spaced.txt", mode)
    before, expected_files = os.stat("spaced.txt"), read_all_files()
    assert invoke_command_line(f"space spaced.txt {options}").returncode == 0
    after = os.stat("spaced.txt")
    assert (after.st_ino, after.st_mtime) == (before.st_ino, 1000)
    assert read_all_files() == expected_files


@posix_only
def test_export_is_private_and_other_output_is_not():
    Path("old.csv").touch(0o644)
    for name in ("old.csv", "new.csv.gz"):
        assert invoke_command_line(f"feedback export -o {name}").returncode == 0
        assert os.stat(name).st_mode & 0o777 == 0o600
    invoke_command_line("space input.txt -o new.txt")
    assert os.stat("new.txt").st_mode == os.stat("input.txt").st_mode


@pytest.mark.parametrize(
    "command_line",
    [
        "space input.txt --dict spaced.txt --dict names.txt -o names.txt",
        "space input.txt --dict names.txt -o link.txt",
        "space input.txt names.txt --dict names.txt --in-place",
        "space input.txt names.txt --dict names.txt -o .",
        "clean tweets names.txt -o link.txt",
    ],
)
def test_output_may_not_replace_another_input(command_line):
    os.symlink("names.txt", "link.txt")
    assert_usage_error(command_line, "is also an input")


@pytest.mark.parametrize("options", ["--model custom", "--model ko --long-model custom"])
def test_output_may_not_replace_a_model_file(options):
    shutil.copytree(find_model("ko"), "custom")
    assert_usage_error(f"space input.txt {options} -o custom/config.json", "is also an input")


@pytest.mark.slow
@pytest.mark.parametrize(
    "command_line",
    ["space input.txt --dict names.txt", "space input.txt names.txt", "space", "clean tweets"],
)
def test_redirected_streams_may_not_overwrite_an_input(command_line):
    expected_files = read_all_files()
    with open("names.txt", "rb") as source, open("names.txt", "ab") as sink:
        streams = {"stdin": source, "stdout": sink, "stderr": subprocess.PIPE}
        result = subprocess.run([*COMMAND, *command_line.split()], **streams, timeout=120)
    assert_cli_error(result, "also the standard output")
    assert read_all_files() == expected_files


@pytest.mark.parametrize(
    ("command_line", "message"),
    [
        ("--absent", "--absent"),
        ("space input.txt --threshold nan", "--threshold"),
        ("space input.txt --model kr", "unknown model"),
        ("space input.txt --long-model ko", "--long-model"),
        ("space input.txt --model ko --long-model en", "script"),
        ("space input.txt --dict absent.txt", "absent.txt"),
        ("space input.txt --column text", "--column is for tables"),
        ("space table.csv", "'id', 'text'"),
        ("space table.csv --column text --unwrap", "--unwrap"),
        ("space table.csv --column text -o out.jsonl.gz", "does not convert csv to jsonl"),
        ("space input.txt --encoding klingon", "--encoding must name"),
        ("space --in-place", "standard input"),
        ("space input.txt spaced.txt -o names.txt", "need a directory"),
        ("space input.txt -o absent/out.txt", "No such file"),
        ("evaluate spaced.txt --threshold 1", "threshold"),
        ("evaluate spaced.txt --input input.txt --input input.txt", "--input"),
        ("clean tweets input.txt --column text", "--column is for tables"),
        ("clean tweets input.txt -o .", "is a directory"),
        ("feedback export -o kospace-feedback.db", "the database itself"),
        ("feedback export -o out.json", "use .csv or .jsonl"),
        ("feedback export -o out.csv --format jsonl", "contradicts"),
        ("serve --port 0 --model kr", "unknown model"),
        ("serve --port 0 --token=암호", "--token"),
        ("serve --port 0 --allow-host [", "--allow-host"),
        ("train -o model", "CORPUS is required"),
        ("train spaced.txt -o names.txt", "names.txt"),
        ("train spaced.txt -o model --from auto", "auto"),
        ("train spaced.txt -o model --from kr", "unknown model"),
        ("train spaced.txt -o model --minutes 0", "minutes"),
        ("train spaced.txt -o model --epochs -1", "epochs"),
        ("train spaced.txt -o model --clean poems", "poems"),
        ("train spaced.txt -o model --set absent=1", "absent"),
        ("train spaced.txt -o model --from ko --recipe cho2018", "recipe"),
        ("hashseg --absent", "--absent"),
        ("hashseg --dict absent.txt tag", "absent.txt"),
        ("hashseg --encoding ascii 오늘", "cannot encode"),
    ],
)
def test_invalid_option_exits_with_status_2(command_line, message):
    assert_usage_error(command_line, message)


@pytest.mark.parametrize("command", ["space", "evaluate", "clean tweets"])
def test_invalid_input_exits_with_status_1(command):
    assert invoke_command_line(f"{command} absent.txt").returncode == 1


@pytest.mark.parametrize(("options", "expected_status"), [("", 1), ("--check", 2)])
def test_worker_failure_is_not_reported_as_a_change(monkeypatch, options, expected_status):
    def raise_worker_error(*arguments):
        raise WorkerError("the cluster failed")

    monkeypatch.setattr(SpacingTask, "space_chunk", raise_worker_error)
    result = invoke_command_line(f"space input.txt spaced.txt {options}")
    assert (result.returncode, result.stderr) == (expected_status, b"Error: the cluster failed\n")


@pytest.mark.parametrize("group", ["clean", "feedback"])
def test_group_without_arguments_prints_help(group):
    assert b"Commands:" in invoke_command_line(group).stderr


def test_help_is_printed_in_any_encoding():
    result = CliRunner(charset="cp1252").invoke(kospace.cli.main, ["--help"])
    assert (result.exit_code, "Examples:" in result.stdout) == (0, True)


def test_evaluation_report_is_utf_8_in_any_locale():
    Path("gold.txt").write_bytes("밥 을 먹었다".encode())
    arguments = ["evaluate", "gold.txt", "--errors", "1"]
    result = CliRunner(charset="cp1252").invoke(kospace.cli.main, arguments)
    assert "먹었다".encode() in result.stdout_bytes


@pytest.mark.parametrize(
    "arguments",
    ["space input.txt", "evaluate spaced.txt", "clean tweets input.txt", "feedback export"],
)
def test_closed_standard_output_is_reported(monkeypatch, capsys, arguments):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", None)
        with pytest.raises(SystemExit, match="1"):
            kospace.cli.main(arguments.split())
    assert capsys.readouterr().err == "Error: standard output is closed\n"


@pytest.mark.slow
@posix_only
def test_file_output_needs_no_standard_stream():
    result = run_command("space", "--in-place", "input.txt", preexec_fn=lambda: os.closerange(0, 3))
    assert (result.returncode, Path("input.txt").read_text("utf-8")) == (0, SPACED_TEXT)


@pytest.mark.slow
@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="requires /dev/full")
@pytest.mark.parametrize("arguments", [["--help"], ["space", "input.txt"]])
def test_failed_write_is_reported_once(arguments):
    with open("/dev/full", "wb") as sink:
        result = subprocess.run([*COMMAND, *arguments], stdout=sink, stderr=subprocess.PIPE)
    assert_cli_error(result, "No space left")


@pytest.mark.slow
@posix_only
@pytest.mark.parametrize(
    ("signal_name", "arguments"),
    [
        ("SIGTERM", ["space", "--jobs", "2"]),
        ("SIGHUP", ["space", "--jobs", "2"]),
        ("SIGTERM", ["clean", "tweets"]),
    ],
)
def test_termination_leaves_no_temporary_file_or_process(signal_name, arguments):
    expected_files, signal_number = read_all_files(), signal.Signals[signal_name]
    with subprocess.Popen(
        [*COMMAND, *arguments, "-o", "spaced.txt"],
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        process_group=0,
        preexec_fn=lambda: signal.signal(signal_number, signal.SIG_DFL),
    ) as process:
        # The write returns once the command has read nearly all of it, past the workers' start.
        process.stdin.write((b"0" * 9999 + b"\n") * 200)
        process.stdin.flush()
        assert list(Path().glob(".*.part"))
        # A closing terminal signals the whole process group, and `kill` only the parent.
        (os.killpg if signal_number == signal.SIGHUP else os.kill)(process.pid, signal_number)
        # Workers inherit standard error, so it reaches its end only when all have exited.
        assert process.stderr.read() == b""
    assert process.returncode == 128 + signal_number
    assert read_all_files() == expected_files


def test_worker_count_is_capped_on_windows(monkeypatch, spacer):
    with monkeypatch.context() as patch:
        patch.setattr(process_pool, "sys", SimpleNamespace(platform="win32"))
        with process_pool.open_local_pool(SpacingTask(spacer).space_chunk, 64) as pool:
            assert pool.worker_count == 61
