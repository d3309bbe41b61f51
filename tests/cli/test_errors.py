"""A library error names the parameter, and a command shows the flag."""

import click
import pytest

import kospace.cli
from kospace import KospaceError, Spacer
from kospace.cli.errors import FLAGS_BY_PARAMETER, format_error
from kospace.formats.registry import read_items
from tests.helpers import assert_cli_error, invoke_cli


def test_every_flag_belongs_to_a_command():
    flags = {
        flag
        for command in kospace.cli.main.commands.values()
        for parameter in command.params
        for flag in (parameter.opts if isinstance(parameter, click.Option) else ["CORPUS"])
    }
    assert set(FLAGS_BY_PARAMETER.values()) <= flags


def test_only_parameter_names_are_replaced():
    error = KospaceError("`base` needs a base and `other`; received base=None")
    assert format_error(error) == "--from needs a base and `other`; received --from=None"


def test_spacer_error_names_the_parameter_or_the_flag():
    with pytest.raises(KospaceError, match=r"^`threshold` must be .*; received 2"):
        Spacer(threshold=2)
    assert_cli_error(invoke_cli("space", "--threshold", 2), "--threshold must be", "received 2")


@pytest.mark.parametrize(
    ("name", "content", "parameter", "flag"),
    [
        ("a.csv", b"id,text\n", "columns", "--column"),
        ("a.yaml", b"{}", "form", "--format"),
        ("a.txt", b"\xb1\xc2", "encoding", "--encoding"),
    ],
)
def test_reader_error_names_the_parameter_or_the_flag(tmp_path, name, content, parameter, flag):
    path = tmp_path / name
    path.write_bytes(content)
    with pytest.raises(KospaceError, match=f"`{parameter}`"):
        list(read_items(path, None, (), None))
    assert_cli_error(invoke_cli("space", path), flag)
