import os

import pytest

from tests.helpers import assert_cli_error, invoke_cli, run_command

INPUT_TEXT, SPACED_TEXT = "비가 온다\n밥을먹었다", "비가 온다\n밥을 먹었다"


@pytest.fixture
def directory(tmp_path, monkeypatch):
    (tmp_path / "more").mkdir()
    for name in ("a.txt", "b.txt", "more/a.txt"):
        (tmp_path / name).write_text(INPUT_TEXT, "utf-8")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def read_all_files(directory):
    files = (path for path in directory.rglob("*") if path.is_file())
    return {str(path.relative_to(directory)): path.read_bytes().decode() for path in files}


def test_several_inputs_are_written_to_a_directory(directory):
    original_files = read_all_files(directory)
    assert invoke_cli("space", "a.txt", "b.txt", "./b.txt", "-o", "out").returncode == 0
    assert read_all_files(directory) == original_files | {
        "out/a.txt": SPACED_TEXT,
        "out/b.txt": SPACED_TEXT,
    }


def test_invalid_file_does_not_stop_the_others(directory):
    (directory / "bad.jsonl").write_text("{")
    os.symlink("b.txt", "link.txt")
    result = invoke_cli("space", "--in-place", "a.txt", "bad.jsonl", "link.txt")
    assert_cli_error(result, "bad.jsonl, line 1")
    spaced = dict.fromkeys(["a.txt", "b.txt", "link.txt"], SPACED_TEXT)
    assert read_all_files(directory) == {"bad.jsonl": "{", "more/a.txt": INPUT_TEXT, **spaced}
    assert os.path.islink("link.txt")


@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [
        (["a.txt", "more/a.txt", "-o", "out"], "would both be written to out/a.txt"),
        (["a.txt", "more/a.txt", "-o", "b.txt"], "several inputs need a directory"),
        (["--in-place"], "standard input"),
        (["a.txt", "--in-place", "--check"], "only one of"),
        (["data.yaml", "--in-place"], "set --format to text"),
        (["report.Rmd", "--in-place"], "set --format to markdown"),
        (["report.hwp", "--in-place"], "save it as .hwpx"),
        (["table.CSV", "--in-place"], "--column; it has 'id', 'text'"),
    ],
)
def test_rejected_command_changes_no_file(directory, arguments, expected_message):
    for name in ("data.yaml", "report.Rmd", "report.hwp", "table.CSV"):
        (directory / name).write_text("id,text\n1,밥을먹었다\n", "utf-8")
    original_files = read_all_files(directory)
    assert_cli_error(invoke_cli("space", *arguments), expected_message)
    assert read_all_files(directory) == original_files


def test_format_text_overrides_the_extension(directory):
    os.rename("a.txt", "a.json")
    assert invoke_cli("space", "a.json", "--format", "text").stdout.decode() == SPACED_TEXT


@pytest.mark.slow
def test_failed_write_keeps_the_original(directory):
    resource = pytest.importorskip("resource")
    original_files = read_all_files(directory)

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10))

    assert_cli_error(
        run_command("space", "--in-place", "a.txt", preexec_fn=limit_file_size), "a.txt"
    )
    assert read_all_files(directory) == original_files


def test_diff_and_check(directory):
    (directory / "b.txt").write_text(SPACED_TEXT, "utf-8")
    original_files = read_all_files(directory)
    result = invoke_cli("space", "--diff", "a.txt", "b.txt")
    no_newline = "\n\\ No newline at end of file\n"
    expected = (
        f"--- a.txt\n+++ a.txt\n@@ -2,1 +2,1 @@\n-밥을먹었다{no_newline}+밥을 먹었다{no_newline}"
    )
    assert (result.returncode, result.stdout.decode()) == (0, expected)
    result = invoke_cli("space", "--check", "a.txt", "b.txt")
    assert (result.returncode, result.stdout, result.stderr) == (1, b"", b"would change a.txt\n")
    assert invoke_cli("space", "--check", "b.txt").returncode == 0
    assert invoke_cli("space", "--check", "absent.txt").returncode == 2
    assert read_all_files(directory) == original_files
