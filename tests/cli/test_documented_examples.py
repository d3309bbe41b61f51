"""The shell sessions in the docs print what their page shows."""

import re
import shlex
import shutil
import subprocess
import sys

import pytest

from tests.helpers import ROOT

SHELL_FUNCTIONS = "".join(
    f'{name}() {{ {shlex.quote(sys.executable)} -m {name} "$@"; }}; '
    for name in ("kospace", "hashseg")
)


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("bash"), reason="requires bash")
@pytest.mark.parametrize("page_name", ["files.md", "check.md", "data.md", "hashtags.md"])
def test_file_examples_print_the_documented_output(tmp_path, monkeypatch, page_name):
    monkeypatch.setenv("LANGUAGE", "en")
    page = (ROOT / "docs" / page_name).read_text("utf-8")
    transcript = "".join(re.findall(r"```console\n(.*?)```", page, re.DOTALL))
    examples = re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", transcript, re.MULTILINE)
    assert examples
    for command_line, expected in examples:
        script = SHELL_FUNCTIONS + command_line
        output = subprocess.check_output(
            ["bash", "-ec", script], cwd=tmp_path, stderr=subprocess.STDOUT, encoding="utf-8"
        )
        assert output == expected
