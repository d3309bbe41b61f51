"""The output formats, the language and the exit status."""

import json
import os
import subprocess
import sys

import click
import pytest
from click.testing import CliRunner

from kospace.cli import main
from kospace.cli.check.messages import detect_language
from kospace.cli.terminal import compute_display_width
from tests.cli.check.helpers import CORRECT, INCORRECT, list_findings, read_text, write_files
from tests.helpers import COMMAND, assert_cli_error, invoke_cli

requires_posix = pytest.mark.skipif(os.name != "posix", reason="needs any character in a name")


def test_text_shows_both_phrases_and_a_count():
    write_files({"a.txt": INCORRECT, "b.txt": CORRECT})
    first, second = (" ".join(each) for each in list_findings("a.txt", keys=("rule", "message")))
    result = invoke_cli("check", "a.txt", "b.txt")
    assert (result.returncode, result.stderr) == (1, b"")
    assert result.stdout.decode().splitlines() == [
        f"a.txt:1:2: {first}",
        "  - 밥 을 먹었다.",
        "      ^",
        "  + 밥을 먹었다.",
        f"a.txt:1:12: {second}",
        "  - 먹었다. 비가온다.",
        "  + 먹었다. 비가 온다.",
        "                ^",
        "2 findings in 1 of 2 files.",
    ]


@pytest.mark.parametrize(
    ("output_format", "expected"),
    [("text", b"No findings in 1 file.\n"), ("json", b"[]\n"), ("github", b"")],
)
@pytest.mark.parametrize("text", ["", CORRECT, "도와 주세요.\n도와주세요."])
def test_correct_text_has_exit_status_0(output_format, expected, text):
    result = invoke_cli("check", "--output-format", output_format, stdin=text.encode())
    assert (result.returncode, result.stdout) == (0, expected)


def test_json_has_the_documented_fields():
    write_files({"a.txt": "너 뿐이야"})
    (finding,) = json.loads(invoke_cli("check", "a.txt", "--output-format", "json").stdout)
    assert 0.5 <= finding.pop("confidence") <= 1
    assert finding.pop("message")
    position = {"path": "a.txt", "line": 1, "column": 2, "end_column": 3}
    assert finding == position | {"replacement": "", "rule": "particle"}


def test_escaped_json_string_is_shown_decoded():
    write_files({"a.json": json.dumps({"text": "비가온다"})})
    output = invoke_cli("check", "a.json", "--column", "text").stdout.decode()
    assert " [$.text]\n  - 비가온다\n  + 비가 온다\n" in output


def test_color_is_added_only_on_request(monkeypatch):
    plain = invoke_cli("check", stdin=INCORRECT.encode()).stdout.decode()
    monkeypatch.setenv("FORCE_COLOR", "1")
    colored = invoke_cli("check", stdin=INCORRECT.encode()).stdout.decode()
    assert click.style(" ", bg="red") in colored
    assert click.style(" ", bg="green") in colored
    assert click.unstyle(colored) == plain
    monkeypatch.setenv("NO_COLOR", "1")
    assert invoke_cli("check", stdin=INCORRECT.encode()).stdout.decode() == plain


@pytest.mark.parametrize(
    ("text", "width"),
    [
        ("a 가", 4),
        ("漢ｆ", 4),
        ("e\u0301", 1),
        ("\u1100\u1161", 2),
        ("👨‍👩‍👧🇰🇷❤️", 6),
        ("\u200b", 0),
    ],
)
def test_display_width(text, width):
    assert compute_display_width(text) == width


@requires_posix
@pytest.mark.parametrize("output_format", ["text", "json", "github"])
def test_control_characters_are_escaped(output_format):
    name = "a\n::b,%\x1b\x85.txt"
    write_files({name: "\x1b[2J\x9b\u202e\t 비가온다"})
    output = invoke_cli("check", name, "--output-format", output_format).stdout.decode()
    assert output.replace("\n", "").isprintable()
    if output_format == "json":
        assert json.loads(output)[0]["path"] == name
    elif output_format == "text":
        assert output.startswith("a\\n::b,%\\x1b\\x85.txt:1:11: ")
    else:
        assert output.count("\n") == 1
        assert ",file=a%0A%3A%3Ab%2C%25\\x1b\\x85.txt,line=1,col=11,endColumn=11::" in output


