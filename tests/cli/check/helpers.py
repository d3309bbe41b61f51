"""Sample text, and functions that run `kospace check` in the working directory."""

import json
from pathlib import Path

from tests.helpers import invoke_cli

# A stray space at column 2, and a missing one before column 12.
INCORRECT, CORRECT = "밥 을 먹었다. 비가온다.", "밥을 먹었다. 비가 온다."


def write_files(contents):
    for name, content in contents.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())


def read_text(name):
    return Path(name).read_bytes().decode()


def list_findings(*arguments, keys=("line", "column"), stdin=b""):
    """Return a tuple of the values of `keys` for each finding, or the value of a single key."""
    result = invoke_cli("check", "--output-format", "json", *arguments, stdin=stdin)
    findings = json.loads(result.stdout)
    assert result.returncode == bool(findings), result.stderr.decode()
    if isinstance(keys, str):
        return [finding[keys] for finding in findings]
    return [tuple(finding.get(key) for key in keys) for finding in findings]
