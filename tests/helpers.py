"""Data and assertions that several test modules share."""

import itertools
import subprocess
import sys
from pathlib import Path

from click.testing import CliRunner

import kospace.cli

ROOT = Path(__file__).parent.parent
COMMAND = [sys.executable, "-m", "kospace"]


def invoke_cli(*arguments, stdin=b"", program=kospace.cli.main):
    """Run `program` in this process with CliRunner. The result is like that of `run_command`."""
    arguments = list(map(str, arguments))
    result = CliRunner().invoke(program, arguments, stdin, catch_exceptions=False)
    return subprocess.CompletedProcess(
        arguments, result.exit_code, result.stdout_bytes, result.stderr_bytes
    )


def run_command(*arguments, stdin=b"", **options):
    """Run `kospace` in a subprocess, for a test of the process. Otherwise use `invoke_cli`."""
    command = [*COMMAND, *map(str, arguments)]
    return subprocess.run(command, input=stdin, capture_output=True, timeout=300, **options)


def assert_cli_error(result, *expected_parts):
    """Assert that the command failed with one line on stderr, containing all `expected_parts`."""
    message = result.stderr.decode()
    assert result.returncode != 0, message
    assert len(message.strip().splitlines()) == 1, message
    for expected_part in expected_parts:
        assert str(expected_part) in message, message


SENTENCE_PARTS = [
    ["나는", "동생이", "우리 선생님은", "옆집 아저씨가", "그 사람도"],
    ["어제", "오늘 아침에", "가끔", "일요일마다"],
    ["사과를", "따뜻한 밥을", "빵 두 개를", "국수를"],
    ["먹었다.", "살 수 있다.", "안 먹는다.", "만들고 싶다."],
]
SENTENCES = [" ".join(parts) for parts in itertools.product(*SENTENCE_PARTS)]
UNSEEN = "동생이 어제 사과를 먹었다. 나는 가끔 국수를 안 먹는다."