@pytest.mark.parametrize(
    ("environment", "language"),
    [
        ({"LANG": "ko_KR.UTF-8"}, "ko"),
        ({"LANG": "ko_KR.UTF-8", "LC_ALL": "C"}, "en"),
        ({"LC_MESSAGES": "ko"}, "ko"),
        ({"LANGUAGE": "ko:en"}, "ko"),
        ({"LANG": "kok_IN"}, "en"),
    ],
)
def test_language_follows_the_locale(monkeypatch, environment, language):
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    assert detect_language() == language


def test_language_option_overrides_the_locale(monkeypatch):
    monkeypatch.setenv("LANG", "ko_KR.UTF-8")
    stdin = INCORRECT.encode()
    assert "2건을 찾았습니다" in invoke_cli("check", stdin=stdin).stdout.decode()
    english = list_findings("--language", "en", keys="message", stdin=stdin)
    assert english != list_findings(keys="message", stdin=stdin)


def test_ignored_rule_is_neither_reported_nor_applied():
    write_files({"a.txt": "너 뿐이야\n할수 있다"})
    assert list_findings("a.txt", "--ignore", "particle,bound-noun") == []
    assert invoke_cli("check", "a.txt", "--ignore", "particle", "--apply").returncode == 0
    assert read_text("a.txt") == "너 뿐이야\n할 수 있다"


@pytest.mark.parametrize(
    ("command_line", "message"),
    [
        ("absent.txt", "absent.txt: No such file"),
        ("a.csv", "--column"),
        ("a.txt --column text", "--column is for tables"),
        ("a.txt --ignore particles", "must be one of particle, bound-noun"),
        ("a.txt --dict absent.txt", "absent.txt"),
        ("a.txt --model absent", "absent"),
        ("a.txt --threshold 2", "--threshold"),
        ("a.txt --interactive --output-format json", "needs --output-format text"),
        ("a.txt --interactive --jobs 2", "one process"),
        ("--interactive", "give it files"),
        ("- a.txt --apply", "either standard input or files"),
        ("a.txt --config a.toml --no-config", "only one of"),
        ("bad.txt", "--encoding"),
        ("bad.docx --apply", "bad.docx"),
    ],
)
def test_error_has_exit_status_2(command_line, message):
    write_files({"a.txt": INCORRECT, "a.csv": "id,text", "bad.txt": b"\xb1\xc2", "bad.docx": "x"})
    result = invoke_cli("check", *command_line.split())
    assert_cli_error(result, message)
    assert (result.returncode, result.stdout) == (2, b"")


@pytest.mark.slow
def test_redirected_output_is_not_an_input():
    write_files({"a.txt": INCORRECT})
    with open("report.txt", "wb") as output:
        subprocess.run([*COMMAND, "check", "."], stdout=output, timeout=60, check=False)
    assert read_text("report.txt").endswith("2 findings in 1 of 1 file.\n")


@pytest.mark.slow
def test_space_does_not_import_the_checker():
    command = [sys.executable, "-X", "importtime", "-m", "kospace", "space"]
    imports = subprocess.run(command, input=b"", capture_output=True, check=True).stderr
    assert b"kospace.cli.check." not in imports
    assert b"check_task" not in imports


@pytest.mark.parametrize("arguments", [["--apply"], ["a.txt", "missing.txt"]])
def test_json_array_follows_all_other_output(arguments):
    write_files({"a.txt": INCORRECT})
    arguments = ["check", "--output-format", "json", *arguments]
    _, array = CliRunner().invoke(main, arguments, f"{INCORRECT}\n").output.split("\n", 1)
    assert len(json.loads(array)) == 2
