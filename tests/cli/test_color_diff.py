import re

import click
import pytest

from kospace.cli.files.color_diff import format_color_diff
from tests.helpers import invoke_cli


def list_highlighted_words(output):
    return re.findall("\x1b\\[7m(.*?)\x1b", output)


def test_changed_words_are_highlighted(monkeypatch):
    stdin = "나는 밥 을 먹었다. 비가온다.\n".encode()
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.delenv("FORCE_COLOR", raising=False)
    plain = invoke_cli("space", "--fix", "--diff", stdin=stdin).stdout.decode()
    monkeypatch.setenv("FORCE_COLOR", "1")
    colored = invoke_cli("space", "--fix", "--diff", stdin=stdin).stdout.decode()
    assert list_highlighted_words(colored) == ["밥", "을", "비가온다.", "밥을", "비가", "온다."]
    assert click.unstyle(colored) == plain


@pytest.mark.parametrize(
    ("original", "spaced", "expected"),
    [
        ("ab ab ab", "ab a b ab", ["ab", "a", "b"]),
        ("a #bc d\r\n", "a b c d\r\n", ["#bc", "b", "c"]),
        ("a b\nc d\n", "a bc d\n", ["b", "c", "bc"]),
        ("\x07ab", "\x07a b", ["\\x07ab", "\\x07a", "b"]),
    ],
)
def test_words_are_matched_by_position(original, spaced, expected):
    output = "".join(format_color_diff("a.txt", [(original, spaced)]))
    assert list_highlighted_words(output) == expected
