import gzip
import os
import textwrap
from pathlib import Path

import pytest

from kospace.cli.files import progress
from kospace.cli.files.inputs import BUILD_FILE_PATTERN
from tests.helpers import ROOT, assert_cli_error, invoke_cli

INPUT_TEXT, SPACED_TEXT = "밥을먹었다\n", "밥을 먹었다\n"


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_files({"in/a.txt": INPUT_TEXT, "in/sub/deep/b.md": SPACED_TEXT})


def write_files(contents):
    for name, content in contents.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content.encode())


def read_files(directory):
    files = filter(Path.is_file, Path(directory).rglob("*"))
    return {path.relative_to(directory).as_posix(): path.read_bytes().decode() for path in files}


def run_space(command_line):
    result = invoke_cli("space", *command_line.split())
    return result.returncode, result.stderr.decode().splitlines()


def test_tree_is_mirrored_without_hidden_and_unknown_files():
    names = [".hidden.txt", ".git/c.txt", "~$lock.docx", "LICENSE", "main.py", "report.Rmd"]
    write_files({f"in/{name}": INPUT_TEXT for name in names})
    assert run_space("in -o out") == (0, ["1 changed, 1 unchanged, 3 skipped, 0 failed"])
    assert read_files("out") == {"a.txt": SPACED_TEXT, "sub/deep/b.md": SPACED_TEXT}


def test_several_arguments_keep_their_names():
    write_files({"other/a.txt": INPUT_TEXT, "c.txt": INPUT_TEXT})
    run_space("in/sub/.. other c.txt -o out")
    assert set(read_files("out")) == {"in/a.txt", "in/sub/deep/b.md", "other/a.txt", "c.txt"}


def test_output_directory_and_dictionary_are_not_read():
    write_files({"in/names.txt": "노을진언덕식당"})
    for _ in range(2):
        assert run_space("in --dict in/names.txt -o in/out")[0] == 0
    assert set(read_files("in/out")) == {"a.txt", "sub/deep/b.md"}


def test_output_may_not_replace_another_input():
    write_files({"in/in/a.txt": INPUT_TEXT})
    assert_cli_error(invoke_cli("space", "in", "-o", "."), "would both be written")


@pytest.mark.skipif(os.name != "posix", reason="requires symbolic links and named pipes")
def test_links_and_special_files():
    write_files({"outside.txt": INPUT_TEXT})
    os.symlink("..", "in/sub/loop")
    os.symlink("../outside.txt", "in/link.txt")
    os.symlink("broken.txt", "in/broken.txt")
    os.mkfifo("in/pipe.txt")
    assert run_space("in -o out") == (0, ["2 changed, 1 unchanged, 2 skipped, 0 failed"])
    assert run_space("in --in-place") == (0, ["1 changed, 1 unchanged, 3 skipped, 0 failed"])
    assert Path("outside.txt").read_text("utf-8") == INPUT_TEXT


def test_skip_existing_resumes_after_a_failure():
    write_files({"in/0.txt.gz": "not gzip"})
    status, (error, counts) = run_space("in -o out")
    assert (status, counts) == (1, "1 changed, 1 unchanged, 0 skipped, 1 failed")
    assert "0.txt.gz: cannot be read as .gz" in error
    Path("in/0.txt.gz").write_bytes(gzip.compress(INPUT_TEXT.encode()))
    write_files({"out/a.txt": "kept"})
    expected = (0, ["1 changed, 0 unchanged, 2 skipped, 0 failed"])
    assert run_space("in -o out --skip-existing") == expected
    assert Path("out/a.txt").read_text() == "kept"
    assert gzip.decompress(Path("out/0.txt.gz").read_bytes()).decode() == SPACED_TEXT


def test_column_applies_only_to_the_tables():
    write_files({"in/t.csv": f"id,text\n1,{INPUT_TEXT}"})
    assert run_space("in --in-place --column text")[0] == 0
    assert read_files("in")["t.csv"] == f"id,text\n1,{SPACED_TEXT}"
    assert read_files("in")["a.txt"] == SPACED_TEXT


def test_skipped_files_are_explained_once_per_suffix():
    write_files({f"in/{name}": "" for name in ("a.csv", "x.hwp", "y.hwp")})
    status, (table, legacy, counts) = run_space("in -o out")
    assert (status, counts) == (0, "1 changed, 1 unchanged, 3 skipped, 0 failed")
    assert table.endswith("a.csv: csv needs --column")
    assert legacy.endswith("save it as .hwpx (and 1 more .hwp)")


def test_track_changes_skips_the_other_formats():
    assert run_space("in --in-place --track-changes")[1][-1].startswith("0 changed")
    assert_cli_error(invoke_cli("space", "in/a.txt", "--track-changes"), "is for docx")


def test_format_does_not_apply_to_another_known_format():
    write_files({"in/a.txt": f"id\ttext\n1\t{INPUT_TEXT}"})
    run_space("in -o out --format tsv --column text")
    assert read_files("out") == {"a.txt": f"id\ttext\n1\t{SPACED_TEXT}"}


def test_check_counts_the_files():
    counts = "1 would change, 1 unchanged, 0 skipped, 0 failed"
    assert run_space("in --check") == (1, [f"would change {Path('in/a.txt')}", counts])


@pytest.mark.parametrize(
    ("command_line", "message"),
    [("in", "a directory needs -o"), ("in --in-place --skip-existing", "needs -o")],
)
def test_missing_output_is_a_usage_error(command_line, message):
    status, (error,) = run_space(command_line)
    assert (status, message in error) == (2, True)


def test_progress_is_logged_without_a_terminal(monkeypatch):
    monkeypatch.setattr(progress, "LOG_INTERVAL_SECONDS", 0)
    *_, last_progress, counts = run_space("in/a.txt -o out.txt")[1]
    assert last_progress.startswith("Spacing: 100%, 1 of 1 files, 6 characters in ")
    assert counts == "1 changed, 0 unchanged, 0 skipped, 0 failed"


def test_build_files_are_skipped_unless_named():
    names = ["requirements.txt", "requirements-dev.txt", "test_requirements.txt", "constraints.txt"]
    names += ["requirements/base.txt", "sub/CMakeLists.txt", "robots.txt", "a.egg-info/SOURCES.txt"]
    write_files({f"build/{name}": INPUT_TEXT for name in [*names, "roads.txt", "requirements.md"]})
    assert run_space("build --in-place") == (0, ["2 changed, 0 unchanged, 8 skipped, 0 failed"])
    assert invoke_cli("check", "build", "--apply").stdout == b"No findings in 2 files.\n"
    assert invoke_cli("space", "build/robots.txt").stdout.decode() == SPACED_TEXT


def test_hook_excludes_the_same_build_files():
    hook = (ROOT / ".pre-commit-hooks.yaml").read_text("utf-8")
    assert f"exclude: |-\n{textwrap.indent(BUILD_FILE_PATTERN, '    ')}\n" in hook
