import os
import signal
import subprocess
from pathlib import Path

import docx
import pytest

from kospace.cli.check.prompts import Prompter
from kospace.cli.check.user_dictionary import suggest_entry
from kospace.io import reading
from kospace.proofreading import Edit
from tests.cli.check.helpers import CORRECT, INCORRECT, list_findings, read_text, write_files
from tests.helpers import COMMAND, invoke_cli

FIRST_CORRECTED, SECOND_CORRECTED = "밥을 먹었다. 비가온다.", "밥 을 먹었다. 비가 온다."
requires_posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and a terminal")


def review_files(answers, *arguments):
    stdin = "".join(f"{answer}\n" for answer in answers).encode()
    return invoke_cli("check", "--interactive", *arguments, stdin=stdin)


@pytest.mark.parametrize(
    ("answers", "expected_texts", "expected_status"),
    [
        ("yyyy", [CORRECT, CORRECT], 0),
        ("ynㅜㅛ", [FIRST_CORRECTED, SECOND_CORRECTED], 1),
        (["?", "", "Y", "q"], [FIRST_CORRECTED, INCORRECT], 1),
        ("anq", [CORRECT, INCORRECT], 1),
        ("yyy", [CORRECT, FIRST_CORRECTED], 1),
        ("yd", [FIRST_CORRECTED, INCORRECT], 1),
    ],
)
def test_only_accepted_findings_are_written(answers, expected_texts, expected_status):
    write_files({"a.txt": INCORRECT, "b.md": INCORRECT})
    assert review_files(answers, "a.txt", "b.md").returncode == expected_status
    assert [read_text("a.txt"), read_text("b.md")] == expected_texts
    assert sorted(os.listdir()) == ["a.txt", "b.md"]


def test_rest_of_the_file_is_kept_after_quitting(monkeypatch):
    monkeypatch.setattr(reading, "_BLOCK_BYTES", 16)
    write_files({"a.txt": f"{INCORRECT}\n" * 3})
    assert b"Corrected 1." in review_files("yq", "a.txt").stdout
    assert read_text("a.txt") == f"{FIRST_CORRECTED}\n" + f"{INCORRECT}\n" * 2


def test_document_gets_only_the_accepted_findings():
    document = docx.Document()
    document.add_paragraph(INCORRECT)
    document.save("a.docx")
    review_files("ny", "a.docx")
    assert docx.Document("a.docx").paragraphs[0].text == SECOND_CORRECTED


def test_entry_applies_to_later_findings_and_later_runs():
    write_files({"a.txt": f"{INCORRECT}\n비가온다", "b.txt": "비가온다\n너 뿐이야"})
    assert review_files(["y", "d", "", "y"], ".").returncode == 0
    assert read_text("kospace-dictionary.txt") == "비가온다\n"
    assert read_text("a.txt") == f"{FIRST_CORRECTED}\n비가온다"
    assert read_text("b.txt") == "비가온다\n너뿐이야"
    assert list_findings(".") == []


def test_entry_keeps_the_encoding_and_line_ends_of_the_dictionary():
    write_files({"a.txt": "비가온다", "words.txt": "서울역\r\n한강공원".encode("utf-16")})
    assert review_files(["d", " 비가온다 "], "a.txt", "--dict", "words.txt").returncode == 0
    assert Path("words.txt").read_bytes() == "서울역\r\n한강공원\r\n비가온다\r\n".encode("utf-16")


@pytest.mark.parametrize(
    ("entry", "message"), [("서울 역", "differently"), ("# note", "would not be read")]
)
def test_invalid_entry_is_reported_and_the_finding_is_offered_again(entry, message):
    write_files({"a.txt": "비가온다", "words.txt": "서울역\n"})
    result = review_files(["d", entry, "y"], "a.txt", "--dict", "words.txt")
    assert message in result.stderr.decode()
    assert (read_text("a.txt"), read_text("words.txt")) == ("비가 온다", "서울역\n")


def test_unrelated_entry_leaves_the_finding():
    write_files({"a.txt": "비가온다"})
    assert b"does not remove this finding" in review_files(["d", "서울역", "y"], "a.txt").stdout
    assert read_text("a.txt") == "비가 온다"


@pytest.mark.parametrize(
    ("text", "start", "end", "expected"),
    [
        ("(한빛은행에서는) 네", 3, 3, "한빛은행"),
        ("새 마을 금고를 갔다", 4, 5, "마을 금고"),
        ("밥 을", 1, 2, "밥 을"),
        ("네.좋다", 2, 2, ".좋다"),
    ],
)
def test_suggested_entry_is_the_text_as_written(text, start, end, expected):
    edit = Edit(start, end, " " * (start == end), "word-boundary", "", 1.0)
    assert suggest_entry(text, edit) == expected


def test_file_that_changes_during_the_review_is_not_overwritten(monkeypatch):
    def edit_file_and_accept(prompter, prompt):
        write_files({"a.txt": "edited"})
        return "y"

    monkeypatch.setattr(Prompter, "read_answer", edit_file_and_accept)
    write_files({"a.txt": INCORRECT})
    result = review_files("", "a.txt")
    assert (result.returncode, read_text("a.txt")) == (2, "edited")
    assert b"changed during the review" in result.stderr


@requires_posix
def test_signal_between_prompts_keeps_the_accepted_findings(monkeypatch):
    read_answer = Prompter.read_answer

    def read_answer_and_interrupt(prompter, prompt):
        answer = read_answer(prompter, prompt)
        signal.raise_signal(signal.SIGTERM)
        return answer

    monkeypatch.setattr(Prompter, "read_answer", read_answer_and_interrupt)
    write_files({"a.txt": INCORRECT})
    assert review_files("yy", "a.txt").returncode == 128 + signal.SIGTERM
    assert read_text("a.txt") == FIRST_CORRECTED


@pytest.mark.slow
@requires_posix
@pytest.mark.parametrize("signal_name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_signal_at_a_prompt_keeps_the_accepted_findings(signal_name, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    write_files({"a.txt": INCORRECT, "b.txt": INCORRECT})
    signal_number = signal.Signals[signal_name]
    controller, terminal = os.openpty()
    with (
        open(controller, "r+b", buffering=0) as stream,
        subprocess.Popen(
            [*COMMAND, "check", "--interactive", "."],
            stdin=terminal,
            stdout=terminal,
            preexec_fn=lambda: signal.signal(signal_number, signal.SIG_DFL),
        ) as process,
    ):
        os.close(terminal)
        stream.write(b"y\n")
        output = b""
        while output.count(b"quit: ") < 2:
            output += stream.read(1000)
        process.send_signal(signal_number)
        if signal_name == "SIGHUP":
            stream.close()
    assert b"\x1b[41m " in output
    assert process.returncode == (1 if signal_name == "SIGINT" else 128 + signal_number)
    assert [read_text("a.txt"), read_text("b.txt")] == [FIRST_CORRECTED, INCORRECT]
    assert sorted(os.listdir()) == ["a.txt", "b.txt"]
